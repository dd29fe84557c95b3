import pickle
import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from milbench.datasets import InputError
from milbench.synthetic import SCENARIOS, Bag, generate, register, train_and_test

BUILT_IN = (
    *("separable", "beach", "co-occurrence", "witness-rate", "gartner-exponent"),
    *("label-noise", "negative-shift", "poison", "slides"),
)
LEVELS = [
    pytest.param(name, {SCENARIOS[name].parameter: level}, id=f"{name}-{level}")
    for name in BUILT_IN
    for level in SCENARIOS[name].levels
]


@pytest.mark.parametrize(("name", "level"), LEVELS)
def test_classes_are_balanced_and_bag_size_carries_no_signal(name, level):
    train, test = generate(name, seed=3, **level)
    if name == "label-noise":  # flips are random, so only the true classes match exactly
        truth = np.array([labels.max() for labels in train.instance_labels])
    else:
        truth = train.labels
    for data, labels in ((train, truth), (test, test.labels)):
        first, *others = (sorted(data.bags.sizes[labels == label]) for label in np.unique(labels))
        assert others
        assert all(sizes == first for sizes in others)


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_seed_alone_decides_the_data(name):
    train, test = generate(name, seed=1)
    again = pickle.loads(pickle.dumps(generate(name, seed=1)))
    assert (train.checksum, test.checksum) == tuple(data.checksum for data in again)
    assert train.bags.checksum != generate(name, seed=2)[0].bags.checksum


@pytest.mark.parametrize("name", BUILT_IN)
def test_training_and_test_sets_share_nothing(name):
    train, test = generate(name)
    assert train.name == test.name == name
    assert len({*train.ids, *test.ids}) == len(train) + len(test)
    assert not set(train.bags.checksums) & set(test.bags.checksums)


def test_position_tells_neither_bag_nor_instance_labels():
    train, _ = generate("witness-rate", bags=1000)
    assert roc_auc_score(train.labels, np.arange(1000)) == pytest.approx(0.5, abs=0.06)
    assert (train.labels[1:] == train.labels[:-1]).mean() == pytest.approx(0.5, abs=0.06)
    positions = np.tile(np.arange(32), 1000)
    assert roc_auc_score(np.concatenate(train.instance_labels), positions) == pytest.approx(0.5, abs=0.02)


def test_settings_can_follow_the_name():
    assert generate("beach:concepts=3")[0].checksum == generate("beach", concepts=3)[0].checksum


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("beech", "Unknown scenario 'beech'. Try: beach"),
        ("beach:kinds=3", "no setting 'kinds'. Its settings are: concepts, bags, test_bags"),
        ("beach:rng=3", "no setting 'rng'"),
        ("beach:concepts=1", "concepts must be a whole number from 2 to 32, not 1"),
        ("beach:concepts=2.5", "whole number"),
        ("beach:concepts=many", "not 'many'"),
        ("beach:bags=1000000000000", "from 4 to 100,000"),
        ("label-noise:noise=true", "noise must be a number from 0.0 to 1.0, not True"),
        ("label-noise:noise=1e999", "not inf"),
        ("slides:patients=61", "patients must be from 2"),
        ("slides:slides=100000,patches=1000000", "limits"),
    ],
)
def test_bad_settings_get_one_message(spec, message):
    with pytest.raises(InputError, match=message):
        generate(spec)


@pytest.mark.parametrize("seed", [-1, 0.5, None])
def test_bad_seeds_are_refused(seed):
    with pytest.raises(InputError, match="seed"):
        generate("beach", seed=seed)


def tall(rng, *, height=1.0):
    """Positive bags stand higher.

    More words.
    """

    def draw(label, size):
        return Bag(rng.normal(label * height, 1, (size, 1)))

    return train_and_test(rng, 10, 5, (2, 4), draw)


def test_a_function_becomes_a_scenario(monkeypatch):
    monkeypatch.setattr(SCENARIOS, "_entries", dict(SCENARIOS))
    register("tall", parameter="height", levels=[1, 100])(tall)
    assert SCENARIOS["tall"].summary == "Positive bags stand higher."
    train, test = generate("tall", height=100)
    assert [bag.mean() > 50 for bag in train.bags] == train.labels.tolist()
    assert len(test) == 5


@pytest.mark.parametrize(
    ("name", "parameter", "levels", "message"),
    [
        ("beach", "height", [1], "is taken"),
        ("tall", "width", [1], "no setting"),
        ("tall", "height", [], "level"),
    ],
)
def test_bad_registrations_are_refused(name, parameter, levels, message):
    with pytest.raises(InputError, match=message):
        register(name, parameter=parameter, levels=levels)(tall)


def test_the_manual_lists_every_sweep_and_its_examples_run(monkeypatch):
    page = (Path(__file__).resolve().parents[2] / "docs" / "scenarios.md").read_text(encoding="utf-8")
    for name in BUILT_IN:
        parameter, levels = re.search(rf"\| `{name}` \|[^|]+\| `(\w+)` \| ([^|]+) \|", page).groups()
        assert parameter == SCENARIOS[name].parameter
        assert [float(Fraction(level)) for level in levels.split(", ")] == list(SCENARIOS[name].levels)
    monkeypatch.setattr(SCENARIOS, "_entries", dict(SCENARIOS))
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, {"__name__": "example"})
    assert len(generate("spread:ratio=2")[1]) == 100
