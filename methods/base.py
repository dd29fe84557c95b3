"""The base class that validates bags and encodes labels."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, ClassVar, Self, dataclass_transform

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from ..datasets.bags import Bags
from ..datasets.errors import InputError
from ..datasets.labels import encode, positive_class
from .blocks.direction import find_positive


@dataclass_transform(kw_only_default=True, eq_default=False)
class _Settings(ClassifierMixin, BaseEstimator):
    """Annotated class attributes become the arguments of a constructor that only stores them."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        dataclass(cls, init="__init__" not in vars(cls), kw_only=True, eq=False, repr=False)


class BagClassifier(_Settings):
    """A scikit-learn classifier of bags. Subclasses write `_fit` and `_scores`.

    They see classes as codes 0, 1, ... in order of first appearance, so no result depends on how
    the classes are named. Those that can score instances add `_instance_scores(bags)`, which gives
    one (instances, classes) array per bag.

    Settings:
        random_state: seeds everything that is random.
        positive: the positive one of two classes.
        class_weight: None, "balanced", or a weight for each label.
        protocol: "standard" is sized for a laptop; "paper" uses the published sizes.

    Attributes:
        classes_: the sorted labels, which is the order of the score columns.
        positive_code_: the positive class's code; None with more than two classes, or where it is
            not known and the method has no use for it.
        params_: what the fit chose, capped or subsampled. It is shown in the results.
        seed_: an integer seed drawn from `random_state`.
    """

    random_state: int | None = None
    positive: Any = None
    class_weight: str | dict[Any, float] | None = None
    protocol: str = "standard"

    # What `check_settings` allows: listed values, positive integers and positive numbers. Each class
    # names only its own settings.
    choices: ClassVar[dict[str, tuple[Any, ...]]] = {"protocol": ("standard", "paper")}
    counts: ClassVar[tuple[str, ...]] = ()
    amounts: ClassVar[tuple[str, ...]] = ()

    def fit(self, bags: Iterable[Any], y: Any, groups: Any = None) -> Self:
        """Learn from bags and their labels. No inner split separates one of the `groups`."""
        self.check_settings()
        bags, labels = Bags.of(bags), np.asarray(y)
        groups = None if groups is None else np.asarray(groups)
        for name, values in (("labels", labels), ("groups", groups)):
            if values is not None and values.shape != (len(bags),):
                raise InputError(f"There are {len(bags)} bags, but the {name} have shape {values.shape}.")
        if (labels != labels).any():
            raise InputError("The labels hold NaN.")
        coded, codes = encode(labels)
        if len(coded) < 2:
            raise InputError(f"Training needs at least two classes, but the labels hold {len(coded)}.")

        self._set_classes(coded, positive_class(labels, self.positive))
        self.n_features_in_ = bags.n_features
        self.seed_ = int(check_random_state(self.random_state).randint(2**31 - 1))
        self.params_: dict[str, Any] = {}
        if self.positive_code_ is None and self.n_classes_ == 2 and self._scores_instances():
            self.positive_code_ = find_positive(bags, codes, groups)
            self.params_["positive_found"] = str(coded[self.positive_code_])
        self._fit(bags, codes, groups)
        return self

    def predict(self, bags: Iterable[Any]) -> np.ndarray:
        """The label of each bag."""
        scores = self._scores(self._checked(bags))
        return self.coded_classes_[scores.argmax(axis=1)]

    def decision_function(self, bags: Iterable[Any]) -> np.ndarray:
        """Scores of shape (bags, classes); with two classes (bags,), positive for `classes_[1]`."""
        scores = self._sorted(self._scores(self._checked(bags)))
        return scores[:, 1] - scores[:, 0] if self.n_classes_ == 2 else scores

    def _scores_instances(self) -> bool:
        return hasattr(self, "_instance_scores")

    @available_if(lambda self: self._scores_instances())
    def instance_scores(self, bags: Iterable[Any]) -> list[np.ndarray]:
        """One score per instance of each bag.

        They rise toward the positive class; with more than two classes, toward the predicted one.
        """
        bags = self._checked(bags)
        if self.positive_code_ is None:
            toward = self._scores(bags).argmax(axis=1)
        else:
            toward = np.full(len(bags), self.positive_code_)
        per_class = getattr(self, "_instance_scores")(bags)  # noqa: B009 (only some subclasses have it)
        return [scores[:, code] for scores, code in zip(per_class, toward, strict=True)]

    def check_settings(self) -> None:
        """Raise InputError for a setting that is not allowed."""
        for cls in type(self).__mro__:
            for name, allowed in vars(cls).get("choices", {}).items():
                if getattr(self, name) not in allowed:
                    listed = ", ".join(map(str, allowed))
                    raise InputError(f"{name} must be one of {listed}, not {getattr(self, name)!r}.")
            for group, kind, word in (("counts", Integral, "integer"), ("amounts", Real, "number")):
                for name in vars(cls).get(group, ()):
                    value: Any = getattr(self, name)
                    if value is not None and not (isinstance(value, kind) and float(value) > 0):
                        raise InputError(f"{name} must be a positive {word}, not {value!r}.")

    def _fit(self, bags: Bags, y: np.ndarray, groups: np.ndarray | None) -> None:
        raise NotImplementedError

    def _scores(self, bags: Bags) -> np.ndarray:
        """Shape (bags, classes), a column per code. The highest score is the prediction."""
        raise NotImplementedError

    def _set_classes(self, coded: np.ndarray, positive: Any) -> None:
        self.coded_classes_ = coded
        self.classes_ = np.sort(coded)
        self.n_classes_ = len(coded)
        self.positive_code_: int | None = None if positive is None else coded.tolist().index(positive)

    def _sorted(self, scores: np.ndarray) -> np.ndarray:
        """Columns by code, rearranged to follow `classes_`."""
        return scores[:, np.argsort(self.coded_classes_)]

    def _bag_weights(self, y: np.ndarray) -> np.ndarray:
        """Each training bag's weight under `class_weight`."""
        if self.class_weight is None:
            return np.ones(len(y))
        if self.class_weight == "balanced":
            return (len(y) / self.n_classes_ / np.bincount(y))[y]
        if isinstance(self.class_weight, dict):
            return np.array([float(self.class_weight.get(label, 1)) for label in self.coded_classes_])[y]
        raise InputError(f"class_weight must be None, 'balanced' or a dict, not {self.class_weight!r}.")

    def _checked(self, bags: Iterable[Any]) -> Bags:
        check_is_fitted(self, "classes_")
        bags = Bags.of(bags)
        if not bags:
            raise InputError("There are no bags to predict.")
        if bags.n_features != self.n_features_in_:
            raise InputError(
                f"The bags have {bags.n_features} features, but training had {self.n_features_in_}."
            )
        return bags
