"""Numbers and lists as the report writes them."""

from collections.abc import Sequence
from math import inf, isnan

MISSING = "–"


def points(fraction: float, signed: bool = False) -> str:
    """A fraction in percent, without the percent sign.

    >>> points(0.8456), points(-0.02, signed=True)
    ('84.6', '−2.0')
    """
    return MISSING if isnan(fraction) else f"{100 * fraction:{'+' if signed else ''}z.1f}".replace("-", "−")


def interval(low: float, high: float, signed: bool = False) -> str:
    return MISSING if isnan(low) else f"{points(low, signed)} to {points(high, signed)}"


def seconds(time: float) -> str:
    return MISSING if isnan(time) else f"{time:,.0f}" if time >= 10 else f"{round(time, 4):.2g}"


def p_value(p: float) -> str:
    return MISSING if isnan(p) else "< 0.001" if p < 0.001 else f"{p:.3f}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(items: Sequence[str], limit: int | None = None) -> str:
    """Items joined as in a sentence.

    >>> listing(["a", "b", "c", "d"], limit=2)
    'a, b and 2 more'
    """
    if limit is not None and len(items) > limit + 1:
        items = [*items[:limit], f"{len(items) - limit} more"]
    return "".join(items) if len(items) < 2 else f"{', '.join(items[:-1])} and {items[-1]}"


def natural_order(text: str) -> tuple[float, str]:
    """A sort key that puts numbers by size, and then words by the alphabet."""
    try:
        return float(text), text
    except ValueError:
        return inf, text


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters that keeps both ends, since variants differ at the end."""
    text = " ".join(text.split())
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[-((limit - 1) // 2) :]}"
