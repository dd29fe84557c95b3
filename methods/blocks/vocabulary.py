"""Vocabularies of prototype instances, in Amores' six sizes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .clustering import kmeans
from .mixture import Mixture, fit_mixture
from .sharing import shared
from .stack import Stack

# The largest size and the number of initialisations, by protocol.
SIZES = {"standard": (256, 3), "paper": (2048, 10)}
SAMPLE = 20_000
FULL_COVARIANCE = 16  # with more features, a word has too few instances to estimate one


@dataclass(frozen=True)
class Vocabularies:
    """A recipe: `restarts` vocabularies of each of six sizes, each half the one before.

    The first size is half the number of instances, or `largest` if that is less. In a `balanced`
    recipe no bag gives more instances than twice the median bag has, or a few huge bags own most words.
    """

    largest: int
    restarts: int
    seed: int
    balanced: bool = False

    def sizes(self, stack: Stack) -> list[int]:
        first = min(self.largest, len(self._rows(stack)) // 2)
        return [size for halvings in range(6) if (size := first >> halvings) >= 2] or [2]

    def prototypes(self, stack: Stack) -> list[np.ndarray]:
        """The k-means centres of each vocabulary."""

        def cluster() -> list[np.ndarray]:
            points, rng = self._sample(stack), np.random.default_rng(self.seed)
            return [kmeans(points, size, rng) for size in self.sizes(stack) for _ in range(self.restarts)]

        return shared(("prototypes", self, stack.checksum), cluster)

    def mixtures(self, stack: Stack) -> list[Mixture]:
        """Gaussian mixtures, each started from the k-means vocabulary of its size."""
        points = self._sample(stack)
        full = points.shape[1] <= FULL_COVARIANCE
        # With many features the posteriors are nearly hard, so EM has little to add to k-means.
        return [fit_mixture(points, centres, 15 if full else 5, full) for centres in self.prototypes(stack)]

    def describe(self, stack: Stack) -> dict[str, Any]:
        """Entries for a method's `params_`."""
        described: dict[str, Any] = {"words": self.sizes(stack)[0], "restarts": self.restarts}
        if len(self._rows(stack)) < len(stack.instances):
            per_bag = ", at most twice the median bag size from each bag" if self.balanced else ""
            described["cap_vocabulary"] = f"learnt from up to {SAMPLE:,} instances{per_bag}"
        return described

    def _sample(self, stack: Stack) -> np.ndarray:
        return stack.instances[self._rows(stack)].astype(np.float32)

    def _rows(self, stack: Stack) -> np.ndarray:
        rng, rows = np.random.default_rng(self.seed), np.arange(len(stack.instances))
        if self.balanced:
            shuffled_in_bags = np.argsort(stack.owners + rng.random(len(rows)))
            rows = shuffled_in_bags[rows - stack.offsets[stack.owners] < 2 * np.median(stack.sizes)]
        return np.sort(rng.permutation(rows)[:SAMPLE])
