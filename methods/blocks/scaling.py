"""Feature scaling learnt from training instances, one bag at a time."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...datasets.bags import Bags, dense

SCALINGS = ("standard", "range", "common")
_QUANTILES = 257
TEXT_FEATURES, TEXT_COMPONENTS = 3000, 65


@dataclass(frozen=True)
class Scaler:
    """Maps a bag to `(bag[:, columns] - centre) * factor`, then projects it if there is a `basis`."""

    centre: np.ndarray
    factor: np.ndarray
    columns: np.ndarray | None = None
    basis: np.ndarray | None = None

    def __call__(self, bag: Any) -> np.ndarray:
        if self.columns is not None:
            bag = bag[:, self.columns]
        scaled = dense(bag) - self.centre
        scaled *= self.factor
        return scaled if self.basis is None else scaled @ self.basis


def fit_scaler(bags: Bags, scaling: str = "standard") -> Scaler:
    """Centre each feature and divide it by its deviation ("standard") or its range ("range").

    "common" divides all features by one number, which keeps their relative sizes. Constant features
    become zero. Sparse bags of over 3,000 features get Amores' reduction for text instead: the 3,000
    features of highest variance, then 65 principal components.
    """
    if is_text(bags):
        return _text_reduction(bags)
    # Sums are taken about one instance, so that a large offset costs no precision.
    origin = dense(bags[0][:1])[0].astype(np.float64)
    total, squares, low, high = np.zeros((4, bags.n_features))
    for bag in bags:
        for start in range(0, bag.shape[0], 256):
            shifted = dense(bag[start : start + 256]) - origin
            total += shifted.sum(axis=0)
            squares += np.einsum("ij,ij->j", shifted, shifted)
            if scaling == "range":
                low, high = np.minimum(low, shifted.min(axis=0)), np.maximum(high, shifted.max(axis=0))
    mean = total / bags.sizes.sum()
    deviation = np.sqrt(np.maximum(squares / bags.sizes.sum() - mean**2, 0))
    varies = deviation > 1e-14 * np.abs(origin)
    common = np.sqrt(np.mean(deviation**2))
    spread = {"standard": deviation, "range": high - low, "common": common}[scaling]
    return Scaler(origin + mean, np.divide(1, spread, out=np.zeros_like(mean), where=varies))


@dataclass(frozen=True)
class RankScaler:
    """Maps each value to its rank among the training values, from -1 to 1. Ties share a mid-rank."""

    values: list[np.ndarray]
    ranks: list[np.ndarray]

    def __call__(self, bag: Any) -> np.ndarray:
        return np.column_stack(list(map(np.interp, dense(bag).T, self.values, self.ranks)))


def fit_rank_scaler(instances: np.ndarray) -> RankScaler:
    """Ranks tame heavy tails, which let a few features dominate every standardised distance."""
    n, values, ranks = len(instances), [], []
    for column in np.sort(instances.T, axis=1):
        knots = np.unique(column[np.linspace(0, n - 1, _QUANTILES).astype(int)])
        values.append(knots)
        ranks.append((column.searchsorted(knots, "left") + column.searchsorted(knots, "right")) / n - 1)
    return RankScaler(values, ranks)


def is_text(bags: Bags) -> bool:
    return bags.n_features > TEXT_FEATURES and bags.is_sparse


def _text_reduction(bags: Bags) -> Scaler:
    from scipy import sparse
    from sklearn.decomposition import PCA

    instances: Any = sparse.vstack([sparse.csr_array(bag, dtype=np.float64) for bag in bags], format="csr")
    mean = instances.mean(axis=0)
    variance = instances.multiply(instances).mean(axis=0) - mean**2
    columns = np.sort(np.argsort(-variance, kind="stable")[:TEXT_FEATURES])
    if not variance.any():
        return Scaler(mean[:1], np.zeros(1), np.arange(1))
    components = min(TEXT_COMPONENTS, instances.shape[0] - 1)
    pca: Any = PCA(components, svd_solver="arpack", random_state=0).fit(instances[:, columns])
    factor = np.full(len(columns), 1 / np.sqrt(pca.explained_variance_.mean()))
    return Scaler(mean[columns], factor, columns, pca.components_.T)
