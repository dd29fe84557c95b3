"""What a fit does: its draws, its stopping, its memory, and what it leaves alone."""

import weakref
from collections import Counter
from dataclasses import asdict

import numpy as np
import pytest
import torch
from scipy import sparse
from sklearn.metrics import roc_auc_score

from milbench.datasets import Bags, InputError
from milbench.datasets.bags import LazyBag
from milbench.methods import create
from milbench.methods.deep import hardware
from milbench.methods.deep.classifier import NetworkClassifier
from milbench.methods.deep.holdout import hold_out
from milbench.methods.deep.network import Network
from milbench.methods.deep.recipe import Recipe, standard_recipe
from milbench.methods.deep.trainer import Trainer
from milbench.synthetic import generate


def witnesses(n_bags=24, seed=0, features=4):
    rng = np.random.default_rng(seed)
    y = np.arange(n_bags) % 2
    bags = [rng.normal(size=(6, features)) for _ in y]
    for bag, label in zip(bags, y, strict=True):
        bag[0] += 4 * label
    return bags, y


def quick(spec="clam-sb", **settings):
    return create(spec, **{"random_state": 0, "max_epochs": 6} | settings)


@pytest.fixture
def steps(monkeypatch):
    """The bags of each training step."""
    seen, step = [], Trainer._step
    monkeypatch.setattr(
        Trainer, "_step", lambda self, bags, pace: (seen.append(bags.tolist()), step(self, bags, pace))
    )
    return seen


def test_the_paper_protocol_is_the_papers(steps):
    bags, y = witnesses(12)
    model = create("clam-sb:protocol=paper,hidden=8,attention_width=4", random_state=0)
    model.fit(bags[:4], y[:4], validation=(bags[:4], 1 - y[:4]))
    published = {"dropout": 0.25, "learning_rate": 2e-4, "weight_decay": 1e-5, "patience": 20}
    assert model.params_.items() >= (published | {"max_epochs": 200, "gradient_share": 1}).items()
    assert model.params_["epochs"] == max(50, model.params_["best_epoch"] + 20) < 200
    assert {len(step) for step in steps} == {1}


def test_the_best_epoch_is_restored():
    (bags, y), (other, other_y) = witnesses(), witnesses(seed=1)
    other_y[:8] = 1 - other_y[:8]
    model = quick(max_epochs=30).fit(bags, y, validation=(other, other_y))
    loss = -np.log(model.predict_proba(other)[np.arange(24), other_y]).mean()
    assert loss == pytest.approx(min(model.losses_), rel=1e-4)
    assert loss < model.losses_[-1]


def test_held_out_bags_are_trained_on_only_after_the_stop(steps):
    bags, y = witnesses()
    groups = np.arange(24) // 2
    model = quick(max_epochs=12, batch_size=24, final_share=0.5).fit(bags, y, groups)
    held_out = set(np.flatnonzero(hold_out(y, groups, model.seed_)))
    stop = len(model.losses_)
    assert held_out.isdisjoint(np.concatenate(steps[:stop]))
    assert held_out < set(np.concatenate(steps[stop:]))
    assert len(steps) == model.params_["epochs"] == stop + 6


@pytest.mark.parametrize("seed", range(30))
def test_holding_out_separates_no_patient_and_takes_no_class_away(seed):
    rng = np.random.default_rng(seed)
    groups = rng.integers(rng.integers(2, 40), size=rng.integers(4, 90))
    y = rng.choice(3, size=40, p=(0.6, 0.35, 0.05))[groups]
    held = hold_out(y, groups, seed)
    assert set(groups[held]).isdisjoint(groups[~held])
    assert set(y[~held]) == set(y)
    assert held.any() or len(set(groups)) < 20


@pytest.mark.parametrize(("class_weight", "share"), [("balanced", 1 / 2), (None, 1 / 9)])
def test_rare_classes_are_drawn_as_often_as_common_ones(steps, class_weight, share):
    bags, _ = witnesses(90)
    y = np.arange(90) % 9 == 0
    quick("mean-pool", class_weight=class_weight, early_stopping=False, max_epochs=12).fit(bags, y)
    assert y[np.concatenate(steps)].mean() == pytest.approx(share, abs=0.05)


def test_the_standard_recipe_meets_the_papers_on_a_large_cohort():
    cohort, musk = standard_recipe(np.full(300, 10_000), {}), standard_recipe(np.full(80, 5), {})
    for name in ("hidden", "attention_width", "learning_rate", "batch_size"):
        assert asdict(cohort)[name] == asdict(Recipe())[name]
    assert musk.batch_size >= 16 and musk.hidden == 64 and musk.gradient_share == 1


@pytest.fixture
def small_samples(monkeypatch):
    monkeypatch.setattr("milbench.methods.deep.recipe.FEWEST_SAMPLED", 1)


def test_only_large_steps_are_sampled_and_never_thinly():
    recipe = standard_recipe(np.full(300, 10_000), {})
    assert [size * recipe.share_of(size) for size in (500, 3000, 4096, 16_000)] == [500, 3000, 1024, 2000]
    assert "cap_gradient" not in quick(gradient_share=0.5).fit(*witnesses()).params_


def test_a_fit_neither_reads_nor_moves_the_global_generator(small_samples):
    bags, y = witnesses()
    scores = []
    for seed in (1, 2):
        before = torch.manual_seed(seed).get_state()
        scores.append(quick(gradient_share=0.5).fit(bags, y).predict_proba(bags))
        assert torch.equal(torch.get_rng_state(), before)
    np.testing.assert_array_equal(*scores)


def test_threads_change_nothing_and_are_put_back():
    bags, y = witnesses(features=300)
    before, scores = torch.get_num_threads(), []
    try:
        for threads in (1, 3):
            torch.set_num_threads(threads)
            scores.append(quick().fit(bags, y).decision_function(bags))
            assert torch.get_num_threads() == threads
    finally:
        torch.set_num_threads(before)
    np.testing.assert_allclose(*scores, atol=1e-5)


def test_it_fits_inside_no_grad():
    bags, y = witnesses()
    with torch.no_grad():
        scores = quick().fit(bags, y).predict_proba(bags)
    np.testing.assert_array_equal(scores, quick().fit(bags, y).predict_proba(bags))


def test_bfloat16_is_chosen_only_for_large_steps_on_hardware_that_has_it(monkeypatch):
    cpu = torch.device("cpu")
    assert isinstance(hardware.has_bfloat16(cpu), bool)
    for has, work, dtype in (
        (True, 1e9, torch.bfloat16),
        (True, 1e6, torch.float32),
        (False, 1e9, torch.float32),
    ):
        monkeypatch.setattr(hardware, "has_bfloat16", lambda device, has=has: has)
        assert hardware.training_dtype("auto", cpu, work) == dtype


def test_the_shortcuts_still_learn(small_samples):
    train, test = generate("slides", seed=0, slides=40, test_slides=20)
    model = create("clam-sb:precision=bfloat16,gradient_share=0.25", random_state=0, positive="tumour")
    model.fit(train.bags, train.labels, train.groups)
    assert roc_auc_score(test.labels == "tumour", model.decision_function(test.bags)) > 0.95
    assert "25" in model.params_["cap_gradient"]


def test_each_branch_of_clam_mb_attends_to_its_own_lesion():
    train, test = generate("slides", seed=0, classes=3)
    model = create("clam-mb", random_state=0).fit(train.bags, train.labels, train.groups)
    assert model.score(test.bags, test.labels) >= 0.95
    for label in model.classes_:
        own = test.subset(np.flatnonzero(test.labels == label))
        attention = model.attention(own.bags, branch=label)
        assert roc_auc_score(np.concatenate(own.instance_labels), np.concatenate(attention)) > 0.95


def test_lazy_bags_are_read_one_step_at_a_time(monkeypatch):
    alive, counts = [], Counter()

    class Counted(LazyBag):
        def __init__(self, bag):
            self.bag, self.shape = bag, bag.shape

        def load(self):
            loaded = self.bag.copy()
            alive.append(weakref.ref(loaded))
            counts["most"] = max(counts["most"], sum(each() is not None for each in alive))
            return loaded

        def checksum(self):
            return str(id(self))

    bags, y = witnesses()
    expected = quick().fit(bags, y).predict_proba(bags)
    monkeypatch.setattr(hardware, "HOST_BYTES", 0)
    lazy = Bags(map(Counted, bags))
    np.testing.assert_array_equal(quick().fit(lazy, y).predict_proba(lazy), expected)
    assert counts["most"] <= 2 and len(alive) > 6 * len(bags)


def test_wide_sparse_bags_get_the_reduction_for_text():
    bags, y = witnesses(features=8)
    wide = [
        sparse.hstack([sparse.csr_array(bag), sparse.csr_array((6, 60_000))], format="csr") for bag in bags
    ]
    model = quick(max_epochs=30).fit(wide, y)
    assert model.network_.shape.features == 65
    assert model.score(wide, y) > 0.9


def test_float32_bags_score_as_float64_ones_under_a_large_offset():
    bags, y = witnesses()
    single = [(bag + 1e6).astype(np.float32) for bag in bags]
    model = quick().fit(single, y)
    double = [bag.astype(np.float64) for bag in single]
    np.testing.assert_allclose(model.predict_proba(single), model.predict_proba(double), atol=1e-6)
    assert np.isfinite(model.predict_proba([np.full((2, 4), 1e300)])).all()


def test_soft_clipping_bounds_features_and_keeps_their_order():
    bags, y = witnesses()
    ramp = np.repeat(np.linspace(-50, 50, 600)[:, None], 4, axis=1)
    bent, straight = (quick(protocol=name).fit(bags, y).inputs_(ramp) for name in ("standard", "paper"))
    instances = np.concatenate(bags)
    np.testing.assert_allclose(straight, (ramp - instances.mean(0)) / instances.std(0), rtol=1e-5)
    assert (bent.diff(dim=0) > 0).all() and 2.9 < bent.abs().max() < 3


def test_a_new_aggregator_is_one_method():
    class SoftMaxPooling(Network):
        def weights(self, values, padding):
            return self.evidence(values).masked_fill(padding, -torch.inf).softmax(dim=1)

    class SoftMaxPool(NetworkClassifier):
        def _network(self, shape):
            return SoftMaxPooling(shape)

    model = SoftMaxPool(random_state=0, max_epochs=20).fit(*witnesses())
    assert model.score(*witnesses(seed=1)) > 0.9
    assert not hasattr(model, "attention")


@pytest.mark.parametrize(
    "setting",
    ["hidden=0", "k=1.5", "dropout=2", "bag_weight=x", "gradient_share=0", "precision=half", "device=abacus"],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(InputError, match=setting.partition("=")[0]):
        create(f"clam-sb:{setting}").fit(*witnesses())


def test_bad_validation_bags_are_refused():
    bags, y = witnesses()
    for validation, cause in [
        (bags, "pair"),
        ((bags, y[:3]), "24 validation bags"),
        ((bags, y + 5), "label 5"),
        (witnesses(features=3), "3 features"),
    ]:
        with pytest.raises(InputError, match=cause):
            quick().fit(bags, y, validation=validation)


def test_divergence_fails_the_fit():
    with pytest.raises(FloatingPointError, match="learning_rate"):
        quick(learning_rate=1e30).fit(*witnesses())
