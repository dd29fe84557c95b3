"""The checks that every method must pass, whether or not it uses our base class.

A check takes a function that makes a new estimator, and raises if the estimator falls short.
scikit-learn's own checks skip estimators of bags.
"""

import copy
import pickle
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from ..datasets.bags import Bags
from ..datasets.errors import InputError
from .blocks import sharing
from .check_support import (
    FEATURES,
    CheckError,
    MakeEstimator,
    class_scores,
    fit,
    fitted,
    held_out,
    outputs,
    probes,
    require,
    require_same,
    seeded,
    toy,
)
from .registry import create

Check = Callable[[MakeEstimator], None]
CHECKS: dict[str, Check] = {}

# Each pair is (negative, positive). The positive word sorts last in one and first in the other.
_WORDS = (("benign", "tumour"), ("normal", "lesion"))
_THREE_CLASSES = ("sky", "grass", "water")


def run_checks(spec: str) -> list[tuple[str, CheckError | None]]:
    """Each check's name with its error, or with None where the method passes.

    >>> {error for _, error in run_checks("majority")}
    {None}
    """
    make = partial(create, spec)
    # A bad name or setting is bad input, not a failed check.
    if hasattr(model := make(), "check_settings"):
        model.check_settings()
    if not hasattr(model, "get_params"):
        raise InputError(f"{spec} has no get_params. To check it, derive it from BaseEstimator.")
    return [(name, _attempt(check, make)) for name, check in CHECKS.items()]


def _attempt(check: Check, make: MakeEstimator) -> CheckError | None:
    try:
        check(make)
    except CheckError as error:
        return error
    except Exception as error:
        failure = CheckError(f"It raised {type(error).__name__}: {error}")
        failure.__cause__ = error
        return failure
    return None


def _check(function: Check) -> Check:
    CHECKS[function.__name__] = function
    return function


@_check
def scores_match_predictions(make: MakeEstimator) -> None:
    _require_scores_match(make, (0, 1))


@_check
def clones(make: MakeEstimator) -> None:
    twin = clone(fitted(make))
    require(not hasattr(twin, "classes_"), "A clone has classes_ already: set it in fit.")
    require(repr(twin) == repr(seeded(make)), f"fit changed the settings to those of {twin!r}.")


@_check
def pickles(make: MakeEstimator) -> None:
    restored = pickle.loads(pickle.dumps(fitted(make)))
    require_same(outputs(fitted(make), probes()), outputs(restored, probes()), "after pickling")


@_check
def same_seed_same_result(make: MakeEstimator) -> None:
    expected = outputs(fitted(make), probes())
    sharing.forget()
    again = fit(seeded(make), *toy()[:2])
    require_same(expected, outputs(again, probes()), "between two fits with one random_state")


@_check
def refit_starts_afresh(make: MakeEstimator) -> None:
    refitted = fit(copy.deepcopy(fitted(make, *_THREE_CLASSES)), *toy()[:2])
    require_same(outputs(fitted(make), probes()), outputs(refitted, probes()), "after a fit to other data")


@_check
def instance_order_is_ignored(make: MakeEstimator) -> None:
    rng = np.random.default_rng(0)
    shuffled = outputs(fitted(make), [rng.permutation(bag) for bag in probes()])
    require_same(outputs(fitted(make), probes()), shuffled, "when each bag's instances were shuffled")


@_check
def bag_order_is_ignored(make: MakeEstimator) -> None:
    backward = {name: values[::-1] for name, values in outputs(fitted(make), probes()[::-1]).items()}
    require_same(outputs(fitted(make), probes()), backward, "when the bags came in reverse order")


@_check
def one_bag_scores_as_in_a_batch(make: MakeEstimator) -> None:
    together = outputs(fitted(make), probes())
    singles = [outputs(fitted(make), [bag]) for bag in probes()]
    alone = {name: np.concatenate([single[name] for single in singles]) for name in together}
    require_same(together, alone, "when each bag was predicted alone")


@_check
def input_is_left_unchanged(make: MakeEstimator) -> None:
    (bags, labels, _), new_bags = toy(), probes()
    model = seeded(make)
    model.fit(bags, labels)
    require(
        _equal([*bags, labels], [*toy().bags, toy().labels]), "fit changed the bags or labels it was given."
    )
    outputs(model, new_bags)
    if hasattr(model, "instance_scores"):
        model.instance_scores(new_bags)
    require(_equal(new_bags, probes()), "Predicting changed the bags it was given.")


@_check
def string_labels(make: MakeEstimator) -> None:
    for names in _WORDS:
        _require_scores_match(make, names)


@_check
def class_names_change_nothing(make: MakeEstimator) -> None:
    bags = held_out().bags
    expected = np.asarray(fitted(make).predict(bags))
    decided = np.ptp(class_scores(fitted(make), bags)[0], axis=1) > 0  # a tie may go either way
    for names in (*_WORDS, (False, True), (-1, 1), (1, 2)):
        changed = (np.asarray(fitted(make, *names).predict(bags)) != np.array(names)[expected])[decided].sum()
        require(not changed, f"{changed} of {len(bags)} predictions changed when 0 and 1 became {names}.")


@_check
def three_classes(make: MakeEstimator) -> None:
    _require_scores_match(make, _THREE_CLASSES)


@_check
def instance_scores_rise_toward_the_positive_class(make: MakeEstimator) -> None:
    if not hasattr(fitted(make), "instance_scores"):
        return
    models = {f"the labels {names}": fitted(make, *names) for names in _WORDS}
    models["the labels (0, 1)"] = fitted(make)
    if "positive" in make().get_params():
        models["positive=0"] = fit(seeded(make).set_params(positive=0), toy().bags, 1 - toy().labels)
    bags, _, witnesses = held_out()
    for setting, model in models.items():
        scores = model.instance_scores(Bags(bags))
        shapes = [np.shape(values) for values in scores]
        require(shapes == [(len(bag),) for bag in bags], "instance_scores must give one score per instance.")
        auc = roc_auc_score(np.concatenate(witnesses), np.concatenate(scores))
        require(auc > 0.6, f"With {setting}, instance scores rank plain witnesses with an AUC of {auc:.2f}.")


@_check
def one_instance_bags(make: MakeEstimator) -> None:
    _require_fit(make, toy((1,) * 12).bags)


@_check
def tiny_bags(make: MakeEstimator) -> None:
    _require_fit(make, toy((1, 1, 2, 2, 7, 7, 15, 15) * 2).bags)


@_check
def six_bags(make: MakeEstimator) -> None:
    _require_fit(make, toy().bags[:6])


@_check
def constant_features(make: MakeEstimator) -> None:
    _require_fit(make, [bag * [1, 1, 0, 0] + [0, 0, 0, 0.1] for bag in held_out().bags])


@_check
def duplicate_instances(make: MakeEstimator) -> None:
    _require_fit(make, [bag[np.arange(len(bag)) // 5] for bag in held_out().bags])


@_check
def identical_bags(make: MakeEstimator) -> None:
    _require_fit(make, [toy().bags[1] for _ in range(8)])
    _require_fit(make, [np.ones((3, FEATURES)) for _ in range(8)])


@_check
def large_and_offset_features(make: MakeEstimator) -> None:
    _require_fit(make, [bag * [1e6, 1, 1, 1] + [0, 1e6, -1e9, 0] for bag in held_out().bags])


@_check
def refuses_nan(make: MakeEstimator) -> None:
    bag = toy().bags[0]
    bag[1, 2] = np.nan
    _require_refusal(make, bag, "a bag that holds NaN")


@_check
def refuses_an_empty_bag(make: MakeEstimator) -> None:
    _require_refusal(make, np.empty((0, FEATURES)), "an empty bag")


@_check
def refuses_a_wrong_width(make: MakeEstimator) -> None:
    # One column is the width that NumPy broadcasts without complaint.
    for width in (1, FEATURES + 1):
        _require_refusal(make, np.ones((3, width)), f"a bag of width {width} where the rest have {FEATURES}")


def _require_scores_match(make: MakeEstimator, names: tuple[Any, ...]) -> None:
    model = fitted(make, *names)
    classes = np.asarray(model.classes_).tolist()
    require(classes == sorted(names), f"classes_ is {classes}; it must be the sorted labels.")
    bags = Bags(held_out(len(names)).bags)
    codes = np.searchsorted(classes, outputs(model, bags)["predict"])
    for scores in class_scores(model, bags):
        if len(classes) == 2:  # the threshold is the estimator's own affair
            margins = scores[:, 1] - scores[:, 0]
            agree = margins[codes == 0].max(initial=-np.inf) <= margins[codes == 1].min(initial=np.inf)
        else:
            agree = np.mean(scores[np.arange(len(bags)), codes] == scores.max(axis=1)) > 0.75
        require(agree, "The scores contradict the predictions; their order must follow classes_.")


def _require_fit(make: MakeEstimator, bags: list[np.ndarray]) -> None:
    """Bags of alternating classes are fitted, and every one gets a label and finite scores."""
    outputs(fit(seeded(make), bags, np.arange(len(bags)) % 2), bags)


def _require_refusal(make: MakeEstimator, bag: np.ndarray, fault: str) -> None:
    (bags, labels, _), model = toy(), fitted(make)
    calls = {
        "fit": lambda: seeded(make).fit([*bags[:-1], bag], labels),
        "predict": lambda: model.predict([bag]),
    }
    for name, call in calls.items():
        try:
            with warnings.catch_warnings(action="ignore"):
                call()
        except ValueError:
            continue
        except Exception as error:
            raise CheckError(f"{name} met {fault} with {error!r}; it must raise a ValueError.") from error
        raise CheckError(f"{name} accepted {fault}; it must raise a ValueError that names the fault.")


def _equal(arrays: Sequence[np.ndarray], others: Sequence[np.ndarray]) -> bool:
    return len(arrays) == len(others) and all(map(np.array_equal, arrays, others))
