"""`milbench generate`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from ... import datasets, synthetic
from ...datasets.errors import InputError
from ..plugins import load_plugins
from ..terminal import say
from .options import Plugins, Seed


def generate(
    scenario: Annotated[str, typer.Argument(help="As beach or slides:slides=200.")],
    out: Annotated[
        Path, typer.Option(metavar="PATH", help="A table such as beach.csv, or a folder for a cohort.")
    ],
    test_out: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Write the test set too, here.")
    ] = None,
    seed: Seed = 0,
    plugin: Plugins = None,
) -> None:
    """Write a scenario's training set as a table of instances, or as a cohort in CLAM's layout."""
    load_plugins(plugin)
    paths = [out] if test_out is None else [out, test_out]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("--out and --test-out must differ.")
    for path in paths:
        if path.is_file() or (path.is_dir() and any(path.iterdir())):
            raise InputError(f"{path} exists already, and generate overwrites nothing.")
    for data, path in zip(synthetic.generate(scenario, seed), paths, strict=False):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix and not path.is_dir():
            datasets.write_table(data, path)
            flags = [path]
        else:
            datasets.write_cohort(data, path)
            flags = [path, "--labels", path / "labels.csv"]
        say(f"Wrote {len(data)} bags. Read them with: milbench describe {shlex.join(map(str, flags))}")
