"""Tidy tables in; statistics, figures and one page out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import ReportError

if TYPE_CHECKING:
    from .merge import merge_runs
    from .publish import write_report

__all__ = ["OUTPUTS", "ReportError", "merge_runs", "write_report"]

# Everything that `write_report` may put in a result folder.
OUTPUTS = ("report.html", "report.md", "table.tex", "ranks.csv", "pairs.csv", "always_wrong.csv", "figures")

# Loaded on first use, so that the command line starts without pandas or matplotlib.
_HOMES = {"merge_runs": ".merge", "write_report": ".publish"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
