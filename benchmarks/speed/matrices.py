"""Matrices of bag distances and kernels, beside a loop over pairs with POT and SciPy."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import ot
from scipy.spatial.distance import cdist

from ...methods.blocks.distances import chamfer, emd, min_hausdorff
from ...methods.blocks.kernels import set_kernel
from .harness import Comparison, timed
from .workloads import real_data, standardised, witness_data

Pair = Callable[[np.ndarray, np.ndarray], float]
Matrix = Callable[[Sequence[np.ndarray]], np.ndarray]
_PEER_PAIRS = 6000
_TOLERANCE = 1e-6


def compare_emd(small: bool) -> Iterator[Comparison]:
    def pair(a: np.ndarray, b: np.ndarray) -> float:
        return ot.emd2(ot.unif(len(a)), ot.unif(len(b)), cdist(a, b), numItermax=10**7)  # pyright: ignore

    row = partial(_compare, "EMD", emd, "ot.emd2 per pair", pair)
    for size, count in ((32, 100), (200, 30)):
        data = witness_data(4 if small else count, size, features=32, name=f"bags of {size}")
        yield row(data.name, standardised(data), 2)
    for name, target in (("musk2", 2), ("elephant", 12), ("corel-2000", 12)):
        yield row(name, standardised(real_data(name, small)), target)


def compare_set_distances(small: bool) -> Iterator[Comparison]:
    for name, target in (("musk2", 3), ("elephant", 10), ("corel-2000", 10)):
        bags = standardised(real_data(name, small))
        width = bags[0].shape[1]
        for work, ours, pair in (
            ("Chamfer", chamfer, _chamfer),
            ("Hausdorff", min_hausdorff, _min_hausdorff),
            ("Set kernel", partial(set_kernel, width=width), partial(_set_kernel, width=width)),
        ):
            yield _compare(work, ours, "cdist per pair", pair, name, bags, target)


def _chamfer(a: np.ndarray, b: np.ndarray) -> float:
    distances = cdist(a, b)
    return distances.min(axis=0).mean() + distances.min(axis=1).mean()


def _min_hausdorff(a: np.ndarray, b: np.ndarray) -> float:
    return cdist(a, b).min()


def _set_kernel(a: np.ndarray, b: np.ndarray, width: float) -> float:
    return np.exp(cdist(a, b, "sqeuclidean") / -width).sum()


def _compare(
    work: str, ours: Matrix, peer: str, pair: Pair, name: str, bags: Sequence[np.ndarray], target: float
) -> Comparison:
    """We fill the whole matrix. The peer gets each pair once and no diagonal, or a random sample of those."""
    rows, columns = np.triu_indices(len(bags), k=1)
    total = len(rows)
    sample = np.random.default_rng(0).permutation(total)[:_PEER_PAIRS]
    rows, columns = rows[sample], columns[sample]
    pairs = [(bags[row], bags[column]) for row, column in zip(rows, columns, strict=True)]

    ours(bags[:3])  # both sides load their compiled code
    pair(*pairs[0])
    seconds, matrix = timed(lambda: ours(bags))
    peer_seconds, expected = timed(lambda: np.array([pair(a, b) for a, b in pairs]))
    return Comparison(
        f"{work}, {name}",
        peer,
        target,
        seconds,
        peer_seconds * total / len(pairs),
        difference=float(np.abs(matrix[rows, columns] - expected).max() / np.abs(expected).max()),
        tolerance=_TOLERANCE,
        note=f"The peer's time is scaled up from {len(pairs):,} random pairs of {total:,}."
        * (total > len(pairs)),
    )
