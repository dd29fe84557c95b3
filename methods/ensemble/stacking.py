"""A weighted sum of members' scores, fitted on inner out-of-fold scores (Wolpert 1992)."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from ..blocks.tuning import Task

# Members are strongly correlated and bags are few, so weights are pulled toward their common mean.
_EQUALITY = 20.0
_TOTAL = 0.2


@dataclass(frozen=True)
class Stacker:
    """Log-probabilities as softmax(Σ weight × standardised member score + bias)."""

    centres: np.ndarray
    spreads: np.ndarray
    weights: np.ndarray
    bias: np.ndarray

    def log_probabilities(self, scores: np.ndarray) -> np.ndarray:
        """From `scores` of shape (members, bags, classes)."""
        return log_softmax(
            np.tensordot(self.weights, (scores - self.centres) / self.spreads, 1) + self.bias, axis=1
        )


def fit_stacker(scores: np.ndarray, task: Task) -> Stacker:
    """Maximise the likelihood, which also calibrates the probabilities. No weight is negative."""
    count = len(scores)
    centres = scores.mean(axis=1, keepdims=True)
    centred = scores - centres
    # Only differences between classes count; with two, the difference gets a deviation of 1.
    contrasts = centred - centred.mean(axis=2, keepdims=True)
    spreads = 2 * contrasts.std(axis=(1, 2), keepdims=True) + 1e-6
    standard, truth = contrasts / spreads, np.eye(task.n_classes)[task.y]

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        weights, bias = point[:count], point[count:]
        log_probabilities = log_softmax(np.tensordot(weights, standard, 1) + bias, axis=1)
        residuals = (np.exp(log_probabilities) - truth) * task.weights[:, None]
        unequal, excess = weights - weights.mean(), weights.sum() - 1
        loss = -(truth * log_probabilities).sum(axis=1) @ task.weights
        loss += (_EQUALITY * unequal @ unequal + _TOTAL * excess**2) / 4
        slopes = np.tensordot(standard, residuals, 2) + (_EQUALITY * unequal + _TOTAL * excess) / 2
        return loss, np.concatenate([slopes, residuals.sum(axis=0)])

    start = np.concatenate([np.full(count, 1 / count), np.zeros(task.n_classes)])
    bounds = [(0, None)] * count + [(None, None)] * task.n_classes
    point = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return Stacker(centres, spreads, point[:count], point[count:])
