"""A bag as its dissimilarities to the training bags."""

import numpy as np

from ..blocks.distances import mean_min
from ..blocks.stack import Stack
from ..classical import Size
from ..registry import register
from .base import EmbeddingSVM


@register(
    "mind",
    family="ES",
    citation="Cheplygina, Tax and Loog 2015",
    departures="Instance distances are not squared, and the SVM is that of the other embeddings, not linear.",
)
class MInD(EmbeddingSVM):
    """The mean-min distance to each training bag, then an SVM."""

    def learn(self, stack: Stack) -> None:
        self.training_ = stack

    def embed_all(self, stack: Stack) -> np.ndarray:
        return mean_min(stack, self.training_)

    def _needs(self, size: Size) -> tuple[float, float]:
        memory, seconds = super()._needs(size)
        return memory + 48 * size.bags**2, seconds + size.all_pairs_seconds + 6e-11 * size.bags**3
