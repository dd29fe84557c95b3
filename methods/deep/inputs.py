"""From a raw bag to a network's input."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..blocks.scaling import Scaler

_ROWS = 256
_LIMIT = 1e12  # a feature that barely varied in training can scale to anything; scores must stay finite


@dataclass(frozen=True)
class Inputs:
    """Scales a bag, then bends each value z to z / √(1 + (z / soft_clip)²), unless `soft_clip` is 0.

    Standardising blows up a feature that is nearly always zero, and a network would learn those few
    instances by heart. Bending bounds them and keeps their order.
    """

    scaler: Scaler
    soft_clip: float = 0.0

    @staticmethod
    def unscaled(n_features: int) -> "Inputs":
        return Inputs(Scaler(np.zeros(n_features), np.ones(n_features)))

    @property
    def width(self) -> int:
        return len(self.scaler.centre) if self.scaler.basis is None else self.scaler.basis.shape[1]

    def __call__(self, bag: Any, dtype: torch.dtype = torch.float32) -> Tensor:
        """Rows go a few at a time, so that a slide is never held in float64."""
        scaler = self._in_float32() if bag.dtype == np.float32 else self.scaler
        result = torch.empty((bag.shape[0], self.width), dtype=dtype)
        for start in range(0, len(result), _ROWS):
            rows = slice(start, start + _ROWS)
            values = torch.from_numpy(scaler(bag[rows])).clamp_(-_LIMIT, _LIMIT)
            if self.soft_clip:
                values *= (values / self.soft_clip).square_().add_(1).rsqrt_()
            result[rows] = values
        return result

    def _in_float32(self) -> Scaler:
        """float32 is twice as fast, but loses digits under a large offset and overflows on a tiny spread."""
        centre, factor = self.scaler.centre, self.scaler.factor
        if factor.max() > _LIMIT or (np.abs(centre) * factor).max() > 100:
            return self.scaler
        return replace(self.scaler, centre=centre.astype(np.float32), factor=factor.astype(np.float32))
