"""A soft histogram of mixture components."""

from typing import ClassVar

import numpy as np

from ..blocks.boosting import boost_stumps
from ..blocks.embeddings import log_soft_histograms
from ..blocks.stack import Stack
from ..blocks.tuning import Task
from ..registry import register
from .base import UsesVocabularies

ROUNDS = {"standard": 500, "paper": 10_000}


@register(
    "hbow-em",
    family="ES",
    citation="Amores 2013",
    departures="The standard protocol has vocabularies of up to 256 words and 3 initialisations, not 2,048 "
    "and 10, and no bag gives them more instances than twice the median bag has. It boosts for "
    "500 rounds, not 10,000. Covariances are full up to 16 features, diagonal beyond.",
)
class HBoWEM(UsesVocabularies):
    """Soft histograms over Gaussian-mixture vocabularies, then AdaBoost on stumps.

    Settings:
        rounds: of boosting; by default 500, or 10,000 under the paper's protocol.
    """

    rounds: int | None = None

    counts: ClassVar[tuple[str, ...]] = ("rounds",)

    def _fit_stack(self, stack: Stack, task: Task) -> None:
        self.mixtures_ = self._vocabularies(stack).mixtures(stack)
        # A stump splits the logarithm of a count just as it would split the count.
        self.params_["rounds"] = rounds = self.rounds or ROUNDS[self.protocol]
        self.ensembles_ = boost_stumps(
            log_soft_histograms(stack, self.mixtures_), task.signs, rounds, task.weights
        )

    def _score_stack(self, stack: Stack) -> np.ndarray:
        histograms = log_soft_histograms(stack, self.mixtures_)
        return self.task_.per_class(np.column_stack([each.scores(histograms) for each in self.ensembles_]))
