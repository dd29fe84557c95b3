"""The statistics of a run, computed once and read by every table and figure."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from .families import FAMILIES
from .metrics import METRICS
from .ranking import Ranking, complete_blocks, rank
from .run import Run
from .summary import Scores, scores_by_dataset, summarise


@dataclass(frozen=True)
class Result:
    """One method on one dataset. `values` is its row of summary.csv, with `seconds` per fold added."""

    dataset: str
    method: str
    values: dict[str, float]

    def __getitem__(self, column: str) -> float:
        return self.values[column]


class Study:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.scores: dict[str, Scores] = scores_by_dataset(run.folds)
        self.datasets = list(self.scores)
        self.family: dict[str, str] = dict(zip(run.folds["method"], run.folds["family"], strict=True))
        # A user's unregistered estimator is filed under baseline for want of a family, but it competes.
        competing = {method for method, about in run.info["methods"].items() if about.get("unregistered")}
        self.baselines = {name for name, family in self.family.items() if family == "baseline"} - competing
        summary = summarise(run.folds)
        summary["seconds"] = summary["fit_seconds"] + summary["predict_seconds"]
        self.results = {
            (row["dataset"], row["method"]): Result(row["dataset"], row["method"], row)
            for row in summary.to_dict("records")
        }
        self.methods = self.by_family(list(dict.fromkeys(summary["method"])))

    def by_family(self, methods: list[str]) -> list[str]:
        return sorted(methods, key=lambda method: (FAMILIES.index(self.family[method]), method))

    def value(self, dataset: str, method: str, column: str = "accuracy") -> float:
        """One cell of the summary, or NaN."""
        result = self.results.get((dataset, method))
        return np.nan if result is None else result[column]

    def table(self, column: str = "accuracy") -> pd.DataFrame:
        """One column of the summary as datasets × methods."""
        cells = [
            [self.value(dataset, method, column) for method in self.methods] for dataset in self.datasets
        ]
        return pd.DataFrame(cells, index=self.datasets, columns=self.methods, dtype=float)

    def best_first(self, dataset: str, metric: str = "accuracy") -> list[Result]:
        """The methods that have a mean of `metric` on `dataset`."""
        known = [method for method in self.methods if not np.isnan(self.value(dataset, method, metric))]
        return sorted((self.results[dataset, method] for method in known), key=lambda result: -result[metric])

    @cached_property
    def metrics(self) -> list[str]:
        """Accuracy, and each other metric that has a value somewhere."""
        return [name for name in METRICS if name == "accuracy" or self.table(name).notna().to_numpy().any()]

    @cached_property
    def parts(self) -> dict[str, str]:
        """Datasets that lie inside another one of this run, and so do not count across datasets."""
        wholes = {dataset: self.run.about(dataset).get("part_of") for dataset in self.datasets}
        return {part: str(whole) for part, whole in wholes.items() if self.best_first(str(whole))}

    @cached_property
    def counted(self) -> list[str]:
        return [
            dataset for dataset in self.datasets if dataset not in self.parts and self.best_first(dataset)
        ]

    @property
    def halved(self) -> list[str]:
        """Datasets with two folds in all, whose intervals rest on one degree of freedom."""
        return [name for name, scores in self.scores.items() if len(scores.values["accuracy"]) == 2]

    def blocks(self, metric: str) -> list[pd.DataFrame]:
        """What can be ranked. A baseline is left out, or it alone could make Friedman's test reject."""
        contestants = [method for method in self.methods if method not in self.baselines]
        return complete_blocks(self.table(metric).loc[self.counted, contestants])

    @cached_property
    def rankings(self) -> list[Ranking]:
        return [rank(block) for block in self.blocks("accuracy")]

    @cached_property
    def family_ranks(self) -> dict[str, float]:
        """The mean rank of each family's methods, best first."""
        members: dict[str, list[float]] = {}
        for standing in self.rankings[0].standings if self.rankings else ():
            members.setdefault(self.family[standing.method], []).append(standing.rank)
        means = {family: float(np.mean(ranks)) for family, ranks in members.items()}
        return dict(sorted(means.items(), key=lambda item: item[1]))

    @cached_property
    def trade_off(self) -> dict[str, tuple[float, float]]:
        """Each method's mean accuracy and geometric mean of seconds per fold, over the ranked datasets."""
        datasets = self.rankings[0].datasets if self.rankings else self.counted
        if not datasets:
            return {}
        accuracy = self.table().loc[datasets].to_numpy().mean(axis=0)
        seconds = np.exp(log_seconds(self.table("seconds").loc[datasets].to_numpy()).mean(axis=0))
        return {
            method: (float(mean), float(time))
            for method, mean, time in zip(self.methods, accuracy, seconds, strict=True)
            if not (np.isnan(mean + time) or method in self.baselines)
        }


def log_seconds(seconds: np.ndarray) -> np.ndarray:
    """A time that was rounded to zero counts as a tenth of a millisecond."""
    return np.log(np.maximum(seconds, 1e-4))
