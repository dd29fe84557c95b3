"""`milbench report`."""

import os
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from ...datasets.errors import InputError
from ..terminal import say


def report(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Result folders.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="A new folder for the merged runs.")] = None,
) -> None:
    """Redraw the figures and the page from a run's tables, or merge runs with equal folds."""
    from ...report import merge_runs, write_report
    from ...report.run import read_run
    from ..folder import exclusive
    from ..leaderboard import print_leaderboard
    from ..ledger import finish_writing
    from ..store import HIDDEN

    if len(folders) > 1 and out is None:
        raise InputError("Merging runs needs a new folder: add --out DIR.")
    with ExitStack() as locks:
        for folder in {folder.resolve() for folder in folders if os.access(folder / HIDDEN, os.W_OK)}:
            locks.enter_context(exclusive(folder))
            finish_writing(folder)
        if out is not None and [out.resolve()] != [folder.resolve() for folder in folders]:
            merge_runs(folders, out)
        page = write_report(out or folders[0])
    print_leaderboard(read_run(out or folders[0]))
    say(f"\nReport: {page}")
