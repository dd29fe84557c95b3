"""The bag-margin formulation of Andrews et al."""

from typing import Any

import numpy as np

from ..registry import register
from .instance_svm import InstanceSVM, Problem, Variants

ROUNDS = 10


@register(
    "mi-svm",
    family="IS",
    citation="Andrews, Tsochantaridis and Hofmann 2002",
    departures="The standard protocol tunes on 3 inner folds, not 5. The starting means are taken in the "
    "kernel's space. Witnesses are chosen at most 10 times.",
)
class MISVM(InstanceSVM):
    """An SVM on all negative instances against one witness from each positive bag."""

    def _train(self, problem: Problem, **chosen: Any) -> Variants:
        signs = problem.inherited
        solution = problem.solve(signs, weights=signs < 0, mean_weights=problem.positive_bags)
        previous = None
        for _ in range(ROUNDS):
            witnesses = problem.stack.argmax(solution.scores)[problem.positive_bags]
            if previous is not None and np.array_equal(witnesses, previous):
                break
            taking_part = signs < 0
            taking_part[witnesses] = True
            solution, previous = problem.solve(signs, taking_part, solution), witnesses
        yield {}, solution
