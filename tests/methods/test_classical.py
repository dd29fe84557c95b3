"""The classical methods: their findings on `beach`, hand-worked cases, and behaviour at scale."""

import numpy as np
import pytest
from scipy import sparse

from milbench.datasets import Bags, InputError
from milbench.methods import METHODS, DistanceSVM, EmbeddingSVM, SkipError, create
from milbench.methods.blocks import sharing
from milbench.methods.blocks.direction import find_positive
from milbench.methods.blocks.pairs import tail_widths, typical_squared_distance
from milbench.methods.blocks.preparation import prepare
from milbench.methods.blocks.scaling import fit_scaler
from milbench.methods.blocks.stack import Stack
from milbench.synthetic import generate


def accuracy_on(scenario, method):
    train, test = generate(scenario, seed=0)
    return create(method, random_state=0).fit(train.bags, train.labels).score(test.bags, test.labels)


def witness_bags(seed, count=40, size=10, features=4):
    rng = np.random.default_rng(seed)
    labels, bags = np.arange(count) % 2, rng.normal(size=(count, size, features))
    bags[labels == 1, : max(1, size // 100)] += 5
    return list(bags), labels


@pytest.mark.parametrize("method", ["emd-svm", "chamfer-svm", "hbow-kmeans", "hbow-em", "dbow", "imk"])
def test_bag_level_methods_solve_beach(method):
    assert accuracy_on("beach", method) >= 0.95


@pytest.mark.parametrize("method", [name for name, entry in METHODS.items() if entry.family == "IS"])
def test_instance_level_methods_fail_on_beach_and_solve_separable(method):
    assert accuracy_on("beach", method) <= 0.80
    assert accuracy_on("separable", method) >= 0.95


def test_citation_knn_by_hand():
    # The nearest bag to 2.4 is 1 (a). Bags 4 and 7 (b) would each have it among their two nearest;
    # 0, 0.5 and 1 have nearer neighbours, and so has 9.
    bags = [[[position]] for position in (0, 0.5, 1, 4, 7, 12)]
    model = create("citation-knn:references=1,citers=2").fit(bags, list("aaabbb"))
    assert model.predict([[[2.4]]]) == "b"
    assert model.decision_function([[[2.4]]]) == pytest.approx((2 - 1.5) / 3.5)


def test_em_dd_finds_the_planted_point_and_ignores_the_noise_feature():
    rng = np.random.default_rng(0)
    labels, bags = np.arange(80) % 2, rng.uniform(-5, 5, (80, 6, 3))
    bags[labels == 1, 0, :2] = rng.normal([2, -1], 0.1, (40, 2))
    model = create("em-dd", random_state=0).fit(bags, labels)
    (concept,), scaler = model.concepts_, model.preparation_.scaler
    np.testing.assert_allclose((concept.target / scaler.factor + scaler.centre)[:2], [2, -1], atol=0.2)
    assert abs(concept.scales[2]) < 0.1 * abs(concept.scales[0])


@pytest.mark.parametrize("seed", range(5))
def test_the_direction_is_found_whichever_class_comes_first(seed):
    bags, labels = witness_bags(seed)
    assert find_positive(Bags(bags), labels) == 1
    assert find_positive(Bags(bags), 1 - labels) == 0


def test_class_weights_favour_the_rare_class():
    rng = np.random.default_rng(0)
    labels = np.arange(180) % 9 == 0
    train, test = rng.normal(size=(2, 180, 3, 2)) + 0.5 * labels[:, None, None]
    plain, balanced = (
        create("simple-mi:C=1,width=4", class_weight=each).fit(train, labels) for each in (None, "balanced")
    )
    assert balanced.predict(test)[labels].mean() > plain.predict(test)[labels].mean() + 0.2


def test_large_bags_are_summarised_without_losing_rare_instances():
    bags, labels = witness_bags(0, count=24, size=600)
    model = create("chamfer-svm", random_state=0).fit(bags, labels)
    assert "32 cluster means" in model.params_["cap_bag_size"]
    test, truth = witness_bags(1, count=10, size=600)
    assert model.score(test, truth) == 1
    shuffled = [bag[::-1] for bag in test]
    np.testing.assert_array_equal(model.decision_function(shuffled), model.decision_function(test))
    assert [len(each) for each in create("mi-svm").fit(bags, labels).instance_scores(test)] == [600] * 10


def test_small_data_is_not_summarised():
    bags, _ = witness_bags(0, count=10, size=600)
    assert prepare(Bags(bags), "standard", 32)[1].sizes.tolist() == [600] * 10


def test_a_kernel_on_120000_instances_is_declined_with_its_estimate():
    bags, labels = witness_bags(0, count=6000, size=20, features=2)
    with pytest.raises(SkipError, match=r"about 127\.\d GB for 6,000 bags of 120,000 instances"):
        create("mi-svm").fit(bags, labels)


def test_wide_sparse_bags_get_the_papers_reduction():
    rng = np.random.default_rng(0)
    labels = np.arange(40) % 2
    bags = [sparse.random_array((4, 66_552), density=3e-4, rng=rng, format="lil") for _ in labels]
    for bag, label in zip(bags, labels, strict=True):
        bag[0, 60_000 + label] = 5
    model = create("simple-mi", random_state=0).fit(bags[:30], labels[:30])
    assert model.preparation_.scaler.basis.shape[1] == 65
    assert model.score(bags[30:], labels[30:]) == 1


@pytest.mark.parametrize("scaling", ["standard", "range", "common"])
def test_scaling_equals_its_definition(scaling):
    points = np.random.default_rng(0).normal(size=(700, 3)) * [1, 50, 0] + 1e8
    spread = {
        "standard": points.std(axis=0),
        "range": np.ptp(points, axis=0),
        "common": points.var(axis=0).mean() ** 0.5,
    }
    expected = (points - points.mean(axis=0)) / np.maximum(spread[scaling], 1e-3)
    np.testing.assert_allclose(
        fit_scaler(Bags([points[:600], points[600:]]), scaling)(points), expected, atol=1e-6
    )


def test_a_new_distance_or_embedding_is_one_method():
    class Farthest(DistanceSVM):
        def distance(self, a, b):
            return np.linalg.norm(a.max(axis=0) - b.max(axis=0))

    class Spread(EmbeddingSVM):
        def embed(self, bag):
            return bag.std(axis=0)

    for method in (Farthest, Spread):
        assert method(random_state=0).fit(*witness_bags(0)).score(*witness_bags(1)) >= 0.95


@pytest.mark.parametrize(
    "spec", ["dbow:words=0", "emd-svm:C=big", "gartner-svm:kernel=cubic", "imk:colour=red"]
)
def test_a_bad_setting_is_named(spec):
    with pytest.raises(InputError, match=spec.partition(":")[2].partition("=")[0]):
        create(spec).fit(*witness_bags(0))


def test_shared_work_changes_no_score_and_is_charged_to_each_user():
    bags, labels = witness_bags(0)
    sharing.forget()
    alone = create("dbow", random_state=0).fit(bags, labels).decision_function(bags)
    assert sharing.borrowed_seconds() == 0
    sharing.forget()
    create("imk", random_state=0).fit(bags, labels)
    sharing.start_account()
    np.testing.assert_array_equal(
        create("dbow", random_state=0).fit(bags, labels).decision_function(bags), alone
    )
    assert sharing.borrowed_seconds() > 0


def word_counts(seed, count=60):
    """Short posts of common words. Each bag has one long post, on a few words of its class's topic."""
    rng = np.random.default_rng(seed)
    labels, bags = np.arange(count) % 2, rng.exponential(size=(count, 30, 60))
    bags *= rng.random(bags.shape) < 0.05
    for bag, label in zip(bags, labels, strict=True):
        topic = np.arange(30) + 30 * label
        bag[0, rng.choice(topic, 15, replace=False)] = rng.lognormal(4, 1, 15)
    return list(bags), labels


@pytest.mark.parametrize("method", ["mi-svm", "migraph"])
def test_kernel_widths_reach_witnesses_far_out_in_a_heavy_tail(method):
    model = create(method, random_state=0).fit(*word_counts(0))
    assert model.params_["width"] > 16
    assert model.score(*word_counts(1)) >= 0.9
    assert create(method, width=1, random_state=0).fit(*word_counts(0)).score(*word_counts(1)) < 0.75


@pytest.mark.parametrize("features", [2, 20, 200])
def test_gaussian_instances_cost_no_further_width(features):
    stack = Stack.of(np.random.default_rng(0).normal(size=(50, 200, features)))
    assert tail_widths(stack, typical_squared_distance(stack)) == ()
