"""Dropout whose masks cost one random byte per unit, and can be replayed on any subset of instances."""

from dataclasses import dataclass, field, replace

import torch
from torch import Tensor


@dataclass(frozen=True)
class Dropout:
    """The masks of one step over `n_rows` instances. Rates are rounded to a multiple of 1/256."""

    rate: float = 0.0
    n_rows: int = 0
    generator: torch.Generator | None = None
    rows: Tensor | slice = field(default_factory=lambda: slice(None))
    _noise: dict[str, Tensor] = field(default_factory=dict)

    def of(self, rows: Tensor | slice) -> "Dropout":
        """The same masks, for these instances alone."""
        return replace(self, rows=rows)

    def __call__(self, units: Tensor, layer: str, times: int = 1) -> Tensor:
        """Drop from (instances, width) `units`. One mask serves a product of `times` dropped factors."""
        kept = max(1, round(256 * (1 - self.rate) ** times))
        if kept == 256:
            return units
        width = units.shape[1]
        if layer not in self._noise:
            words = torch.empty((self.n_rows, -(-width // 8)), dtype=torch.int64, device=units.device)
            words.random_(-(2**63), None, generator=self.generator)
            self._noise[layer] = words.view(torch.uint8)[:, :width]
        mask = (self._noise[layer][self.rows] < kept).view(torch.uint8)
        return units * mask.to(units.dtype).mul_(256 / kept)


NO_DROPOUT = Dropout()
