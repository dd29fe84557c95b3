"""Nearest neighbours among bags, in both directions."""

from typing import ClassVar

import numpy as np

from ..blocks.distances import min_hausdorff
from ..blocks.stack import Stack
from ..blocks.tuning import Task
from ..classical import ClassicalClassifier, Size, grid
from ..registry import register

REFERENCES = (2, 1, 3, 5, 9)


@register(
    "citation-knn",
    family="BS",
    citation="Wang and Zucker 2000",
    departures="The number of references is chosen by leaving out one training bag at a time. Bags at "
    "equal distance all vote.",
)
class CitationKNN(ClassicalClassifier):
    """A bag's nearest references and its citers vote, by minimal Hausdorff distance.

    Settings, fixed if given:
        references: how many nearest training bags vote.
        citers: a training bag votes too if the new bag is among its nearest this many; by
            default two more than the references, as in the source.
    """

    references: int | None = None
    citers: int | None = None

    counts: ClassVar[tuple[str, ...]] = ("references", "citers")

    def _fit_stack(self, stack: Stack, task: Task) -> None:
        self.training_ = stack
        self.ballots_ = np.eye(task.n_classes)[task.y] * task.weights[:, None]
        distances = min_hausdorff(stack)
        # Tuning leaves out one bag at a time, and with it the other bags of its patient.
        owners = np.arange(len(stack)) if task.groups is None else task.groups
        apart = np.where(owners[:, None] == owners, np.inf, distances)
        tie_break = self._tie_break(apart)
        trials = []
        for references in grid(self.references, REFERENCES):
            citers = self.citers or references + 2
            reach = _reach(apart, citers)
            votes = self._votes(apart, _reach(apart, references)[:, None]) + self._votes(apart, reach)
            trials.append((task.merit(_shares(votes + tie_break)), references, citers, reach))
        _, self.references_, citers, self.citer_reach_ = max(trials, key=lambda trial: trial[0])
        self.params_ |= {"references": self.references_, "citers": citers}

    def _score_stack(self, stack: Stack) -> np.ndarray:
        distances = min_hausdorff(stack, self.training_)
        votes = self._votes(distances, _reach(distances, self.references_)[:, None])
        return _shares(votes + self._votes(distances, self.citer_reach_) + self._tie_break(distances))

    def _votes(self, distances: np.ndarray, reach: np.ndarray) -> np.ndarray:
        return ((distances <= reach * (1 + 1e-9)) & np.isfinite(distances)) @ self.ballots_

    def _tie_break(self, distances: np.ndarray) -> np.ndarray:
        """Less than one vote, for the class of the nearest bag."""
        return 0.5 * _shares(self._votes(distances, _reach(distances, 1)[:, None]))

    def _needs(self, size: Size) -> tuple[float, float]:
        return 44 * size.bags**2, size.all_pairs_seconds


def _reach(distances: np.ndarray, count: int) -> np.ndarray:
    """Each row's distance to its `count`-th nearest."""
    position = min(count, distances.shape[1]) - 1
    return np.partition(distances, position, axis=1)[:, position].copy()


def _shares(votes: np.ndarray) -> np.ndarray:
    return votes / votes.sum(axis=1, keepdims=True).clip(1e-12)
