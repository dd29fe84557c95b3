"""A bag-space method is a distance or a kernel between bags, plus an SVM."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..blocks.pairs import tail_widths, typical_squared_distance
from ..blocks.stack import Stack
from ..classical import Size
from ..kernel_svm import KernelSVM

_WIDEST, _LEVELS = 2.0, 7


class DistanceSVM(KernelSVM):
    """An SVM on exp(-D / γ). Subclasses write `distance`, or `distances` for all pairs at once."""

    def distance(self, a: np.ndarray, b: np.ndarray) -> float:
        """A symmetric distance between two scaled bags."""
        raise NotImplementedError

    def distances(self, a: Stack, b: Stack) -> np.ndarray:
        """The matrix of distances from each bag of `a` to each bag of `b`."""
        others, matrix = list(b), np.zeros((len(a), len(b)))
        for row, bag in enumerate(a):
            first = row if a is b else 0
            matrix[row, first:] = [self.distance(bag, other) for other in others[first:]]
        if not np.isfinite(matrix).all():
            raise ValueError(f"{type(self).__name__}.distance returned NaN or infinity.")
        return matrix + np.triu(matrix, 1).T if a is b else matrix

    def _training_kernels(self, stack: Stack) -> Iterable[tuple[dict[str, Any], np.ndarray]]:
        self.training_ = stack
        return self._distance_kernels(self.distances(stack, stack))

    def _kernel(self, stack: Stack, **settings: Any) -> np.ndarray:
        return self._distance_kernel(self.distances(stack, self.training_), settings["width"])

    def _needs(self, size: Size) -> tuple[float, float]:
        memory, seconds = super()._needs(size)
        return memory + 12 * size.bags**2, seconds + size.all_pairs_seconds


class SetKernelSVM(KernelSVM):
    """An SVM on a sum of Gaussians over pairs of instances. Subclasses write `kernels`.

    Seven widths are tried, from twice the median squared distance between instances down by halves,
    and a far wider one where instances have heavy tails.
    """

    def kernels(self, stack: Stack, width: float, levels: int) -> np.ndarray:
        """Kernels from `stack` to `self.training_` at `width`, half of it...: (levels, bags, training)."""
        raise NotImplementedError

    def _training_kernels(self, stack: Stack) -> Iterable[tuple[dict[str, Any], np.ndarray]]:
        self.training_, self.median_ = stack, typical_squared_distance(stack)
        self.scales_: dict[float, float] = {}
        ladders = [(self.width or 1.0, 1)]
        if self._searches_widths():
            ladders = [(_WIDEST, _LEVELS), *((width, 1) for width in tail_widths(stack, self.median_))]
        for widest, levels in ladders:
            for level, kernel in enumerate(self.kernels(stack, widest * self.median_, levels)):
                # One factor for the whole matrix, so that C means the same at every width.
                width = widest / 2**level
                self.scales_[width] = float(kernel.diagonal().mean()) or 1.0
                yield {"width": width}, kernel / self.scales_[width]

    def _searches_widths(self) -> bool:
        return self.width is None

    def _kernel(self, stack: Stack, **settings: Any) -> np.ndarray:
        width = settings["width"]
        return self.kernels(stack, width * self.median_, 1)[0] / self.scales_[width]

    def _needs(self, size: Size) -> tuple[float, float]:
        memory, seconds = super()._needs(size)
        further_kernels = _LEVELS - 1 if self._searches_widths() else 0
        return memory + 8 * further_kernels * size.bags**2, seconds + 2 * size.all_pairs_seconds
