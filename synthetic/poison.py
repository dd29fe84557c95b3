"""Raff and Holt's (2023) test of the standard multiple-instance assumption."""

from typing import Annotated

import numpy as np

from ..datasets.dataset import Dataset
from .registry import register
from .sampling import Bag, sample_dataset, witness_bag
from .settings import BagCount, Between

_FEATURES = 16
_SIZES = (8, 12)


@register("poison", parameter="witnesses", levels=(1, 2, 4))
def poison(
    rng: np.random.Generator,
    *,
    witnesses: Annotated[int, Between(1, _SIZES[0] - 1)] = 2,
    bags: BagCount = 60,
    test_bags: BagCount = 100,
) -> tuple[Dataset, Dataset]:
    """Does a method use absence as evidence? A marker of negative training bags moves to positive test bags.

    The marker and the witnesses replace background instances, so they leave the bag's size alone.
    """

    def dataset(part: str, count: int, poisoned: int) -> Dataset:
        def draw(label: int, size: int) -> Bag:
            positives, markers = label * witnesses, int(label == poisoned)
            return witness_bag(
                rng.normal(0, 3, (positives, _FEATURES)),
                rng.normal(-10, 0.1, (markers, _FEATURES)),
                rng.normal(0, 1, (size - positives - markers, _FEATURES)),
            )

        return sample_dataset(rng, part, count, _SIZES, draw)

    return dataset("train", bags, poisoned=0), dataset("test", test_bags, poisoned=1)
