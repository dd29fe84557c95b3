"""The leaderboard in the terminal."""

import textwrap
from collections.abc import Sequence
from typing import Any

import pandas as pd
from rich import box
from rich.cells import cell_len
from rich.padding import Padding
from rich.table import Table

from ..report.families import FAMILIES
from ..report.metrics import METRICS
from ..report.run import Run
from ..report.summary import is_scenario, scenario_table, summarise
from ..report.wording import count, listing
from .terminal import out, printable, say

CELL_WIDTH = 6
MAX_NAME_WIDTH = 30
_LEGEND = {
    "*": "* cannot be told from the best (paired test, 5%)",
    "=": "= one class predicted for all bags of every fold",
}
Cells = dict[tuple[str, str], str]


def print_leaderboard(run: Run) -> None:
    folds = run.folds
    real, simulated = folds.loc[~is_scenario(folds)], folds.loc[is_scenario(folds)]
    if real["dataset"].nunique() == 1:
        _one_dataset(run, real)
    elif len(real):
        _many_datasets(run, real)
    if len(simulated):
        _scenarios(simulated)
    _gaps(folds)


def _one_dataset(run: Run, folds: pd.DataFrame) -> None:
    summary = summarise(folds).sort_values("accuracy", ascending=False, kind="stable")
    name, cells = summary["dataset"].iloc[0], _accuracy_cells(summary, folds)
    others = [metric for metric in METRICS if metric != "accuracy" and any(summary[metric].notna())]
    headers = [METRICS[metric].replace(" ", "\n") for metric in others]
    table = _table(["Method", "Family"], ["Accuracy", "95%\ninterval", *headers, "Fit\n(s)"])
    for row in summary.to_dict("records"):
        interval = (
            ""
            if pd.isna(row["accuracy_low"])
            else f"{100 * row['accuracy_low']:.0f}-{100 * row['accuracy_high']:.0f}"
        )
        seconds = "" if pd.isna(row["fit_seconds"]) else f"{row['fit_seconds']:.2f}"
        scores = [_percent(row[metric]) for metric in others]
        table.add_row(
            printable(row["method"]), row["family"], cells[row["method"], name], interval, *scores, seconds
        )
    about = run.about(name)
    design = (
        f"{about.get('repeats')} × {about.get('folds')} folds"
        if about.get("design") != "test"
        else "test set"
    )
    positive = f", positive class {about['positive']}" if about.get("positive") else ""
    say(f"\n{name} ({design}{positive}), in percent")
    out.print(table)
    _legend(cells)


def _many_datasets(run: Run, folds: pd.DataFrame) -> None:
    summary = summarise(folds)
    names, cells = summary["dataset"].unique().tolist(), _accuracy_cells(summary, folds)
    accuracy = summary.pivot(index="method", columns="dataset", values="accuracy")
    counted = [name for name in names if run.about(name).get("part_of") not in names]
    order = pd.DataFrame(
        {"mean": accuracy[counted].mean(axis=1, skipna=False), "some": accuracy.mean(axis=1)}
    )
    order = order.sort_values(["mean", "some"], ascending=False)
    cells |= {(str(method), "Mean"): f"{_percent(mean)} " for method, mean in order["mean"].items()}
    say("\nAccuracy in percent, by mean over the datasets")
    _grid(list(order.index), ["Mean", *names], cells, folds)
    _legend(cells)


def _scenarios(folds: pd.DataFrame) -> None:
    rows = scenario_table(folds)
    if len(set(rows["scenario"])) == 1:
        say(f"\n{rows['scenario'].iloc[0]}: accuracy in percent, by {rows['parameter'].iloc[0]}")
        column = "level"
    else:
        say("\nScenarios: accuracy in percent, averaged over each one's levels")
        column = "scenario"
    # A method that lacks some of a column's levels or replicates has no mean there.
    planned = rows.drop_duplicates(["scenario", "level", "repeat"])[column].value_counts()
    accuracy: Any = rows.groupby(["method", column], sort=False)["accuracy"]
    means = accuracy.mean().where(accuracy.count().div(planned, level=column) == 1)
    cells: Any = {key: f"{_percent(mean) or '-'} " for key, mean in means.items()}
    by_family = rows.sort_values("family", key=lambda families: families.map(FAMILIES.index), kind="stable")
    _grid(by_family["method"].unique().tolist(), rows[column].unique().tolist(), cells, folds)


def _accuracy_cells(summary: pd.DataFrame, folds: pd.DataFrame) -> Cells:
    fits = folds.reindex(columns=["method", "dataset", "constant", "status"])
    fits = fits.assign(constant=fits["constant"].eq(True), failed=fits["status"] == "failed")
    facts = fits.groupby(["method", "dataset"]).agg({"constant": "all", "failed": "any"}).to_dict("index")
    cells, has_rivals = {}, len(set(summary["method"])) > 1
    for row in summary.to_dict("records"):
        key = (row["method"], row["dataset"])
        if pd.isna(row["accuracy"]):
            cells[key] = "failed" if facts[key]["failed"] else " skip"
        elif facts[key]["constant"]:
            cells[key] = _percent(row["accuracy"]) + "="
        else:
            tied = has_rivals and row["tied_with_best"] is True
            cells[key] = _percent(row["accuracy"]) + ("*" if tied else " ")
    return cells


def _grid(methods: list[str], columns: list[str], cells: Cells, folds: pd.DataFrame) -> None:
    """Methods by columns, in as many blocks as the terminal's width needs. The first shows the families."""
    family = dict(zip(folds["method"], folds["family"], strict=True))
    room = out.width - min(MAX_NAME_WIDTH, _widest(["Method", *methods]))
    for number, block in enumerate(_blocks(columns, room, used=1 + _widest(FAMILIES))):
        table = _table(["Method"] if number else ["Method", "Family"], list(map(_header, block)))
        for method in methods:
            row = [cells.get((method, column), "") for column in block]
            if any(row):
                table.add_row(printable(method), *([] if number else [family[method]]), *row)
        out.print(Padding(table, (min(number, 1), 0, 0, 0), expand=False))


def _blocks(columns: list[str], room: int, used: int) -> list[list[str]]:
    blocks: list[list[str]] = [[]]
    for column in columns:
        width = 1 + max(CELL_WIDTH, _widest(_header(column).splitlines()))
        if blocks[-1] and used + width > room:
            blocks.append([])
            used = 0
        blocks[-1].append(column)
        used += width
    return blocks


def _header(name: str) -> str:
    return "\n".join(textwrap.wrap(printable(name), CELL_WIDTH, break_long_words=False))


def _widest(texts: Sequence[str]) -> int:
    return max(map(cell_len, texts), default=0)


def _table(names: list[str], numbers: list[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, padding=0, show_edge=False)
    for header in names:
        table.add_column(header, max_width=MAX_NAME_WIDTH, overflow="fold")
    for header in numbers:
        table.add_column(header, min_width=CELL_WIDTH, overflow="fold")
    return table


def _percent(value: Any) -> str:
    return "" if pd.isna(value) else f"{100 * value:5.1f}"


def _legend(cells: Cells) -> None:
    for mark, meaning in _LEGEND.items():
        if any(cell.endswith(mark) for cell in cells.values()):
            say(meaning)


def _gaps(folds: pd.DataFrame) -> None:
    gaps = folds.loc[folds["status"] != "ok"]
    if len(gaps):
        say()
    for _, fits in gaps.groupby(["status", "method"], sort=False):
        first, names = fits.iloc[0], fits["dataset"].unique().tolist()
        reason = first["reason"].partition("\n")[0]
        say(
            f"{first['method']}: {count(len(fits), 'fit')} {first['status']} on {listing(names, 3)}. {reason}"
        )
