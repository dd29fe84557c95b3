"""The tables that set results beside published ones, and those of scenarios and hard bags."""

from math import isnan

import numpy as np

from .analysis import Analysis
from .grid import Cell, Column, Grid, method_cell, text_grid
from .published import FOURTEEN, PAPER_DATASETS, Comparison
from .study import Study
from .sweeps import Sweep, poison_verdict
from .wording import MISSING, interval, points

ABOVE, BELOW = "▲", "▼"
MOST_BAGS = 50


def paper_grid(analysis: Analysis) -> Grid:
    """Per dataset three columns: ours, the paper's and the difference. The last row holds their means."""
    cells = {(item.ours.dataset, item.ours.method): item for item in analysis.against_paper}
    datasets = [name for name in PAPER_DATASETS if any(dataset == name for dataset, _ in cells)]
    rows = []
    for method in (method for method in FOURTEEN if method in analysis.study.methods and cells):
        found = [cells.get((dataset, method)) for dataset in datasets]
        sides = [_side_by_side(item) if item else [Cell(MISSING, look="gap")] * 3 for item in found]
        rows.append([method_cell(analysis.study, method), *(cell for side in sides for cell in side)])
    if len(rows) > 1:
        rows.append([Cell("mean", look="total")])
        for dataset in datasets:
            pairs = [
                (item.ours["accuracy"], item.value) for (name, _), item in cells.items() if name == dataset
            ]
            ours, theirs = np.mean(pairs, axis=0)
            means = (points(ours), points(theirs), points(ours - theirs, signed=True))
            rows[-1] += [Cell(text, look="total") for text in means]
    titles = [title for dataset in datasets for title in (f"{dataset} ours", "paper", "Δ")]
    return Grid([Column("Method", "text"), *map(Column, titles)], rows)


def others_grid(analysis: Analysis) -> Grid:
    items = sorted(analysis.against_others, key=lambda item: (item.ours.method, item.ours.dataset))
    rows = [
        [
            method_cell(analysis.study, item.ours.method),
            Cell(item.ours.dataset),
            *_side_by_side(item),
            Cell(item.source, detail=item.protocol),
        ]
        for item in items
    ]
    numbers = map(Column, ("Ours", "Published", "Δ"))
    return Grid(
        [Column("Method", "text"), Column("Dataset", "text"), *numbers, Column("Source", "text")], rows
    )


def sweep_grid(study: Study, sweep: Sweep) -> Grid:
    """Mean accuracy at each level, or for `poison` the AUC with its verdict."""
    poison = sweep.kind == "poison"
    rows = []
    for method, means in zip(sweep.methods, sweep.mean("auc" if poison else "accuracy").T, strict=True):
        cells = [Cell(points(mean), look="gap" * isnan(mean)) for mean in means]
        if poison:
            cells = list(map(_poison_cell, means, sweep.n_test))
        rows.append([method_cell(study, method), *cells])
    return Grid([Column("Method", "text"), *map(Column, sweep.titles)], rows)


def hard_bag_grid(analysis: Analysis) -> Grid:
    bags = analysis.mistakes.always_wrong.head(MOST_BAGS).to_numpy().tolist() if analysis.mistakes else []
    return text_grid(["Bag", "Label", "Most often predicted"], bags)


def _side_by_side(item: Comparison) -> list[Cell]:
    ours = item.ours
    mark = "" if not item.beyond else ABOVE if item.difference > 0 else BELOW
    return [
        Cell(
            points(ours["accuracy"]),
            detail=interval(ours["accuracy_low"], ours["accuracy_high"]),
        ),
        Cell(points(item.value), detail=f"± {points(item.spread)}" if item.spread else ""),
        Cell(points(item.difference, signed=True), look="beyond" if mark else "", mark=mark),
    ]


def _poison_cell(auc: float, test_bags: float) -> Cell:
    if isnan(auc):
        return Cell(MISSING, look="gap")
    verdict = poison_verdict(auc, test_bags)
    return Cell(f"{verdict} ({points(auc)})", look=verdict.replace(" ", "-"))
