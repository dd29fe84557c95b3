"""Each generator has the property that defines it, judged from its data."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score, roc_auc_score, roc_curve

from milbench.synthetic import SCENARIOS, generate


def instances(data):
    return np.concatenate(list(data.bags))


def inherited_labels(data):
    return np.repeat(data.labels, data.bags.sizes)


def witnesses(data):
    return np.concatenate(data.instance_labels) == 1


def witness_counts(data):
    return np.array([labels.sum() for labels in data.instance_labels])


def distinct_points(points):
    """How many clusters of diameter under 0.01 the points form."""
    return int((~np.tril(cdist(points, points) < 0.01, -1).any(axis=1)).sum())


@pytest.mark.parametrize("features", SCENARIOS["separable"].levels)
def test_one_separable_instance_tells_the_class(features):
    train, test = generate("separable", features=features)
    model = LogisticRegression().fit(instances(train), inherited_labels(train))
    assert model.score(instances(test), inherited_labels(test)) > 0.99
    assert (witnesses(train) == inherited_labels(train)).all()


@pytest.mark.parametrize("concepts", [2, 3, 4, 7])
def test_a_beach_holds_every_kind_and_other_bags_lack_one(concepts):
    for data in generate("beach", concepts=concepts):
        kinds = data.notes["instance_kinds"]
        assert [len(set(bag)) for bag in kinds] == (concepts - 1 + data.labels).tolist()
        clusters = KMeans(concepts, n_init=5, random_state=0).fit_predict(instances(data))
        assert adjusted_rand_score(np.concatenate(kinds), clusters) > 0.99
        assert data.bags.n_features == 2


@pytest.mark.parametrize("concepts", SCENARIOS["beach"].levels)
def test_no_beach_instance_tells_the_class(concepts):
    train, _ = generate("beach", concepts=concepts, bags=2400)
    kinds, labels = np.concatenate(train.notes["instance_kinds"]), inherited_labels(train)
    for kind in range(concepts):
        assert labels[kinds == kind].mean() == pytest.approx(0.5, abs=0.015)


@pytest.mark.parametrize("pool", [np.max, np.mean])
def test_pooled_instance_scores_stop_at_three_quarters_on_the_beach(pool):
    _, test = generate("beach")
    best = 0
    for score_of_kind in np.random.default_rng(0).normal(size=(50, 2)):
        scores = [pool(score_of_kind[kinds]) for kinds in test.notes["instance_kinds"]]
        false, true, _ = roc_curve(test.labels, scores)
        best = max(best, (1 + true - false).max() / 2)
    assert best == 0.75


def test_a_bag_summary_solves_the_beach():
    train, test = generate("beach")
    model = ExtraTreesClassifier(20, random_state=0).fit(
        [np.ptp(bag, axis=0) for bag in train.bags], train.labels
    )
    assert model.score([np.ptp(bag, axis=0) for bag in test.bags], test.labels) > 0.97


@pytest.mark.parametrize("components", SCENARIOS["co-occurrence"].levels)
def test_positive_bags_mix_their_components_and_negative_bags_32_others(components):
    train, test = generate(
        "co-occurrence", seed=1, components=components, spread=0.001, bags=20, test_bags=20
    )
    for data in (train, test):
        assert {bag.shape for bag in data.bags} == {(32, 2)}
        assert distinct_points(instances(data)[inherited_labels(data) == 1]) == components
        assert distinct_points(instances(data)[inherited_labels(data) == 0]) == 32
    assert distinct_points(np.concatenate([instances(train), instances(test)])) == components + 32


@pytest.mark.parametrize("rate", SCENARIOS["witness-rate"].levels)
def test_the_witness_rate_is_the_positive_share_of_a_positive_bag(rate):
    train, _ = generate("witness-rate", seed=1, rate=rate, spread=0.001)
    assert (witness_counts(train) == 32 * rate * train.labels).all()
    assert distinct_points(instances(train)[witnesses(train)]) == 8
    assert distinct_points(instances(train)) == 40


@pytest.mark.parametrize("rate", SCENARIOS["gartner-exponent"].levels)
def test_a_line_separates_the_instances_for_the_set_kernel(rate):
    train, _ = generate("gartner-exponent", rate=rate)
    assert len(train) == 1000
    assert ((instances(train) @ [1, -1] > 0) == witnesses(train)).all()
    assert witness_counts(train) == pytest.approx(rate * train.bags.sizes * train.labels)


@pytest.mark.parametrize("noise", SCENARIOS["label-noise"].levels)
def test_label_noise_flips_its_share_of_training_labels_and_nothing_else(noise):
    train, test = generate("label-noise", noise=noise)
    clean_train, clean_test = generate("label-noise", noise=0)
    assert (train.labels != clean_train.labels).mean() == pytest.approx(noise)
    assert train.bags.checksum == clean_train.bags.checksum
    assert test.checksum == clean_test.checksum
    for data in (clean_train, test):
        assert ((witness_counts(data) > 0) == data.labels).all()


@pytest.mark.parametrize("shift", SCENARIOS["negative-shift"].levels)
def test_negative_shift_moves_its_share_of_negative_test_instances(shift):
    train, test = generate("negative-shift", shift=shift, bags=200)
    assert train.checksum == generate("negative-shift", shift=0, bags=200)[0].checksum
    _, all_unseen = generate("negative-shift", shift=1, bags=200, test_bags=200)
    seen, unseen = (instances(data)[~witnesses(data)] for data in (train, all_unseen))
    seen_centres, unseen_centres = (
        KMeans(8, n_init=5, random_state=0).fit(points).cluster_centers_ for points in (seen, unseen)
    )
    negatives = instances(test)[~witnesses(test)]
    is_new = cdist(negatives, unseen_centres).min(axis=1) < cdist(negatives, seen_centres).min(axis=1)
    assert is_new.mean() == pytest.approx(shift, abs=0.08)
    assert ((witness_counts(test) > 0) == test.labels).all()


def test_the_poison_marks_negative_training_bags_and_positive_test_bags():
    train, test = generate("poison", witnesses=4)
    for data, marked in ((train, 0), (test, 1)):
        markers = [int((np.abs(bag + 10) < 0.6).all(axis=1).sum()) for bag in data.bags]
        assert markers == (data.labels == marked).tolist()
        assert (witness_counts(data) == 4 * data.labels).all()
        points = instances(data)
        assert points.shape[1] == 16
        assert points[witnesses(data)].std() == pytest.approx(3, rel=0.05)
        assert points[~witnesses(data) & (points.mean(axis=1) > -9)].std() == pytest.approx(1, rel=0.05)


def test_the_poison_spares_a_witness_detector_and_fools_a_reader_of_absence():
    _, test = generate("poison")
    assert roc_auc_score(test.labels, [bag.max() for bag in test.bags]) > 0.95
    assert roc_auc_score(test.labels, [bag.min() for bag in test.bags]) < 0.05
