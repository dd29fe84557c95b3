"""The synthetic experiments of Amores (2013): Figs. 11, 16a and 16b."""

from typing import Annotated

import numpy as np

from ..datasets.dataset import Dataset
from .registry import SWEEP_METHODS, register
from .sampling import Bag, Mixture, train_and_test, witness_bag
from .settings import BagCount, Between

Spread = Annotated[float, Between(0.001, 10.0)]
_COMPONENTS = 32
_BAG_SIZE = 32
_GARTNER_BAG_SIZE = 10


@register("co-occurrence", parameter="components", levels=(1, 2, 4, 8, 16, 32), methods=SWEEP_METHODS)
def co_occurrence(
    rng: np.random.Generator,
    *,
    components: Annotated[int, Between(1, _COMPONENTS)] = 8,
    spread: Spread = 0.1,
    bags: BagCount = 60,
    test_bags: BagCount = 100,
) -> tuple[Dataset, Dataset]:
    """Positive bags mix a growing number of Gaussians, and negative bags 32 others (Amores' Fig. 11)."""
    return _mixed_bags(rng, components, _BAG_SIZE, spread, bags, test_bags)


@register(
    "witness-rate", parameter="rate", levels=(1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1.0), methods=SWEEP_METHODS
)
def witness_rate(
    rng: np.random.Generator,
    *,
    rate: Annotated[float, Between(0.02, 1.0)] = 0.25,
    spread: Spread = 0.1,
    bags: BagCount = 60,
    test_bags: BagCount = 100,
) -> tuple[Dataset, Dataset]:
    """A growing share of a positive bag comes from the 8 positive Gaussians (Amores' Fig. 16a)."""
    return _mixed_bags(rng, 8, round(rate * _BAG_SIZE), spread, bags, test_bags)


@register(
    "gartner-exponent",
    parameter="rate",
    levels=(0.1, 0.2, 0.4, 0.7, 1.0),
    methods=[f"gartner-svm:kernel=linear,power={power}" for power in (1, 2, 4, 8)],
    with_plugins=False,
)
def gartner_exponent(
    rng: np.random.Generator,
    *,
    rate: Annotated[float, Between(0.1, 1.0)] = 0.4,
    bags: BagCount = 1000,
    test_bags: BagCount = 200,
) -> tuple[Dataset, Dataset]:
    """Does a larger exponent help the set kernel on linearly separable instances (Amores' Fig. 16b)?

    Negative instances fill the unit square above its diagonal, and positive ones below. Neither kind is
    farther from the origin, which a power of the inner product would reward or punish.
    """

    def draw(label: int, size: int) -> Bag:
        above, count = np.sort(rng.random((size, 2)), axis=1), label * round(rate * size)
        return witness_bag(above[:count, ::-1], above[count:])

    return train_and_test(rng, bags, test_bags, (_GARTNER_BAG_SIZE, _GARTNER_BAG_SIZE), draw)


def _mixed_bags(
    rng: np.random.Generator, components: int, witnesses: int, spread: float, bags: int, test_bags: int
) -> tuple[Dataset, Dataset]:
    # All 64 centres are drawn at every level, so that the levels of one seed share them.
    positive_centres, negative_centres = rng.random((2, _COMPONENTS, 2))
    positive, negative = Mixture(positive_centres[:components], spread), Mixture(negative_centres, spread)

    def draw(label: int, size: int) -> Bag:
        count = label * witnesses
        return witness_bag(positive.sample(rng, count), negative.sample(rng, size - count))

    return train_and_test(rng, bags, test_bags, (_BAG_SIZE, _BAG_SIZE), draw)
