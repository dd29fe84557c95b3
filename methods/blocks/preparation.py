"""From raw bags to what the classical methods work on: summarised if large, scaled and stacked."""

from dataclasses import dataclass

import numpy as np

from ...datasets.bags import Bags, dense
from .clustering import kmeans
from .scaling import RankScaler, Scaler, fit_rank_scaler, fit_scaler, is_text
from .sharing import shared
from .stack import Stack

WHOLE_INSTANCES = 12_000
WHOLE_BAG = 2048


@dataclass(frozen=True)
class Preparation:
    """Bags of more than `limit` instances become `means` cluster means; then `scaler` applies."""

    scaler: Scaler | RankScaler
    limit: float
    means: int
    text: bool

    def __call__(self, bags: Bags) -> Stack:
        if self.text:  # too wide to cluster until it is reduced
            return Stack.of(_summaries(Bags(map(self.scaler, bags)), self.limit, self.means))
        summaries = Stack.of(_summaries(bags, self.limit, self.means))
        return Stack(self.scaler(summaries.instances), summaries.offsets)


def summary_limit(bags: Bags, means: int | None) -> float:
    """The size above which a bag is summarised, given the training bags."""
    if means is None:
        return np.inf
    return means if bags.sizes.sum() > WHOLE_INSTANCES else max(means, WHOLE_BAG)


def prepare(bags: Bags, scaling: str, means: int | None) -> tuple[Preparation, Stack]:
    """Learn the preparation from training bags, and apply it to them."""

    def learn() -> tuple[Preparation, Stack]:
        limit = summary_limit(bags, means)
        if is_text(bags):
            scaler = fit_scaler(bags)
        else:
            instances = np.concatenate(_summaries(bags, limit, means or 0), dtype=np.float64)
            scaler = (
                fit_rank_scaler(instances) if scaling == "rank" else fit_scaler(Bags([instances]), scaling)
            )
        preparation = Preparation(scaler, limit, means or 0, is_text(bags))
        return preparation, preparation(bags)

    return shared(("prepared", bags.checksum, scaling, means), learn)


def _summaries(bags: Bags, limit: float, means: int) -> list[np.ndarray]:
    """A summary depends on its bag alone, so one serves every fold and method."""

    def summary(position: int) -> np.ndarray:
        if bags.sizes[position] <= limit:
            return _canonical(bags[position])
        key = ("summary", bags.checksums[position], means)
        return shared(
            key, lambda: kmeans(_canonical(bags[position]), means, np.random.default_rng(0), steps=5)
        )

    return [summary(position) for position in range(len(bags))]


def _canonical(bag: np.ndarray) -> np.ndarray:
    """The instances in an order of their own, so that the order in the file cannot matter."""
    bag = np.ascontiguousarray(dense(bag))
    return bag[np.argsort(bag.view(f"V{bag.shape[1] * bag.itemsize}")[:, 0])]
