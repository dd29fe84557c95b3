"""k-means for vocabularies and bag summaries, of which one fit needs dozens.

Every step is a matrix product in single precision, and the number of steps is small.
"""

import numpy as np
from scipy import sparse

_SEEDING_ROUNDS = 8


def kmeans(points: np.ndarray, k: int, rng: np.random.Generator, steps: int = 10) -> np.ndarray:
    """At most k centres, by Lloyd's algorithm. Empty clusters are dropped."""
    origin = points.mean(axis=0, dtype=np.float64)
    points = np.subtract(points, origin.astype(points.dtype)).astype(np.float32, copy=False)
    centres, previous = _seeds(points, k, rng), None
    for _ in range(steps):
        nearest = nearest_centres(points, centres)
        if previous is not None and np.array_equal(nearest, previous):
            break
        counts = np.bincount(nearest)
        members = sparse.csc_array((np.ones(len(points), np.float32), nearest, np.arange(len(points) + 1)))
        centres = (members @ points)[counts > 0] / counts[counts > 0, None].astype(np.float32)
        previous = nearest
    return centres + origin


def nearest_centres(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return _closeness(points, centres.astype(points.dtype, copy=False)).argmax(axis=1)


def _closeness(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """(‖x‖² - ‖x - c‖²) / 2."""
    closeness = points @ centres.T
    closeness -= np.einsum("ij,ij->i", centres, centres) / 2
    return closeness


def _seeds(points: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """k-means++ in a few batches. Far points are likely seeds, so rare kinds of instance get a centre."""
    norms = np.einsum("ij,ij->i", points, points)
    chosen, squared = [rng.integers(len(points), size=1)], np.full(len(points), np.inf)
    for count in np.diff(np.unique(np.linspace(1, k, _SEEDING_ROUNDS + 1).astype(int))):
        squared = np.minimum(squared, norms - 2 * _closeness(points, points[chosen[-1]]).max(axis=1))
        # The smallest of exponential variables over weights are a weighted sample without replacement.
        waiting = rng.exponential(size=len(points)) / squared.clip(1e-30)
        chosen.append(np.argsort(waiting)[:count])
    return points[np.concatenate(chosen)]
