"""Accuracy by family across datasets: the headline figure."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..families import COLOURS, FAMILIES
from ..study import Study
from ..wording import count, shorten
from . import style


def families(study: Study) -> Figure:
    datasets = [dataset for dataset in study.datasets if study.best_first(dataset)]
    present = [family for family in FAMILIES if family in {study.family[method] for method in study.methods}]
    competing = {study.family[method] for method in study.methods if method not in study.baselines}
    lanes = [family for family in present if family in competing] or present
    names = [shorten(dataset, 24) for dataset in datasets]
    width = style.WIDTH - (2.35 if study.rankings else 0.95)
    slanted = style.text_width(names) > 0.95 * width / len(names)
    bottom, height = 0.72 + slanted * 0.45 * style.text_width(names), 3.7
    subtitle = "Each mark is one method, and each bar is the mean of its family. Higher is better."
    figure = style.canvas(bottom + height + 0.2, "Accuracy by family", subtitle)

    axes = style.place(figure, 0.7, bottom, width, height)
    axes.set_title("Accuracy on each dataset (%)")
    accuracy = 100 * study.table().loc[datasets].to_numpy()
    _draw_lanes(axes, accuracy, [study.family[method] for method in study.methods], lanes)
    axes.set_xticks(range(len(names)), names, color=style.INK)
    axes.tick_params("x", labelrotation=30 * slanted, labelrotation_mode="xtick", labelsize=9, pad=5)
    if study.rankings:
        _draw_ranks(style.place(figure, style.WIDTH - 1.15, bottom, 0.95, height), study, lanes)
    style.legend(figure, style.family_keys(lanes))
    return figure


def _draw_ranks(axes: Axes, study: Study, lanes: list[str]) -> None:
    ranking = study.rankings[0]
    ranks = np.array([[standing.rank for standing in ranking.standings]])
    _draw_lanes(axes, ranks, [study.family[standing.method] for standing in ranking.standings], lanes)
    worst = len(ranking.standings)
    axes.set_title("Mean rank")
    axes.set_ylim(worst + 0.02 * worst, 1 - 0.02 * worst)
    axes.set_yticks(range(1, worst + 1) if worst < 10 else [1, *range(5, worst + 1, 5)])
    axes.set_xticks([0], [count(len(ranking.datasets), "dataset")], color=style.INK)
    axes.tick_params("x", labelsize=9, pad=5)


def _draw_lanes(axes: Axes, values: np.ndarray, of_family: list[str], lanes: list[str]) -> None:
    """`values` is (columns, methods). Each column is split into one lane per family."""
    columns, column_inches = np.arange(len(values)), axes.bbox.width / style.DPI / len(values)
    lane_width = min(0.84 / len(lanes), 0.4 / column_inches)
    for lane, family in enumerate(lanes):
        members = np.ma.masked_invalid(values[:, np.array(of_family) == family])
        centres = columns + (lane - (len(lanes) - 1) / 2) * lane_width
        look = {"color": COLOURS[family], "linestyle": "", "markeredgewidth": 0}
        if members.size:
            x = np.repeat(centres, members.shape[1])
            axes.plot(
                x,
                members.ravel(),
                marker=style.MARKERS[family],
                markersize=4.8 if len(values) > 4 else 5.6,
                alpha=0.6,
                **look,
            )
            ends = centres - 0.52 * lane_width, centres + 0.52 * lane_width
            axes.hlines(members.mean(axis=1), *ends, color=COLOURS[family], linewidth=2.6, zorder=3)
    for column in columns[::2]:
        axes.axvspan(column - 0.5, column + 0.5, color=style.WASH, linewidth=0, zorder=0)
    axes.set_xlim(-0.5, len(columns) - 0.5)
    axes.grid(axis="y")
    axes.spines["left"].set_visible(False)
