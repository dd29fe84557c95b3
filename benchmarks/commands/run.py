"""`milbench run`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from ..plugins import load_plugins
from ..terminal import say, warn
from .options import Device, Plugins, Protocol, Reading, Seed, reads_data

_WHAT, _FOLDS, _HOW = "What to run", "Folds", "How to run"


def _option(panel: str, metavar: str, description: str) -> Any:
    return typer.Option(metavar=metavar, help=description, rich_help_panel=panel)


@reads_data
def run(
    *,
    suite: Annotated[
        str | None, _option(_WHAT, "NAME", "all, amores, synthetic, pathology or quick.")
    ] = None,
    dataset: Annotated[list[str] | None, _option(_WHAT, "DATA", "A name, file or folder. Repeats.")] = None,
    scenario: Annotated[
        list[str] | None, _option(_WHAT, "NAME", "As beach or beach:concepts=3. Repeats.")
    ] = None,
    method: Annotated[
        list[str] | None, _option(_WHAT, "NAME", "As dbow or dbow:a=1,b=2. Repeats. By default all.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The result folder. By default runs/NAME.")
    ] = None,
    folds: Annotated[int | None, _option(_FOLDS, "N", "By default 10, and 2 for Corel.")] = None,
    repeats: Annotated[
        int | None, _option(_FOLDS, "N", "By default 1, and 10 in the paper's protocol.")
    ] = None,
    test: Annotated[
        str | None, _option(_FOLDS, "DATA", "Train on all of the dataset, and test on this.")
    ] = None,
    test_labels: Annotated[Path | None, _option(_FOLDS, "TABLE", "The labels of a --test folder.")] = None,
    splits: Annotated[Path | None, _option(_FOLDS, "DIR", "CLAM's split files, in place of folds.")] = None,
    jobs: Annotated[
        int | None, _option(_HOW, "N", "Workers. By default one per core, as memory allows.")
    ] = None,
    time_limit: Annotated[float | None, _option(_HOW, "SECONDS", "Fail any fit that takes longer.")] = None,
    scheduler: Annotated[str | None, _option(_HOW, "ADDRESS", "Fit on this Dask cluster.")] = None,
    seed: Seed = 0,
    protocol: Protocol = "standard",
    device: Device = None,
    plugin: Plugins = None,
    reading: Reading,
) -> None:
    """Cross-validate methods, write tables and a report, and print the leaderboard.

    Each fit is saved as it ends, so running the same command again resumes.
    """
    from ...report.run import read_run
    from ..leaderboard import print_leaderboard
    from ..runner import Execution, Runner
    from ..selection import Request, select
    from ..settings import Settings

    settings = Settings(seed, protocol, folds, repeats, device)
    execution = Execution(jobs, time_limit, scheduler)
    load_plugins(plugin)
    chosen = (dataset or (), scenario or (), method or ())
    request = Request(suite, *chosen, test, test_labels, splits, reading.keywords())
    selection = select(request, settings)
    folder = out or Path("runs", request.folder_name())
    runner = Runner(selection, settings, execution, folder)
    try:
        runner.run(shlex.join(["milbench", *sys.argv[1:]]), with_report=True)
    except (KeyboardInterrupt, OSError):
        warn(f"Stopped. Finished fits are saved in {folder}; the same command resumes.")
        raise
    print_leaderboard(read_run(folder))
    say(f"\nReport: {folder / 'report.html'}")
    if runner.errors:
        raise typer.Exit(1)
