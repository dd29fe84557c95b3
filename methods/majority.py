"""The baseline that every method should beat."""

import numpy as np

from ..datasets.bags import Bags
from .base import BagClassifier
from .registry import register


@register("majority", family="baseline")
class Majority(BagClassifier):
    """Always the commonest class."""

    def _fit(self, bags: Bags, y: np.ndarray, groups: np.ndarray | None) -> None:
        counts = np.bincount(y, self._bag_weights(y))
        self.shares_ = counts / counts.sum()

    def _scores(self, bags: Bags) -> np.ndarray:
        return np.tile(self.shares_, (len(bags), 1))
