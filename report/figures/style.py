"""One look for all figures.

Layout is worked out in inches rather than by matplotlib's layout engines, which draw everything twice.
"""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from math import ceil
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from ..families import COLOURS, FAMILIES, NAMES
from ..wording import shorten

WIDTH = 9.6
DPI = 170
INK, MUTED, FAINT, WASH = "#1c2430", "#5b6573", "#e0e3e8", "#f3f5f7"
MARKERS = dict(zip(FAMILIES, "^soDP.", strict=True))
HEADING = 0.78  # the height that `canvas` keeps for the title and the line under it

_SETTINGS: Any = {
    "font.size": 9,
    "text.parse_math": False,  # users' names stay text
    "text.color": INK,
    "axes.edgecolor": "#b4bac3",
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlesize": 9.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "grid.color": FAINT,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelsize": 8.5,
    "ytick.labelsize": 8.5,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "legend.frameon": False,
    "pdf.fonttype": 42,
}


@contextmanager
def house_style() -> Iterator[None]:
    """Our settings on matplotlib's defaults, whatever the user's own are."""
    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def canvas(height: float, title: str, subtitle: str, width: float = WIDTH) -> Figure:
    """A figure with `height` inches of room under its heading."""
    figure = Figure((width, height + HEADING), dpi=DPI)
    top, inches = height + HEADING, figure.dpi_scale_trans
    figure.text(0.15, top - 0.3, shorten(title, int(8 * width)), size=12.5, weight="bold", transform=inches)
    figure.text(0.15, top - 0.53, shorten(subtitle, int(15 * width)), color=MUTED, transform=inches)
    return figure


def place(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    """Axes at a position given in inches."""
    across, up = figure.get_size_inches()
    return figure.add_axes((left / across, bottom / up, width / across, height / up))


def panels(
    titles: Sequence[str], height: float, left: float, heading: tuple[str, str], most: int = 6
) -> tuple[Figure, list[Axes], int]:
    """Titled axes in even rows of at most `most`, with room for a legend. Also the number of columns."""
    rows = ceil(len(titles) / most)
    columns, gap, pitch = ceil(len(titles) / rows), 0.24, height + 0.68
    figure = canvas(rows * pitch + 0.32, *heading)
    width = (WIDTH - left - 0.3 + gap) / columns - gap
    placed = []
    for position, title in enumerate(titles):
        row, column = divmod(position, columns)
        axes = place(figure, left + column * (width + gap), 0.72 + (rows - 1 - row) * pitch, width, height)
        axes.set_title(shorten(title, int(12 * (width + gap))))
        placed.append(axes)
    return figure, placed, columns


def label(name: str) -> str:
    return shorten(name, 36)


def text_width(texts: Sequence[str]) -> float:
    """Inches that the widest of `texts` takes at the usual size."""
    return max(map(_width, texts))


@cache
def _width(text: str) -> float:
    return text_to_path.get_text_width_height_descent(text, FontProperties(), ismath=False)[0] / 72


def name_rows(axes: Axes, names: Sequence[str], rows: Sequence[float] | np.ndarray) -> None:
    """Names left of the axes. Plain texts cost a fraction of as many ticks."""
    blend = axes.get_yaxis_transform()
    for name, row in zip(names, rows, strict=True):
        axes.annotate(name, (0, row), (-5, 0), blend, "offset points", ha="right", va="center")


def key(name: str, **look: Any) -> Line2D:
    return Line2D([], [], label=name, **{"linestyle": "", "color": INK, **look})


def family_keys(families: Sequence[str], marker: str | None = None) -> list[Line2D]:
    return [
        key(
            name if NAMES[name] == name else f"{NAMES[name]} ({name})",
            color=COLOURS[name],
            marker=marker or MARKERS[name],
        )
        for name in FAMILIES
        if name in families
    ]


def legend(figure: Figure, keys: Sequence[Line2D]) -> None:
    spacing = {"handletextpad": 0.3, "columnspacing": 1.1, "handlelength": 1.6, "borderaxespad": 0.4}
    figure.legend(handles=keys, loc="lower center", ncols=max(len(keys), 1), fontsize=8.5, **spacing)


def log_ticks(axis: Any) -> None:
    """Plain numbers on a logarithmic axis."""
    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1,) if high / low > 300 else (1, 2, 5)))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
