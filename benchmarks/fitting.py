"""Carrying out one fit and scoring it. This runs in a worker."""

import copy
import json
import math
import random
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..datasets import Bags, Dataset
from ..methods import SkipError
from ..methods.blocks.sharing import borrowed_seconds, start_account
from ..methods.jsonable import jsonable
from ..report.metrics import fold_metrics, instance_auc
from . import estimators
from .jobs import Outcome, Task
from .plugins import format_traceback
from .trials import Cohorts, Split

MANY_CLASSES = 10  # with more, the digits of the scores are nearly all of a result folder


@dataclass(frozen=True)
class Parts:
    """The bags of one fold, and the classes of the whole dataset."""

    train: Dataset
    val: Dataset
    test: Dataset
    classes: dict[Any, str]

    @staticmethod
    def of(cohorts: Cohorts, split: Split) -> "Parts":
        classes = {label: str(label) for label in np.unique(cohorts.train.labels).tolist()}
        train, val = cohorts.train.subset(split.train), cohorts.train.subset(split.val)
        return Parts(train, val, cohorts.test.subset(split.test), classes)


def evaluate(task: Task, parts: Parts) -> Outcome:
    try:
        # A method that changes its input must not spoil the fits that follow. Ours are checked for that.
        return _evaluate(task, parts if task.contender.is_built_in else copy.deepcopy(parts))
    except SkipError as error:
        return Outcome("skipped", str(error))
    except (Exception, SystemExit) as error:
        return failure(error)


def failure(error: BaseException) -> Outcome:
    return Outcome("failed", f"{type(error).__name__}: {error}", format_traceback(error))


def _evaluate(task: Task, parts: Parts) -> Outcome:
    train, test = parts.train, parts.test
    _seed_globals(task.offered["random_state"])
    model = task.contender.build(**task.offered, positive=train.positive)
    validation = (parts.val.bags, parts.val.labels) if len(parts.val) else None
    measures: dict[str, float] = {}
    start_account()
    with _clock(measures, "fit_seconds"):
        estimators.fit(model, train.bags, train.labels, groups=train.groups, validation=validation)
    with estimators.scoring_once(model, test.bags):
        with _clock(measures, "predict_seconds"):
            predicted, exact = estimators.predict(model, test.bags)
        instances = _instances(model, test)

    # Metrics come from the scores as they are written, so the tables can be checked against each other.
    names = _names(predicted.tolist(), parts.classes)
    columns = _names(np.asarray(model.classes_).tolist(), parts.classes) if exact else []
    digits = 6 if len(columns) <= MANY_CLASSES else 3
    scores = {
        name: [float(f"{x:.{digits}g}") + 0 for x in xs]
        for name, xs in zip(columns, exact.values(), strict=True)
    }
    measures |= fold_metrics(
        _names(test.labels.tolist(), parts.classes), names, scores, parts.classes.values()
    )
    if instances and test.instance_labels is not None:
        measures["instance_auc"] = instance_auc(np.concatenate(test.instance_labels), instances["score"])
    defined = {name: value for name, value in measures.items() if not math.isnan(value)}
    params = json.dumps(
        {str(key): value for key, value in estimators.chosen_settings(model).items()}, default=jsonable
    )
    return Outcome("ok", params=params, measures=defined, predicted=names, scores=scores, instances=instances)


def _seed_globals(seed: int) -> None:
    """A method that draws from the global generators must not depend on which fit came before it."""
    random.seed(seed)
    np.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)


@contextmanager
def _clock(measures: dict[str, float], name: str) -> Iterator[None]:
    """Time a step, adding the shared work that it takes from earlier fits."""
    start = time.perf_counter() + borrowed_seconds()
    yield
    measures[name] = round(time.perf_counter() + borrowed_seconds() - start, 6)


def _names(labels: list[Any], classes: dict[Any, str]) -> list[str]:
    for label in set(labels) - set(classes):
        raise ValueError(f"The method gave the label {label!r}, but the classes are {list(classes)}.")
    return [classes[label] for label in labels]


def _instances(model: Any, test: Dataset) -> dict[str, np.ndarray]:
    """Every instance's score, where there are labels to judge it by or coordinates to draw it at."""
    if (test.instance_labels is None and test.coords is None) or not hasattr(model, "instance_scores"):
        return {}
    arrays = {
        "bag_id": test.ids.astype(str),
        "size": test.bags.sizes,
        "score": _joined(model.instance_scores(test.bags), test.bags),
    }
    if test.coords is not None:
        arrays["coords"] = np.concatenate(test.coords)
        if callable(getattr(model, "attention", None)):
            arrays["attention"] = _joined(model.attention(test.bags), test.bags)
    return arrays


def _joined(per_bag: Any, bags: Bags) -> np.ndarray:
    scores = [np.asarray(bag, dtype=np.float32) for bag in per_bag]
    if [bag.shape for bag in scores] != [(size,) for size in bags.sizes]:
        raise ValueError("Instance scores must be one 1-D array per bag, with one score per instance.")
    return np.concatenate(scores)
