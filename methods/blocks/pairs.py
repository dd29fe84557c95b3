"""Squared distances between instances, and the walk over all pairs of bags in cache-sized blocks."""

from collections.abc import Callable

import numpy as np

from .stack import Block, Stack

# Norms shrink by a little more than the rounding error, so equal instances are at distance 0 exactly.
_SHRINK = 1 - 2e-14
_HEAVY_TAIL = 16  # in medians; bags of Gaussian instances stay under this

BlockFunction = Callable[[np.ndarray, Block, Block], np.ndarray]


def squared_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """‖x - y‖² for each row x of `a` and y of `b`, as one matrix product.

    >>> squared_distances(np.array([[0.0, 0.0]]), np.array([[3.0, 4.0], [0.0, 0.0]])).round(9).tolist()
    [[25.0, 0.0]]
    """
    centre = b.mean(axis=0)
    squared = _left(a - centre) @ _right(b - centre).T
    return np.maximum(squared, 0, out=squared)


def squared_distance_table(points: np.ndarray) -> np.ndarray:
    """All squared distances among centred points, in single precision to halve a large table."""
    points = points.astype(np.float32)
    squared = _left(points) @ _right(points).T
    np.fill_diagonal(squared, 0)
    return np.maximum(squared, 0, out=squared)


def typical(distances: np.ndarray) -> float:
    """The median of the distances that are not zero, from at most about 500 × 500 of them."""
    sample = distances[tuple(slice(None, None, 1 + size // 500) for size in distances.shape)]
    sample = sample[sample > 0]
    return float(np.median(sample)) if sample.size else 1.0


def typical_squared_distance(stack: Stack) -> float:
    """The scale that widths of instance kernels are relative to."""
    sample = stack.instances[:: 1 + len(stack.instances) // 300]
    return typical(squared_distances(sample, sample))


def tail_widths(stack: Stack, median: float) -> tuple[float, ...]:
    """One more width to try where instances have heavy tails, as word counts do; else none.

    At widths near the `median` squared distance a far instance resembles nothing, so a kernel method
    cannot learn from it, though it may well be the witness. This width spans the farthest instance of
    nine bags in ten. It is a power of two, in medians.
    """
    farthest = stack.max(_norms(stack.instances - stack.instances.mean(axis=0)))
    span = 2 * np.quantile(farthest, 0.9) / median
    return (float(2 ** np.ceil(np.log2(span))),) if span > _HEAVY_TAIL else ()


def over_bag_pairs(
    function: BlockFunction,
    a: Stack,
    b: Stack,
    mirror: tuple[int, ...] = (0,),
    inner_products: bool = False,
) -> np.ndarray:
    """Matrices of shape (len(mirror), len(a), len(b)), filled block by block.

    `function(squared, rows, columns)` gets the squared instance distances (or the inner products)
    between two blocks, which it may overwrite, and returns the matrices' part for those blocks.
    Where `a` is `b` only half is computed: matrix `mirror[k]` is the transpose of matrix k.
    """
    left, right = a.instances, b.instances
    if not inner_products:
        varies = (left != right[0]).any(axis=0) | (right != right[0]).any(axis=0)
        if not varies.all():
            left, right = left.compress(varies, axis=1), right.compress(varies, axis=1)
        centre = right.mean(axis=0)
        left, right = _left(left - centre), _right(right - centre)
    result = np.empty((len(mirror), len(a), len(b)))
    column_blocks = b.blocks()
    for index, rows in enumerate(column_blocks if a is b else a.blocks()):
        for columns in column_blocks[index if a is b else 0 :]:
            between = left[rows.rows] @ right[columns.rows].T
            if not inner_products:
                np.maximum(between, 0, out=between)
            part = function(between, rows, columns)
            result[:, rows.bags, columns.bags] = part
            if a is b and rows is not columns:
                result[mirror, columns.bags, rows.bags] = part.transpose(0, 2, 1)
    return result


def _left(rows: np.ndarray) -> np.ndarray:
    return np.column_stack([rows, _norms(rows), np.ones(len(rows), rows.dtype)])


def _right(rows: np.ndarray) -> np.ndarray:
    return np.column_stack([-2 * rows, np.ones(len(rows), rows.dtype), _norms(rows)])


def _norms(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows) * _SHRINK
