"""ROC curves, confusion matrices and an attention map."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from scipy.spatial import KDTree

from ..instances import Sample
from ..mistakes import FALSE_POSITIVE_RATES, Mistakes
from ..wording import points, shorten
from . import style
from .scenarios import curve_looks

_MOST_NAMED_CLASSES = 30


def roc_curves(mistakes: Mistakes) -> Figure:
    study, targets = mistakes.study, mistakes.targets
    contest = (
        f"Finding class {shorten(targets[0], 30)}" if len(targets) == 1 else "Each class against the rest"
    )
    width = max(6.4 + style.text_width(list(map(style.label, mistakes.curves))), 7)
    subtitle = f"{contest}; the mean over the test folds."
    figure = style.canvas(4.1, f"ROC curves on {mistakes.dataset}", subtitle, width)
    axes = style.place(figure, 0.75, 0.55, 4.1, 3.5)
    axes.plot((0, 100), (0, 100), color=style.FAINT)
    for (method, rates), look in zip(
        mistakes.curves.items(), curve_looks(study, list(mistakes.curves)), strict=True
    ):
        name = f"{points(study.value(mistakes.dataset, method, 'auc'))}   {style.label(method)}"
        x, y = 100 * np.append(0, FALSE_POSITIVE_RATES), 100 * np.append(0, rates)
        axes.plot(x, y, label=name, color=look["color"], linestyle=look["linestyle"])
    axes.set(xlim=(-1, 100), ylim=(0, 101), xlabel="False positive rate (%)", ylabel="True positive rate (%)")
    axes.legend(loc="upper left", bbox_to_anchor=(1.05, 1), title="AUC (%)", alignment="left", handlelength=3)
    return figure


def confusion_matrices(mistakes: Mistakes) -> Figure:
    """For the most accurate methods: three of them, or one where the classes are many."""
    import seaborn  # slow to import, and only a report on one dataset needs it

    classes = [shorten(label, 18) for label in mistakes.classes]
    methods = mistakes.methods[: 3 if len(classes) <= 4 else 1]
    side = min(max(1.9, 0.36 * len(classes)), 6.5)
    named = classes if len(classes) <= _MOST_NAMED_CLASSES else []
    margin = style.text_width(classes)
    slanted = margin > side / len(classes)
    left, bottom = 0.6 + margin, 0.6 + 0.72 * margin * slanted
    width = max(left + len(methods) * (side + 0.5), 7)
    subtitle = "Test predictions, summed over folds and repeats. Shading is the share of the true class."
    figure = style.canvas(bottom + side + 0.25, f"Confusion matrix on {mistakes.dataset}", subtitle, width)
    for position, method in enumerate(methods):
        axes = style.place(figure, left + position * (side + 0.5), bottom, side, side)
        counts = mistakes.confusion(method)
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        written = [[f"{n:,}" if n or len(classes) <= 4 else "" for n in row] for row in counts]
        seaborn.heatmap(
            shares,
            ax=axes,
            cmap="Greys",
            vmin=0,
            vmax=1.15,
            cbar=False,
            annot=written if named else False,
            fmt="",
            annot_kws={"size": 7.5 if side > 3 else 10},
            xticklabels=False,
            yticklabels=False,
        )
        middles = np.arange(len(named)) + 0.5
        axes.set_xticks(middles, named)
        axes.set_yticks(middles, [""] * len(named) if position else named, rotation=0)
        axes.tick_params("x", labelrotation=45 * slanted, labelrotation_mode="xtick")
        axes.set(
            title=shorten(method, int(12 * side)), xlabel="Predicted", ylabel="" if position else "True class"
        )
        axes.spines[:].set_visible(True)
    return figure


def attention_map(sample: Sample) -> Figure:
    patches, known = sample.patches, not np.isnan(sample.auc)
    subtitle = f"Bag {shorten(sample.bag_id, 40)} of {shorten(sample.dataset, 40)}, held out from training."
    subtitle += f" Instance AUC {points(sample.auc)}%." * known
    figure = style.canvas(4.05, f"Where {style.label(sample.method)} looks", subtitle)
    squares = _squares(patches[["x", "y"]].to_numpy(dtype=float))
    percentiles = 100 * np.asarray(patches["score"].rank(pct=True))
    scores = PolyCollection(list(squares), array=percentiles, cmap="viridis", clim=(0, 100))
    _draw_patches(style.place(figure, 0.15 if known else 2.5, 0.2, 4, 3.6), scores, "Instance score")
    bar = style.place(figure, 4.25 if known else 6.6, 0.9, 0.12, 2.2)
    figure.colorbar(scores, bar, label="Percentile within the bag", ticks=[0, 50, 100])
    if known:
        colours = [{1: "#fde725", 0: "#440154"}.get(label, "white") for label in patches["label"]]
        truth = PolyCollection(list(squares), facecolors=colours)
        _draw_patches(style.place(figure, 5.3, 0.2, 4, 3.6), truth, "Truth: positive patches are yellow")
    return figure


def _squares(corners: np.ndarray) -> np.ndarray:
    """The table has no patch size, so a patch is drawn as wide as the usual step to its neighbour."""
    distinct = np.unique(corners, axis=0)
    side = np.median(KDTree(distinct).query(distinct, 2, p=np.inf)[0][:, 1]) if len(distinct) > 1 else 1
    return corners[:, None] + side * np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


def _draw_patches(axes: Axes, squares: PolyCollection, title: str) -> None:
    squares.set(linewidth=0, antialiased=False, rasterized=len(squares.get_paths()) > 2000)
    axes.add_collection(squares)
    axes.autoscale_view()
    axes.set(aspect="equal", anchor="N", title=title, facecolor="#c9ced6", xticks=[], yticks=[])
    axes.invert_yaxis()
    axes.spines[:].set_visible(True)
