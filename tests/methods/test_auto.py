import numpy as np
import pytest

from milbench.methods import create
from milbench.methods.blocks.tuning import Task
from milbench.methods.ensemble.forests import FoldForests
from milbench.methods.ensemble.stacking import fit_stacker
from milbench.synthetic import generate


def test_the_stacker_recovers_known_probabilities_and_drops_useless_members():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(4000, 3)) * 2
    truth = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    y = (truth.cumsum(axis=1) < rng.random((4000, 1))).sum(axis=1)
    members = np.array([7 * logits + [1, 2, 3], rng.normal(size=logits.shape), -logits])
    stacker = fit_stacker(members, Task(y, np.ones(len(y))))
    assert np.abs(np.exp(stacker.log_probabilities(members)) - truth).mean() < 0.015
    assert stacker.weights[1:].sum() < 0.05 * stacker.weights[0]


def test_forests_never_score_a_patient_that_they_saw():
    """Labels are noise and each patient has two equal bags, so only a leak could beat chance."""
    rows, y = np.random.default_rng(0).normal(size=(100, 5)).repeat(2, axis=0), (np.arange(100) % 2).repeat(2)
    task = Task(y, np.ones(200), groups=np.arange(100).repeat(2))
    forests = FoldForests(rows, np.arange(200), task, trees=20, leaf=1)
    assert (forests.held_out.argmax(axis=1) == y).mean() < 0.65


def test_auto_solves_beach_and_says_with_what():
    train, test = generate("beach", seed=0)
    model = create("auto", random_state=0).fit(train.bags, train.labels)
    assert model.score(test.bags, test.labels) >= 0.97
    assert sum(model.weights_.values()) == pytest.approx(1)
    assert set(model.params_["weights"]) <= set(model.weights_)


def test_auto_is_unsure_of_noise_on_average():
    confidence = []
    for seed in range(4):
        train, test = np.random.default_rng(seed).normal(size=(2, 100, 4, 5))
        probabilities = create("auto", random_state=0).fit(train, np.arange(100) % 2).predict_proba(test)
        np.testing.assert_allclose(probabilities.sum(axis=1), 1)
        confidence.append(probabilities.max(axis=1).mean())
    assert np.mean(confidence) < 0.65


def test_auto_goes_on_without_members_that_are_too_large():
    train, test = generate("separable", seed=0)
    model = create("auto", random_state=0, max_minutes=1e-9).fit(train.bags, train.labels)
    assert "emd-svm" in model.params_["cap_members"]
    assert model.score(test.bags, test.labels) >= 0.9
