"""Running a selection into a folder: resume what is saved, fit the rest, write tables and report."""

from dataclasses import dataclass
from pathlib import Path

from .. import report
from ..datasets.errors import InputError
from ..report.wording import count
from . import plugins
from .cluster import ClusterPool
from .dispatch import LocalPool, Pool, dispatch
from .folder import Stamp, claim
from .jobs import Job, Outcome
from .ledger import Ledger
from .manifest import manifest
from .progress import Meter
from .resources import worker_count
from .rows import tables_of
from .selection import Selection
from .settings import Settings
from .store import Store
from .terminal import warn


@dataclass(frozen=True)
class Execution:
    """How fits are run. None of it changes a result."""

    jobs: int | None = None
    time_limit: float | None = None
    scheduler: str | None = None
    quiet: bool = False

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1 and self.jobs != -1:
            raise InputError(f"--jobs must be at least 1, or -1 for all cores, not {self.jobs}.")
        if self.time_limit is not None and not 0 < self.time_limit < 1e9:
            raise InputError(f"--time-limit must be a positive number of seconds, not {self.time_limit}.")


class Runner:
    """`errors` gathers each distinct failure, under the first fit that met it."""

    def __init__(self, selection: Selection, settings: Settings, execution: Execution, folder: Path) -> None:
        self._selection, self._settings, self._execution = selection, settings, execution
        self._folder, self._store = folder, Store(folder)
        self._jobs = [
            Job(trial, fold, method, settings)
            for trial, methods in selection.entries
            for method in methods
            for fold in trial.folds
        ]
        self._outcomes: dict[Job, Outcome] = {}
        self._failures_shown: set[tuple[str, str]] = set()
        self.errors = dict(selection.problems)

    def run(self, command: str, with_report: bool) -> None:
        with claim(self._folder):
            earlier = Ledger.read(self._folder)  # first, so that a damaged folder is refused before any work
            self._announce()
            self._outcomes = {job: saved for job in self._jobs if (saved := self._store.load(job.key))}
            if pending := [job for job in self._jobs if job not in self._outcomes]:
                self._fit(pending)
            else:
                self._tell(f"All {count(len(self._jobs), 'fit')} are saved already.")
            self._publish(earlier, command, with_report)

    def _announce(self) -> None:
        for name, text in self._selection.problems.items():
            self._tell(f"{name} failed, and the run goes on without it:\n{text}")
        for name, reason in self._selection.unavailable.items():
            self._tell(f"{name} is unavailable: {reason}")
        for trial, _ in self._selection.entries:
            for note in trial.notes:
                self._tell(f"{trial.name}: {note}")

    def _fit(self, pending: list[Job]) -> None:
        pool, place = self._pool(pending)
        saved = f" ({len(self._outcomes):,} more are saved already)" if self._outcomes else ""
        self._tell(f"Running {count(len(pending), 'fit')} on {place}{saved}.")
        meter = Meter(pending, len(self._outcomes), self._execution.quiet)

        def show(job: Job, outcome: Outcome) -> None:
            self._outcomes[job] = outcome
            if outcome.status == "failed":
                self._show_failure(job, outcome)
            meter.advance(job, outcome)

        with meter.showing():
            dispatch(pending, pool, self._save, show)

    def _pool(self, pending: list[Job]) -> tuple[Pool, str]:
        execution, loaded = self._execution, list(plugins.loaded.values())
        if execution.scheduler:
            pool = ClusterPool(execution.scheduler, loaded, execution.time_limit)
            return pool, execution.scheduler + ("" if pool.slots() else ", once it has workers")
        size = execution.jobs
        if size is None or size == -1:
            cohorts = {job.fold.cohorts for job in pending}
            size = worker_count(data.bags for pair in cohorts for data in (pair.train, pair.test))
        size = min(size, len(pending))
        return LocalPool(size, loaded, execution.time_limit), count(size, "worker")

    def _save(self, job: Job, outcome: Outcome) -> None:
        """Failures are not saved, so the next run retries them; nor are skips, which depend on memory."""
        if outcome.status == "ok":
            self._store.save(job.key, outcome)
            outcome.instances = {}

    def _show_failure(self, job: Job, outcome: Outcome) -> None:
        cause = (job.contender.name, outcome.traceback.removesuffix(outcome.reason) or outcome.reason)
        if cause not in self._failures_shown:
            self._failures_shown.add(cause)
            split = job.fold.split
            fit = f"{job.contender.name} on {job.trial.name} (repeat {split.repeat}, fold {split.fold})"
            self.errors[fit] = outcome.traceback or outcome.reason
            self._tell(f"{fit} failed:\n{self.errors[fit]}")

    def _publish(self, earlier: Ledger | None, command: str, with_report: bool) -> None:
        outcomes = {job: self._outcomes[job] for job in self._jobs}
        info = manifest(self._selection, self._settings, command)
        fits = [(job.key, outcome.reason, outcome.measures) for job, outcome in outcomes.items()]
        stamp = Stamp(self._folder, info | {"commands": None}, fits)
        if stamp.is_current():
            return
        ledger = Ledger(info, tables_of(outcomes, self._store))
        if earlier:
            for note in earlier.add(ledger, self._store):
                self._tell(note)
        (earlier or ledger).write(self._folder)
        if with_report:
            self._tell("Writing the report.")
            report.write_report(self._folder)
        stamp.renew()

    def _tell(self, message: str) -> None:
        if not self._execution.quiet:
            warn(message)
