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
    names, families = (
        [style.label(method) for method in methods],
        [study.family[method] for method in methods],
    )
    height = max(2.4, 1.12 * labels.LINE * len(methods))
    subtitle = (
        "Up and to the left is better. No method is both faster and more accurate than one on the grey steps."
    )
    figure = style.canvas(height + 1, "Accuracy against time", subtitle)
    axes = style.place(figure, 0.75, 0.88, style.WIDTH - 0.75 - labels.room(names), height)
    axes.set_xscale("log")
    looks = [{"color": COLOURS[name], "marker": style.MARKERS[name], "markersize": 6} for name in families]
    for point, look in zip(points, looks, strict=True):
        axes.plot(*point, zorder=3, **look)
    by_time = points[np.argsort(seconds)]
    axes.step(by_time[:, 0], np.maximum.accumulate(by_time[:, 1]), where="post", color="#c9ced6", linewidth=2)
    axes.set(xlim=(seconds.min() / 1.6, seconds.max() * 1.6), ylim=axes.get_ylim())
    axes.set(xlabel="Seconds to fit and predict one fold", ylabel="Accuracy (%)")
    style.log_ticks(axes.xaxis)
    axes.grid(axis="x")
    labels.name_at_right(axes, points, names, looks)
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
