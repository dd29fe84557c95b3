"""An instance-space method is a score for instances, plus a rule that pools them."""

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
        return self.task_.per_class(self._pool(stack, self._blockwise(stack.instances)))

    def _instance_scores(self, bags: Bags) -> list[np.ndarray]:
        # Every instance is scored, even in a bag that is summarised for its own score.
        scaler = self.preparation_.scaler
        if bags.sizes.sum() * bags.n_features > 1e7:
            return [self.task_.per_class(self._blockwise(scaler(bag))) for bag in bags]
        scores = self._blockwise(np.concatenate([scaler(bag) for bag in bags]))
        return np.split(self.task_.per_class(scores), np.cumsum(bags.sizes)[:-1])

    def _blockwise(self, instances: np.ndarray) -> np.ndarray:
        starts = range(0, len(instances), _INSTANCES_AT_ONCE)
        return np.vstack([self._score_instances(instances[at : at + _INSTANCES_AT_ONCE]) for at in starts])
