"""k-means and Gaussian mixtures for vocabularies, of which one fit needs dozens.

Every step is a matrix product in single precision, and the number of steps is small.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

_SEEDING_ROUNDS = 8


def kmeans(points: np.ndarray, k: int, rng: np.random.Generator, steps: int = 10) -> np.ndarray:
    """At most k centres, by Lloyd's algorithm. Empty clusters are dropped."""
    origin = points.mean(axis=0, dtype=np.float64)
    points = np.subtract(points, origin.astype(points.dtype)).astype(np.float32, copy=False)
    centres, previous = _seeds(points, k, rng), None
    for _ in range(steps):
        nearest = _closeness(points, centres).argmax(axis=1)
        if previous is not None and np.array_equal(nearest, previous):
            break
        counts = np.bincount(nearest)
        members = sparse.csc_array((np.ones(len(points), np.float32), nearest, np.arange(len(points) + 1)))
        centres = (members @ points)[counts > 0] / counts[counts > 0, None].astype(np.float32)
        previous = nearest
    return centres + origin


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


@dataclass(frozen=True)
class Mixture:
    """Gaussians with diagonal covariances."""

    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    @property
    def nbytes(self) -> int:
        return 2 * self.means.nbytes

    def posteriors(self, points: np.ndarray) -> np.ndarray:
        """P(component | point), of shape (points, components), in the precision of the points."""
        precision = 1 / self.variances
        constant = np.log(self.weights) - (self.means**2 * precision + np.log(self.variances)).sum(axis=1) / 2
        log_joint = points @ (self.means * precision).astype(points.dtype).T
        log_joint -= points**2 @ (precision / 2).astype(points.dtype).T
        log_joint += constant.astype(points.dtype)
        log_joint -= log_joint.max(axis=1, keepdims=True)
        joint = np.exp(log_joint.clip(-40, out=log_joint), out=log_joint)  # denormal numbers are slow
        joint /= joint.sum(axis=1, keepdims=True)
        return joint


def fit_mixture(points: np.ndarray, centres: np.ndarray, steps: int = 5) -> Mixture:
    """Expectation-maximisation from the clusters around `centres`.

    A component may hold just two instances, so each has one pseudo-instance of the data's variance.
    """
    points = points.astype(np.float32)
    prior = points.var(axis=0, dtype=np.float64) + 1e-6
    nearest = _closeness(points, centres.astype(np.float32)).argmax(axis=1)

    def maximise(posteriors: np.ndarray) -> Mixture:
        counts = posteriors.sum(axis=0, dtype=np.float64)[:, None] + 1e-10
        means = posteriors.T @ points / counts
        scatter = (posteriors.T @ points**2 - counts * means**2).clip(0)
        return Mixture(counts[:, 0] / counts.sum(), means, (scatter + prior) / (counts + 1))

    mixture = maximise(np.eye(len(centres), dtype=np.float32)[nearest])
    for _ in range(steps):
        mixture = maximise(mixture.posteriors(points))
    return mixture
