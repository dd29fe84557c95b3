"""A closer look at one dataset, from its predictions: ROC curves, confusions and the hardest bags."""

from functools import cached_property

import numpy as np
import pandas as pd

from .metrics import one_against_rest
from .run import PREDICTIONS
from .study import Study
from .wording import natural_order

FALSE_POSITIVE_RATES = np.linspace(0, 1, 401)
_MOST_CURVES = 6


class Mistakes:
    """Only methods that finished every fold are counted, and a baseline only if it is alone."""

    def __init__(self, study: Study, dataset: str) -> None:
        self.study, self.dataset = study, dataset
        finished = [result.method for result in study.best_first(dataset)]
        table = study.run.table(PREDICTIONS)
        self.rows = table.loc[(table["dataset"] == dataset) & table["method"].isin(finished)]
        finished = [method for method in finished if method in set(self.rows["method"].unique())]
        self.methods = [method for method in finished if method not in study.baselines] or finished
        labels = {*self.rows["label"].unique(), *self.rows["predicted"].unique()}
        self.classes: list[str] = sorted(labels, key=natural_order)

    @cached_property
    def targets(self) -> list[str]:
        """The classes whose curves are averaged: all of three or more, else the positive or rarer one."""
        if len(self.classes) != 2:
            return self.classes
        positive = str(self.study.run.about(self.dataset).get("positive"))
        return [positive if positive in self.classes else self.rows["label"].value_counts().index[-1]]

    @cached_property
    def curves(self) -> dict[str, np.ndarray]:
        """The true positive rates of the methods with the highest AUC.

        Curves are averaged over folds, since scores of different fits are not on one scale.
        """
        columns = {label: f"score_{label}" for label in self.classes}
        if not set(columns.values()) <= set(self.rows):
            return {}
        ranked = [result.method for result in self.study.best_first(self.dataset, "auc")]
        curves = {}
        for method in [method for method in ranked if method in self.methods][:_MOST_CURVES]:
            rates = []
            for _, fold in self._of(method).groupby(["repeat", "fold"]):
                scores = one_against_rest({label: fold[column] for label, column in columns.items()})
                rates += [roc(fold["label"].to_numpy() == label, scores[label]) for label in self.targets]
            curves[method] = np.mean(rates, axis=0)
        return curves

    def confusion(self, method: str) -> np.ndarray:
        """Predictions counted by true class (rows) and predicted class, over all folds and repeats."""
        rows = self._of(method)
        table = pd.crosstab(rows["label"], rows["predicted"])
        return table.reindex(index=self.classes, columns=self.classes, fill_value=0).to_numpy()

    @cached_property
    def always_wrong(self) -> pd.DataFrame:
        """The bags that no method got right in any repeat, with the commonest prediction."""
        rows = self.rows.loc[self.rows["method"].isin(self.methods), ["bag_id", "label", "predicted"]]
        once_right = rows.loc[rows["label"] == rows["predicted"], "bag_id"].unique()
        votes = rows.loc[~rows["bag_id"].isin(once_right)].value_counts().reset_index()
        return votes.drop_duplicates("bag_id").sort_values("bag_id").drop(columns="count")

    def _of(self, method: str) -> pd.DataFrame:
        return self.rows.loc[self.rows["method"] == method]


def roc(positive: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The true positive rate at each of `FALSE_POSITIVE_RATES`. Tied scores give a slanted stretch."""
    step = np.unique(-scores, return_inverse=True)[1]
    found, false = (
        np.append(0, np.bincount(step, side).cumsum()) / side.sum() for side in (positive, ~positive)
    )
    return np.interp(FALSE_POSITIVE_RATES, false, found)
