"""Gärtner's multi-instance kernel."""

from typing import Any, ClassVar

import numpy as np

from ..blocks.kernels import gaussian_set_kernels, set_kernel
from ..blocks.stack import Stack
from ..registry import register
from .base import SetKernelSVM


@register(
    "gartner-svm",
    family="BS",
    citation="Gärtner, Flach, Kowalczyk and Smola 2002",
    departures="Normalised as by Gärtner; normalise=false gives Amores' raw sum. The instance kernel is "
    "Gaussian unless set.",
)
class GartnerSVM(SetKernelSVM):
    """An SVM on the sum of an instance kernel over all pairs of instances.

    Settings:
        kernel: "gaussian", "linear" or "polynomial".
        power: the exponent p of the instance kernel. For the Gaussian it only narrows the width.
        normalise: divide by sqrt(K(X, X) K(Y, Y)), so that the size of a bag does not count.
    """

    kernel: str = "gaussian"
    power: int = 1
    normalise: bool = True

    choices: ClassVar[dict[str, tuple[Any, ...]]] = {
        "kernel": ("gaussian", "linear", "polynomial"),
        "normalise": (True, False),
    }
    counts: ClassVar[tuple[str, ...]] = ("power",)

    def kernels(self, stack: Stack, width: float, levels: int) -> np.ndarray:
        sums = self._sums(stack, self.training_, width, levels)
        if self.normalise:
            sums /= self._norms(stack, width, levels)[:, :, None]
            sums /= self._norms(self.training_, width, levels)[:, None, :]
        return sums

    def _sums(self, a: Stack, b: Stack, width: float, levels: int) -> np.ndarray:
        if self.kernel == "gaussian":
            return gaussian_set_kernels(a, b, width / self.power, levels)
        return set_kernel(a, b, kernel=self.kernel, power=self.power, width=width)[None]

    def _norms(self, stack: Stack, width: float, levels: int) -> np.ndarray:
        own = [self._sums(part, part, width, levels).diagonal(axis1=1, axis2=2) for part in stack.blocks(64)]
        return np.sqrt(np.hstack(own).clip(1e-100))

    def _widths(self) -> tuple[float, int]:
        # A squared norm is about half a squared distance, so x·y / width is about 1 at most.
        return super()._widths() if self.kernel == "gaussian" else (self.width or 0.5, 1)
