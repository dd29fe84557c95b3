"""The easy case, on which every family should succeed."""

from typing import Annotated

import numpy as np

from ..datasets.dataset import Dataset
from .registry import register
from .sampling import Bag, train_and_test
from .settings import BagCount, Between


@register("separable", parameter="features", levels=(2, 8, 32))
def separable(
    rng: np.random.Generator,
    *,
    features: Annotated[int, Between(1, 256)] = 2,
    separation: Annotated[float, Between(0.0, 100.0)] = 6.0,
    bags: BagCount = 60,
    test_bags: BagCount = 100,
) -> tuple[Dataset, Dataset]:
    """Positive and negative bags hold different kinds of instance, so every family should succeed.

    The kinds are unit Gaussians whose centres are `separation` apart.
    """
    step = separation / np.sqrt(features)

    def draw(label: int, size: int) -> Bag:
        return Bag(rng.normal(label * step, 1, (size, features)), np.full(size, label))

    return train_and_test(rng, bags, test_bags, (5, 15), draw)
