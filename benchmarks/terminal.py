"""Terminal output. Users' text stays text: no markup, and no control characters."""

import re

from rich.console import Console

out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: object) -> str:
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], str(text))


def say(text: object = "") -> None:
    out.print(printable(text), soft_wrap=True)


def warn(text: object) -> None:
    err.print(printable(text), soft_wrap=True)
