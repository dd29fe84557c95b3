"""The gaps on which a claim is judged."""

import numpy as np
from matplotlib.figure import Figure

from ..claims import Claim
from ..wording import interval, points
from . import style


def gaps(claim: Claim) -> Figure:
    shown, overall = list(claim.evidence.gaps), claim.evidence.overall
    y = np.arange(len(shown), dtype=float)
    if overall and len(shown) > 1:
        shown, y = [*shown, overall], np.append(y, len(shown) + 0.4)
    names = [style.label(gap.label) for gap in shown]
    height, left = 0.2 * (y[-1] + 1.6), max(style.text_width(names) + 0.3, 1.3)
    subtitle = "With 90% intervals." + " Dashed lines mark the rule's margin." * bool(claim.margins)
    figure = style.canvas(height + 0.35, claim.measure, subtitle)
    axes = style.place(figure, left, 0.35, style.WIDTH - left - 2.2, height)
    for row, gap in zip(y, shown, strict=True):
        colour, weight = (style.INK, "bold") if gap is overall else (style.MUTED, "normal")
        axes.plot((100 * gap.low, 100 * gap.high), (row, row), color=colour, linewidth=1.5)
        axes.plot(100 * gap.mean, row, "D" if gap is overall else "o", color=colour, markersize=5.5)
        look = {"va": "center", "ha": "right", "transform": axes.get_yaxis_transform(), "color": colour}
        axes.text(1.1, row, points(gap.mean, signed=True), weight=weight, **look)
        axes.text(1.32, row, interval(gap.low, gap.high, signed=True), **look)
    axes.axvline(0, color=style.INK, linewidth=0.8)
    for margin in claim.margins:
        axes.axvline(100 * margin, color=style.INK, linewidth=0.8, linestyle=(0, (3, 2)))
    axes.update_datalim([(-0.5, 0)])
    axes.autoscale_view()
    axes.set(ylim=(y[-1] + 0.8, -0.8), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    style.name_rows(axes, names, y)
    return figure
