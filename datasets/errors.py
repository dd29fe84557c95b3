"""The errors that bad input raises."""

from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message names the cause, and is all that the command line shows."""


class UnavailableError(InputError):
    """A named dataset is not on this computer and could not be downloaded."""


def listing(items: Iterable[object], limit: int = 5) -> str:
    """The first few items, for a message.

    >>> listing("abcd", limit=2)
    'a, b and 2 more'
    """
    texts = [str(item) for item in items]
    more = f" and {len(texts) - limit:,} more" if len(texts) > limit else ""
    return ", ".join(texts[:limit]) + more
