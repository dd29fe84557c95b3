"""Methods ranked across datasets, with the tests that say how sure the order is."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from .intervals import ALPHA
from .rank_tests import critical_difference, datasets_needed, friedman, holm, midranks, wilcoxon


@dataclass(frozen=True)
class Standing:
    """One method's place. `record` is the leader's wins, ties and losses against it."""

    method: str
    rank: float
    mean: float
    record: tuple[int, int, int]
    nemenyi: bool
    holm_p: float


@dataclass(frozen=True)
class Ranking:
    """A table without gaps, ranked. `standings` and the columns of `scores` run from best to worst."""

    scores: pd.DataFrame
    standings: list[Standing]
    statistic: float
    p_value: float
    critical_difference: float

    @property
    def datasets(self) -> list[str]:
        return self.scores.index.tolist()

    @property
    def rejects(self) -> bool:
        return self.p_value < ALPHA

    @property
    def friedman_can_reject(self) -> bool:
        """Whether it would if every dataset put the methods in the same order."""
        return friedman(np.indices(self.scores.shape)[1])[1] < ALPHA

    @property
    def nemenyi_can_reject(self) -> bool:
        return self.critical_difference < len(self.standings) - 1

    @property
    def needed_against_leader(self) -> int:
        return datasets_needed(len(self.standings) - 1)

    @property
    def needed_for_all_pairs(self) -> int:
        return datasets_needed(len(self.standings) * (len(self.standings) - 1) // 2)

    def cliques(self) -> list[tuple[int, int]]:
        """The first and last position of each longest stretch of methods that Nemenyi cannot separate."""
        ranks = np.array([standing.rank for standing in self.standings])
        reach = self.critical_difference if self.rejects else np.inf
        lasts, firsts = np.unique(np.searchsorted(ranks, ranks + reach, "right") - 1, return_index=True)
        return [(int(first), int(last)) for first, last in zip(firsts, lasts, strict=True) if last > first]

    def pairs(self) -> pd.DataFrame:
        """The table `pairs.csv`: every pair of methods, with Holm's adjustment over all of them."""
        scores = self.scores.to_numpy()
        rows = []
        for (i, first), (j, second) in combinations(enumerate(self.standings), 2):
            gap = second.rank - first.rank
            nemenyi = self.rejects and gap > self.critical_difference
            rows.append((first.method, second.method, gap, nemenyi, wilcoxon(scores[:, i] - scores[:, j])))
        table = pd.DataFrame(rows, columns=["method", "other", "rank_gap", "nemenyi", "wilcoxon_p"])
        return table.assign(holm_p=holm(table["wilcoxon_p"].to_numpy()))


def rank(scores: pd.DataFrame) -> Ranking:
    """Rank the columns of a datasets × methods table in which higher is better."""
    ranks = midranks(-scores.to_numpy())
    order = np.lexsort((-scores.to_numpy().mean(axis=0), ranks.mean(axis=0)))
    scores, ranks = scores.iloc[:, order], ranks[:, order]
    values, mean_ranks = scores.to_numpy(), ranks.mean(axis=0)
    against_leader = holm(np.array([wilcoxon(values[:, 0] - column) for column in values.T[1:]]))
    statistic, p_value = friedman(ranks)
    if len(order) == 2:  # the χ² approximation rejects too readily for one pair
        p_value = float(against_leader[0])
    distance = critical_difference(*values.shape)
    standings = [
        Standing(
            method=str(method),
            rank=float(mean_ranks[position]),
            mean=float(values[:, position].mean()),
            record=_record(ranks[:, position] - ranks[:, 0]),
            nemenyi=bool(p_value < ALPHA and mean_ranks[position] - mean_ranks[0] > distance),
            holm_p=float(against_leader[position - 1]) if position else np.nan,
        )
        for position, method in enumerate(scores.columns)
    ]
    return Ranking(scores, standings, statistic, p_value, distance)


def complete_blocks(scores: pd.DataFrame) -> list[pd.DataFrame]:
    """The parts of a datasets × methods table that can be ranked without inventing a missing cell.

    First the block with the most cells. If that leaves methods out, then also every method on the
    datasets that they all share.
    """
    scores = scores.dropna(axis="columns", how="all")
    known = scores.notna().to_numpy()
    shared = known.all(axis=1)
    blocks = [scores.loc[rows, known[rows].all(axis=0)] for rows in (*known.T, shared)]
    rankable = [block for block in blocks if min(block.shape) >= 2]
    if not rankable:
        return []
    largest = max(rankable, key=lambda block: (block.size, len(block)))
    return [largest, blocks[-1]] if shared.sum() >= 2 and largest.shape[1] < scores.shape[1] else [largest]


def _record(lead: np.ndarray) -> tuple[int, int, int]:
    return int((lead > 0).sum()), int((lead == 0).sum()), int((lead < 0).sum())
