"""Figures with one row per method and one panel per dataset or level."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from ..families import COLOURS
from ..published import FOURTEEN, PAPER_DATASETS, Comparison
from ..study import Study
from ..sweeps import Sweep
from ..wording import points
from . import style

_ROW = 0.165


@dataclass(frozen=True)
class Rows:
    """A figure whose panels share their rows. `y` is the height of each method's row."""

    figure: Figure
    panels: list[Axes]
    y: np.ndarray
    families: list[str]


def accuracy(study: Study) -> Figure:
    methods = study.methods
    if len(study.datasets) == 1:
        ranked = [result.method for result in study.best_first(study.datasets[0])]
        methods = ranked + [method for method in methods if method not in ranked]
    heading = "Accuracy of every method", "Mean over the test folds in percent, with its 95% interval."
    rows = _summary_bars(study, methods, study.datasets, heading)
    if len(study.datasets) == 1:
        for y, result in zip(rows.y, study.best_first(study.datasets[0]), strict=False):
            colour = "white" if study.family[result.method] == "ensemble" else style.INK
            rows.panels[0].text(0.8, y, points(result["accuracy"]), size=8, va="center", color=colour)
    style.legend(rows.figure, style.family_keys(rows.families, "s"))
    return rows.figure


def paper_bars(study: Study, comparisons: Sequence[Comparison]) -> Figure:
    published = {(item.ours.dataset, item.ours.method): item.value for item in comparisons}
    datasets = [name for name in PAPER_DATASETS if any(name == dataset for dataset, _ in published)]
    methods = [method for method in FOURTEEN if method in study.methods]
    subtitle = (
        "After Amores' Figs. 12 (IS), 13 (BS) and 14 (ES). Our accuracy in percent, with its 95% interval."
    )
    rows = _summary_bars(study, methods, datasets, ("The paper's methods by family", subtitle), row=0.23)
    look = {"marker": "D", "markersize": 5, "markerfacecolor": "white", "color": style.INK, "linestyle": ""}
    for axes, dataset in zip(rows.panels, datasets, strict=True):
        axes.plot(
            [100 * published.get((dataset, name), np.nan) for name in methods], rows.y, zorder=4, **look
        )
    style.legend(rows.figure, [*style.family_keys(rows.families, "s"), style.key("published", **look)])
    return rows.figure


def scenario_bars(study: Study, sweep: Sweep, metric: str, heading: tuple[str, str]) -> Figure:
    rows = _rows(study, sweep.methods, sweep.titles, heading)
    _draw_bars(rows, sweep.mean(metric), *sweep.extremes(metric), start=50 if metric == "auc" else 0)
    style.legend(rows.figure, style.family_keys(rows.families, "s"))
    return rows.figure


def bag_and_instance_auc(study: Study, aucs: dict[str, dict[str, tuple[float, float]]]) -> Figure:
    """`aucs` holds, for each panel and method, the bag AUC and the instance AUC."""
    methods = study.by_family(list({method for panel in aucs.values() for method in panel}))
    subtitle = "In percent; 50 is chance. A method can be right about the bag for the wrong instances."
    rows = _rows(study, methods, list(aucs), ("Bag AUC beside instance AUC", subtitle), row=0.21, most=4)
    colours = [COLOURS[family] for family in rows.families]
    pairs = 100 * np.array(
        [[panel.get(name, (np.nan, np.nan)) for name in methods] for panel in aucs.values()]
    )
    for axes, (bag, instance) in zip(rows.panels, pairs.transpose(0, 2, 1), strict=True):
        axes.hlines(rows.y, bag, instance, colours, linewidth=1.4, alpha=0.5)
        axes.scatter(bag, rows.y, 44, "white", edgecolors=colours, linewidths=1.3, zorder=3)
        axes.scatter(instance, rows.y, 20, colours, zorder=4, linewidths=0)
        ticks = range(0 if np.nanmin(pairs) < 45 else 50, 101, 25)
        axes.set_xticks(ticks)
        axes.set_xlim(ticks[0] - 7, 104)
    keys = [style.key("bag AUC", marker="o", markerfacecolor="white"), style.key("instance AUC", marker=".")]
    style.legend(rows.figure, [*keys, *style.family_keys(rows.families, "s")])
    return rows.figure


def _summary_bars(
    study: Study, methods: list[str], datasets: list[str], heading: tuple[str, str], row: float = _ROW
) -> Rows:
    rows = _rows(study, methods, datasets, heading, row)
    columns = ("accuracy", "accuracy_low", "accuracy_high")
    _draw_bars(rows, *(study.table(column).loc[datasets, methods].to_numpy() for column in columns))
    return rows


def _rows(
    study: Study,
    methods: list[str],
    titles: list[str],
    heading: tuple[str, str],
    row: float = _ROW,
    most: int = 6,
) -> Rows:
    families = [study.family[method] for method in methods]
    breaks = np.cumsum([0, *(np.array(families[1:]) != np.array(families[:-1]))])
    grouped = breaks[-1] < len(set(families))
    y = np.arange(len(methods)) + 0.5 * grouped * breaks
    names = [style.label(method) for method in methods]
    height = (y[-1] + 1.4) * max(row, 0.3 if len(methods) < 8 else 0)
    figure, panels, columns = style.panels(titles, height, style.text_width(names) + 0.3, heading, most)
    for axes in panels:
        axes.set(ylim=(y[-1] + 0.7, -0.7), yticks=[])
        axes.grid(axis="x")
    for axes in panels[::columns]:
        style.name_rows(axes, names, y)
    return Rows(figure, panels, y, families)


def _draw_bars(rows: Rows, means: np.ndarray, lows: np.ndarray, highs: np.ndarray, start: float = 0) -> None:
    """Each array is (panels, methods), in fractions."""
    colours = [COLOURS[family] for family in rows.families]
    for axes, mean, low, high in zip(rows.panels, 100 * means, 100 * lows, 100 * highs, strict=True):
        boxes = [
            [(start, y - 0.38), (length, y - 0.38), (length, y + 0.38), (start, y + 0.38)]
            for y, length in zip(rows.y, np.nan_to_num(mean, nan=start), strict=True)
        ]
        axes.add_collection(
            PolyCollection(boxes, facecolors=colours, linewidths=0, alpha=0.72), autolim=False
        )
        axes.hlines(rows.y, low, high, style.INK, linewidth=0.9)
        for y in rows.y[np.isnan(mean)]:
            axes.text(3, y, "no result", size=7.5, style="italic", color=style.MUTED, va="center")
        axes.spines["left"].set_position(("data", start))
        axes.set(xlim=(0, 102), xticks=range(0, 101, 50 if len(rows.panels) > 3 else 25))
