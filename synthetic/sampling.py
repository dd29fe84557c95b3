"""What the generators have in common: balanced classes, uninformative bag sizes and Gaussian mixtures."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..datasets.bags import Bags
from ..datasets.dataset import Dataset


class Bag(NamedTuple):
    """Instances, with 1 for each positive one and the kind of each, where those exist."""

    instances: np.ndarray
    instance_labels: np.ndarray | None = None
    kinds: np.ndarray | None = None


def sample_dataset(
    rng: np.random.Generator, part: str, count: int, sizes: tuple[int, int], draw: Callable[[int, int], Bag]
) -> Dataset:
    """`count` bags from `draw(label, size)`, half labelled 0 and half 1, with ids that start with `part`.

    Both classes get the same sizes, from the inclusive range `sizes`. Bags and instances are shuffled,
    so neither size nor order tells a label.
    """
    labels = np.arange(count) % 2
    paired_sizes = np.repeat(rng.integers(*sizes, size=count, endpoint=True), 2)
    drawn = [_shuffled(rng, draw(int(labels[index]), int(paired_sizes[index]))) for index in range(count)]
    order = rng.permutation(count)
    bags = [drawn[index] for index in order]
    instance_labels = [bag.instance_labels.astype(np.int8) for bag in bags if bag.instance_labels is not None]
    kinds = [bag.kinds.tolist() for bag in bags if bag.kinds is not None]
    return Dataset(
        name=part,
        bags=Bags(bag.instances for bag in bags),
        labels=labels[order],
        ids=numbered(part, count),
        instance_labels=instance_labels or None,
        positive=1,
        notes={"instance_kinds": kinds} if kinds else {},
    )


def train_and_test(
    rng: np.random.Generator,
    bags: int,
    test_bags: int,
    sizes: tuple[int, int],
    draw: Callable[[int, int], Bag],
) -> tuple[Dataset, Dataset]:
    """Two samples of one distribution; see `sample_dataset`."""
    train = sample_dataset(rng, "train", bags, sizes, draw)
    return train, sample_dataset(rng, "test", test_bags, sizes, draw)


def numbered(prefix: str, count: int) -> np.ndarray:
    """Ids that sort in order.

    >>> numbered("test", 2).tolist()
    ['test-000', 'test-001']
    """
    width = max(3, len(str(count - 1)))
    return np.array([f"{prefix}-{index:0{width}}" for index in range(count)])


def witness_bag(witnesses: np.ndarray, *others: np.ndarray) -> Bag:
    """A bag whose positive instances are `witnesses`."""
    instances = np.concatenate([witnesses, *others])
    return Bag(instances, np.arange(len(instances)) < len(witnesses))


@dataclass(frozen=True)
class Mixture:
    """Equally likely round Gaussians of one `spread`, about the rows of `centres`."""

    centres: np.ndarray
    spread: float

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        return rng.normal(rng.choice(self.centres, count), self.spread)


def _shuffled(rng: np.random.Generator, bag: Bag) -> Bag:
    order = rng.permutation(len(bag.instances))
    return Bag._make(None if column is None else column[order] for column in bag)
