"""Bags compared by the cost of moving one onto the other."""

import numpy as np

from ..blocks.distances import emd
from ..blocks.stack import Stack
from ..classical import Size
from ..registry import register
from .base import DistanceSVM


@register("emd-svm", family="BS", citation="Zhang, Marszałek, Lazebnik and Schmid 2007")
class EMDSVM(DistanceSVM):
    """An SVM on the exact earth mover's distance."""

    def distances(self, a: Stack, b: Stack) -> np.ndarray:
        return emd(a, b)

    def _needs(self, size: Size) -> tuple[float, float]:
        memory, seconds = super()._needs(size)
        return memory, seconds + 1.5e-8 * size.instances**2
