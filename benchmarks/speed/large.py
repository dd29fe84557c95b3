"""Every method on 10,000 bags and on 500,000 instances: it runs within 8 GB, or declines with an estimate."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

import numpy as np
import psutil

from ...methods import METHODS
from ..study import run
from .harness import Load
from .workloads import witness_data

T = TypeVar("T")
_SHAPES = ((10_000, 10), (500, 1000))  # training bags, and instances in each
_FEATURES, _TEST_BAGS = 64, 200
_POLL_SECONDS = 0.05


def measure(small: bool, methods: Sequence[str] = (), time_limit: float | None = None) -> Iterator[Load]:
    for bags, size in ((20, 10),) if small else _SHAPES:
        data = witness_data(bags + _TEST_BAGS, size, _FEATURES)
        train, test = map(data.subset, np.split(np.arange(len(data)), [bags]))
        for method in methods or list(METHODS):
            study = partial(run, train, method, test=test, jobs=1, time_limit=time_limit, quiet=True)
            peak, results = _with_peak_of_children(study)
            (fit,) = results.folds.to_dict("records")
            ran = fit["status"] == "ok"
            seconds, accuracy = fit["fit_seconds"] + fit["predict_seconds"], fit["accuracy"]
            yield Load(
                method,
                f"{bags:,} × {size:,} × {_FEATURES}",
                fit["status"],
                fit["reason"],
                seconds if ran else None,
                accuracy if ran else None,
                peak / 1e9,
            )


def _with_peak_of_children(work: Callable[[], T]) -> tuple[int, T]:
    """The most memory that this process's children were seen to hold during `work()`, and its result."""
    done, peak = threading.Event(), 0

    def watch() -> None:
        nonlocal peak
        while not done.wait(_POLL_SECONDS):
            with suppress(psutil.NoSuchProcess):
                children = psutil.Process().children(recursive=True)
                peak = max(peak, sum(child.memory_info().rss for child in children))

    threading.Thread(target=watch, daemon=True).start()
    try:
        result = work()
    finally:
        done.set()
    return peak, result
