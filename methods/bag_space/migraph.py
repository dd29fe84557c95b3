"""A set kernel in which near-duplicate instances count once."""

import numpy as np

from ..blocks.kernels import graph_kernels
from ..blocks.stack import Stack
from ..registry import register
from .base import SetKernelSVM


@register("migraph", family="BS", citation="Zhou, Sun and Li 2009")
class MIGraph(SetKernelSVM):
    """A set kernel that weighs each instance by 1 over its near neighbours in its bag."""

    def kernels(self, stack: Stack, width: float, levels: int) -> np.ndarray:
        return graph_kernels(stack, self.training_, width, levels)
