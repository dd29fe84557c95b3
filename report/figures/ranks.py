"""The critical-difference diagram (Demšar 2006)."""

from math import ceil

from matplotlib.figure import Figure

from ..families import COLOURS
from ..ranking import Ranking
from ..study import Study
from ..wording import count
from . import style

_BAR, _ROW = 0.085, 0.2


def critical_difference(study: Study, ranking: Ranking) -> Figure:
    """Vertical positions are inches below the axis of ranks."""
    standings, cliques = ranking.standings, ranking.cliques()
    worst, half = len(standings), ceil(len(standings) / 2)
    names = [f"{style.label(standing.method)}  {standing.rank:.1f}" for standing in standings]
    first_row = 0.3 + _BAR * len(cliques)
    depth, margin = first_row + _ROW * half, style.text_width(names) + 0.55
    title = f"Mean rank over {count(len(ranking.datasets), 'dataset')}"
    subtitle = "Rank 1 is best. Nemenyi's test at 5% cannot tell apart the methods that a thick bar joins."
    figure = style.canvas(depth + 0.95, title, subtitle)
    axes = style.place(figure, margin, 0.35, style.WIDTH - 2 * margin, depth)
    axes.set(xlim=(1, worst), ylim=(depth, 0), yticks=[])
    axes.set_xticks(range(1, worst + 1) if worst < 13 else [1, *range(5, worst + 1, 5)])
    axes.tick_params("x", top=True, labeltop=True, bottom=False, labelbottom=False, length=3)
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)

    step = (worst - 1) / (style.WIDTH - 2 * margin)  # ranks per inch
    for position, (standing, name) in enumerate(zip(standings, names, strict=True)):
        family, left = study.family[standing.method], position < half
        y = first_row + _ROW * (position if left else worst - 1 - position)
        edge, outward = (1, -step) if left else (worst, step)
        look = {"color": COLOURS[family], "marker": style.MARKERS[family], "markevery": [2], "markersize": 5}
        path = [standing.rank, standing.rank, edge + 0.15 * outward], [0, y, y]
        axes.plot(*path, linewidth=1, clip_on=False, **look)
        axes.text(edge + 0.27 * outward, y, name, va="center", ha="right" if left else "left")
    for row, (first, last) in enumerate(cliques):
        span, y = (standings[first].rank, standings[last].rank), 0.13 + _BAR * row
        axes.plot(span, (y, y), color=style.INK, linewidth=2.8, solid_capstyle="round", clip_on=False)

    text = f"critical difference {ranking.critical_difference:.1f}"
    if ranking.nemenyi_can_reject:
        axes.plot((1, 1 + ranking.critical_difference), (-0.32, -0.32), "|-", color=style.INK, clip_on=False)
    else:
        text += ", wider than the whole scale: too few datasets"
    axes.text(1, -0.41, text, color=style.MUTED)
    style.legend(figure, style.family_keys([study.family[standing.method] for standing in standings]))
    return figure
