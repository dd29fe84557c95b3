"""Intervals and paired tests within one dataset."""

from dataclasses import dataclass

import numpy as np
from scipy import special

ALPHA = 0.05


@dataclass(frozen=True)
class Estimate:
    """Means with their standard errors, which follow Student's t. NaN where a value is missing."""

    mean: np.ndarray
    error: np.ndarray
    freedom: int

    def interval(self, level: float = 1 - ALPHA) -> tuple[np.ndarray, np.ndarray]:
        reach = special.stdtrit(self.freedom, (1 + level) / 2) * self.error
        return self.mean - reach, self.mean + reach

    def p_value(self) -> np.ndarray:
        """Two-sided, against a true mean of zero."""
        with np.errstate(divide="ignore", invalid="ignore"):
            t = np.where(np.abs(self.mean) < 1e-12, 0, np.abs(self.mean) / self.error)
        return 2 * special.stdtr(self.freedom, -t)


def estimate(values: np.ndarray, overlap: float = 0) -> Estimate:
    """The mean over the first axis, with the variance correction of Nadeau and Bengio (2003).

    Folds share training bags, so their scores are not independent. With J folds of variance s², the
    variance of their mean is taken as (1/J + overlap) s², where `overlap` is test bags over training
    bags. Independent values have an overlap of 0.

    >>> round(float(estimate(np.array([0.7, 0.8, 0.9]), overlap=1 / 2).error), 4)
    0.0913
    """
    count, mean = len(values), values.mean(axis=0)
    if count < 2:
        return Estimate(mean, mean * np.nan, 0)
    return Estimate(mean, np.sqrt((1 / count + overlap) * values.var(axis=0, ddof=1)), count - 1)


def wilson(share: np.ndarray, count: float) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's interval for a share of `count` independent bags."""
    pull = special.ndtri(1 - ALPHA / 2) ** 2 / count
    centre, reach = share + pull / 2, np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return (centre - reach) / (1 + pull), (centre + reach) / (1 + pull)
