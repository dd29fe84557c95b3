"""Choosing settings by cross-validation inside the training fold."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...datasets.splitting import assign_folds, possible_folds
from .sharing import shared
from .smo import solve_svm

# Grids. Of settings that do equally well, the first is kept.
COSTS = (1.0, 10.0, 100.0, 1000.0)
WIDTHS = (1.0, 0.5, 2.0, 0.25, 4.0)  # times the median training distance
SEARCH_BAGS = 2000
SEARCH_TOLERANCE = 0.03  # of the margin: enough to rank settings. The final fit is solved in full.


@dataclass(frozen=True)
class Task:
    """What a fit knows of its training bags, features aside: class codes, weights and patients."""

    y: np.ndarray
    weights: np.ndarray
    groups: np.ndarray | None = None
    seed: int = 0
    positive: int | None = None

    @property
    def n_classes(self) -> int:
        return int(self.y.max()) + 1

    @property
    def signs(self) -> np.ndarray:
        """±1 per bag for each two-class problem: one in all, or each class against the rest."""
        targets = range(self.n_classes) if self.n_classes > 2 else [self._target]
        return np.array([np.where(self.y == target, 1.0, -1.0) for target in targets])

    def per_class(self, scores: np.ndarray) -> np.ndarray:
        """A column per class, from a column per problem."""
        if self.n_classes > 2:
            return scores
        return np.hstack([-scores, scores] if self._target else [scores, -scores])

    def held_out(self, n_folds: int = 5) -> list[np.ndarray]:
        """A mask of the held-out bags for each inner fold: stratified, shuffled and grouped."""
        n_folds = max(2, possible_folds(self.y, self.groups, n_folds))
        key = (
            "folds",
            self.y.tobytes(),
            None if self.groups is None else tuple(self.groups),
            n_folds,
            self.seed,
        )
        folds = shared(key, lambda: assign_folds(self.y, self.groups, n_folds, self.seed))
        return [folds == fold for fold in range(n_folds)]

    def sample(self, size: int) -> tuple[np.ndarray, "Task"]:
        """The positions of about `size` bags, from every class in proportion, and their task."""
        if len(self.y) <= size:
            return np.arange(len(self.y)), self
        order = np.random.default_rng(self.seed).permutation(len(self.y))
        quotas = np.ceil(np.bincount(self.y) * size / len(self.y)).astype(int)
        rows = np.sort(np.concatenate([order[self.y[order] == code][:n] for code, n in enumerate(quotas)]))
        groups = None if self.groups is None else self.groups[rows]
        return rows, replace(self, y=self.y[rows], weights=self.weights[rows], groups=groups)

    def merit(self, scores: np.ndarray) -> float:
        """Accuracy of per-class scores. With two classes AUC is added, as it is the less noisy."""
        accuracy = np.average(scores.argmax(axis=1) == self.y, weights=self.weights)
        if self.n_classes > 2:
            return float(accuracy)
        margin = scores[:, 1] - scores[:, 0]
        zeros, ones = np.sort(margin[self.y == 0]), margin[self.y == 1]
        below = np.searchsorted(zeros, ones, "left") + np.searchsorted(zeros, ones, "right")
        return float(accuracy + below.mean() / (2 * len(zeros)))

    @property
    def _target(self) -> int:
        return 1 if self.positive is None else self.positive


@dataclass(frozen=True)
class TunedSVM:
    """An SVM on the kernel at `index` among those offered, with its inner out-of-fold scores."""

    index: int
    cost: float
    coef: np.ndarray
    bias: np.ndarray
    held_out_scores: np.ndarray

    def scores(self, kernel: np.ndarray) -> np.ndarray:
        """A column per two-class problem, from the kernel between new bags and the training bags."""
        return kernel @ self.coef + self.bias


def tune_svm(kernels: Iterable[np.ndarray], task: Task, costs: Iterable[float] = COSTS) -> TunedSVM:
    """Choose a kernel matrix and a cost by inner 5-fold cross-validation, then fit on all bags.

    With more than `SEARCH_BAGS` bags, the choice is made on a stratified sample of about that many.
    """
    _, index, cost, kernel, scores = max(
        _trials(kernels, task, tuple(sorted(costs))), key=lambda trial: trial[0]
    )
    if len(scores) < len(task.y):
        (scores,) = _held_out_scores(kernel, task, (cost,))
    solutions = [solve_svm(kernel, signs, cost * task.weights) for signs in task.signs]
    coef = np.column_stack([solution.coef for solution in solutions])
    return TunedSVM(index, cost, coef, np.array([solution.bias for solution in solutions]), scores)


def _trials(kernels: Iterable[np.ndarray], task: Task, costs: tuple[float, ...]) -> Iterator[tuple[Any, ...]]:
    rows, sample = task.sample(SEARCH_BAGS)
    for index, kernel in enumerate(kernels):
        kernel = np.ascontiguousarray(kernel, dtype=np.float32)
        searched = kernel if sample is task else kernel[np.ix_(rows, rows)]
        for cost, scores in zip(costs, _held_out_scores(searched, sample, costs), strict=True):
            yield sample.merit(sample.per_class(scores)), index, cost, kernel, scores


def _held_out_scores(kernel: np.ndarray, task: Task, costs: tuple[float, ...]) -> np.ndarray:
    """Shape (costs, bags, problems). Each of the rising costs starts from the solution of the one before."""
    problems = task.signs
    scores = np.empty((len(costs), len(task.y), len(problems)))
    for held_out in task.held_out():
        weights = np.where(held_out, 0.0, task.weights)
        for problem, signs in enumerate(problems):
            solution, binds = None, True
            for position, cost in enumerate(costs):
                if solution is None or binds:  # once no point is at its bound, a higher cost changes nothing
                    solution = solve_svm(kernel, signs, cost * weights, solution, tolerance=SEARCH_TOLERANCE)
                    binds = ((np.abs(solution.coef) >= cost * weights) & (weights > 0)).any()
                scores[position, held_out, problem] = solution.scores[held_out]
    return scores
