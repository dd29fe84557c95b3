"""A bag as the box around its instances."""

import numpy as np

from ..blocks.stack import Stack
from ..registry import register
from .base import EmbeddingSVM


@register("min-max", family="ES", citation="Gärtner, Flach, Kowalczyk and Smola 2002")
class MinMax(EmbeddingSVM):
    """Each feature's minimum and maximum, then an SVM."""

    def embed_all(self, stack: Stack) -> np.ndarray:
        return np.hstack([stack.min(stack.instances), stack.max(stack.instances)])
