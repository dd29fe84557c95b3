"""Scores of one fit. A metric that is undefined is NaN, never a neutral value."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

METRICS = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "auc": "AUC",
    "instance_auc": "Instance AUC",
}


def fold_metrics(
    labels: ArrayLike,
    predicted: ArrayLike,
    scores: Mapping[Any, ArrayLike] | None = None,
    classes: Iterable[Any] = (),
) -> dict[str, float]:
    """Accuracy, balanced accuracy and AUC (one class against the rest, averaged) of one test fold.

    The last two are undefined where the fold lacks one of `classes` or of the classes in `scores`.

    >>> fold_metrics(["a", "a", "b"], ["a", "b", "b"], {"a": [3, 1, 2], "b": [-3, -1, -2]})["auc"]
    0.5
    """
    labels = np.asarray(labels)
    right = labels == np.asarray(predicted)
    present = np.unique(labels).tolist()
    metrics = {"accuracy": float(right.mean()), "balanced_accuracy": np.nan, "auc": np.nan}
    if len(present) < 2 or not {*classes, *(scores or ())} <= set(present):
        return metrics
    metrics["balanced_accuracy"] = float(np.mean([right[labels == label].mean() for label in present]))
    if scores and len(scores) == len(present):
        contests = one_against_rest(scores).items()
        metrics["auc"] = float(np.mean([auc(labels == label, score) for label, score in contests]))
    return metrics


def one_against_rest(scores: Mapping[Any, ArrayLike]) -> dict[Any, np.ndarray]:
    """Each class's score for a ROC curve. Of two classes it is the lead over the other.

    The difference keeps the order of probabilities that were rounded to 1 in one column.
    """
    columns = {label: np.asarray(score, dtype=np.float64) for label, score in scores.items()}
    if len(columns) != 2:
        return columns
    (first, first_score), (second, second_score) = columns.items()
    return {first: first_score - second_score, second: second_score - first_score}


def instance_auc(labels: ArrayLike, scores: ArrayLike) -> float:
    """AUC over the instances labelled 1 or 0. Any other label means unknown."""
    labels = np.asarray(labels)
    known = (labels == 0) | (labels == 1)
    return auc(labels[known] == 1, np.asarray(scores, dtype=np.float64)[known])


def auc(positive: np.ndarray, scores: np.ndarray) -> float:
    """The chance that a positive outscores a negative, with a tie counting half."""
    if positive.all() or not positive.any() or np.isnan(scores).any():
        return np.nan
    negatives = np.sort(scores[~positive])
    beaten = sum(np.searchsorted(negatives, scores[positive], side).mean() for side in ("left", "right"))
    return float(beaten / 2 / len(negatives))
