"""Work shared between the fits of one process, and charged to each fit that uses it.

Keys are digests of the whole input, so a shared result is exactly what the fit would have computed.
"""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")
CAPACITY_BYTES = 768 * 2**20


@dataclass
class _Entry:
    value: Any
    size: int
    seconds: float


class _State(threading.local):
    def __init__(self) -> None:
        self.entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self.size = 0
        self.borrowed = 0.0
        self.paid: set[Hashable] = set()


_state = _State()


def shared(key: Hashable, compute: Callable[[], T]) -> T:
    """`compute()`, or the result kept for `key`. Callers must not change the result."""
    entry = _state.entries.get(key)
    if entry is not None:
        _state.entries.move_to_end(key)
        if key not in _state.paid:
            _state.borrowed += entry.seconds
    else:
        start = time.perf_counter() + _state.borrowed
        value = compute()
        entry = _Entry(value, _size(value), time.perf_counter() + _state.borrowed - start)
        if entry.size > CAPACITY_BYTES // 2:  # keeping it would evict all the small, costly results
            return value
        _state.entries[key] = entry
        _state.size += entry.size
        while _state.size > CAPACITY_BYTES:
            evicted, dropped = _state.entries.popitem(last=False)
            _state.size -= dropped.size
            _state.paid.discard(evicted)
    _state.paid.add(key)
    return entry.value


def start_account() -> None:
    """Begin a new fit, which has paid for nothing yet."""
    _state.paid.clear()
    _state.borrowed = 0.0


def borrowed_seconds() -> float:
    """The time that other fits spent on the results used since `start_account`."""
    return _state.borrowed


def forget() -> None:
    """Drop every shared result."""
    _state.__init__()


def _size(value: Any) -> int:
    if isinstance(value, list | tuple):
        return sum(map(_size, value))
    return getattr(value, "nbytes", 0) + 256
