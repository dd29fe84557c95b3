"""A bag as a Fisher vector."""

from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np

from ..blocks.clustering import kmeans
from ..blocks.embeddings import fisher_vectors
from ..blocks.mixture import fit_mixture
from ..blocks.stack import Stack
from ..classical import grid
from ..kernel_svm import KernelSVM
from ..registry import register

COMPONENTS = (2, 1, 4, 8)


@register(
    "mifv", family="ES", citation="Wei, Wu and Zhou 2014", departures="There is no PCA before the mixture."
)
class MIFV(KernelSVM):
    """The normalised Fisher vector of a small Gaussian mixture, then a linear SVM.

    Settings:
        components: of the mixture; chosen from 1, 2, 4 and 8 unless given.
    """

    components: int | None = None

    counts: ClassVar[tuple[str, ...]] = ("components",)

    def _training_kernels(self, stack: Stack) -> Iterable[tuple[dict[str, Any], np.ndarray]]:
        rng = np.random.default_rng(self.seed_)
        self.mixtures_, self.vectors_ = {}, {}
        for count in grid(self.components, COMPONENTS):
            self.mixtures_[count] = fit_mixture(
                stack.instances, kmeans(stack.instances, count, rng), steps=10
            )
            self.vectors_[count] = vectors = fisher_vectors(stack, self.mixtures_[count])
            yield {"components": count}, vectors @ vectors.T

    def _kernel(self, stack: Stack, **settings: Any) -> np.ndarray:
        count = settings["components"]
        return fisher_vectors(stack, self.mixtures_[count]) @ self.vectors_[count].T
