"""The instance-margin formulation of Andrews et al."""

from typing import Any

import numpy as np

from ..registry import register
from .instance_svm import InstanceSVM, Problem, Variants

ROUNDS = 10


@register(
    "mi-svm-instance",
    family="IS",
    citation="Andrews, Tsochantaridis and Hofmann 2002",
    departures="Instances are relabelled at most 10 times.",
)
class MISVMInstance(InstanceSVM):
    """An SVM on all instances, relabelling those of positive bags until they are stable."""

    def _train(self, problem: Problem, **chosen: Any) -> Variants:
        signs, free = problem.inherited, problem.positive_bags[problem.stack.owners]
        solution = problem.solve(signs)
        for _ in range(ROUNDS):
            imputed = np.where(free & (solution.scores < 0), -1.0, problem.inherited)
            imputed[problem.stack.argmax(solution.scores)[problem.positive_bags]] = 1
            if np.array_equal(imputed, signs):
                break
            signs, solution = imputed, problem.solve(imputed, start=solution)
        yield {}, solution
