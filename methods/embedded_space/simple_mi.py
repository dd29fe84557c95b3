"""The simplest embedding."""

import numpy as np

from ..blocks.stack import Stack
from ..registry import register
from .base import EmbeddingSVM


@register("simple-mi", family="ES", citation="Dong 2006")
class SimpleMI(EmbeddingSVM):
    """The mean instance, then an SVM."""

    def embed_all(self, stack: Stack) -> np.ndarray:
        return stack.mean(stack.instances)
