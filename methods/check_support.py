"""The toy problem, the fits and the comparisons that the common checks are made of."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..datasets.bags import Bags

MakeEstimator = Callable[[], Any]
FEATURES = 4
_WITNESS_SHIFT = 4.0
_TRAINING_SIZES = (4, 5, 6, 7, 5) * 4
_SCORERS = ("decision_function", "predict_proba")


class CheckError(AssertionError):
    """An estimator failed a check. The message says what it did wrong."""


class Toy(NamedTuple):
    bags: list[np.ndarray]
    labels: np.ndarray
    witnesses: list[np.ndarray]


def toy(sizes: Sequence[int] = _TRAINING_SIZES, classes: int = 2, seed: int = 0) -> Toy:
    """Easy bags. Class 0 is noise; in any other class, about a third of a bag lies well apart from it."""
    rng = np.random.default_rng(seed)
    labels = np.arange(len(sizes)) % classes
    shifts = _WITNESS_SHIFT * np.array([[0, 0, 0, 0], [1, 1, 1, 0], [-1, 0, -1, 1]])
    witnesses = [(np.arange(size) % 3 == 0) & (label > 0) for size, label in zip(sizes, labels, strict=True)]
    bags = [rng.normal(np.outer(mask, shifts[label])) for mask, label in zip(witnesses, labels, strict=True)]
    return Toy(bags, labels, witnesses)


def held_out(classes: int = 2) -> Toy:
    """Bags like those that `fitted` learns from."""
    return toy(_TRAINING_SIZES[:12], classes, seed=1)


def probes() -> list[np.ndarray]:
    """Bags to predict: the held-out ones, and some far smaller and larger than any seen in training."""
    return held_out().bags + toy((1, 1, 40, 300), seed=2).bags


def seeded(make: MakeEstimator) -> Any:
    """A new estimator, with a seed wherever it takes one and has none."""
    model = make()
    unseeded = [
        key for key, value in model.get_params().items() if key.endswith("random_state") and value is None
    ]
    model.set_params(**dict.fromkeys(unseeded, 0))
    return model


def fit(model: Any, bags: Sequence[np.ndarray], labels: np.ndarray) -> Any:
    require(model.fit(Bags(bags), labels) is model, "fit must return the estimator itself.")
    return model


def fitted(make: MakeEstimator, *names: Any) -> Any:
    """A fit to the toy problem with these class names (by default 0 and 1), which the checks share."""
    return _fitted(make, *(names or (0, 1)))


@lru_cache(maxsize=8, typed=True)  # typed, or False and True would pass for 0 and 1
def _fitted(make: MakeEstimator, *names: Any) -> Any:
    data = toy(classes=len(names))
    return fit(seeded(make), data.bags, np.array(names)[data.labels])


def outputs(model: Any, bags: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
    """The predictions and every kind of bag score, by method name, checked for shape and finiteness."""
    predicted = np.asarray(model.predict(bags))
    require(predicted.shape == (len(bags),), f"predict gave shape {predicted.shape} for {len(bags)} bags.")
    require(np.isin(predicted, model.classes_).all(), "predict gave a label that is not in classes_.")
    scores = {name: np.asarray(getattr(model, name)(bags)) for name in _SCORERS if hasattr(model, name)}
    require(scores, "The estimator needs decision_function or predict_proba.")
    for name, values in scores.items():
        one_column = name == "decision_function" and len(model.classes_) == 2
        shape = (len(bags),) if one_column else (len(bags), len(model.classes_))
        require(values.shape == shape, f"{name} gave shape {values.shape} instead of {shape}.")
        require(np.isfinite(values).all(), f"{name} gave NaN or infinite scores.")
    return {"predict": predicted, **scores}


def class_scores(model: Any, bags: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Each kind of bag score, as a (bags, classes) array."""
    _, *scores = outputs(model, bags).values()
    return [np.column_stack([-values, values]) if values.ndim == 1 else values for values in scores]


def require(condition: Any, message: str) -> None:
    if not condition:
        raise CheckError(message)


def require_same(expected: dict[str, np.ndarray], actual: dict[str, np.ndarray], when: str) -> None:
    """Labels must be equal, and scores equal to single precision."""
    for name, values in expected.items():
        if name == "predict":
            changed = int((values != actual[name]).sum())
            require(not changed, f"{changed} of {len(values)} predictions changed {when}.")
        else:
            close = np.allclose(actual[name], values, rtol=1e-4, atol=1e-4 * np.median(np.abs(values)) + 1e-9)
            require(close, f"{name} changed by up to {np.abs(actual[name] - values).max():.2g} {when}.")
