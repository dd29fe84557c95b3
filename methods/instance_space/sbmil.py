"""Sparse balanced multiple-instance learning."""

from typing import Any, ClassVar

import numpy as np

from ..blocks.smo import Solution
from ..classical import grid
from ..registry import register
from .instance_svm import InstanceSVM, Problem, Variants

SHARES = (0.05, 0.15, 0.4, 0.8)


@register(
    "sbmil",
    family="IS",
    citation="Bunescu and Mooney 2007",
    departures="The standard protocol tunes on 3 inner folds, not 5.",
)
class SbMIL(InstanceSVM):
    """sMIL ranks the instances of positive bags; an SVM then learns the top share as positive.

    Settings:
        eta: that share; chosen by inner cross-validation unless given.
    """

    eta: float | None = None

    amounts: ClassVar[tuple[str, ...]] = ("eta",)

    def _train(self, problem: Problem, **chosen: Any) -> Variants:
        solution = sparse_mil(problem)
        candidates = np.flatnonzero(problem.positive_bags[problem.stack.owners])
        ranking = candidates[np.argsort(-solution.scores[candidates], kind="stable")]
        for eta in grid(chosen.get("eta", self.eta), SHARES):
            signs = np.full(len(solution.scores), -1.0)
            signs[ranking[: int(np.ceil(eta * len(ranking)))]] = 1
            solution = problem.solve(signs, start=solution)
            yield {"eta": eta}, solution

    def _has_choices(self) -> bool:
        return super()._has_choices() or self.eta is None


def sparse_mil(problem: Problem) -> Solution:
    """Negative instances at margin 1; the mean of a positive bag of n instances at margin 2/n - 1."""
    signs = problem.inherited
    return problem.solve(
        signs, weights=signs < 0, mean_weights=problem.positive_bags, mean_margins=2 / problem.stack.sizes - 1
    )
