"""A histogram of visual words."""

import numpy as np

from ..blocks.distances import chi_squared
from ..blocks.embeddings import hard_histograms
from ..blocks.stack import Stack
from ..registry import register
from .base import EmbeddingSVM, UsesVocabularies


@register(
    "hbow-kmeans",
    family="ES",
    citation="Sivic and Zisserman 2003; Amores 2013",
    departures="The standard protocol has vocabularies of up to 256 words and 3 initialisations, not 2,048 "
    "and 10, and no bag gives them more instances than twice the median bag has.",
)
class HBoWKMeans(UsesVocabularies, EmbeddingSVM):
    """Histograms over k-means vocabularies, then an SVM on the χ² distance."""

    def learn(self, stack: Stack) -> None:
        self.vocabularies_ = self._vocabularies(stack).prototypes(stack)

    def embed_all(self, stack: Stack) -> np.ndarray:
        return hard_histograms(stack, self.vocabularies_)

    def _distances(self, vectors: np.ndarray) -> np.ndarray:
        return chi_squared(vectors, self.vectors_)
