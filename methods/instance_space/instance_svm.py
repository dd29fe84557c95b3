"""Tuning and prediction for the methods that train a Gaussian SVM on instances."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ..blocks.pairs import squared_distance_table, squared_distances, tail_widths, typical_squared_distance
from ..blocks.sharing import shared
from ..blocks.smo import TOLERANCE, Solution, solve_svm
from ..blocks.stack import Stack
from ..blocks.tuning import SEARCH_TOLERANCE, Task
from ..classical import Size, grid
from .base import InstanceClassifier

COSTS = (1.0, 10.0, 100.0)
WIDTHS = (0.25, 1.0, 0.0625)  # times the median squared distance between instances
INNER_FOLDS = {"standard": 3, "paper": 5}

Variants = Iterator[tuple[dict[str, Any], Solution]]


@dataclass(frozen=True)
class Problem:
    """One two-class problem. The kernel's points are the instances, followed by each bag's mean.

    Means are taken in the kernel's space, and only ever start a method: no final solution uses them.
    `signs` and `costs` are per bag; a held-out bag has cost 0.
    """

    kernel: np.ndarray
    stack: Stack
    signs: np.ndarray
    costs: np.ndarray
    tolerance: float

    @property
    def inherited(self) -> np.ndarray:
        """The sign of each instance's bag."""
        return self.signs[self.stack.owners]

    @property
    def positive_bags(self) -> np.ndarray:
        """A mask of the positive bags that are not held out."""
        return (self.signs > 0) & (self.costs > 0)

    def solve(
        self,
        signs: np.ndarray,
        weights: np.ndarray | float = 1.0,
        start: Solution | None = None,
        mean_weights: np.ndarray | float = 0.0,
        mean_margins: np.ndarray | float = 1.0,
    ) -> Solution:
        """An SVM on instances with these `signs`, and on the bag means that have a weight."""
        costs = np.concatenate([self.costs[self.stack.owners] * weights, self.costs * mean_weights])
        margins = np.ones(len(costs))
        margins[len(signs) :] = mean_margins
        solution = solve_svm(self.kernel, np.append(signs, self.signs), costs, start, margins, self.tolerance)
        return solution._replace(scores=solution.scores[: len(signs)])


class InstanceSVM(InstanceClassifier):
    """Subclasses write `_train`. Inner cross-validation on bags chooses the width, C and the variant.

    Settings:
        C, width: fixed if given. The width is relative to the median squared distance between instances.
    """

    C: float | None = None
    width: float | None = None

    amounts: ClassVar[tuple[str, ...]] = ("C", "width")

    def _train(self, problem: Problem, **chosen: Any) -> Variants:
        """A solution for each variant of the method's own settings; only for `chosen`, if that is given."""
        raise NotImplementedError

    def _fit_stack(self, stack: Stack, task: Task) -> None:
        points = stack.instances
        squared = shared(("instance distances", stack.checksum), lambda: squared_distance_table(points))
        kernel = np.empty((len(points) + len(stack),) * 2, np.float32)
        median = typical_squared_distance(stack)
        widths, costs = grid(self.width, WIDTHS + tail_widths(stack, median)), grid(self.C, COSTS)
        width, cost, variant = widths[0], costs[0], {}
        if self._has_choices():
            trials = []
            for width in widths:
                _fill_kernel(kernel, squared, width * median, stack)
                for cost in costs:
                    trials += [
                        (merit, width, cost, each) for merit, each in self._try(kernel, stack, task, cost)
                    ]
            _, width, cost, variant = max(trials, key=lambda trial: trial[0])

        self.width_ = width * median
        if not self._has_choices() or width != widths[-1]:
            _fill_kernel(kernel, squared, self.width_, stack)
        problems = [Problem(kernel, stack, signs, cost * task.weights, TOLERANCE) for signs in task.signs]
        solutions = [next(self._train(problem, **variant))[1] for problem in problems]
        coef = np.column_stack([solution.coef[: len(points)] for solution in solutions])
        support = coef.any(axis=1)
        self.support_, self.coef_ = points[support], coef[support]
        self.bias_ = np.array([solution.bias for solution in solutions])
        self.params_ |= {"width": width, "C": cost, **variant}

    def _has_choices(self) -> bool:
        return self.width is None or self.C is None

    def _try(
        self, kernel: np.ndarray, stack: Stack, task: Task, cost: float
    ) -> list[tuple[float, dict[str, Any]]]:
        """Each variant with its merit on held-out bags."""
        problems = task.signs
        scores = defaultdict(lambda: np.empty((len(stack), len(problems))))
        for held_out in task.held_out(INNER_FOLDS[self.protocol]):
            costs = np.where(held_out, 0.0, cost * task.weights)
            for column, signs in enumerate(problems):
                for variant, solution in self._train(Problem(kernel, stack, signs, costs, SEARCH_TOLERANCE)):
                    pooled = self._pool(stack, solution.scores)
                    scores[tuple(variant.items())][held_out, column] = pooled[held_out]
        return [(task.merit(task.per_class(each)), dict(variant)) for variant, each in scores.items()]

    def _score_instances(self, instances: np.ndarray) -> np.ndarray:
        return np.exp(squared_distances(instances, self.support_) / -self.width_) @ self.coef_ + self.bias_

    def _needs(self, size: Size) -> tuple[float, float]:
        points = size.instances + size.bags
        return 8 * points**2, size.all_pairs_seconds + 5e-8 * points**2 * size.problems


def _fill_kernel(kernel: np.ndarray, squared: np.ndarray, width: float, stack: Stack) -> None:
    """Write the Gaussian kernel among instances and bag means in place; a second matrix may not fit."""
    n = len(squared)
    for block in stack.blocks(32):  # a few rows stay in the cache through every step
        rows = np.multiply(squared[block.rows], -1 / width, out=kernel[block.rows, :n])
        np.exp(np.maximum(rows, -40, out=rows), out=rows)
        kernel[n:, :n][block.bags] = block.mean(rows)
    kernel[:n, n:] = kernel[n:, :n].T
    kernel[n:, n:] = stack.mean(kernel[:n, n:])
