"""Gaussian mixtures whose E and M steps are one matrix product each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .clustering import nearest_centres

_FLOOR = 0.01  # of the data's covariance


@dataclass(frozen=True)
class Mixture:
    """`covariances` is (components, d, d), or (components, d) for diagonal ones."""

    weights: np.ndarray
    means: np.ndarray
    covariances: np.ndarray

    def posteriors(self, points: np.ndarray) -> np.ndarray:
        """P(component | point), of shape (points, components)."""
        return np.exp(self.log_posteriors(points))

    def log_posteriors(self, points: np.ndarray) -> np.ndarray:
        logs = _terms(points, self.covariances.ndim == 3) @ self._coefficients.T
        logs -= logs.max(axis=1, keepdims=True)
        logs -= np.log(np.exp(np.maximum(logs, -50)).sum(axis=1, keepdims=True))
        return logs

    def posteriors_of_terms(self, terms: np.ndarray) -> np.ndarray:
        """The E step, in the precision of `terms`."""
        log_joint = terms @ self._coefficients.astype(terms.dtype, copy=False).T
        log_joint -= log_joint.max(axis=1, keepdims=True)
        joint = np.exp(np.maximum(log_joint, -40, out=log_joint), out=log_joint)  # denormals are slow
        joint /= joint.sum(axis=1, keepdims=True)
        return joint

    @cached_property
    def _coefficients(self) -> np.ndarray:
        """log(weight × density), up to a constant, as a linear function of `_terms`."""
        if self.covariances.ndim == 3:
            precisions, log_volume = np.linalg.inv(self.covariances), np.linalg.slogdet(self.covariances)[1]
            linear = np.einsum("kij,kj->ki", precisions, self.means)
        else:
            precisions, log_volume = 1 / self.covariances, np.log(self.covariances).sum(axis=1)
            linear = precisions * self.means
        constant = np.log(self.weights) - ((linear * self.means).sum(axis=1) + log_volume) / 2
        return np.column_stack([constant, linear, precisions.reshape(len(linear), -1) / -2])


def fit_mixture(points: np.ndarray, centres: np.ndarray, steps: int, full: bool = False) -> Mixture:
    """Expectation-maximisation from the clusters around `centres`, with `full` or diagonal covariances.

    A component may hold just two instances, so each gets one pseudo-instance of the pooled covariance
    within clusters, and a floor.
    """
    points = points.astype(np.float64 if full else np.float32)
    d, terms, nearest = points.shape[1], _terms(points, full), nearest_centres(points, centres)
    pooled = _products(points - centres[nearest], full).mean(axis=0)
    floor = _FLOOR * _products(points - points.mean(axis=0, dtype=np.float64), full).mean(axis=0)
    floor += 1e-6 * (np.eye(d).ravel() if full else 1)

    def maximise(posteriors: np.ndarray) -> Mixture:
        sums = (posteriors.T @ terms).astype(np.float64)
        counts = sums[:, :1] + 1e-10
        means = sums[:, 1 : d + 1] / counts
        scatter = sums[:, d + 1 :] - counts * _products(means, full)
        covariances = (scatter + pooled) / (counts + 1) + floor
        return Mixture(
            counts[:, 0] / counts.sum(), means, covariances.reshape(-1, d, d) if full else covariances
        )

    mixture = maximise(np.eye(len(centres), dtype=points.dtype)[nearest])
    for _ in range(steps):
        mixture = maximise(mixture.posteriors_of_terms(terms))
    return mixture


def _terms(points: np.ndarray, full: bool) -> np.ndarray:
    """1, x and the products of x: the sufficient statistics."""
    return np.column_stack([np.ones(len(points), points.dtype), points, _products(points, full)])


def _products(rows: np.ndarray, full: bool) -> np.ndarray:
    return (rows[:, :, None] * rows[:, None]).reshape(len(rows), -1) if full else rows**2
