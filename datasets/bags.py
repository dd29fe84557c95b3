"""A sequence of bags, held in memory or read on demand."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np
import xxhash

from .errors import InputError


class LazyBag(ABC):
    """A bag that stays on disk until it is needed. Whoever makes one has checked its values."""

    shape: tuple[int, int]

    @abstractmethod
    def load(self) -> np.ndarray:
        """The instances, as float32 or float64."""

    @abstractmethod
    def checksum(self) -> str:
        """A digest of the content."""


class Bags(Sequence[np.ndarray]):
    """Bags of one width, each an (instances, features) array.

    An integer gives one bag. A slice, a mask or an array of positions gives `Bags` and reads nothing.
    Very wide bags may be SciPy CSR arrays (see `is_sparse`).

    >>> bags = Bags([[[0, 1], [2, 3]], [[4, 5]]])
    >>> bags.sizes.tolist(), bags.n_features, len(bags[np.array([1])])
    ([2, 1], 2, 1)
    """

    def __init__(self, bags: Iterable[Any]) -> None:
        self._items = [_checked(bag, position) for position, bag in enumerate(bags)]
        for position, bag in enumerate(self._items):
            if bag.shape[1] != self.n_features:
                raise InputError(
                    f"Bag {position} has {bag.shape[1]} features, but bag 0 has {self.n_features}."
                )

    @staticmethod
    def of(bags: Iterable[Any]) -> "Bags":
        """`bags` itself if it is `Bags` already, which spares checking it again."""
        return bags if isinstance(bags, Bags) else Bags(bags)

    @overload
    def __getitem__(self, key: int | np.integer) -> np.ndarray: ...
    @overload
    def __getitem__(self, key: slice | np.ndarray | Sequence[int]) -> "Bags": ...
    def __getitem__(self, key: Any) -> "np.ndarray | Bags":
        if isinstance(key, tuple):  # scikit-learn indexes with [rows, ...]
            key = key[0]
        if isinstance(key, int | np.integer):
            bag = self._items[key]
            return bag.load() if isinstance(bag, LazyBag) else bag
        subset = Bags([])
        subset._items = [self._items[position] for position in np.arange(len(self))[key]]
        return subset

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self[position] for position in range(len(self)))

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return f"Bags({len(self)} bags, {self.sizes.sum()} instances, {self.n_features} features)"

    @property
    def shape(self) -> tuple[int]:
        """With a shape, scikit-learn takes subsets by indexing, so lazy bags stay on disk."""
        return (len(self),)

    @property
    def n_features(self) -> int:
        return self._items[0].shape[1] if self._items else 0

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.array([bag.shape[0] for bag in self._items], dtype=np.int64)

    @property
    def is_lazy(self) -> bool:
        return any(isinstance(bag, LazyBag) for bag in self._items)

    @property
    def is_sparse(self) -> bool:
        return any(_is_sparse(bag) for bag in self._items)

    def stacked(self) -> Any:
        """All instances in one array, which is sparse if the bags are."""
        if not self.is_sparse:
            return np.concatenate(list(self))
        from scipy import sparse

        return sparse.vstack([sparse.csr_array(bag) for bag in self], format="csr")

    @cached_property
    def checksums(self) -> list[str]:
        """A digest of each bag's content."""
        return [bag_checksum(bag) for bag in self._items]

    @property
    def checksum(self) -> str:
        return xxhash.xxh3_128_hexdigest("".join(self.checksums).encode())


def dense(bag: Any) -> np.ndarray:
    return bag.toarray() if _is_sparse(bag) else bag


def _is_sparse(bag: Any) -> bool:
    return hasattr(bag, "tocsr")


def _checked(bag: Any, position: int) -> Any:
    if isinstance(bag, LazyBag):
        return bag
    if _is_sparse(bag):
        bag = bag.tocsr()
    else:
        try:
            bag = np.asarray(bag)
            if bag.dtype != np.float32:
                bag = bag.astype(np.float32 if bag.dtype == np.float16 else np.float64, copy=False)
        except (TypeError, ValueError) as error:
            raise InputError(f"Bag {position} is not a table of numbers: {error}") from None
    if 0 in bag.shape:
        raise InputError(f"Bag {position} is empty: its shape is {bag.shape}.")
    if bag.ndim != 2:
        raise InputError(f"Bag {position} must be 2-D (instances × features), but its shape is {bag.shape}.")
    if not np.isfinite(bag.data if _is_sparse(bag) else bag).all():
        raise InputError(f"Bag {position} holds NaN or infinite values.")
    return bag


def bag_checksum(bag: Any) -> str:
    if isinstance(bag, LazyBag):
        return bag.checksum()
    digest = xxhash.xxh3_128(str(bag.shape).encode())
    for part in (bag.data, bag.indices, bag.indptr) if _is_sparse(bag) else (bag,):
        digest.update(np.ascontiguousarray(part).data)
    return digest.hexdigest()
