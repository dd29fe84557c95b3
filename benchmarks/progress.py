"""A progress bar, with the time left estimated from the fits so far."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from .dispatch import weight
from .jobs import Job, Outcome
from .terminal import err, printable, warn

LOG_EVERY_SECONDS = 30
REFRESH_SECONDS = 0.25


class Forecast:
    """Fits differ a thousandfold in length, so each is judged by the finished ones most like it."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        self._left = Counter(map(_kind, jobs))
        self._weights = {kind: weight(job) for kind, job in {_kind(job): job for job in jobs}.items()}
        # Seconds and weight done so far: by dataset and method, by method, and in all (None).
        self._seconds: dict[object, float] = {}
        self._done: dict[object, float] = {}

    def record(self, job: Job, seconds: float) -> None:
        kind = _kind(job)
        self._left[kind] -= 1
        for kin in (kind, kind[1], None):
            self._seconds[kin] = self._seconds.get(kin, 0) + seconds
            self._done[kin] = self._done.get(kin, 0) + self._weights[kind]

    def seconds_left(self, elapsed: float) -> float:
        expected = 0.0
        for kind, count in self._left.items():
            kin = next(kin for kin in (kind, kind[1], None) if kin in self._done)
            expected += count * self._weights[kind] * self._seconds[kin] / self._done[kin]
        return expected * elapsed / self._seconds[None]


def _kind(job: Job) -> tuple[str, str]:
    return job.trial.name, job.contender.name


class Meter:
    """Shows a bar in a terminal, and a line now and then in a log."""

    def __init__(self, jobs: Sequence[Job], already_done: int, quiet: bool) -> None:
        self._forecast, self._quiet = Forecast(jobs), quiet
        self._done, self._total = already_done, already_done + len(jobs)
        self._live = err.is_terminal or err.is_jupyter
        columns = (
            BarColumn(20),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False),
        )
        self._bar = Progress(
            *columns, console=err, transient=True, refresh_per_second=4, disable=quiet or not self._live
        )
        self._task = self._bar.add_task("starting", total=self._total, completed=already_done)
        self._start = self._shown = time.monotonic()

    @contextmanager
    def showing(self) -> Iterator[None]:
        if self._bar.disable:
            yield
        else:
            with self._bar:
                yield

    def advance(self, job: Job, outcome: Outcome) -> None:
        seconds = sum(outcome.measures.get(name, 0.001) for name in ("fit_seconds", "predict_seconds"))
        self._forecast.record(job, seconds)
        self._done += 1
        self._bar.update(self._task, completed=self._done)
        now = time.monotonic()
        if self._quiet or now - self._shown < (REFRESH_SECONDS if self._live else LOG_EVERY_SECONDS):
            return
        self._shown = now
        left = timedelta(seconds=round(self._forecast.seconds_left(now - self._start)))
        status = f"about {left} left  {printable(job.trial.name)[:22]}"
        if self._live:
            self._bar.update(self._task, description=status)
        else:
            warn(f"{self._done}/{self._total} fits, {status}")
