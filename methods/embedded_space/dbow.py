"""A distance-based bag of words."""

import numpy as np

from ..blocks.embeddings import closest_instances, max_similarities
from ..blocks.pairs import typical
from ..blocks.stack import Stack
from ..registry import register
from .base import EmbeddingSVM, UsesVocabularies


@register(
    "dbow",
    family="ES",
    citation="Amores 2013",
    departures="The standard protocol has vocabularies of up to 256 words and 3 initialisations, not 2,048 "
    "and 10, and no bag gives them more instances than twice the median bag has. σ² is the "
    "median squared distance from a training bag to a prototype, not 1.",
)
class DBoW(UsesVocabularies, EmbeddingSVM):
    """The bag's greatest similarity to each k-means prototype, then an SVM."""

    def learn(self, stack: Stack) -> None:
        self.prototypes_ = np.vstack(self._vocabularies(stack).prototypes(stack))
        self.sigma_squared_ = typical(closest_instances(stack, self.prototypes_)[0])

    def embed_all(self, stack: Stack) -> np.ndarray:
        return max_similarities(stack, self.prototypes_, self.sigma_squared_)
