"""The command line. Commands import their libraries when they run, so that help and lists are quick."""

import sys
import warnings

import typer

from ..datasets.errors import InputError
from ..report import ReportError
from .commands.check import check
from .commands.describe import describe
from .commands.generate import generate
from .commands.heatmap import heatmap
from .commands.listing import list_registry
from .commands.predict import predict
from .commands.report import report
from .commands.run import run
from .commands.speed import speed
from .terminal import warn

app = typer.Typer(
    help="A benchmark suite for multiple-instance learning. Start with: milbench run --suite quick",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(run)
app.command()(report)
app.command("list")(list_registry)
for command in (describe, predict, heatmap, generate, check, speed):
    app.command()(command)


def main() -> None:
    """Exit with 0 when done, 1 if some work failed, 2 for bad input and 130 after Ctrl-C."""
    warnings.showwarning = lambda message, *_, **__: warn(f"Warning: {message}")
    try:
        app(prog_name="milbench")
    except (InputError, ReportError) as error:
        warn(f"Error: {error}")
        sys.exit(2)
    except OSError as error:
        warn(f"Error: {error}")
        is_bad_path = (
            FileNotFoundError | FileExistsError | IsADirectoryError | NotADirectoryError | PermissionError
        )
        sys.exit(2 if isinstance(error, is_bad_path) else 1)
