"""An embedded-space method is a map from bags to vectors, plus a classifier."""

from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np

from ..blocks.pairs import squared_distances
from ..blocks.stack import Stack
from ..blocks.vocabulary import SIZES, Vocabularies
from ..classical import ClassicalClassifier, Size
from ..kernel_svm import KernelSVM


class EmbeddingSVM(KernelSVM):
    """An SVM on exp(-D / γ) between vectors. Subclasses write `embed`, or `embed_all` for many bags.

    D is Euclidean, after each coordinate is scaled to [0, 1] on the training bags.
    """

    def learn(self, stack: Stack) -> None:
        """Fit whatever the embedding needs on the scaled training bags."""

    def embed(self, bag: np.ndarray) -> np.ndarray:
        """One scaled bag as a vector."""
        raise NotImplementedError

    def embed_all(self, stack: Stack) -> np.ndarray:
        """A row for each bag."""
        vectors = np.array([np.ravel(self.embed(bag)) for bag in stack], dtype=np.float64)
        if not np.isfinite(vectors).all():
            raise ValueError(f"{type(self).__name__}.embed returned NaN or infinity.")
        return vectors

    def _training_kernels(self, stack: Stack) -> Iterable[tuple[dict[str, Any], np.ndarray]]:
        self.learn(stack)
        self.vectors_ = self.embed_all(stack)
        return self._distance_kernels(self._distances(self.vectors_))

    def _kernel(self, stack: Stack, **settings: Any) -> np.ndarray:
        return self._distance_kernel(self._distances(self.embed_all(stack)), settings["width"])

    def _distances(self, vectors: np.ndarray) -> np.ndarray:
        """From each of `vectors` to each training vector."""
        spread = np.ptp(self.vectors_, axis=0)
        varies = spread > 1e-9 * np.abs(self.vectors_).max(axis=0).clip(1e-3)
        factor = np.divide(1, spread, out=np.zeros_like(spread), where=varies)
        squared = squared_distances(vectors * factor, self.vectors_ * factor)
        return np.sqrt(squared, out=squared)


class UsesVocabularies(ClassicalClassifier):
    """The settings of the vocabulary methods.

    Settings:
        words: the size of the largest vocabulary; by default 256, or 2,048 under the paper's protocol.
        restarts: initialisations of each size; by default 3, or 10 under the paper's protocol.
    """

    words: int | None = None
    restarts: int | None = None

    counts: ClassVar[tuple[str, ...]] = ("words", "restarts")

    def _vocabularies(self, stack: Stack) -> Vocabularies:
        vocabularies = Vocabularies(
            *self._vocabulary_size(), self.seed_, balanced=self.protocol == "standard"
        )
        self.params_ |= vocabularies.describe(stack)
        return vocabularies

    def _vocabulary_size(self) -> tuple[int, int]:
        words, restarts = SIZES[self.protocol]
        return self.words or words, self.restarts or restarts

    def _needs(self, size: Size) -> tuple[float, float]:
        memory, seconds = super()._needs(size)
        words, restarts = self._vocabulary_size()
        total = 2 * restarts * min(words, size.instances / 2)
        clustering = total * size.instances * (1e-8 + size.features * 3e-10)
        return memory + 40 * total * size.bags, seconds + clustering
