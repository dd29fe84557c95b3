"""Bags with their labels, ids and patients."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import xxhash

from .bags import Bags
from .errors import InputError


@dataclass(frozen=True, eq=False)
class Dataset:
    """One entry per bag in `bags`, `labels`, `ids` and each optional list.

    Attributes:
        labels: any type. Empty strings where the data was read without labels.
        ids: strings, as typed in the source.
        groups: the patient of each bag. No split separates a group.
        instance_labels: per bag, 1 for a positive instance, 0 for a negative one and -1 for unknown.
        coords: per bag, the (instances, 2) x and y of each patch.
        positive: the positive one of two classes, if it is known.
        notes: what was read and from where, as JSON-ready values.
    """

    name: str
    bags: Bags
    labels: np.ndarray
    ids: np.ndarray
    groups: np.ndarray | None = None
    instance_labels: list[np.ndarray] | None = None
    coords: list[np.ndarray] | None = None
    positive: Any = None
    credit: str = ""
    notes: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in _PER_BAG:
            values = getattr(self, name)
            if values is not None and len(values) != len(self.bags):
                raise InputError(f"{self.name} has {len(self.bags)} bags but {len(values)} {name}.")

    def __len__(self) -> int:
        return len(self.bags)

    def __repr__(self) -> str:
        return f"Dataset({self.name!r}, {self.bags!r})"

    def subset(self, positions: np.ndarray) -> "Dataset":
        def take(values: Any) -> Any:
            if isinstance(values, list):
                return [values[position] for position in positions]
            return None if values is None else values[positions]

        return replace(self, **{name: take(getattr(self, name)) for name in ("bags", *_PER_BAG)})

    @cached_property
    def checksum(self) -> str:
        """A digest of everything that a result depends on."""
        digest = xxhash.xxh3_128(f"{self.bags.checksum}{self.positive}".encode())
        for column in (self.labels, self.ids, self.groups):
            digest.update(repr(None if column is None else [str(value) for value in column]).encode())
        for arrays in (self.instance_labels, self.coords):
            digest.update(np.concatenate(arrays).astype(np.float64).tobytes() if arrays else b"-")
        return digest.hexdigest()


_PER_BAG = ("labels", "ids", "groups", "instance_labels", "coords")
