"""Two problem characteristics from Carbonneau et al. (2018), each imposed on the same easy problem."""

from dataclasses import replace

import numpy as np

from ..datasets.dataset import Dataset
from .registry import SWEEP_METHODS, register
from .sampling import Bag, Mixture, sample_dataset, witness_bag
from .settings import BagCount, Share

_FEATURES = 8
_CENTRE_SPREAD = 2.0
_SIZES = (8, 16)
_WITNESS_RATE = 0.25


@register("label-noise", parameter="noise", levels=(0.0, 0.1, 0.2, 0.3, 0.4), methods=SWEEP_METHODS)
def label_noise(
    rng: np.random.Generator, *, noise: Share = 0.2, bags: BagCount = 60, test_bags: BagCount = 100
) -> tuple[Dataset, Dataset]:
    """A growing share of the training labels is flipped; the test set stays clean.

    Each class loses the same share. Instance labels stay true.
    """
    train, test = _witness_problem(rng, bags, test_bags, shift=0)
    labels = train.labels.copy()
    for label in (0, 1):
        members = rng.permutation(np.flatnonzero(train.labels == label))
        labels[members[: round(noise * len(members))]] = 1 - label
    return replace(train, labels=labels), test


@register("negative-shift", parameter="shift", levels=(0.0, 0.25, 0.5, 0.75, 1.0), methods=SWEEP_METHODS)
def negative_shift(
    rng: np.random.Generator, *, shift: Share = 0.5, bags: BagCount = 60, test_bags: BagCount = 100
) -> tuple[Dataset, Dataset]:
    """A growing share of the test set's negative instances comes from Gaussians unseen in training."""
    return _witness_problem(rng, bags, test_bags, shift)


def _witness_problem(
    rng: np.random.Generator, bags: int, test_bags: int, shift: float
) -> tuple[Dataset, Dataset]:
    positive, seen, unseen = (
        Mixture(rng.normal(0, _CENTRE_SPREAD, (components, _FEATURES)), 1) for components in (2, 8, 8)
    )

    def dataset(part: str, count: int, unseen_share: float) -> Dataset:
        def draw(label: int, size: int) -> Bag:
            witnesses = label * round(_WITNESS_RATE * size)
            novel = int(rng.binomial(size - witnesses, unseen_share))
            return witness_bag(
                positive.sample(rng, witnesses),
                unseen.sample(rng, novel),
                seen.sample(rng, size - witnesses - novel),
            )

        return sample_dataset(rng, part, count, _SIZES, draw)

    return dataset("train", bags, 0), dataset("test", test_bags, shift)
