"""The collective assumption: every instance speaks for its bag."""

from typing import Any

import numpy as np

from ..blocks.stack import Stack
from ..registry import register
from .instance_svm import InstanceSVM, Problem, Variants


@register(
    "wrapper-mi",
    family="IS",
    citation="Frank and Xu 2003",
    departures="The standard protocol tunes on 3 inner folds, not 5.",
)
class WrapperMI(InstanceSVM):
    """Instances inherit their bag's label with weight 1/n; a bag scores their mean."""

    def _train(self, problem: Problem, **chosen: Any) -> Variants:
        yield {}, problem.solve(problem.inherited, weights=1 / problem.stack.sizes[problem.stack.owners])

    def _pool(self, stack: Stack, scores: np.ndarray) -> np.ndarray:
        return stack.mean(scores)
