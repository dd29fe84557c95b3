"""An instance-space method is a score for instances, plus a rule that pools them."""

from collections.abc import Callable

import numpy as np

from ...datasets.bags import Bags
from ..blocks.stack import Stack
from ..classical import ClassicalClassifier

_INSTANCES_AT_ONCE = 1024


class InstanceClassifier(ClassicalClassifier):
    """Subclasses write `_fit_stack` and `_score_instances`. A bag scores as its best instance does."""

    def _score_instances(self, instances: np.ndarray) -> np.ndarray:
        """A column for each two-class problem."""
        raise NotImplementedError

    def _pool(self, stack: Stack, scores: np.ndarray) -> np.ndarray:
        return stack.max(scores)

    def _score_stack(self, stack: Stack) -> np.ndarray:
        return self.task_.per_class(self._pool(stack, _blockwise(self._score_instances, stack.instances)))

    def _instance_scores(self, bags: Bags) -> list[np.ndarray]:
        return self._per_instance(
            bags, lambda rows: self.task_.per_class(_blockwise(self._score_instances, rows))
        )


def _blockwise(score: Callable[[np.ndarray], np.ndarray], instances: np.ndarray) -> np.ndarray:
    starts = range(0, len(instances), _INSTANCES_AT_ONCE)
    return np.vstack([score(instances[start : start + _INSTANCES_AT_ONCE]) for start in starts])
