"""The program that a worker runs: it reads tasks from its parent and answers each with an outcome."""

import ctypes
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from queue import SimpleQueue
from typing import Any, BinaryIO

import psutil

_PR_SET_PDEATHSIG = 1


def kill_tree(pid: int) -> None:
    """End a process and all that it started."""
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        children = root.children(recursive=True)
        # Another process goes first, or it might carry on without its children and give a wrong answer.
        for process in [*children, root] if pid == os.getpid() else [root, *children]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def main() -> None:
    if sys.platform == "linux":  # works even while compiled code holds the interpreter's lock
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    # The pipes get new descriptors, so that a method which prints or reads cannot touch them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def reply(message: Any) -> None:
        pickle.dump(message, replies)
        replies.flush()

    inbox: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    _serve(lambda: pickle.loads(inbox.get()), reply)


def _listen(requests: BinaryIO, inbox: SimpleQueue[bytes]) -> None:
    """Pass messages on. The pipe closes when the parent ends, however it ends, and then so do we."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        kill_tree(os.getpid())


@cache
def _start_numba() -> None:
    """Its first call imports the compiler, which would make the first method of a small run look slow."""
    sys.modules["numba"].njit(lambda: 0)()


def _serve(receive: Callable[[], Any], reply: Callable[[Any], None]) -> None:
    from .fitting import Parts, evaluate, failure

    for plugin in receive():
        with suppress(Exception, SystemExit):  # its own fits will meet the error again, and report it
            plugin.load()
    reply(None)
    cohorts: Any = None
    parts: dict[str, Parts] = {}
    while True:
        task, new_data = receive()
        if new_data:
            cohorts, parts = None, {}  # freed before the next arrives
            cohorts = receive()
        if task.fold_checksum not in parts:
            parts = {task.fold_checksum: Parts.of(cohorts, task.split)}
        try:
            task.contender.load()  # imports count toward neither the fit's time nor the time limit
            if "numba" in sys.modules:
                _start_numba()
        except (Exception, SystemExit) as error:
            reply(failure(error))
        else:
            reply(None)
            reply(evaluate(task, parts[task.fold_checksum]))


if __name__ == "__main__":
    main()
