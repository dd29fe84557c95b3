"""The bags that training stops on."""

from typing import Any

import numpy as np

from ...datasets.bags import Bags
from ...datasets.errors import InputError
from ...datasets.splitting import assign_folds

_PARTS = 6


def hold_out(y: np.ndarray, groups: np.ndarray | None, seed: int) -> np.ndarray:
    """A mask of about a sixth of the bags, stratified, that separates no group.

    It holds at least two classes and leaves every class in training. It is empty where no part can.
    """
    folds = assign_folds(y, groups, _PARTS, seed)
    parts = [folds == fold for fold in range(_PARTS)]
    usable = [part for part in parts if len(set(y[part])) > 1 and set(y[~part]) == set(y)]
    return min(usable, key=lambda part: abs(part.mean() - 1 / _PARTS), default=np.zeros(len(y), dtype=bool))


def given_validation(validation: Any, classes: np.ndarray, n_features: int) -> tuple[Bags, np.ndarray] | None:
    """A user's (bags, labels), checked, with labels as positions in `classes`. None if it is empty."""
    if validation is None:
        return None
    if not isinstance(validation, tuple | list) or len(validation) != 2:
        raise InputError("validation must be a pair: (bags, labels).")
    bags, labels = Bags.of(validation[0]), np.asarray(validation[1])
    if labels.shape != (len(bags),):
        raise InputError(
            f"There are {len(bags)} validation bags, but their labels have shape {labels.shape}."
        )
    if not bags:
        return None
    if bags.n_features != n_features:
        raise InputError(f"The validation bags have {bags.n_features} features, not {n_features}.")
    codes = {label: code for code, label in enumerate(classes.tolist())}
    for label in labels.tolist():
        if label not in codes:
            raise InputError(f"The validation label {label!r} is not among the training labels.")
    return bags, np.array([codes[label] for label in labels.tolist()])
