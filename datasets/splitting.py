"""Stratified, shuffled, grouped folds, for the outer study and for every inner search."""

import numpy as np

from .labels import encode


def assign_folds(labels: np.ndarray, groups: np.ndarray | None, n_folds: int, seed: int) -> np.ndarray:
    """The fold of each bag. No fold is empty unless there are fewer groups than folds.

    Groups are dealt largest first, each to the fold that is shortest of its classes. Names of
    labels and groups play no part.
    """
    _, codes = encode(labels)
    owner = np.arange(len(codes)) if groups is None else encode(groups)[1]
    counts = np.zeros((owner.max() + 1, codes.max() + 1))
    np.add.at(counts, (owner, codes), 1)
    shares = counts / counts.sum(axis=0)

    shuffled = np.random.default_rng(seed).permutation(len(counts))
    order = shuffled[np.lexsort((counts.argmax(axis=1)[shuffled], -counts.sum(axis=1)[shuffled]))]
    filled = np.zeros((n_folds, counts.shape[1]))
    fold_of = np.empty(len(counts), dtype=np.int64)
    for group in order:
        fold = np.lexsort((filled.sum(axis=1), (filled @ shares[group]).round(9)))[0]
        filled[fold] += counts[group]
        fold_of[group] = fold
    return fold_of[owner]


def possible_folds(labels: np.ndarray, groups: np.ndarray | None, wanted: int) -> int:
    """`wanted`, or fewer where the rarest class has fewer bags or groups than that."""
    owner = np.arange(len(labels)) if groups is None else groups
    return min(wanted, *(len(np.unique(owner[labels == label])) for label in np.unique(labels)))
