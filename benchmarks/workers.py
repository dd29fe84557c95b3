"""A worker process, as its parent sees it.

Pools from libraries do not fit: each fit must go to a chosen worker, one hung fit must be killed alone,
and a daemonic Dask worker must be able to start one.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import cloudpickle

from .jobs import Outcome, Task
from .plugins import Plugin
from .trials import Cohorts
from .worker_process import kill_tree

# One thread each: workers fill the cores, and sums come out the same with any number of them.
_ENVIRONMENT = dict.fromkeys(
    (
        *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"),
        *("NUMBA_NUM_THREADS", "LOKY_MAX_CPU_COUNT", "PYTHONHASHSEED", "PYTHONUNBUFFERED"),
    ),
    "1",
)
_KILLED_FROM_OUTSIDE = (-9, -15)
_BROKEN_PIPE = (EOFError, OSError, ValueError, pickle.UnpicklingError)


class Worker:
    """Runs one fit at a time in a process of its own, which is replaced if it dies or hangs."""

    def __init__(self, plugins: Sequence[Plugin], time_limit: float | None) -> None:
        self._plugins, self._time_limit = list(plugins), time_limit
        self._process: Any = None
        self._holds: str | None = None
        self._closed = False
        self._lock = threading.Lock()

    def prepare(self) -> None:
        """Start the process ahead of its first fit. If that fails, the fit will say so."""
        with suppress(*_BROKEN_PIPE):
            self._start()

    def fit(self, task: Task, cohorts: Cohorts, retry: bool = True) -> Outcome:
        overdue = threading.Event()
        try:
            return self._ask(task, cohorts, overdue)
        except _BROKEN_PIPE:
            code = self._stop()
        if overdue.is_set():
            return Outcome("failed", f"Stopped at the time limit of {self._time_limit:g} s.")
        if code in _KILLED_FROM_OUTSIDE and retry:
            return self.fit(task, cohorts, retry=False)
        return Outcome("failed", f"The worker crashed: {_cause(code)}.")

    def close(self) -> None:
        """End the process for good. Any thread may call this."""
        with self._lock:
            self._closed = True
            if process := self._process:
                _kill(process)

    def _ask(self, task: Task, cohorts: Cohorts, overdue: threading.Event) -> Outcome:
        if self._process is None or self._process.poll() is not None:
            self._start()
        process: Any = self._process
        new_data = self._holds != cohorts.checksum
        self._send((task, new_data))
        if new_data:
            self._send(cohorts)
            self._holds = cohorts.checksum
        if refusal := pickle.load(process.stdout):
            return refusal
        if self._time_limit is None:
            return pickle.load(process.stdout)
        timer = threading.Timer(self._time_limit, lambda: (overdue.set(), _kill(process)))
        timer.start()
        try:
            return pickle.load(process.stdout)
        finally:
            timer.cancel()

    def _start(self) -> None:
        self._stop()
        with self._lock:
            if self._closed:
                raise EOFError
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker_process"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ
                | _ENVIRONMENT
                | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
                process_group=0,  # Ctrl-C reaches the parent alone, which ends its workers
            )
        self._send(self._plugins)
        pickle.load(self._process.stdout)

    def _send(self, message: Any) -> None:
        pickle.dump(cloudpickle.dumps(message), self._process.stdin)
        self._process.stdin.flush()

    def _stop(self) -> int | None:
        """Clear away the process, and return its exit code."""
        with self._lock:
            process, self._process, self._holds = self._process, None, None
        if process is None:
            return None
        with suppress(subprocess.TimeoutExpired):
            process.wait(1)  # one that is exiting keeps its own code
        _kill(process)
        for pipe in (process.stdin, process.stdout):
            with suppress(OSError):
                pipe.close()
        return process.returncode


def _kill(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        kill_tree(process.pid)
    process.wait()


def _cause(code: int | None) -> str:
    if code is None:
        return "it could not be started"
    if code == -9:
        return "it was killed, perhaps for lack of memory; fewer --jobs may help"
    return f"exit status {code}" if code >= 0 else f"signal {-code} ({signal.strsignal(-code)})"
