"""Scenarios: each method's mean over the replicates of each level."""

from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

import numpy as np

from .intervals import ALPHA
from .study import Study
from .summary import is_scenario
from .wording import natural_order

PASS, FAIL, NOT_LEARNED = "pass", "fail", "did not learn"


@dataclass(frozen=True)
class Sweep:
    """Each array of `values` is (replicates, levels, methods), NaN where a fit is missing."""

    name: str
    summary: str
    parameter: str
    levels: list[str]
    methods: list[str]
    values: dict[str, np.ndarray]
    planned: np.ndarray  # (replicates, levels): levels may differ in their number of replicates
    datasets: list[str]
    n_test: np.ndarray

    @property
    def kind(self) -> str:
        """The scenario without its settings."""
        return self.name.partition(":")[0]

    @property
    def titles(self) -> list[str]:
        return [f"{self.parameter} = {level}" for level in self.levels]

    def mean(self, metric: str = "accuracy") -> np.ndarray:
        """(levels, methods). NaN unless every replicate of the level has a value."""
        planned = self.planned[..., None]
        return self.values[metric].sum(axis=0, where=planned) / planned.sum(axis=0)

    def extremes(self, metric: str = "accuracy") -> tuple[np.ndarray, np.ndarray]:
        values, planned = self.values[metric], self.planned[..., None]
        return values.min(axis=0, where=planned, initial=1), values.max(axis=0, where=planned, initial=0)


def first_of_kind(found: dict[str, Sweep], kind: str) -> Sweep | None:
    return next((sweep for sweep in found.values() if sweep.kind == kind), None)


def sweeps(study: Study) -> dict[str, Sweep]:
    folds, found = study.run.folds, {}
    for name, rows in folds.loc[is_scenario(folds)].groupby("scenario", sort=False):
        named = dict(zip(rows["level"], rows["dataset"], strict=True))
        levels = sorted(named, key=natural_order)
        datasets = [named[level] for level in levels]
        methods = study.by_family(rows["method"].unique().tolist())
        replicate = np.unique(rows["repeat"].to_numpy(), return_inverse=True)[1]
        level = np.array([levels.index(level) for level in rows["level"]])
        method = np.array([methods.index(spec) for spec in rows["method"]])
        planned = np.zeros((replicate.max() + 1, len(datasets)), dtype=bool)
        planned[replicate, level] = True
        values = {}
        for metric in ("accuracy", "auc", "instance_auc"):
            values[metric] = np.full((*planned.shape, len(methods)), np.nan)
            values[metric][replicate, level, method] = np.where(rows["status"] == "ok", rows[metric], np.nan)
        found[name] = Sweep(
            name=str(name),
            summary=study.run.info["scenarios"].get(name, {}).get("summary", ""),
            parameter=rows["parameter"].iloc[0],
            levels=levels,
            methods=methods,
            values=values,
            planned=planned,
            datasets=datasets,
            n_test=np.bincount(level, weights=rows["n_test"].fillna(0)) / np.bincount(level),
        )
    return found


def poison_verdict(auc: float, test_bags: float) -> str:
    """Raff and Holt's test, from the AUC over `test_bags` bags, half of them positive.

    Under one half the method has learned from absence. To pass, it must beat chance by a one-sided
    Mann-Whitney test, so that a method that learned nothing does not pass by luck.
    """
    if auc < 0.5:
        return FAIL
    chance = NormalDist(0.5, sqrt((test_bags + 1) / 3) / max(test_bags, 1))
    return PASS if auc > chance.inv_cdf(1 - ALPHA) else NOT_LEARNED
