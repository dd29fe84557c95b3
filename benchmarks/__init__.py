"""Suites, folds, the runner, the result store and the command line."""

# `python -m benchmarks` runs this file under the bare name, so it imports nothing relatively when run.
import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .results import Results
    from .study import run

__all__ = ["Results", "run"]

_LAZY = {"Results": "results", "run": "study"}


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return getattr(importlib.import_module(f"milbench.benchmarks.{_LAZY[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
