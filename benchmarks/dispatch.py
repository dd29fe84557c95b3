"""Handing fits to workers, so that those of one fold share their work and no worker idles at the end."""

import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from queue import Empty, SimpleQueue
from typing import Protocol

from .jobs import Job, Outcome
from .plugins import Plugin
from .workers import Worker

POLL_SECONDS = 0.5


class Pool(Protocol):
    """Places that each run one fit at a time. They may come and go."""

    def slots(self) -> Iterable[Hashable]: ...
    def prepare(self, slot: Hashable) -> None: ...
    def fit(self, slot: Hashable, job: Job) -> Outcome: ...
    def close(self) -> None: ...


class LocalPool:
    def __init__(self, size: int, plugins: Sequence[Plugin], time_limit: float | None) -> None:
        self._workers: dict[Hashable, Worker] = {slot: Worker(plugins, time_limit) for slot in range(size)}

    def slots(self) -> Iterable[Hashable]:
        return self._workers

    def prepare(self, slot: Hashable) -> None:
        self._workers[slot].prepare()

    def fit(self, slot: Hashable, job: Job) -> Outcome:
        return self._workers[slot].fit(job.task, job.fold.cohorts)

    def close(self) -> None:
        for worker in self._workers.values():
            worker.close()


def weight(job: Job) -> float:
    """A rough guide to how long a fit takes, beside others of the same method."""
    bags = job.fold.cohorts.train.bags
    return float(bags.sizes.sum()) ** 0.5 * len(job.fold.split.train) ** 0.5 * (bags.n_features + 100) ** 0.5


class Backlog:
    """Fits by fold, large data first. A slot works through one fold, then starts or helps with another.

    Helpers take from the far end of a fold, where the networks are: they share nothing with the rest.
    """

    def __init__(self, jobs: Iterable[Job]) -> None:
        folds: dict[int, list[Job]] = {}
        for job in sorted(jobs, key=lambda job: job.contender.about.family == "deep"):
            folds.setdefault(id(job.fold), []).append(job)
        first = {id(fold[0].trial): fold[0] for fold in folds.values()}
        order = {trial: (-weight(job), position) for position, (trial, job) in enumerate(first.items())}
        self._waiting = deque(map(deque, sorted(folds.values(), key=lambda fold: order[id(fold[0].trial)])))
        self._own: dict[Hashable, deque[Job]] = {}
        self._helping: dict[Hashable, deque[Job]] = {}
        self._lock = threading.Lock()

    def take(self, slot: Hashable) -> Job | None:
        with self._lock:
            if not self._own.get(slot) and self._waiting:
                self._own[slot] = self._waiting.popleft()
            if self._own.get(slot):
                return self._own[slot].popleft()
            if not self._helping.get(slot):
                self._helping[slot] = max(self._own.values(), key=_remaining, default=deque())
            return self._helping[slot].pop() if self._helping[slot] else None


def _remaining(fold: deque[Job]) -> float:
    return len(fold) * weight(fold[0]) if fold else 0


def dispatch(
    jobs: Sequence[Job],
    pool: Pool,
    save: Callable[[Job, Outcome], None],
    show: Callable[[Job, Outcome], None],
) -> None:
    """Run every job, and close the pool. `save` is called by the slot's thread, then `show` by this one."""
    backlog, stopping = Backlog(jobs), threading.Event()
    finished: SimpleQueue[tuple[Job, Outcome] | BaseException] = SimpleQueue()
    threads: list[threading.Thread] = []
    staffed: set[Hashable] = set()

    def serve(slot: Hashable) -> None:
        try:
            pool.prepare(slot)
            while not stopping.is_set() and slot in pool.slots() and (job := backlog.take(slot)):
                outcome = pool.fit(slot, job)
                save(job, outcome)
                finished.put((job, outcome))
            if slot not in pool.slots():
                staffed.discard(slot)  # it may come back
        except BaseException as error:
            finished.put(error)

    try:
        remaining = len(jobs)
        while remaining:
            for slot in set(pool.slots()) - staffed:
                staffed.add(slot)
                thread = threading.Thread(target=serve, args=(slot,), daemon=True)
                thread.start()
                threads.append(thread)
            try:
                message = finished.get(timeout=POLL_SECONDS)
            except Empty:
                continue
            if isinstance(message, BaseException):
                raise message
            show(*message)
            remaining -= 1
    finally:
        stopping.set()
        pool.close()
        for thread in threads:
            thread.join()
