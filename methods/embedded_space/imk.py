"""The intermediate matching kernel."""

import numpy as np

from ..bag_space.base import SetKernelSVM
from ..blocks.embeddings import closest_instances
from ..blocks.kernels import matching_kernels
from ..blocks.stack import Stack
from ..blocks.tuning import Task
from ..registry import register
from .base import UsesVocabularies


@register(
    "imk",
    family="ES",
    citation="Boughorbel, Tarel and Boujemaa 2005",
    departures="The standard protocol has vocabularies of up to 256 words and 3 initialisations, not 2,048 "
    "and 10, and no bag gives them more instances than twice the median bag has. σ is chosen "
    "by inner cross-validation.",
)
class IMK(UsesVocabularies, SetKernelSVM):
    """Each prototype picks a bag's closest instance; an SVM compares bags pick by pick."""

    def _fit_stack(self, stack: Stack, task: Task) -> None:
        self.prototypes_ = np.vstack(self._vocabularies(stack).prototypes(stack))
        self.matches_ = closest_instances(stack, self.prototypes_)[1]
        super()._fit_stack(stack, task)

    def kernels(self, stack: Stack, width: float, levels: int) -> np.ndarray:
        matches = closest_instances(stack, self.prototypes_)[1]
        return matching_kernels(stack, self.training_, matches, self.matches_, width, levels)
