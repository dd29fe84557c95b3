"""Bags as scaled tensors on a device, alone or packed into one step."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ...datasets.bags import Bags
from .inputs import Inputs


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
        inputs: Inputs,
        device: torch.device,
        dtype: torch.dtype,
        capacity: int,
    ) -> None:
        self.bags, self.y, self.inputs, self.device, self.dtype = bags, y, inputs, device, dtype
        self._fits = np.cumsum(bags.sizes) * inputs.width * dtype.itemsize <= capacity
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
        bag = self.inputs(self.bags[position], self.dtype).to(self.device)
        if self._fits[position]:
            self._kept[position] = bag
        return bag
