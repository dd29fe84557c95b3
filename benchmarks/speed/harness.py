"""What the speed benchmarks share: the clock, and the kinds of row that they report.

A benchmark is a generator of rows, listed in `catalogue.py`. With its argument `small` it runs on a
fraction of the data, to show that it works.
"""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from ...methods.blocks import sharing

T = TypeVar("T")
_ENOUGH_SECONDS = 1.0
_MEMORY_LIMIT_GB = 8


@dataclass(frozen=True)
class Comparison:
    """One piece of work, done by milbench and by a peer.

    Attributes:
        target: the least acceptable ratio of the peer's time to ours.
        score, peer_score: each side's `metric` on held-out bags.
        difference: for matrices, the largest relative difference between the two sides.
        tolerance: how far our score may be under the peer's, or how large the difference may be.
        note: how the peer was timed, where that is not simply the whole of the same work.
    """

    work: str
    peer: str
    target: float
    seconds: float
    peer_seconds: float
    metric: str = "accuracy"
    score: float | None = None
    peer_score: float | None = None
    difference: float | None = None
    tolerance: float | None = None
    note: str = ""

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds

    @property
    def met(self) -> bool:
        loss = self.difference
        if self.score is not None and self.peer_score is not None:
            loss = self.peer_score - self.score
        agrees = self.tolerance is None or loss is None or loss <= self.tolerance
        return bool(agrees and self.ratio >= self.target)


@dataclass(frozen=True)
class Growth:
    """Seconds at the usual size, and with ten times as many bags where the work has a size."""

    work: str
    seconds: float | None
    tenfold_seconds: float | None = None
    note: str = ""

    @property
    def growth(self) -> float | None:
        return self.tenfold_seconds / self.seconds if self.seconds and self.tenfold_seconds else None


@dataclass(frozen=True)
class Load:
    """One fit and its prediction, in a worker of its own. `status` and `reason` are those of folds.csv."""

    method: str
    data: str
    status: str
    reason: str
    seconds: float | None
    accuracy: float | None
    peak_gb: float

    @property
    def met(self) -> bool:
        return self.status != "failed" and self.peak_gb <= _MEMORY_LIMIT_GB

    @property
    def note(self) -> str:
        return f"{self.method}, {self.data}: {self.reason}" if self.reason else ""


class MissingPeerError(Exception):
    """A peer is not installed. The message says how to install it."""

    def __init__(self, peer: str, install: str) -> None:
        super().__init__(f"{peer} is not installed. Install it with: {install}")


def timed(work: Callable[[], T], most_runs: int = 5) -> tuple[float, T]:
    """The wall seconds of `work()`, and its result. Callers warm both sides up first.

    Each run starts with no shared work. Work that takes under a second is repeated, and the median counts.
    """
    runs: list[float] = []
    while True:
        sharing.forget()
        start = time.perf_counter()
        result = work()
        runs.append(time.perf_counter() - start)
        if sum(runs) >= _ENOUGH_SECONDS or len(runs) == most_runs:
            return statistics.median(runs), result
