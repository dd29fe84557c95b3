"""The Diverse Density model (Maron and Lozano-Pérez 1998) and its EM optimisation."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import fmin_l_bfgs_b

from .pairs import squared_distances, typical
from .stack import Stack

_CANDIDATES, _ROUNDS, _STEPS = 256, 10, 20


@dataclass(frozen=True)
class Concept:
    """P(x) = exp(-Σ scales² (x - target)²). `loss` is the training bags' negative log-likelihood."""

    target: np.ndarray
    scales: np.ndarray
    loss: float = np.inf

    def log_probability(self, instances: np.ndarray) -> np.ndarray:
        return -((instances - self.target) ** 2 @ self.scales**2)


class DiverseDensity:
    """The likelihood of bag labels, where a bag is as likely to be positive as its likeliest instance."""

    def __init__(self, stack: Stack, positive: np.ndarray, weights: np.ndarray) -> None:
        self.stack, self.positive, self.weights = stack, positive, weights
        # In these terms the exponent of every instance is one matrix product.
        self.terms = np.hstack([stack.instances**2, stack.instances])

    def starts(self, count: int, rng: np.random.Generator) -> list[Concept]:
        """The instances of highest density among a sample from the positive bags."""
        rows = np.flatnonzero(self.positive[self.stack.owners])
        chances = 1 / self.stack.sizes[self.stack.owners[rows]]
        rows = rng.choice(rows, min(len(rows), _CANDIDATES), replace=False, p=chances / chances.sum())
        targets = self.stack.instances[rows]
        nearest = np.vstack(
            [part.min(squared_distances(part.instances, targets)) for part in self.stack.blocks(4096)]
        )
        widths = np.array([typical(column) for column in nearest.T])
        losses = [self._loss(column / width)[0] for column, width in zip(nearest.T, widths, strict=True)]
        ones = np.ones(targets.shape[1])
        return [Concept(targets[best], ones / np.sqrt(widths[best])) for best in np.argsort(losses)[:count]]

    def climb(self, concept: Concept) -> Concept:
        """Alternate between picking each bag's likeliest instance and fitting the concept to the picks."""
        unit = concept.scales[0]  # scales are optimised as multiples of this, to match the target's units
        point, best = np.concatenate([concept.target, concept.scales / unit]), concept
        for _ in range(_ROUNDS):
            target, scales = np.split(point, 2)
            exponents = _exponents(self.terms, target, (scales * unit) ** 2)
            picks = self.stack.argmax(-exponents)
            loss, before = self._loss(exponents[picks])[0], best.loss
            if loss < before:
                best = Concept(target, scales * unit, loss)
            if loss > 0.98 * before:
                break
            picked = self.terms[picks]
            point, *_ = fmin_l_bfgs_b(self.objective, point, args=(picked, unit), maxiter=_STEPS, m=5)
        return best

    def objective(self, point: np.ndarray, terms: np.ndarray, unit: float) -> tuple[float, np.ndarray]:
        """The loss of one pick per bag, and its gradient in the target and the scales."""
        n = len(point) // 2
        target, scales = point[:n], point[n:] * unit
        loss, slopes = self._loss(_exponents(terms, target, scales**2))
        moments, total = slopes @ terms, slopes.sum()
        pull = total * target - moments[n:]
        spread = moments[:n] + target * (pull - moments[n:])
        return loss, 2 * np.concatenate([scales**2 * pull, unit * scales * spread])

    def _loss(self, exponents: np.ndarray) -> tuple[float, np.ndarray]:
        """The negative log-likelihood of the labels, and its slope in each bag's exponent."""
        miss = -np.expm1(-np.maximum(exponents, 0) - 1e-6)
        loss = np.where(self.positive, exponents, -np.log(miss)) @ self.weights
        return float(loss), np.where(self.positive, 1, 1 - 1 / miss) * self.weights


def _exponents(terms: np.ndarray, target: np.ndarray, precisions: np.ndarray) -> np.ndarray:
    weighted = precisions * target
    return terms @ np.concatenate([precisions, -2 * weighted]) + weighted @ target
