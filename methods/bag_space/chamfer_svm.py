"""Bags compared by each instance's nearest neighbour in the other."""

import numpy as np

from ..blocks.distances import chamfer
from ..blocks.stack import Stack
from ..registry import register
from .base import DistanceSVM


@register("chamfer-svm", family="BS", citation="Belongie, Malik and Puzicha 2002; Amores 2013")
class ChamferSVM(DistanceSVM):
    """An SVM on the Chamfer distance."""

    def distances(self, a: Stack, b: Stack) -> np.ndarray:
        return chamfer(a, b)
