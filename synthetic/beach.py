"""Amores' example of a class that no single instance reveals."""

from itertools import cycle
from typing import Annotated

import numpy as np

from ..datasets.dataset import Dataset
from .registry import register
from .sampling import Bag, train_and_test
from .settings import BagCount, Between

_NEIGHBOUR_DISTANCE = 8.0  # between the centres of adjacent kinds, in standard deviations


@register("beach", parameter="concepts", levels=(2, 3, 4))
def beach(
    rng: np.random.Generator,
    *,
    concepts: Annotated[int, Between(2, 32)] = 2,
    bags: BagCount = 60,
    test_bags: BagCount = 200,
) -> tuple[Dataset, Dataset]:
    """A beach is sand and sea: a positive bag holds every kind of instance, a negative one lacks one.

    Negative bags lack each kind in turn, so every kind is equally frequent in both classes.
    """
    angles = np.pi / 4 + 2 * np.pi * np.arange(concepts) / concepts
    radius = _NEIGHBOUR_DISTANCE / (2 * np.sin(np.pi / concepts))
    centres = radius * np.column_stack([np.cos(angles), np.sin(angles)])
    lacking = cycle(range(concepts))

    def draw(label: int, size: int) -> Bag:
        present = np.arange(concepts) if label else np.delete(np.arange(concepts), next(lacking))
        # Half of the bag is shared evenly, which guarantees each kind; the rest varies the proportions.
        even = np.resize(rng.permutation(present), size // 2)
        kinds = np.concatenate([even, rng.choice(present, size - len(even))])
        return Bag(rng.normal(centres[kinds]), kinds=kinds)

    return train_and_test(rng, bags, test_bags, (4 * concepts, 6 * concepts), draw)
