"""`milbench list`."""

import json
from typing import Annotated, Any, Literal

import typer
from rich import box
from rich.table import Table

from ...datasets import DATASETS
from ...methods import METHODS
from ...methods.registry import FAMILIES
from ...synthetic import SCENARIOS
from ..plugins import load_plugins
from ..suites import SUITES
from ..terminal import out, printable
from .options import Json, Plugins

Kind = Literal["methods", "datasets", "scenarios", "suites"]

# For each kind: its registry, the fields in the table, and those that only JSON and Markdown have room for.
_KINDS: dict[str, tuple[Any, tuple[str, ...], tuple[str, ...]]] = {
    "methods": (METHODS, ("name", "family", "summary"), ("citation", "departures")),
    "datasets": (DATASETS, ("name", "bundled", "summary"), ("folds", "part_of", "credit")),
    "scenarios": (SCENARIOS, ("name", "parameter", "summary"), ("levels", "replicates", "methods")),
    "suites": (SUITES, ("name", "summary"), ("datasets", "scenarios", "methods")),
}


def list_registry(
    kind: Annotated[Kind, typer.Argument(help="What to list.")],
    as_json: Json = False,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Print every field as a Markdown table.")
    ] = False,
    plugin: Plugins = None,
) -> None:
    """List the methods, datasets, scenarios or suites."""
    load_plugins(plugin)
    registry, shown, more = _KINDS[kind]
    rows = [{name: getattr(entry, name) for name in shown + more} for entry in registry.values()]
    if kind == "methods":
        rows.sort(key=lambda row: FAMILIES.index(row["family"]))
    if as_json:
        print(json.dumps(rows, indent=2, default=str))
        return
    if markdown:
        header = [[name.capitalize() for name in shown + more], ["---"] * len(shown + more)]
        for cells in header + [[_cell(value).replace("|", "\\|") for value in row.values()] for row in rows]:
            print(f"| {' | '.join(cells)} |")
        return
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in shown:
        table.add_column(name.capitalize(), no_wrap=name != "summary")
    for row in rows:
        table.add_row(*(_cell(row[name]) for name in shown))
    out.print(table)


def _cell(value: Any) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else printable(value)
