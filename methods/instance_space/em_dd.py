"""Diverse Density by expectation-maximisation."""

from typing import ClassVar

import numpy as np

from ..blocks.diverse_density import Concept, DiverseDensity
from ..blocks.stack import Stack
from ..blocks.tuning import Task
from ..classical import Size
from ..registry import register
from .base import InstanceClassifier


@register(
    "em-dd",
    family="IS",
    citation="Zhang and Goldman 2001",
    departures="It starts from the 10 densest of up to 256 instances of positive bags, and each "
    "maximisation takes at most 20 steps.",
)
class EMDD(InstanceClassifier):
    """One target point with a scale per feature, near every positive bag and far from negative ones.

    Settings:
        starts: how many starting points to try.
    """

    starts: int = 10

    counts: ClassVar[tuple[str, ...]] = ("starts",)

    def _fit_stack(self, stack: Stack, task: Task) -> None:
        rng = np.random.default_rng(self.seed_)
        self.concepts_: list[Concept] = []
        for signs in task.signs:
            density = DiverseDensity(stack, signs > 0, task.weights)
            self.concepts_.append(
                min(map(density.climb, density.starts(self.starts, rng)), key=lambda c: c.loss)
            )
        # With more classes the likeliest concept wins, and no threshold is needed.
        self.threshold_ = 0.0
        if task.n_classes == 2:
            scores = stack.max(self._score_instances(stack.instances))[:, 0]
            self.threshold_ = _best_threshold(scores, task.signs[0] * task.weights)

    def _score_instances(self, instances: np.ndarray) -> np.ndarray:
        return np.column_stack([each.log_probability(instances) for each in self.concepts_]) - self.threshold_

    def _needs(self, size: Size) -> tuple[float, float]:
        values = size.instances * size.features
        return 24 * values + 2048 * size.bags, 5e-8 * values * self.starts * size.problems


def _best_threshold(scores: np.ndarray, signed_weights: np.ndarray) -> float:
    """The cut between two training scores that gets most weight right."""
    values, position = np.unique(scores, return_inverse=True)
    cuts = np.concatenate([[values[0] - 1], (values[:-1] + values[1:]) / 2, [values[-1] + 1]])
    lost = np.concatenate([[0], np.cumsum(np.bincount(position, signed_weights))])
    return float(cuts[lost.argmin()])
