"""`milbench check`."""

from typing import Annotated

import typer

from ..plugins import load_plugins
from ..terminal import say
from .options import Plugins


def check(
    method: Annotated[str, typer.Argument(metavar="NAME", help="A method, with any settings.")],
    plugin: Plugins = None,
) -> None:
    """Run the checks that every method should pass."""
    from ...methods.checks import run_checks

    load_plugins(plugin)
    results = run_checks(method)
    for name, error in results:
        say(f"ok      {name}" if error is None else f"FAILED  {name}: {error}")
    passed = sum(error is None for _, error in results)
    say(f"{method} passed {passed} of {len(results)} checks.")
    if passed < len(results):
        raise typer.Exit(1)
