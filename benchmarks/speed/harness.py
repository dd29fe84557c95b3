"""What every comparison with a peer shares: the clock, and the row that it reports.

A comparison is a function `(small: bool) -> Iterator[Comparison]`, listed in `catalogue.py`. With `small`
it runs on a fraction of the data, to show that it works.
"""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from ...methods.blocks import sharing

T = TypeVar("T")
_ENOUGH_SECONDS = 1.0
_MOST_RUNS = 5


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


class MissingPeerError(Exception):
    """A peer is not installed. The message says how to install it."""

    def __init__(self, peer: str, install: str) -> None:
        super().__init__(f"{peer} is not installed. Install it with: {install}")


def timed(work: Callable[[], T]) -> tuple[float, T]:
    """The wall seconds of `work()`, and its result. Callers warm both sides up first.

    Each run starts with no shared work. Short work runs up to five times, and the median counts.
    """
    runs: list[float] = []
    while True:
        sharing.forget()
        start = time.perf_counter()
        result = work()
        runs.append(time.perf_counter() - start)
        if sum(runs) >= _ENOUGH_SECONDS or len(runs) == _MOST_RUNS:
            return statistics.median(runs), result
