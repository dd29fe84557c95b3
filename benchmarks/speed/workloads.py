"""The data that the speed benchmark runs on."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...datasets import Dataset, load
from ...datasets.splitting import assign_folds
from ...methods.blocks.scaling import fit_scaler
from ...synthetic.sampling import Bag, Mixture, sample_dataset, witness_bag

Fold = tuple[np.ndarray, np.ndarray]
_SMALL_BAGS = 8


def real_data(name: str, small: bool) -> Dataset:
    """A named dataset, or a few bags from each of its first classes."""
    data = load(name)
    if not small:
        return data
    members = [np.flatnonzero(data.labels == label)[:_SMALL_BAGS] for label in np.unique(data.labels)[:3]]
    return data.subset(np.concatenate(members))


def witness_data(bags: int, size: int, features: int, name: str = "witnesses") -> Dataset:
    """Bags of `size` instances from overlapping Gaussians. A quarter of a positive bag has its own two."""
    rng = np.random.default_rng(0)
    positive, negative = (Mixture(rng.normal(0, 2 / features**0.5, (count, features)), 1) for count in (2, 8))

    def draw(label: int, size: int) -> Bag:
        witnesses = label * max(1, size // 4)
        return witness_bag(positive.sample(rng, witnesses), negative.sample(rng, size - witnesses))

    return replace(sample_dataset(rng, "bag", bags, (size, size), draw), name=name, instance_labels=None)


def standardised(data: Dataset) -> list[np.ndarray]:
    scale = fit_scaler(data.bags)
    return [scale(bag) for bag in data.bags]


def folds(data: Dataset, count: int) -> list[Fold]:
    """The training and test positions of each fold."""
    fold_of = assign_folds(data.labels, data.groups, count, seed=0)
    return [(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in range(count)]


def cross_validate(
    predict: Callable[[np.ndarray, np.ndarray], np.ndarray], labels: np.ndarray, splits: list[Fold]
) -> float:
    """The accuracy, over all folds, of `predict(train, test)`."""
    return float(np.concatenate([predict(train, test) == labels[test] for train, test in splits]).mean())
