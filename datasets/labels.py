"""Label codes that do not depend on the alphabet, and the choice of the positive class."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .errors import InputError


def encode(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The classes in order of first appearance, and each label's position among them.

    Renaming the classes leaves the codes, and so every split and fit, unchanged.

    >>> encode(np.array(["tumour", "normal", "tumour"]))[1].tolist()
    [0, 1, 0]
    """
    classes, first, codes = np.unique(labels, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return classes[order], np.argsort(order)[codes]


def positive_class(
    labels: np.ndarray, named: Any = None, instance_labels: Sequence[np.ndarray] | None = None
) -> Any:
    """The positive one of two classes; None with more classes, or where words leave it open.

    It is the class `named`, else the larger number or True, else the class whose bags hold the
    positive instances.
    """
    classes = np.unique(labels).tolist()
    if named is not None:
        named = _find(named, classes)
    if len(classes) != 2:
        return None
    if named is not None:
        return named
    if not any(isinstance(label, str) for label in classes):
        return max(classes)
    if instance_labels is not None:
        holds = np.array([(bag == 1).any() for bag in instance_labels])
        shares = [holds[labels == label].mean() for label in classes]
        if shares[0] != shares[1]:
            return classes[int(np.argmax(shares))]
    return None


def _find(named: Any, classes: list[Any]) -> Any:
    exact = [label for label in classes if label == named]
    typed = str(named).strip().casefold().removeprefix("+")
    for label in exact or [label for label in classes if str(label).casefold() == typed]:
        return label
    raise InputError(f"The positive class {named!r} is not among the labels: {', '.join(map(str, classes))}.")
