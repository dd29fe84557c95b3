"""Accuracy against time, and time against size."""

import numpy as np
from matplotlib.figure import Figure

from ..families import COLOURS
from ..gaps import Growth
from ..study import Study
from . import labels, style


def accuracy_against_time(study: Study) -> Figure:
    methods = list(study.trade_off)
    accuracy, seconds = np.array(list(study.trade_off.values())).T
    points = np.column_stack([seconds, 100 * accuracy])
    names = [style.label(method) for method in methods]
    families = [study.family[method] for method in methods]
    height = min(2 + 0.1 * len(methods), 7)
    subtitle = "Up and to the left is better. Grey steps join the methods that no faster method beats."
    figure = style.canvas(height + 0.9, "Accuracy against time", subtitle)
    axes = style.place(figure, 0.75, 0.88, style.WIDTH - 1.05, height)
    axes.set(xscale="log", xlabel="Seconds to fit and predict one fold", ylabel="Accuracy (%)")
    for point, family in zip(points, families, strict=True):
        axes.plot(*point, color=COLOURS[family], marker=style.MARKERS[family], markersize=6, zorder=3)
    by_time = points[np.argsort(seconds)]
    frontier = by_time[by_time[:, 1] == np.maximum.accumulate(by_time[:, 1])]
    axes.step(*frontier.T, where="post", color=style.FAINT, linewidth=3, zorder=1)
    slack = max(0.08 * np.ptp(points[:, 1]), 0.5)
    axes.set_xlim(seconds.min() / 1.8, seconds.max() * 2.2)
    axes.set_ylim(points[:, 1].min() - slack, points[:, 1].max() + slack)
    style.log_ticks(axes.xaxis)
    axes.grid(color=style.WASH)
    labels.name_points(axes, points, names)
    style.legend(figure, style.family_keys(families))
    return figure


def time_against_size(growth: Growth) -> Figure:
    subtitle = (
        "One mark per dataset: the geometric mean over each group's methods. A flatter line scales better."
    )
    figure = style.canvas(3.4, "Time against the size of the dataset", subtitle)
    names = [f"{group}, exponent {growth.exponent(group).mean:.2f}" for group in growth.seconds]
    axes = style.place(figure, 0.85, 0.55, style.WIDTH - 0.85 - labels.room(names), 2.8)
    axes.set(xscale="log", yscale="log", xlabel="Training instances", ylabel="Seconds per fold")
    sizes = growth.instances
    span, ends, looks = np.array([sizes.min(), sizes.max()]), [], []
    for group, seconds in growth.seconds.items():
        family = "ES" if group == "vocabulary" else group
        looks.append({"color": COLOURS[family], "marker": style.MARKERS[family], "markersize": 5})
        centred = np.log(span) - np.log(sizes).mean()
        fitted = np.exp(np.log(seconds).mean() + growth.exponent(group).mean * centred)
        axes.plot(sizes, seconds, linestyle="", alpha=0.7, **looks[-1])
        axes.plot(span, fitted, color=COLOURS[family])
        ends.append((span[1], fitted[1]))
    style.log_ticks(axes.xaxis)
    style.log_ticks(axes.yaxis)
    axes.grid()
    labels.name_at_right(axes, np.array(ends), names, looks)
    return figure
