"""Tests that compare methods across datasets (Demšar 2006). Scores are (datasets, methods) arrays."""

from functools import cache
from math import floor, log2

import numpy as np
from scipy import special

from .intervals import ALPHA

_DECIMALS = 10  # means that differ beyond this differ by rounding alone, and are tied


def midranks(values: np.ndarray) -> np.ndarray:
    """Ranks along the last axis, from 1 for the smallest. Ties share the mean of their ranks."""
    values = values.round(_DECIMALS)
    own, others = values[..., :, None], values[..., None, :]
    return ((others < own).sum(axis=-1) + (others <= own).sum(axis=-1) + 1) / 2


def friedman(ranks: np.ndarray) -> tuple[float, float]:
    """Friedman's χ² with the correction for ties, and its p-value."""
    centred = ranks - ranks.mean()
    freedom, spread = ranks.shape[1] - 1, (centred**2).sum()
    statistic = freedom * (centred.sum(axis=0) ** 2).sum() / spread if spread else 0
    return float(statistic), float(special.chdtrc(freedom, statistic))


def critical_difference(n_datasets: int, n_methods: int) -> float:
    """The least gap between two mean ranks that Nemenyi's test calls significant."""
    from scipy.stats import studentized_range  # slow to import, and needless with one dataset

    quantile = studentized_range.ppf(1 - ALPHA, n_methods, np.inf)
    return float(quantile * np.sqrt(n_methods * (n_methods + 1) / (12 * n_datasets)))


def wilcoxon(differences: np.ndarray) -> float:
    """The exact two-sided p-value of the signed-rank test. Zeros are dropped and ties are allowed.

    SciPy is exact with ties only by enumerating signs, which is too slow for hundreds of pairs.

    >>> wilcoxon(np.array([1.0, 2, 3, 4, 5]))
    0.0625
    """
    differences = differences[differences.round(_DECIMALS) != 0]
    doubled = (2 * midranks(np.abs(differences))).astype(int)
    smaller = min(doubled[differences > 0].sum(), doubled[differences < 0].sum())
    return min(1.0, 2 * float(_signed_rank_cdf(tuple(sorted(doubled.tolist())))[smaller]))


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's step-down adjustment, which bounds the chance of any false rejection."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)]


def datasets_needed(comparisons: int) -> int:
    """The fewest datasets on which Wilcoxon's test with Holm's adjustment can reject at all."""
    return floor(log2(2 * comparisons / ALPHA)) + 1


@cache
def _signed_rank_cdf(ranks: tuple[int, ...]) -> np.ndarray:
    chances = np.zeros(sum(ranks) + 1)
    chances[0] = 1
    for rank in ranks:
        chances = (chances + np.roll(chances, rank)) / 2
    return chances.cumsum()
