"""Naming many points or curves without letting the names overlap."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from . import style

LINE = 0.155  # inches from one name to the next
_NAME_LOOK: dict = {"ha": "center", "va": "center", "zorder": 1.5, "bbox": {"color": "white", "pad": 0}}
_MARK, _THREAD = 0.055, 0.005  # half of a marker and of a line, in inches
# Spots for a name, in order of preference: right, left, then around the point in widening rings.
_ANGLES = np.radians([0, 180, 90, 270, 30, 330, 150, 210, 60, 300, 120, 240])
_AROUND = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_OFFSETS = np.vstack([0.06 * _AROUND[:2], *(reach * _AROUND for reach in np.arange(0.13, 1.6, 0.08))])
_DIRECTIONS = np.sign(_OFFSETS.round(6))


def spread(wanted: np.ndarray, gap: float) -> np.ndarray:
    """The positions between 0 and 1 that are nearest to `wanted` and at least `gap` apart.

    >>> spread(np.array([0.5, 0.5, 0.9]), 0.2).round(2).tolist()
    [0.4, 0.6, 0.9]
    """
    from scipy.optimize import isotonic_regression  # slow to import, and needless without curves

    order = np.argsort(wanted, kind="stable")
    steps = gap * np.arange(len(wanted))
    packed = np.clip(isotonic_regression(wanted[order] - steps).x, 0, 1 - steps[-1]) + steps
    return packed[np.argsort(order)]


def name_at_right(axes: Axes, points: np.ndarray, names: Sequence[str], looks: Sequence[dict]) -> None:
    """A column of names right of the axes, each after its marker and tied to its point by a thin line."""
    width, height = np.divide(axes.bbox.size, style.DPI)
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


def name_points(axes: Axes, points: np.ndarray, names: Sequence[str]) -> None:
    """Put each name at the nearest free spot, with a line to its point unless it stands right beside it."""
    size = np.divide(axes.bbox.size, style.DPI)
    centres = (axes.transData - axes.transAxes).transform(points) * size
    taken = np.hstack([centres, np.full_like(centres, _MARK)])  # boxes, as centre and half of the size
    crowding = (np.linalg.norm(centres[:, None] - centres, axis=2) < 0.5).sum(axis=1)
    for position in sorted(range(len(names)), key=lambda position: -crowding[position]):
        half = np.array([style.text_width([names[position]]) / 2 + 0.02, LINE / 2])
        spots = centres[position] + _OFFSETS + _DIRECTIONS * half
        ways = centres[position] + np.linspace(0, 1, 12)[:, None, None] * _OFFSETS
        outside = np.maximum(np.abs(spots - size / 2) + half - size / 2, 0).sum(axis=1)
        crossing = _overlap(ways, _THREAD, taken[len(centres) :]).sum(axis=0)
        choice = int(np.argmin(_overlap(spots, half, taken) + outside + crossing))
        taken = np.vstack([taken, [*spots[choice], *half]])
        x, y = spots[choice] / size
        axes.text(x, y, names[position], transform=axes.transAxes, **_NAME_LOOK)
        if choice > 1:
            way = ways[:, choice]
            taken = np.vstack([taken, np.hstack([way[4:], np.full_like(way[4:], _THREAD)])])
            axes.plot(*(way[[0, -1]] / size).T, color=style.MUTED, linewidth=0.5, transform=axes.transAxes)


def _overlap(centres: np.ndarray, half: np.ndarray | float, boxes: np.ndarray) -> np.ndarray:
    """For a box at each of `centres`, a measure of how far it runs into `boxes`; 0 if it is free."""
    depths = boxes[:, 2:] + half - np.abs(centres[..., None, :] - boxes[:, :2])
    return np.maximum(depths, 0).prod(axis=-1).sum(axis=-1)
