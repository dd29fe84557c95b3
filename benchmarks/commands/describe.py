"""`milbench describe`."""

import json
from typing import Annotated, Any

import typer
from rich.table import Table

from ... import datasets
from ..plugins import load_plugins
from ..terminal import out, printable
from .options import Json, Plugins, Reading, reads_data


@reads_data
def describe(
    data: Annotated[
        str, typer.Argument(metavar="NAME_OR_PATH", help="A dataset's name, a file or a folder.")
    ],
    *,
    as_json: Json = False,
    plugin: Plugins = None,
    reading: Reading,
) -> None:
    """Say what was read, and from which columns."""
    load_plugins(plugin)
    facts = datasets.describe(reading.load(data))
    if as_json:
        print(json.dumps(facts, indent=2))
        return
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    for name, value in facts.items():
        if value not in (None, "", [], {}):
            table.add_row(name.replace("_", " ").capitalize(), printable(_text(value)))
    out.print(table)


def _text(value: Any, separator: str = "\n") -> str:
    if isinstance(value, dict):
        return separator.join(f"{name}: {_text(item, ', ')}" for name, item in value.items())
    if isinstance(value, list):
        return separator.join(_text(item, ", ") for item in value)
    if isinstance(value, bool) or value is None:
        return {True: "yes", False: "no", None: "none"}[value]
    return f"{value:g}" if isinstance(value, float) else str(value)
