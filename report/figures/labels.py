"""Naming many points or curves without letting the names overlap."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from scipy.optimize import isotonic_regression

from . import style

LINE = 0.155  # inches from one name to the next


def spread(wanted: np.ndarray, gap: float) -> np.ndarray:
    """The positions between 0 and 1 that are nearest to `wanted` and at least `gap` apart.

    >>> spread(np.array([0.5, 0.5, 0.9]), 0.2).round(2).tolist()
    [0.4, 0.6, 0.9]
    """
    order = np.argsort(wanted, kind="stable")
    steps = gap * np.arange(len(wanted))
    packed = np.clip(isotonic_regression(wanted[order] - steps).x, 0, 1 - steps[-1]) + steps
    return packed[np.argsort(order)]


def name_at_right(axes: Axes, points: np.ndarray, names: Sequence[str], looks: Sequence[dict]) -> None:
    """A column of names right of the axes, each after its marker and tied to its point by a thin line."""
    width, height = axes.bbox.size / style.DPI
    starts = (axes.transData - axes.transAxes).transform(points)
    heights = spread(starts[:, 1], LINE / height)
    lines = [[start, (1, start[1]), (1 + 0.36 / width, y)] for start, y in zip(starts, heights, strict=True)]
    colours = [look["color"] for look in looks]
    ties = LineCollection(lines, colors=colours, linewidths=0.5, alpha=0.45, transform=axes.transAxes)
    axes.add_collection(ties, autolim=False).set_clip_on(False)
    for name, y, look in zip(names, heights, looks, strict=True):
        axes.plot(
            1 + 0.44 / width, y, transform=axes.transAxes, clip_on=False, scalex=False, scaley=False, **look
        )
        axes.text(1 + 0.55 / width, y, name, va="center", transform=axes.transAxes)


def room(names: Sequence[str]) -> float:
    """Inches that `name_at_right` needs."""
    return style.text_width(names) + 0.75
