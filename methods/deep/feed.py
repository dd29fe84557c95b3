"""Bags as scaled tensors on a device, alone or packed into one step."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...datasets.bags import Bags
from ..blocks.scaling import Scaler

_SCALING_ROWS = 256
_LIMIT = 1e12  # a feature that barely varied in training can scale to anything; scores must stay finite


def scaled(bag: Any, scaler: Scaler, dtype: torch.dtype = torch.float32) -> Tensor:
    """The bag after scaling, a few rows at a time, so that a slide is never held in float64."""
    if bag.dtype == np.float32 and _suits_float32(scaler):
        centre, factor = scaler.centre.astype(np.float32), scaler.factor.astype(np.float32)
        scaler = Scaler(centre, factor, scaler.columns, scaler.basis)
    result = torch.empty((bag.shape[0], scaled_width(scaler)), dtype=dtype)
    for start in range(0, len(result), _SCALING_ROWS):
        rows = slice(start, start + _SCALING_ROWS)
        result[rows] = torch.from_numpy(scaler(bag[rows]))
    return result.clamp_(-_LIMIT, _LIMIT)


def _suits_float32(scaler: Scaler) -> bool:
    """float32 is twice as fast, but loses digits under a large offset and overflows on a tiny spread."""
    return bool(scaler.factor.max() < _LIMIT and (np.abs(scaler.centre) * scaler.factor).max() < 100)


def scaled_width(scaler: Scaler) -> int:
    return len(scaler.centre) if scaler.basis is None else scaler.basis.shape[1]


@dataclass(frozen=True)
class Batch:
    """The instances of several bags, end to end. Only their few pooled values are ever padded."""

    instances: Tensor
    y: Tensor
    slots: Tensor
    padding: Tensor

    def padded(self, values: Tensor) -> Tensor:
        """(instances, values) to (bags, longest bag, values)."""
        return values.index_select(0, self.slots).view(*self.padding.shape[:2], -1)


class Feed:
    """Labelled bags. Those that fit in `capacity` bytes stay on the device; the rest are read at each use."""

    def __init__(
        self,
        bags: Bags,
        y: np.ndarray,
        scaler: Scaler,
        device: torch.device,
        dtype: torch.dtype,
        capacity: int,
    ) -> None:
        self.bags, self.y, self.scaler, self.device, self.dtype = bags, y, scaler, device, dtype
        self._fits = np.cumsum(bags.sizes) * scaled_width(scaler) * dtype.itemsize <= capacity
        self._kept: dict[int, Tensor] = {}

    def batch(self, positions: Sequence[int] | np.ndarray) -> Batch:
        bags = [self._bag(position) for position in positions]
        sizes = self.bags.sizes[positions, None]
        within = np.arange(sizes.max())
        slots = np.cumsum(sizes, axis=0) - sizes + np.minimum(within, sizes - 1)
        arrays = self.y[positions], slots.ravel(), (within >= sizes)[..., None]
        instances = bags[0] if len(bags) == 1 else torch.cat(bags)
        return Batch(instances, *(torch.from_numpy(array).to(self.device) for array in arrays))

    def _bag(self, position: int) -> Tensor:
        if position in self._kept:
            return self._kept[position]
        bag = scaled(self.bags[position], self.scaler, self.dtype).to(self.device)
        if self._fits[position]:
            self._kept[position] = bag
        return bag
