"""The tuned SVM that bag-space and embedded-space methods end in."""

from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np

from .blocks.pairs import typical
from .blocks.stack import Stack
from .blocks.tuning import COSTS, SEARCH_BAGS, WIDTHS, Task, tune_svm
from .classical import ClassicalClassifier, Size, grid


class KernelSVM(ClassicalClassifier):
    """An SVM on one of several kernels between bags; inner 5-fold cross-validation picks it and C.

    Settings:
        C, width: fixed if given. A width is relative to the median training distance.
    """

    C: float | None = None
    width: float | None = None

    amounts: ClassVar[tuple[str, ...]] = ("C", "width")

    def _training_kernels(self, stack: Stack) -> Iterable[tuple[dict[str, Any], np.ndarray]]:
        """Each candidate's settings, with its kernel among the training bags."""
        raise NotImplementedError

    def _kernel(self, stack: Stack, **settings: Any) -> np.ndarray:
        """The kernel between new bags and the training bags, under the chosen settings."""
        raise NotImplementedError

    def _fit_stack(self, stack: Stack, task: Task) -> None:
        offered = []

        def kernels() -> Iterable[np.ndarray]:
            for settings, kernel in self._training_kernels(stack):
                offered.append(settings)
                yield kernel

        self.svm_ = tune_svm(kernels(), task, grid(self.C, COSTS))
        self.chosen_ = offered[self.svm_.index]
        self.params_ |= {**self.chosen_, "C": self.svm_.cost}
        if len(stack) > SEARCH_BAGS:
            self.params_["cap_search"] = f"settings chosen on a sample of {SEARCH_BAGS:,} bags"

    @property
    def held_out_scores_(self) -> np.ndarray:
        """Each training bag's score per class, from the inner fold that held it out."""
        return self.task_.per_class(self.svm_.held_out_scores)

    def _score_stack(self, stack: Stack) -> np.ndarray:
        return self.task_.per_class(self.svm_.scores(self._kernel(stack, **self.chosen_)))

    def _needs(self, size: Size) -> tuple[float, float]:
        search, final_fit = 1e-6 * min(size.bags, SEARCH_BAGS) ** 2, 1e-7 * size.bags**2
        return 28 * size.bags**2, (search + final_fit) * size.problems

    def _distance_kernels(self, distances: np.ndarray) -> Iterable[tuple[dict[str, Any], np.ndarray]]:
        """exp(-D / γ) for each width in the grid. D is not squared."""
        self.median_ = typical(distances)
        for width in grid(self.width, WIDTHS):
            yield {"width": width}, self._distance_kernel(distances.astype(np.float32), width)

    def _distance_kernel(self, distances: np.ndarray, width: float) -> np.ndarray:
        exponent = distances / -(width * self.median_)
        return np.exp(exponent.clip(-60, out=exponent), out=exponent)
