"""Bags stacked into one matrix, so that a matrix product serves many bags at once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import xxhash

from ...datasets.bags import Bags


@dataclass(frozen=True, eq=False)
class Stack:
    """Bag i is `instances[offsets[i]:offsets[i + 1]]`. Iterating gives the bags."""

    instances: np.ndarray
    offsets: np.ndarray

    @staticmethod
    def of(bags: Iterable[Any]) -> "Stack":
        if isinstance(bags, Stack):
            return bags
        bags = Bags.of(bags)
        return Stack(
            np.concatenate(list(bags), dtype=np.float64), np.concatenate([[0], np.cumsum(bags.sizes)])
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self.instances[start:end] for start, end in pairwise(self.offsets))

    @property
    def nbytes(self) -> int:
        return self.instances.nbytes

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.diff(self.offsets)

    @cached_property
    def owners(self) -> np.ndarray:
        """The bag of each instance."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @cached_property
    def checksum(self) -> str:
        return xxhash.xxh3_128_hexdigest(self.instances.data) + xxhash.xxh3_64_hexdigest(self.offsets.data)

    def blocks(self, instances: int = 384) -> list["Block"]:
        """Runs of whole bags with about that many instances each."""
        firsts = np.flatnonzero(np.diff(self.offsets[:-1] // instances, prepend=-1))
        blocks = []
        for first, end in pairwise([*firsts, len(self)]):
            offsets = self.offsets[first : end + 1]
            rows = slice(offsets[0], offsets[-1])
            blocks.append(Block(self.instances[rows], offsets - offsets[0], slice(first, end), rows))
        return blocks

    def sum(self, values: np.ndarray) -> np.ndarray:
        """Per bag, over `values` with one row per instance; likewise `mean`, `min` and `max`."""
        return self._reduce(np.add, values)

    def mean(self, values: np.ndarray) -> np.ndarray:
        return (self.sum(values).T / self.sizes).T

    def min(self, values: np.ndarray) -> np.ndarray:
        return self._reduce(np.minimum, values)

    def max(self, values: np.ndarray) -> np.ndarray:
        return self._reduce(np.maximum, values)

    def argmax(self, values: np.ndarray) -> np.ndarray:
        """The row of each bag's first highest value, for one value per instance."""
        highest = np.flatnonzero(values == self.max(values)[self.owners])
        return highest[np.searchsorted(highest, self.offsets[:-1])]

    def _reduce(self, operation: np.ufunc, values: np.ndarray) -> np.ndarray:
        if values.ndim == 1 or values.shape[1] < 128:
            return operation.reduceat(values, self.offsets[:-1])
        # reduceat walks down columns, which is several times slower on wide rows.
        return np.array([operation.reduce(values[start:end]) for start, end in pairwise(self.offsets)])


@dataclass(frozen=True, eq=False)
class Block(Stack):
    """Some consecutive bags of a stack: its `bags` and their `rows` of instances."""

    bags: slice
    rows: slice
