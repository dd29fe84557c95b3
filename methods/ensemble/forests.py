"""Extremely randomised trees (Geurts et al. 2006), one forest per inner fold."""

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier

from ..blocks.tuning import Task

_ROWS_PER_TREE = 10_000


class FoldForests:
    """Class probabilities for `rows`, where row i belongs to bag `owners[i]` and inherits its label.

    Each training row is scored by the forest that never saw its bag; new rows by all the forests.
    """

    def __init__(self, rows: np.ndarray, owners: np.ndarray, task: Task, trees: int, leaf: int) -> None:
        self.n_classes = task.n_classes
        self.forests: list[ExtraTreesClassifier] = []
        self.held_out = np.zeros((len(rows), task.n_classes))
        self.sampled = len(rows) > _ROWS_PER_TREE
        weights = (task.weights / np.bincount(owners))[owners]
        for fold, held_out in enumerate(task.held_out()):
            tested = held_out[owners]
            if tested.all() or not tested.any():  # a single patient
                tested = np.zeros(len(rows), bool)
            forest = ExtraTreesClassifier(trees, min_samples_leaf=leaf, random_state=task.seed + fold)
            if self.sampled:
                forest.set_params(bootstrap=True, max_samples=min(_ROWS_PER_TREE, int((~tested).sum())))
            self.forests.append(forest.fit(rows[~tested], task.y[owners][~tested], weights[~tested]))
            if tested.any():
                self.held_out[tested] = self._probabilities(forest, rows[tested])

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        return np.mean([self._probabilities(forest, rows) for forest in self.forests], axis=0)

    def _probabilities(self, forest: ExtraTreesClassifier, rows: np.ndarray) -> np.ndarray:
        probabilities = np.zeros((len(rows), self.n_classes))  # a fold may lack a class
        probabilities[:, forest.classes_] = forest.predict_proba(rows)
        return probabilities
