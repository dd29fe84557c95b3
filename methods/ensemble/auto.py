"""One method for any data: a stack of bag representations."""

from typing import Any

import numpy as np

from ...datasets.bags import Bags
from ..bag_space.chamfer_svm import ChamferSVM
from ..bag_space.emd_svm import EMDSVM
from ..blocks.stack import Stack
from ..blocks.tuning import Task
from ..classical import ClassicalClassifier
from ..embedded_space.dbow import DBoW
from ..embedded_space.hbow_kmeans import HBoWKMeans
from ..embedded_space.imk import IMK
from ..embedded_space.min_max import MinMax
from ..embedded_space.mind import MInD
from ..embedded_space.simple_mi import SimpleMI
from ..errors import SkipError
from ..kernel_svm import KernelSVM
from ..registry import register
from .forests import FoldForests
from .stacking import fit_stacker

# Each SVM, with the scalings that it is fitted under.
MEMBERS: dict[str, tuple[type[KernelSVM], tuple[str, ...]]] = {
    "chamfer-svm": (ChamferSVM, ("standard", "rank", "common")),
    "mind": (MInD, ("standard", "rank", "common")),
    "emd-svm": (EMDSVM, ("standard", "rank")),
    "simple-mi": (SimpleMI, ("standard", "rank")),
    "min-max": (MinMax, ("standard", "rank")),
    "dbow": (DBoW, ("standard", "rank")),
    "imk": (IMK, ("standard", "rank")),
    "hbow-kmeans": (HBoWKMeans, ("standard",)),
}


@register("auto", family="ensemble", citation="milbench")
class Auto(ClassicalClassifier):
    """Bag SVMs under three scalings, and trees on bags and instances, weighted by held-out scores.

    Attributes:
        weights_: each member's share of the vote, largest first.
    """

    def predict_proba(self, bags: Any) -> np.ndarray:
        """Calibrated probabilities, a column for each of `classes_`."""
        return self._sorted(np.exp(self._scores(self._checked(bags))))

    def _fit(self, bags: Bags, y: np.ndarray, groups: np.ndarray | None) -> None:
        super()._fit(bags, y, groups)
        self.svms_: dict[str, KernelSVM] = {}
        declined = []
        for name, svm in self._candidates().items():
            try:
                self.svms_[name] = svm.fit(bags, y, groups)
            except SkipError:
                declined.append(name)
        if declined:
            self.params_["cap_members"] = f"too large for {', '.join(declined)}"

        held_out = self._forest_scores_ | {name: svm.held_out_scores_ for name, svm in self.svms_.items()}
        self.stacker_ = fit_stacker(np.array(list(held_out.values())), self.task_)
        shares = self.stacker_.weights / (self.stacker_.weights.sum() or 1)
        self.weights_ = dict(sorted(zip(held_out, shares.tolist(), strict=True), key=lambda item: -item[1]))
        self.params_["weights"] = {
            name: round(share, 2) for name, share in self.weights_.items() if share >= 0.05
        }

    def _candidates(self) -> dict[str, KernelSVM]:
        variants = [(name, cls, scaling) for name, (cls, scalings) in MEMBERS.items() for scaling in scalings]
        weight_of_class = dict(zip(self.task_.y.tolist(), self.task_.weights.tolist(), strict=True))
        return {
            f"{name}:scaling={scaling}": cls(
                scaling=scaling,
                # The same seed as the member would have alone, so that they share vocabularies.
                random_state=self.seed_ if self.random_state is None else self.random_state,
                class_weight=weight_of_class,
                bag_means=self.bag_means,
                max_gb=self.max_gb,
                max_minutes=self.max_minutes / 8,
            )
            for name, cls, scaling in variants
        }

    def _fit_stack(self, stack: Stack, task: Task) -> None:
        self.bag_forests_ = FoldForests(_statistics(stack), np.arange(len(stack)), task, trees=60, leaf=1)
        self.instance_forests_ = FoldForests(stack.instances, stack.owners, task, trees=30, leaf=3)
        if self.instance_forests_.sampled:
            self.params_["cap_instances"] = "each tree sees a sample of 10,000 instances"
        self._forest_scores_ = _pooled(stack, self.bag_forests_.held_out, self.instance_forests_.held_out)

    def _scores(self, bags: Bags) -> np.ndarray:
        stack = self.preparation_(bags)
        of_bags = self.bag_forests_.probabilities(_statistics(stack))
        forests = _pooled(stack, of_bags, self.instance_forests_.probabilities(stack.instances))
        svms = [svm._scores(bags) for svm in self.svms_.values()]
        return self.stacker_.log_probabilities(np.array([*forests.values(), *svms]))

    def _instance_scores(self, bags: Bags) -> list[np.ndarray]:
        return self._per_instance(bags, self.instance_forests_.probabilities)


def _statistics(stack: Stack) -> np.ndarray:
    return np.hstack([stack.mean(stack.instances), stack.min(stack.instances), stack.max(stack.instances)])


def _pooled(stack: Stack, of_bags: np.ndarray, of_instances: np.ndarray) -> dict[str, np.ndarray]:
    """The forests' scores per bag and class. The maximum is what finds a rare witness."""
    scores = {"bag trees": of_bags, "instance trees, mean": stack.mean(of_instances)}
    highest = stack.max(of_instances)
    if highest.shape[1] > 2:
        return scores | {"instance trees, max": highest}
    # Either class may be the one with witnesses, and the weights can tell which.
    return scores | {f"instance trees, max of class {code + 1}": highest * np.eye(2)[code] for code in (0, 1)}
