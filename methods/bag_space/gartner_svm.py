"""Gärtner's multi-instance kernel."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from ..blocks.kernels import gaussian_set_kernels, set_kernel
from ..blocks.stack import Stack
from ..blocks.tuning import Task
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

    def _fit_stack(self, stack: Stack, task: Task) -> None:
        self.origin_ = stack.instances.min(axis=0)
        super()._fit_stack(stack, task)

    def kernels(self, stack: Stack, width: float, levels: int) -> np.ndarray:
        sums = self._sums(stack, self.training_, width, levels)
        if self.normalise:
            sums /= self._norms(stack, width, levels)[:, :, None]
            sums /= self._norms(self.training_, width, levels)[:, None, :]
        return sums

    def _sums(self, a: Stack, b: Stack, width: float, levels: int) -> np.ndarray:
        if self.kernel == "gaussian":
            return gaussian_set_kernels(a, b, width / self.power, levels)
        # Centred instances would leave the even powers of x·y blind to the sign of a feature.
        moved = replace(a, instances=a.instances - self.origin_)
        b, a = moved if b is a else replace(b, instances=b.instances - self.origin_), moved
        return set_kernel(a, b, kernel=self.kernel, power=self.power, width=width)[None]

    def _norms(self, stack: Stack, width: float, levels: int) -> np.ndarray:
        own = [self._sums(part, part, width, levels).diagonal(axis1=1, axis2=2) for part in stack.blocks(64)]
        return np.sqrt(np.hstack(own).clip(1e-100))

    def _searches_widths(self) -> bool:
        return self.kernel == "gaussian" and super()._searches_widths()
