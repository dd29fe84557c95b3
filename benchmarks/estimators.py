"""Making, fitting and asking any scikit-learn-style classifier of bags."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from ..datasets.bags import Bags
from ..datasets.registry import parse_spec
from ..methods import METHODS, create


def make(spec: str, **offered: Any) -> Any:
    """The method `spec`, given each `offered` setting that it has and that `spec` leaves open."""
    model = create(spec, **_accepted(METHODS.find(parse_spec(spec)[0]).load(), offered))
    check_settings(model)
    return model


def adopt(model: Any, **offered: Any) -> Any:
    """An unfitted copy of a user's estimator, given each `offered` setting that it or a step leaves open."""
    from sklearn.base import clone

    model = clone(model, safe=False)
    is_plain = not hasattr(model, "get_params")
    current = dict(getattr(model, "__dict__", {})) if is_plain else model.get_params()
    set_params = getattr(model, "__dict__", {}).update if is_plain else model.set_params
    for path, value in current.items():
        name = path.rpartition("__")[2]
        is_open = value is None or (name, str(value)) in (("protocol", "standard"), ("device", "auto"))
        if is_open and offered.get(name) is not None:
            set_params(**{path: offered[name]})
    check_settings(model)
    return model


def check_settings(model: Any) -> None:
    if hasattr(model, "check_settings"):
        model.check_settings()


def fit(model: Any, bags: Bags, labels: np.ndarray, **offered: Any) -> Any:
    """Fit, with those of the `offered` arguments (groups, validation) that the model's `fit` names."""
    model.fit(bags, labels, **_accepted(model.fit, offered))
    if not hasattr(model, "classes_"):
        model.classes_ = np.unique(labels)
    return model


def predict(model: Any, bags: Bags) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Each bag's label, and each class's scores: probabilities, else decision values, else none."""
    with scoring_once(model, bags):
        predicted = np.asarray(model.predict(bags))
        if predicted.shape != (len(bags),):
            raise ValueError(f"predict gave shape {predicted.shape} for {len(bags)} bags.")
        for name in ("predict_proba", "decision_function"):
            if hasattr(model, name):
                return predicted, _by_class(name, getattr(model, name)(bags), model.classes_, len(bags))
    return predicted, {}


def chosen_settings(model: Any) -> dict[str, Any]:
    """What a fitted model chose, capped or subsampled."""
    return dict(getattr(model, "params_", None) or getattr(model, "best_params_", None) or {})


def _by_class(name: str, values: Any, classes: Any, n_bags: int) -> dict[str, np.ndarray]:
    scores = np.asarray(values, dtype=np.float64)
    if len(classes) == 2 and scores.shape in ((n_bags,), (n_bags, 1)):
        scores = np.column_stack([(name == "predict_proba") - scores, scores])
    if scores.shape != (n_bags, len(classes)):
        raise ValueError(f"{name} gave shape {scores.shape} for {n_bags} bags and {len(classes)} classes.")
    if not np.isfinite(scores).all():
        raise ValueError(f"{name} gave NaN or infinite scores.")
    return {str(label): column for label, column in zip(classes, scores.T, strict=True)}


@contextmanager
def scoring_once(model: Any, bags: Bags) -> Iterator[None]:
    """Every public answer of a BagClassifier derives from `_scores`, so one pass over `bags` serves all."""
    if not (hasattr(model, "coded_classes_") and hasattr(model, "_scores")) or "_scores" in vars(model):
        yield
        return
    compute = model._scores
    kept = cache(lambda: compute(bags))
    vars(model)["_scores"] = lambda asked: np.array(kept()) if asked is bags else compute(asked)
    try:
        yield
    finally:
        del vars(model)["_scores"]


def _accepted(function: Callable[..., Any], offered: dict[str, Any]) -> dict[str, Any]:
    names = inspect.signature(function).parameters
    return {name: value for name, value in offered.items() if name in names and value is not None}
