"""Which of two classes is the positive one, when their names do not say."""

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics.pairwise import euclidean_distances

from ...datasets.bags import Bags
from .scaling import fit_scaler
from .sharing import shared

_INSTANCES = 4000
_BAGS_PER_CLASS = 100
_NEIGHBOURS = 3


def find_positive(bags: Bags, y: np.ndarray, groups: np.ndarray | None = None) -> int:
    """The code (0 or 1) of the class that better fits "at least one instance of a kind of its own".

    An instance's evidence for a class is how much nearer it lies to that class's instances, from
    other patients, than to the other class's. The positive class is the one whose bags stand out
    more by their strongest evidence.
    """
    owners = np.arange(len(bags)) if groups is None else np.unique(groups, return_inverse=True)[1]
    kept = np.sort(np.concatenate([np.flatnonzero(y == code)[:_BAGS_PER_CLASS] for code in (0, 1)]))
    bags, y, owners = bags[kept], y[kept], owners[kept]
    key = ("direction", bags.checksum, y.tobytes(), owners.tobytes())
    return shared(key, lambda: _find(bags, y, owners))


def _find(bags: Bags, y: np.ndarray, owners: np.ndarray) -> int:
    rng = np.random.default_rng(0)
    per_bag = _INSTANCES // len(bags)
    sample = Bags(bag[np.sort(rng.permutation(bag.shape[0])[:per_bag])] for bag in bags)
    scaler = fit_scaler(sample)
    instances = np.concatenate([scaler(bag) for bag in sample]).astype(np.float32)
    code, owner = np.repeat(y, sample.sizes), np.repeat(owners, sample.sizes)
    distances = euclidean_distances(instances)
    distances[owner[:, None] == owner] = distances.max()

    def nearness(to: int) -> np.ndarray:
        candidates = distances[:, code == to]
        count = min(_NEIGHBOURS, candidates.shape[1])
        return -np.partition(candidates, count - 1, axis=1)[:, :count].mean(axis=1)

    evidence = nearness(1) - nearness(0)
    starts = np.cumsum(sample.sizes) - sample.sizes

    def standing_out(candidate: int) -> tuple[float, float]:
        strongest = np.maximum.reduceat(evidence if candidate else -evidence, starts)
        ranks, own = rankdata(strongest), y == candidate
        lead_in_rank = round(ranks[own].mean() - ranks[~own].mean(), 9)
        return lead_in_rank, strongest[own].mean() - strongest[~own].mean()

    return max((0, 1), key=standing_out)
