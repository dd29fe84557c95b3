"""Every registered method meets the common checks, and the checks catch what they are meant to."""

from functools import cache, partial

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from milbench.datasets import Bags, InputError
from milbench.methods import METHODS, create, register
from milbench.methods.check_support import CheckError, held_out
from milbench.methods.checks import CHECKS, run_checks
from milbench.synthetic import generate


@cache
def maker(name):
    """One factory per method, so that its checks share their fits."""
    return partial(create, name)


@pytest.mark.parametrize("name", sorted(METHODS), scope="class")
class TestEveryMethod:
    @pytest.mark.parametrize("check", CHECKS)
    def test_check(self, name, check):
        CHECKS[check](maker(name))

    def test_solves_the_separable_scenario(self, name):
        train, test = generate("separable")
        accuracy = create(name, random_state=0).fit(train.bags, train.labels).score(test.bags, test.labels)
        assert accuracy == 0.5 if METHODS[name].family == "baseline" else accuracy >= 0.9

    def test_cross_val_score_takes_bags(self, name):
        bags, labels, _ = held_out()
        model = create(name, random_state=0)
        scores = cross_val_score(model, Bags(bags), labels, cv=2, scoring="roc_auc", error_score="raise")
        assert scores.shape == (2,)
        assert np.isfinite(scores).all()

    def test_grid_search_takes_a_list(self, name):
        bags, labels, _ = held_out()
        grid = {"class_weight": [None, "balanced"]}
        split = [(np.arange(7), np.arange(7, 12))]
        search = GridSearchCV(create(name, random_state=0), grid, cv=split, error_score="raise").fit(
            bags, labels
        )
        assert np.isfinite(search.cv_results_["mean_test_score"]).all()
        assert search.predict(bags).shape == (12,)


class Plain(ClassifierMixin, BaseEstimator):
    """A sound classifier that owes nothing to our base class."""

    def __init__(self, strength=1.0, random_state=None):
        self.strength = strength
        self.random_state = random_state

    def embed(self, bags):
        return np.array([np.r_[bag.min(axis=0), bag.max(axis=0)] for bag in bags])

    def fit(self, bags, y):
        self.model_ = make_pipeline(StandardScaler(), LogisticRegression(C=self.strength))
        self.classes_ = self.model_.fit(self.embed(bags), y).classes_
        return self

    def decision_function(self, bags):
        return self.model_.decision_function(self.embed(bags))

    def predict(self, bags):
        return self.model_.predict(self.embed(bags))


def bag_means(bags):
    return np.array([bag.mean(axis=0) for bag in Bags.of(bags)])


def forest_pipeline():
    return make_pipeline(FunctionTransformer(bag_means), RandomForestClassifier(8))


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("make", [Plain, forest_pipeline])
def test_sound_estimators_pass_without_our_base_class(make, check):
    CHECKS[check](make)


def faulty(**overrides):
    return type("Faulty", (Plain,), overrides)


def fit_then(change):
    def fit(self, bags, y):
        change(Plain.fit(self, bags, y), bags)
        return self

    return faulty(fit=fit)


def embedding(embed):
    return faulty(embed=lambda self, bags: np.array([embed(bag) for bag in bags]))


def rescored(change):
    return faulty(decision_function=lambda self, bags: change(Plain.decision_function(self, bags), bags))


def drift(model, bags):
    model.drift_ = getattr(model, "drift_", 0) + 1
    model.model_[-1].intercept_ += model.drift_


def unseeded(model, bags):
    model.model_[-1].intercept_ += np.random.default_rng().uniform(1, 1000)


def overwrite(model, bags):
    bags[0][0, 0] = 0


def alphabetical(self, bags):
    return np.where(self.decision_function(bags) > 100, *self.classes_[::-1])


def nan_where(condition):
    return rescored(lambda scores, bags: scores + (np.nan if condition(list(bags)) else 0))


class Forgetful(Plain):
    def __setstate__(self, state):
        super().__setstate__(state)
        self.model_[-1].coef_ /= 2


FAULTS = [
    ("scores_match_predictions", rescored(lambda scores, bags: -scores), "must follow classes_"),
    ("scores_match_predictions", rescored(lambda scores, bags: scores[:, None]), "gave shape"),
    ("scores_match_predictions", faulty(fit=lambda self, bags, y: None), "return the estimator"),
    ("clones", fit_then(lambda model, bags: model.set_params(strength=2)), "changed the settings"),
    ("pickles", Forgetful, "after pickling"),
    ("same_seed_same_result", fit_then(unseeded), "two fits"),
    ("refit_starts_afresh", fit_then(drift), "other data"),
    ("instance_order_is_ignored", embedding(lambda bag: bag[0]), "shuffled"),
    ("bag_order_is_ignored", rescored(lambda scores, bags: np.cumsum(scores)), "reverse order"),
    ("one_bag_scores_as_in_a_batch", rescored(lambda scores, bags: scores - scores.mean()), "alone"),
    ("input_is_left_unchanged", fit_then(overwrite), "fit changed"),
    (
        "input_is_left_unchanged",
        rescored(lambda scores, bags: bags.reverse() or scores),
        "Predicting changed",
    ),
    ("string_labels", faulty(predict=lambda self, bags: np.zeros(len(bags), int)), "not in classes_"),
    ("class_names_change_nothing", faulty(predict=alphabetical), "'normal', 'lesion'"),
    ("three_classes", rescored(lambda scores, bags: scores[:, ::-1]), "must follow classes_"),
    (
        "instance_scores_rise_toward_the_positive_class",
        faulty(instance_scores=lambda self, bags: [self.decision_function(bag[:, None]) for bag in bags]),
        "'normal', 'lesion'",
    ),
    (
        "instance_scores_rise_toward_the_positive_class",
        faulty(instance_scores=lambda self, bags: [bag[:1, 0] for bag in bags]),
        "one score per instance",
    ),
    ("one_instance_bags", nan_where(lambda bags: len(bags[0]) == 1), "NaN"),
    ("tiny_bags", faulty(predict=lambda self, bags: Plain.predict(self, bags[2:])), "for 16 bags"),
    ("six_bags", nan_where(lambda bags: len(bags) < 10), "NaN"),
    ("constant_features", nan_where(lambda bags: not np.vstack(bags).std(axis=0).all()), "NaN"),
    ("duplicate_instances", nan_where(lambda bags: (bags[0][0] == bags[0][1]).all()), "NaN"),
    ("identical_bags", nan_where(lambda bags: np.array_equal(bags[0], bags[1])), "NaN"),
    ("large_and_offset_features", nan_where(lambda bags: np.vstack(bags).max() > 709), "NaN"),
    ("refuses_nan", embedding(lambda bag: np.nanmax(bag, axis=0)), "fit accepted"),
    ("refuses_an_empty_bag", embedding(lambda bag: bag.sum(axis=0)), "fit accepted"),
    ("refuses_an_empty_bag", embedding(lambda bag: bag[0]), "IndexError"),
    ("refuses_a_wrong_width", embedding(lambda bag: bag.mean(axis=0) - np.zeros(4)), "width 1"),
]


@pytest.mark.parametrize(("check", "make", "message"), FAULTS, ids=[fault[0] for fault in FAULTS])
def test_a_fault_is_caught_and_named(check, make, message):
    with pytest.raises(CheckError, match=message):
        CHECKS[check](make)


def test_every_check_has_a_fault_to_catch():
    assert {check for check, _, _ in FAULTS} == set(CHECKS)


class BinaryOnly(Plain):
    def fit(self, bags, y):
        if len(set(y)) > 2:
            raise KeyError("a third class")
        return super().fit(bags, y)


def test_run_checks_reports_a_crash_and_goes_on(monkeypatch):
    monkeypatch.setattr(METHODS, "_entries", dict(METHODS))
    register("binary-only", family="ES")(BinaryOnly)
    errors = dict(run_checks("binary-only:strength=2"))
    assert list(errors) == list(CHECKS)
    assert {name for name, error in errors.items() if error} == {"three_classes", "refit_starts_afresh"}
    assert str(errors["three_classes"]) == "It raised KeyError: 'a third class'"


@pytest.mark.parametrize("spec", ["no-such-method", "majority:depth=3", "majority:protocol=fast"])
def test_run_checks_refuses_a_bad_spec_once(spec):
    with pytest.raises(InputError):
        run_checks(spec)
