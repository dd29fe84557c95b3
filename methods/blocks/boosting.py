"""Discrete AdaBoost on decision stumps (Freund and Schapire 1997), with each feature sorted once."""

from dataclasses import dataclass

import numpy as np

from .compiled import compiled

_PERFECT_ROUNDS = 100


@dataclass(frozen=True)
class Stumps:
    """Stump t votes `votes[t]` where feature `features[t]` exceeds `thresholds[t]`, else the opposite."""

    features: np.ndarray
    thresholds: np.ndarray
    votes: np.ndarray

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        return np.where(vectors[:, self.features] > self.thresholds, self.votes, -self.votes).sum(axis=1)


def boost_stumps(vectors: np.ndarray, signs: np.ndarray, rounds: int, weights: np.ndarray) -> list[Stumps]:
    """One ensemble for each row of ±1 `signs`. Each round takes the stump of least weighted error."""
    order = np.argsort(-vectors.T, axis=1, kind="stable")
    values = np.take_along_axis(vectors.T, order, axis=1)
    # No threshold lies among a feature's lowest values, which in sparse data are most of them.
    kept = values[:, :-1] > values[:, -1:]
    above, below = values[:, :-1][kept], values[:, 1:][kept]
    splits = above - below > 1e-9 * (np.abs(above) + 1e-3)  # rounding alone must not separate two bags
    starts = np.concatenate([[0], np.cumsum(kept.sum(axis=1))])
    rows = order[:, :-1][kept].astype(np.uint32)

    # Entry -1 is the stump that is constant, since nothing exceeds its threshold.
    features = np.append(np.repeat(np.arange(len(kept)), np.diff(starts)), 0)
    thresholds = np.append((above + below) / 2, np.inf)
    ensembles = []
    for problem in signs:
        entries, votes = _boost(rows, starts, splits, features, problem * weights / weights.sum(), rounds)
        ensembles.append(Stumps(features[entries], thresholds[entries], votes))
    return ensembles


@compiled
def _boost(
    rows: np.ndarray,
    starts: np.ndarray,
    splits: np.ndarray,
    features: np.ndarray,
    signed: np.ndarray,
    rounds: int,
) -> tuple[np.ndarray, np.ndarray]:
    """`signed` is each bag's weight times its sign. Weights sum to 1."""
    entries, votes = np.empty(rounds, np.int64), np.zeros(rounds)
    answers, first = np.empty(len(signed)), 0
    for round_ in range(rounds):
        # A stump's edge, 1 - 2 × error, is twice the signed weight above it less half of the total.
        base = -signed.sum() / 2
        best, half_edge, largest = -1, base, abs(base)
        for turn in range(len(starts) - 1):
            feature = (first + turn) % (len(starts) - 1)
            running = base
            for entry in range(np.uint64(starts[feature]), np.uint64(starts[feature + 1])):
                running += signed[rows[entry]]
                if abs(running) > largest and splits[entry]:
                    best, half_edge, largest = np.int64(entry), running, abs(running) + 1e-13

        error = max(0.5 - abs(half_edge), 1e-10)
        entries[round_], votes[round_] = best, np.sign(half_edge) * np.log((1 - error) / error) / 2
        # Ties go to the next feature along, so that where many stumps are perfect, many vote.
        first = features[best] + 1
        if error <= 1e-10 and round_ >= _PERFECT_ROUNDS:
            return entries[: round_ + 1], votes[: round_ + 1]
        answers[:] = -1
        for entry in range(starts[features[best]], best + 1):
            answers[rows[entry]] = 1
        factor, total = np.exp(votes[round_]), 0.0
        for i in range(len(signed)):
            signed[i] *= 1 / factor if signed[i] * answers[i] > 0 else factor
            total += abs(signed[i])
        for i in range(len(signed)):
            signed[i] = signed[i] / total if abs(signed[i]) > 1e-200 else np.sign(signed[i]) * 1e-200
    return entries, votes
