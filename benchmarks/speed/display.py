"""Rows of the speed benchmark, as a table in the terminal and as JSON."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from rich import box
from rich.console import Group
from rich.live import Live
from rich.table import Column, Table
from rich.text import Text

from ..terminal import out, printable
from .harness import Comparison, Growth, Load

Row = Comparison | Growth | Load


def show(title: str, rows: Iterable[Row], kept: list[Row]) -> None:
    """Print a table that grows as rows are measured. They are added to `kept`, which outlasts an error."""
    out.print(title, style="bold")
    # Nothing is redrawn while work is being timed.
    with Live(console=out, auto_refresh=False) as live:
        for row in rows:
            kept.append(row)
            live.update(_table(kept), refresh=True)
    out.print()


def as_record(row: Row) -> dict[str, Any]:
    return asdict(row) | {
        name: getattr(row, name) for name in ("ratio", "met", "growth") if hasattr(row, name)
    }


def _table(rows: list[Row]) -> Group:
    table = Table(
        *(Column(name, overflow="fold") for name in _cells(rows[0])),
        box=box.SIMPLE_HEAD,
        padding=(0, 1, 0, 0),
    )
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in _cells(row).values()))
    peers = dict.fromkeys(row.peer for row in rows if isinstance(row, Comparison))
    notes = [f"Beside: {'; '.join(peers)}."] if peers else []
    notes += dict.fromkeys(row.note for row in rows if row.note)
    return Group(table, *(Text(printable(note), "dim") for note in notes), Text())


def _cells(row: Row) -> dict[str, str]:
    match row:
        case Comparison():
            return {
                "Work": row.work,
                "Ours": _duration(row.seconds),
                "Peer's": _duration(row.peer_seconds),
                "Ratio": f"{row.ratio:.2f}×" if row.ratio < 10 else f"{row.ratio:.1f}×",
                "Target": f"{row.target:g}×",
                "Met": _yes_or_no(row.met),
                **_agreement(row),
            }
        case Growth():
            return {
                "Work": row.work,
                "Usual": _duration(row.seconds),
                "Ten times": _duration(row.tenfold_seconds),
                "Growth": "" if row.growth is None else f"{row.growth:.1f}×",
            }
        case Load():
            return {
                "Method": row.method,
                "Data": row.data,
                "Status": "ran" if row.status == "ok" else row.status,
                "Time": _duration(row.seconds),
                "Peak": f"{row.peak_gb:.1f} GB",
                "Accuracy": _score(row.accuracy),
                "Met": _yes_or_no(row.met),
            }


def _agreement(row: Comparison) -> dict[str, str]:
    if row.difference is not None:
        return {"Difference": f"{row.difference:.0e}"}
    return {"Ours / peer's": f"{row.metric} {_score(row.score)} / {_score(row.peer_score)}"}


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds * 1000:.1f} ms" if seconds < 1 else f"{seconds:.2f} s"


def _score(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"


def _yes_or_no(value: bool) -> str:
    return "yes" if value else "NO"
