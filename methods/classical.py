"""What the classical methods share: summaries of large bags, scaling, and limits on size."""

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ..datasets.bags import Bags
from .base import BagClassifier
from .blocks.preparation import prepare, summary_limit
from .blocks.scaling import SCALINGS, TEXT_COMPONENTS, is_text
from .blocks.stack import Stack
from .blocks.tuning import Task
from .errors import SkipError


class Size(NamedTuple):
    """The training data after summaries, from which a method estimates its needs."""

    bags: float
    instances: float
    features: float
    problems: float

    @property
    def all_pairs_seconds(self) -> float:
        """Roughly what one core takes for the distances between all instances."""
        return self.instances**2 * (2e-9 + self.features * 3e-11)


class ClassicalClassifier(BagClassifier):
    """A method that works on scaled, stacked bags. Subclasses write `_fit_stack` and `_score_stack`.

    Settings:
        scaling: "standard", "range", "common" or "rank"; see `blocks.scaling`.
        bag_means: where the training bags hold over 12,000 instances, each larger bag becomes this
            many k-means centres; otherwise only a bag of over 2,048 does. None keeps all bags whole.
        max_gb, max_minutes: a fit estimated to need more is declined.
    """

    scaling: str = "standard"
    bag_means: int | None = 32
    max_gb: float = 4.0
    max_minutes: float = 15.0

    choices: ClassVar[dict[str, tuple[Any, ...]]] = {"scaling": (*SCALINGS, "rank")}
    counts: ClassVar[tuple[str, ...]] = ("bag_means",)
    amounts: ClassVar[tuple[str, ...]] = ("max_gb", "max_minutes")

    def _fit(self, bags: Bags, y: np.ndarray, groups: np.ndarray | None) -> None:
        limit = summary_limit(bags, self.bag_means)
        instances = np.where(bags.sizes > limit, self.bag_means or 0, bags.sizes).sum()
        features = TEXT_COMPONENTS if is_text(bags) else bags.n_features
        self._decline_if_too_large(Size(len(bags), float(instances), features, y.max() + (y.max() > 1)))
        if (bags.sizes > limit).any():
            self.params_["cap_bag_size"] = f"bags over {limit} became {self.bag_means} cluster means"
        if is_text(bags):
            self.params_["cap_features"] = "65 principal components of the 3,000 most varied features"
        self.preparation_, stack = prepare(bags, self.scaling, self.bag_means)
        self.task_ = Task(y, self._bag_weights(y), groups, self.seed_, self.positive_code_)
        self._fit_stack(stack, self.task_)

    def _scores(self, bags: Bags) -> np.ndarray:
        # No more bags at once than keeps memory near what the fit needed.
        step = max(len(self.task_.y), 1000)
        parts = (
            [bags]
            if len(bags) <= step
            else [bags[start : start + step] for start in range(0, len(bags), step)]
        )
        return np.vstack([self._score_stack(self.preparation_(part)) for part in parts])

    def _per_instance(self, bags: Bags, score: Callable[[np.ndarray], np.ndarray]) -> list[np.ndarray]:
        """`score` on every scaled instance, even of a bag that is summarised for its own score."""
        scaler = self.preparation_.scaler
        if bags.sizes.sum() * bags.n_features > 1e7:
            return [score(scaler(bag)) for bag in bags]
        return np.split(score(np.concatenate([scaler(bag) for bag in bags])), np.cumsum(bags.sizes)[:-1])

    def _fit_stack(self, stack: Stack, task: Task) -> None:
        raise NotImplementedError

    def _score_stack(self, stack: Stack) -> np.ndarray:
        """Shape (bags, classes)."""
        raise NotImplementedError

    def _needs(self, size: Size) -> tuple[float, float]:
        """Estimated bytes and seconds, beyond the copies of the data."""
        return 0, 0

    def _decline_if_too_large(self, size: Size) -> None:
        memory, seconds = self._needs(size)
        gigabytes, minutes = (memory + 32 * size.instances * size.features) / 1e9, seconds / 60
        data = f"{size.bags:,.0f} bags of {size.instances:,.0f} instances in all"
        if gigabytes > self.max_gb:
            raise SkipError(f"needs about {gigabytes:,.1f} GB for {data}, over max_gb={self.max_gb:g}")
        if minutes > self.max_minutes:
            raise SkipError(
                f"needs about {minutes:,.0f} min for {data}, over max_minutes={self.max_minutes:g}"
            )


def grid(setting: Any, default: tuple[Any, ...]) -> tuple[Any, ...]:
    """The values to search: the user's setting alone, if there is one."""
    return default if setting is None else (setting,)
