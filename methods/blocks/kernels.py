"""Kernels between bags that sum an instance kernel over pairs of instances.

The Gaussian ones give a matrix for each of `levels` widths: exp(-‖x - y‖² / width), then half that
width, and so on. Halving the width squares the kernel, so one exponential serves them all.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from .compiled import compiled
from .pairs import over_bag_pairs, squared_distances
from .stack import Block, Stack


def set_kernel(
    a: Iterable[Any],
    b: Iterable[Any] | None = None,
    *,
    kernel: str = "gaussian",
    power: int = 1,
    width: float = 1.0,
) -> np.ndarray:
    """K(X, Y) = Σ k(x, y)^power (Gärtner et al. 2002), not normalised.

    k is "gaussian", exp(-‖x - y‖² / width); "linear", x·y / width; or "polynomial", 1 + x·y / width.

    >>> set_kernel([[[1.0], [2.0]]], [[[3.0]]], kernel="linear", power=2).tolist()
    [[45.0]]
    """
    left = Stack.of(a)
    right = left if b is None or b is a else Stack.of(b)
    if kernel == "gaussian":
        return gaussian_set_kernels(left, right, width / power, 1)[0]
    constant = {"linear": 0, "polynomial": 1}[kernel]

    def reduce(products: np.ndarray, rows: Block, columns: Block) -> np.ndarray:
        base = products / width + constant
        powered = base.copy()
        for _ in range(power - 1):  # far faster than ** on negative numbers
            powered *= base
        return _block_sums(powered, None, rows.offsets, columns.offsets, 1)

    return over_bag_pairs(reduce, left, right, inner_products=True)[0]


def gaussian_set_kernels(
    a: Stack, b: Stack, width: float, levels: int, weigh: Callable[[Block, Block], np.ndarray] | None = None
) -> np.ndarray:
    """Σ w(x, y) k(x, y), of shape (levels, len(a), len(b)). `weigh` gives w for two blocks."""

    def reduce(squared: np.ndarray, rows: Block, columns: Block) -> np.ndarray:
        weights = None if weigh is None else weigh(rows, columns)
        return _block_sums(_gaussian(squared, width), weights, rows.offsets, columns.offsets, levels)

    return over_bag_pairs(reduce, a, b, mirror=tuple(range(levels)))


def graph_kernels(a: Stack, b: Stack, width: float, levels: int) -> np.ndarray:
    """miGraph's kernel (Zhou et al. 2009): the set kernel under `graph_weights`."""
    left = graph_weights(a)
    right = left if a is b else graph_weights(b)
    return gaussian_set_kernels(a, b, width, levels, lambda x, y: np.outer(left[x.rows], right[y.rows]))


def graph_weights(stack: Stack) -> np.ndarray:
    """Each instance's 1 / (neighbours in its bag, itself included), scaled to sum to 1 in each bag.

    Neighbours are closer than the bag's mean distance between two instances.
    """
    weights = []
    for bag in stack:
        distances = np.sqrt(squared_distances(bag, bag))
        mean = distances.sum() / max(len(bag) * (len(bag) - 1), 1)
        inverse = 1 / (distances <= mean * (1 - 1e-9)).sum(axis=1).clip(1)
        weights.append(inverse / inverse.sum())
    return np.concatenate(weights)


def matching_kernels(
    a: Stack, b: Stack, matches_a: np.ndarray, matches_b: np.ndarray, width: float, levels: int
) -> np.ndarray:
    """The intermediate matching kernel Σ_j k(v_j, w_j) (Boughorbel et al. 2005).

    `matches[i, j]` is the position in bag i of its closest instance to prototype j. Prototypes far
    outnumber a small bag's instances, so each pair of instances is weighed by how often it is matched.
    """

    def counts(rows: Block, columns: Block) -> np.ndarray:
        return _match_counts(matches_a[rows.bags], matches_b[columns.bags], rows.offsets, columns.offsets)

    return gaussian_set_kernels(a, b, width, levels, counts)


def _gaussian(squared: np.ndarray, width: float) -> np.ndarray:
    squared *= -1 / width
    return np.exp(squared, out=squared)


@compiled
def _block_sums(
    values: np.ndarray, weights: np.ndarray | None, rows: np.ndarray, columns: np.ndarray, levels: int
) -> np.ndarray:
    """Weighted sums over each pair of bags, of the values, their squares, their fourth powers..."""
    result = np.empty((levels, len(rows) - 1, len(columns) - 1))
    sums = np.empty((levels, values.shape[1]))
    for a in range(len(rows) - 1):
        sums[:] = 0
        for i in range(rows[a], rows[a + 1]):
            for level in range(levels):
                for j in range(values.shape[1]):
                    value = values[i, j]
                    sums[level, j] += value if weights is None else value * weights[i, j]
                    values[i, j] = value * value if value > 1e-100 else 0.0  # denormal numbers are slow
        for level in range(levels):
            for b in range(len(columns) - 1):
                total = 0.0
                for j in range(columns[b], columns[b + 1]):
                    total += sums[level, j]
                result[level, a, b] = total
    return result


@compiled
def _match_counts(left: np.ndarray, right: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    counts = np.zeros((rows[-1], columns[-1]), np.int32)
    matched = np.empty((right.shape[1], len(right)), np.uint32)
    for b in range(len(right)):
        for j in range(right.shape[1]):
            matched[j, b] = columns[b] + right[b, j]
    for a in range(len(left)):
        for j in range(left.shape[1]):
            i = np.uint64(rows[a] + left[a, j])
            for b in range(len(right)):
                counts[i, matched[j, b]] += 1
    return counts
