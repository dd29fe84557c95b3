"""Bags compared by their closest pair of instances."""

import numpy as np

from ..blocks.distances import min_hausdorff
from ..blocks.stack import Stack
from ..registry import register
from .base import DistanceSVM


@register("hausdorff-svm", family="BS", citation="Wang and Zucker 2000; Amores 2013")
class HausdorffSVM(DistanceSVM):
    """An SVM on the minimal Hausdorff distance."""

    def distances(self, a: Stack, b: Stack) -> np.ndarray:
        return min_hausdorff(a, b)
