"""`milbench speed`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from ...datasets.errors import InputError, UnavailableError
from ..plugins import load_plugins
from ..speed.catalogue import BENCHMARKS
from ..terminal import say
from .options import Plugins

FORMAT = 1


def speed(
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help=f"One of {', '.join(BENCHMARKS)}. Repeats. The last two run only if named."
        ),
    ] = None,
    json_file: Annotated[
        Path | None,
        typer.Option("--json", metavar="FILE", help="Save the rows, the machine and the versions."),
    ] = None,
    method: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Narrows scaling and large to this method. Repeats."),
    ] = None,
    time_limit: Annotated[
        float, typer.Option(min=1, metavar="SECONDS", help="For each fit on the large data.")
    ] = 900,
    small: Annotated[
        bool, typer.Option("--small", help="A quick trial on tiny data; its ratios mean nothing.")
    ] = False,
    plugin: Plugins = None,
) -> None:
    """Time milbench beside its peers, on the same data, folds and cores."""
    from ...report.files import replace_file
    from ..estimators import make
    from ..manifest import machine, versions
    from ..speed.display import as_record, show
    from ..speed.harness import MissingPeerError

    load_plugins(plugin)
    names = only or [name for name, benchmark in BENCHMARKS.items() if benchmark.by_default]
    chosen = {name: BENCHMARKS.find(name) for name in names}
    if method and not any("methods" in benchmark.takes for benchmark in chosen.values()):
        raise InputError("--method needs --only scaling or --only large.")
    for spec in method or ():
        make(spec)
    if json_file:
        _require_writable(json_file)

    tables: dict[str, list[Any]] = {}
    missing: dict[str, str] = {}
    try:
        for name, benchmark in chosen.items():
            rows = benchmark.rows(small, methods=method or (), time_limit=time_limit)
            try:
                show(benchmark.title, rows, tables.setdefault(name, []))
            except (MissingPeerError, UnavailableError) as error:
                missing[name] = str(error)
                say(f"Not measured: {error}\n")
    finally:
        if json_file and (missing or any(tables.values())):
            records = {name: [as_record(row) for row in rows] for name, rows in tables.items()}
            about = {"format": FORMAT, "machine": machine(), "versions": versions(), "small": small}
            replace_file(
                json_file, json.dumps(about | {"benchmarks": records, "missing": missing}, indent=2).encode()
            )
    if verdicts := [row.met for rows in tables.values() for row in rows if hasattr(row, "met")]:
        unmeasured = f" Not measured in full: {', '.join(missing)}." if missing else ""
        say(f"{sum(verdicts)} of {len(verdicts)} targets met.{unmeasured}")


def _require_writable(path: Path) -> None:
    """Refuse now what would otherwise fail, or destroy a file, after minutes of timing."""
    if path.exists():
        raise InputError(f"{path} exists already, and speed overwrites nothing.")
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist.")
