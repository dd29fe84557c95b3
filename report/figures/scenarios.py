"""The sweeps' curves, and the picture of the beach."""

from collections import Counter
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from ..families import COLOURS
from ..study import Study
from ..sweeps import Sweep
from . import labels, style
from .bars import scenario_bars

_MOST_CURVES = 14
_BEACH = "1"
_KIND_COLOURS = ("#e69f00", "#56b4e9", "#7a5195", "#6b7280")
_DASHES = ("-", (0, (4, 1.6)), (0, (1, 1.4)), (0, (5, 1.5, 1, 1.5)))


def sweep_figure(study: Study, sweep: Sweep) -> Figure:
    """Curves where they can be told apart; otherwise bars for each level."""
    if sweep.kind == "poison":
        subtitle = (
            "Test AUC in percent: the mean and range of the replicates. A bar to the left of 50 is a fail."
        )
        return scenario_bars(study, sweep, "auc", ("Which methods use absence as evidence", subtitle))
    if len(sweep.levels) < 3 or len(sweep.methods) > _MOST_CURVES or np.isnan(sweep.mean()).all():
        subtitle = "Test accuracy in percent: the mean and range of the replicates."
        return scenario_bars(study, sweep, "accuracy", (_title(sweep), subtitle))
    return _curves(study, sweep)


def curve_looks(study: Study, methods: list[str]) -> list[dict]:
    """The family's colour, with a dash and a marker that tell the methods apart without it."""
    seen, looks = Counter[str](), []
    for method, marker in zip(methods, cycle("os^DvPX<>*")):
        family = study.family[method]
        look = {"linestyle": _DASHES[seen[family] % len(_DASHES)], "marker": marker}
        looks.append({"color": COLOURS[family], "markersize": 4.5, "linewidth": 1.5, **look})
        seen[family] += 1
    return looks


def _title(sweep: Sweep) -> str:
    return f"Accuracy by {sweep.parameter}, in the {sweep.name} scenario"


def _curves(study: Study, sweep: Sweep) -> Figure:
    scored = ~np.isnan(sweep.mean()).all(axis=0)
    methods, means = np.array(sweep.methods)[scored].tolist(), 100 * sweep.mean()[:, scored]
    names, looks = [style.label(method) for method in methods], curve_looks(study, methods)
    figure = style.canvas(3.55, _title(sweep), "Test accuracy in percent: the mean of the replicates.")
    axes = style.place(figure, 0.6, 0.85, style.WIDTH - 0.6 - max(labels.room(names), 2), 2.65)
    x = _place_levels(axes, sweep.levels)
    ends = []
    for curve, look in zip(means.T, looks, strict=True):
        axes.plot(x, curve, **look)
        last = np.flatnonzero(~np.isnan(curve))[-1]
        ends.append((x[last], curve[last]))
    axes.set(xlabel=sweep.parameter, ylim=(min(np.nanmin(means), 50) - 3, 102))
    axes.grid(axis="y")
    labels.name_at_right(axes, np.array(ends), names, looks)
    style.legend(figure, style.family_keys([study.family[method] for method in methods], "s"))
    return figure


def _place_levels(axes: Axes, levels: list[str]) -> np.ndarray:
    """Numbers stand at their value, or their logarithm if they grow by a factor; words stand evenly."""
    x = np.asarray(pd.to_numeric(np.array(levels), errors="coerce"), dtype=float)
    if np.isnan(x).any():
        x = np.arange(len(levels))
    elif x[0] > 0 and np.allclose(x[1:] / x[:-1], x[1] / x[0]):
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xticks(x, [style.label(level) for level in levels])
    return x


def beach(examples: pd.DataFrame) -> Figure:
    """Four bags with their histograms, then all instances pooled by class. `examples` is one level's."""
    bags = [bag for _, bag in examples.groupby("bag_id", sort=False)]
    beaches = [bag for bag in bags if bag["label"].iloc[0] == _BEACH][:2]
    others = {frozenset(bag["kind"]): bag for bag in bags if bag["label"].iloc[0] != _BEACH}
    shown = [
        *(("Beach", bag) for bag in beaches),
        *(("Not a beach", bag) for bag in list(others.values())[:2]),
    ]
    kinds = sorted(set(examples["kind"]))
    names = ["sand", "sea"] if len(kinds) == 2 else [str(kind) for kind in kinds]
    colours = [_KIND_COLOURS[position % len(_KIND_COLOURS)] for position in range(len(kinds))]
    subtitle = "Every kind of instance occurs in both classes. Only the mix within one bag tells them apart."
    figure = style.canvas(3.5, "Why instance-level methods fail on the beach", subtitle)

    def histogram(left: float, instances: pd.DataFrame) -> Axes:
        axes = style.place(figure, left, 0.35, 1.25, 1.05)
        axes.bar(names, [100 * np.mean(instances["kind"] == kind) for kind in kinds], 0.66, color=colours)
        axes.set(ylim=(0, 100), yticks=[0, 50, 100] if left < 1 else [])
        return axes

    pooled = [
        ("All beaches", examples.loc[examples["label"] == _BEACH]),
        ("All other bags", examples.loc[examples["label"] != _BEACH]),
    ]
    lefts = [0.7 + 1.42 * column for column in range(len(shown))] + [6.75, 8.17]
    for left, (title, instances) in zip(lefts, [*shown, *pooled], strict=True):
        axes = style.place(figure, left, 1.65, 1.25, 1.25)
        for kind, colour, marker in zip(kinds, colours, cycle("o^sD"), strict=False):
            points = instances.loc[instances["kind"] == kind]
            axes.plot(
                points["x"], points["y"], marker, color=colour, markersize=4.5, markeredgewidth=0, alpha=0.85
            )
        limits = {f"{axis}lim": (examples[axis].min() - 0.7, examples[axis].max() + 0.7) for axis in "xy"}
        axes.set(xticks=[], yticks=[], facecolor=style.WASH, **limits)
        axes.set_title(title, size=9, weight="normal")
        axes.spines[:].set_visible(False)
        bars = histogram(left, instances)
        if left < 1:
            axes.set_ylabel("Instances")
            bars.set_ylabel("Share (%)")
    for left, text in ((0.7, "Bag by bag, the classes differ"), (6.75, "Pooled, they look the same")):
        figure.text(left, 3.25, text, size=9.5, weight="bold", transform=figure.dpi_scale_trans)
    return figure
