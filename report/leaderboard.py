"""The tables of scores and ranks."""

from math import isnan, nan

import numpy as np

from . import wording
from .caveats import constant_fits, statuses
from .grid import Cell, Column, Grid, method_cell
from .intervals import ALPHA
from .metrics import METRICS
from .rank_tests import midranks
from .ranking import Ranking
from .study import Study

CONSTANT, PART = "†", "‡"


class Leaderboard:
    """One grid per metric: methods by datasets, or with one dataset, methods by metrics."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.constant, self.statuses = constant_fits(study), statuses(study)
        self.best = {
            (dataset, metric): results[0][metric]
            for dataset in study.datasets
            for metric in study.metrics
            if (results := study.best_first(dataset, metric))
        }

    def grids(self) -> dict[str, Grid]:
        if len(self.study.datasets) == 1:
            return {METRICS[metric]: self._one_dataset(metric) for metric in self.study.metrics}
        grids = {METRICS[metric]: self._by_dataset(metric) for metric in self.study.metrics}
        return grids | {"Seconds": self._times()} if self.study.datasets else {}

    def _by_dataset(self, metric: str) -> Grid:
        study, blocks = self.study, self.study.blocks(metric)
        datasets = [
            dataset for dataset in study.datasets if metric == "accuracy" or (dataset, metric) in self.best
        ]
        averaged = (
            blocks[0].index.tolist() if blocks else [name for name in study.counted if name in datasets]
        )
        ranks = (
            dict(zip(blocks[0], midranks(-blocks[0].to_numpy()).mean(axis=0), strict=True)) if blocks else {}
        )
        rows = []
        for method in study.methods:
            rank = ranks.get(method, nan)
            mean = float(np.mean([study.value(name, method, metric) for name in averaged] or nan))
            overall = [
                Cell(wording.MISSING if isnan(rank) else f"{rank:.1f}", rank),
                Cell(wording.points(mean), mean),
            ]
            scores = [self._score(dataset, method, metric) for dataset in datasets]
            rows.append([method_cell(study, method), *overall, *scores])
        rows.sort(key=lambda row: tuple(np.nan_to_num((row[1].value, -row[2].value), nan=np.inf)))
        columns = [Column("Method", "text"), Column("Mean rank", "low"), Column("Mean")]
        return Grid(
            columns + [Column(name, mark="" if name in averaged else PART) for name in datasets], rows
        )

    def _one_dataset(self, metric: str) -> Grid:
        study, dataset = self.study, self.study.datasets[0]
        metrics = [metric, *(other for other in study.metrics if other != metric)]
        rows = []
        for method in study.methods:
            scores = [self._score(dataset, method, name) for name in metrics]
            p = study.value(dataset, method, f"{metric}_p") if scores[0].look != "best" else nan
            tested = [Cell(wording.p_value(p), p), self._time(dataset, method)]
            rows.append([method_cell(study, method), *scores, *tested])
        rows.sort(key=lambda row: np.nan_to_num(-row[1].value, nan=np.inf))
        columns = [Column("Method", "text"), *(Column(METRICS[name]) for name in metrics)]
        return Grid([*columns, Column("p against best"), Column("Seconds", "low")], rows)

    def _times(self) -> Grid:
        study = self.study
        rows = [
            [method_cell(study, method), *(self._time(dataset, method) for dataset in study.datasets)]
            for method in study.methods
        ]
        return Grid([Column("Method", "text"), *(Column(dataset, "low") for dataset in study.datasets)], rows)

    def _score(self, dataset: str, method: str, metric: str) -> Cell:
        mean, low, high, p = (
            self.study.value(dataset, method, metric + end) for end in ("", "_low", "_high", "_p")
        )
        if isnan(mean):
            return self._gap(dataset, method)
        look = "best" if mean > self.best[dataset, metric] - 1e-12 else "tied" if p >= ALPHA else ""
        detail = "" if isnan(low) else f"{100 * low:.0f}–{100 * high:.0f}"
        return Cell(wording.points(mean), mean, detail, look, CONSTANT * ((dataset, method) in self.constant))

    def _time(self, dataset: str, method: str) -> Cell:
        seconds = self.study.value(dataset, method, "seconds")
        return self._gap(dataset, method) if isnan(seconds) else Cell(wording.seconds(seconds), seconds)

    def _gap(self, dataset: str, method: str) -> Cell:
        return Cell(self.statuses.get((dataset, method), wording.MISSING), look="gap")


def rank_grid(study: Study, ranking: Ranking) -> Grid:
    rows = []
    for place, standing in enumerate(ranking.standings):
        against = [
            Cell("{} / {} / {}".format(*standing.record)),
            Cell("behind" if standing.nemenyi else "not shown", look="" if standing.nemenyi else "tied"),
            Cell(wording.p_value(standing.holm_p), look="tied" if standing.holm_p >= ALPHA else ""),
        ]
        own = [
            method_cell(study, standing.method),
            Cell(f"{standing.rank:.2f}"),
            Cell(wording.points(standing.mean)),
        ]
        rows.append(own + (against if place else [Cell(wording.MISSING)] * 3))
    titles = ("Mean rank", "Mean accuracy", "Leader wins / ties / loses", "Nemenyi", "Wilcoxon–Holm p")
    return Grid([Column("Method", "text"), *map(Column, titles)], rows)


def family_grid(study: Study) -> Grid:
    rows = []
    for family, rank in study.family_ranks.items():
        members = [item for item in study.rankings[0].standings if study.family[item.method] == family]
        mean = wording.points(float(np.mean([item.mean for item in members])))
        numbers = map(
            Cell, (str(len(members)), f"{rank:.1f}", mean, members[0].method, f"{members[0].rank:.1f}")
        )
        rows.append([Cell(family, family=family), *numbers])
    titles = ("Methods", "Mean rank", "Mean accuracy", "Its best method", "Ranked")
    return Grid([Column("Family", "text"), *map(Column, titles)], rows)
