"""Fits on a Dask cluster.

Each thread of a Dask worker drives a worker process like the local ones, so time limits, crashes and
thread counts behave the same everywhere.
"""

import pickle
import threading
import time
import uuid
import warnings
import weakref
from collections.abc import Hashable, Iterable, Sequence
from concurrent.futures import CancelledError
from functools import cache
from typing import Any

import cloudpickle

from ..datasets.errors import InputError
from ..datasets.registry import parse_spec
from ..methods import METHODS
from .contenders import contender
from .jobs import Job, Outcome
from .plugins import Plugin
from .workers import Worker

CONNECT_SECONDS = 10
CENSUS_SECONDS = 1.0


class ClusterPool:
    def __init__(self, address: str, plugins: Sequence[Plugin], time_limit: float | None) -> None:
        try:
            from distributed import Client
            from distributed.comm.addressing import get_address_host_port
        except ImportError:
            raise InputError('--scheduler needs Dask: pip install "dask[distributed]"') from None
        try:
            get_address_host_port(address)  # a Client with a malformed one hangs at exit
            self._client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
        self._crew = self._client.submit(_Crew, list(plugins), time_limit, pure=False)
        self._data: dict[str, Any] = {}
        self._slots: set[Hashable] = set()
        self._counted = -CENSUS_SECONDS
        self._lock = threading.Lock()

    def slots(self) -> Iterable[Hashable]:
        """A slot for each thread of each Dask worker that is there now."""
        with self._lock:
            if time.monotonic() - self._counted >= CENSUS_SECONDS:
                threads = self._client.nthreads()
                self._slots = {(address, n) for address, count in threads.items() for n in range(count)}
                self._counted = time.monotonic()
            return self._slots

    def prepare(self, slot: Hashable) -> None:
        """Processes start with their first fit."""

    def fit(self, slot: Any, job: Job) -> Outcome:
        from distributed import KilledWorker

        # If the chosen worker dies, Dask runs the task on another.
        where = {"workers": [slot[0]], "allow_other_workers": True}
        arguments = (self._crew, _Sealed((slot, job.task)), self._cohorts(job))
        try:
            return self._client.submit(_Crew.fit, *arguments, key=f"fit-{uuid.uuid4()}", **where).result()
        except KilledWorker:
            return Outcome("failed", "Every Dask worker that tried this fit died.")
        except CancelledError:
            raise ConnectionError("the connection to the Dask scheduler was lost") from None

    def close(self) -> None:
        self._client.close()

    def _cohorts(self, job: Job) -> Any:
        """The data as a task's result, which Dask copies to each worker once and restores if it is lost."""
        cohorts = job.fold.cohorts
        with self._lock, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            if cohorts.checksum not in self._data:
                self._data[cohorts.checksum] = self._client.submit(_Sealed.open, _Sealed(cohorts), pure=False)
            return self._data[cohorts.checksum]


class _Sealed:
    """A value that Dask passes on without looking inside."""

    def __init__(self, value: Any) -> None:
        self._pickled = cloudpickle.dumps(value)

    def open(self) -> Any:
        return pickle.loads(self._pickled)


class _Crew:
    """One run's processes on one Dask worker. They end when the client goes and Dask drops this."""

    def __init__(self, plugins: list[Plugin], time_limit: float | None) -> None:
        self._arguments = (plugins, time_limit)
        self._workers: dict[Hashable, Worker] = {}
        self._fingerprint = cache(_fingerprint)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Crew, self._arguments

    def fit(self, request: _Sealed, cohorts: Any) -> Outcome:
        slot, task = request.open()
        method = task.contender
        if method.is_built_in and method.spec and self._fingerprint(method.spec) != method.fingerprint:
            return Outcome("failed", f"The milbench on the cluster has other code for {method.name}.")
        if slot not in self._workers:
            self._workers[slot] = Worker(*self._arguments)
            weakref.finalize(self, self._workers[slot].close)
        return self._workers[slot].fit(task, cohorts)


def _fingerprint(spec: str) -> str | None:
    return contender(spec).fingerprint if parse_spec(spec)[0] in METHODS else None
