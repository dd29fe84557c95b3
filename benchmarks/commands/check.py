"""`milbench check`."""

from typing import Annotated

import typer

from ..plugins import format_traceback, load_plugins, plugin_errors
from ..terminal import say, warn
from .options import Plugins


def check(
    method: Annotated[str, typer.Argument(metavar="NAME", help="A method, with any settings.")],
    plugin: Plugins = None,
) -> None:
    """Run the checks that every method should pass."""
    from ...methods.checks import run_checks

    load_plugins(plugin)
    for text in plugin_errors().values():
        warn(text)
    results = run_checks(method)
    for name, error in results:
        say(f"ok      {name}" if error is None else f"FAILED  {name}: {error}")
    for cause in [error.__cause__ for _, error in results if error and error.__cause__][:1]:
        say(f"\nThe first exception:\n{format_traceback(cause)}\n")
    passed = sum(error is None for _, error in results)
    say(f"{method} passed {passed} of {len(results)} checks.")
    if passed < len(results):
        raise typer.Exit(1)
