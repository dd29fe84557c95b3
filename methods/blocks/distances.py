"""Distances between bags. Each takes two sequences of bags, or one, and gives the matrix of all pairs.

Results may be shared with other callers, so copy one before changing it.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .compiled import compiled
from .pairs import over_bag_pairs
from .sharing import shared
from .stack import Block, Stack
from .transport import transport_costs


def min_hausdorff(a: Iterable[Any], b: Iterable[Any] | None = None) -> np.ndarray:
    """The least ‖x - y‖ over x in X and y in Y (Wang and Zucker 2000)."""
    return _nearest(*_stacks(a, b))[2]


def mean_min(a: Iterable[Any], b: Iterable[Any] | None = None) -> np.ndarray:
    """The mean, over x in X, of the distance to the nearest y in Y. It is not symmetric."""
    return _nearest(*_stacks(a, b))[0]


def chamfer(a: Iterable[Any], b: Iterable[Any] | None = None) -> np.ndarray:
    """`mean_min` from X to Y, plus that from Y to X.

    >>> chamfer([[[0.0], [4.0]]], [[[1.0]]]).round(9).tolist()
    [[3.0]]
    """
    forward, backward, _ = _nearest(*_stacks(a, b))
    return forward + backward


def emd(a: Iterable[Any], b: Iterable[Any] | None = None) -> np.ndarray:
    """The exact earth mover's distance, with uniform weights and Euclidean ground cost (Rubner et al. 2000).

    >>> emd([[[0.0], [4.0]]], [[[1.0]]]).round(9).tolist()
    [[2.0]]
    """

    def solve(squared: np.ndarray, rows: Block, columns: Block) -> np.ndarray:
        costs = np.sqrt(squared, out=squared)
        return transport_costs(costs, rows.offsets, columns.offsets, rows is columns)[None]

    left, right = _stacks(a, b)
    return shared(("emd", left.checksum, right.checksum), lambda: over_bag_pairs(solve, left, right)[0])


def _stacks(a: Iterable[Any], b: Iterable[Any] | None) -> tuple[Stack, Stack]:
    left = Stack.of(a)
    return left, left if b is None or b is a else Stack.of(b)


def _nearest(a: Stack, b: Stack) -> np.ndarray:
    """Mean-min from a to b, mean-min from b to a, and the minimum: all from one pass."""

    def reduce(squared: np.ndarray, rows: Block, columns: Block) -> np.ndarray:
        return _nearest_in_block(squared.view(np.int64), rows.offsets, columns.offsets)

    return shared(("nearest", a.checksum, b.checksum), lambda: over_bag_pairs(reduce, a, b, mirror=(1, 0, 2)))


@compiled
def _nearest_in_block(bits: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    # Floats that are not negative order as their bits do, and minima of integers vectorise.
    result = np.zeros((3, len(rows) - 1, len(columns) - 1))
    to_row_bag = np.empty(bits.shape[1], np.int64)
    nearest_squared = to_row_bag.view(np.float64)
    for a in range(len(rows) - 1):
        to_row_bag[:] = 2**63 - 1
        for i in range(rows[a], rows[a + 1]):
            for b in range(len(columns) - 1):
                least = 2**63 - 1
                for j in range(np.uint64(columns[b]), np.uint64(columns[b + 1])):
                    least = min(least, bits[i, j])
                result[0, a, b] += np.sqrt(np.int64(least).view(np.float64))
            for j in range(bits.shape[1]):
                to_row_bag[j] = min(to_row_bag[j], bits[i, j])
        for b in range(len(columns) - 1):
            total, closest = 0.0, np.inf
            for j in range(columns[b], columns[b + 1]):
                distance = np.sqrt(nearest_squared[j])
                total += distance
                closest = min(closest, distance)
            result[0, a, b] /= rows[a + 1] - rows[a]
            result[1, a, b] = total / (columns[b + 1] - columns[b])
            result[2, a, b] = closest
    return result


@compiled
def chi_squared(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Σ (x - y)² / (x + y) between histograms, the rows of `a` and `b`. Only shared bins cost time."""
    bins = np.ascontiguousarray(b.T)
    totals = b.sum(axis=1)
    result = np.zeros((len(a), len(b)))
    for i in range(len(a)):
        row, total = result[i], 0.0
        for k in range(a.shape[1]):
            x = a[i, k]
            if x > 0:
                total += x
                for j in range(len(b)):
                    row[j] += x * bins[k, j] / (x + bins[k, j])
        for j in range(len(b)):
            distance = total + totals[j] - 4 * row[j]
            row[j] = distance if distance > 1e-12 * total else 0.0
    return result
