"""Maps from bags to vectors through a vocabulary. Each gives one row per bag."""

from collections.abc import Callable

import numpy as np

from .compiled import compiled
from .mixture import Mixture
from .pairs import squared_distances
from .sharing import shared
from .stack import Stack


def hard_histograms(stack: Stack, vocabularies: list[np.ndarray]) -> np.ndarray:
    """For each prototype, the share of the bag's instances that are nearest to it in its vocabulary."""

    def histogram(block: Stack, prototypes: np.ndarray) -> np.ndarray:
        nearest = _settled(squared_distances(block.instances, prototypes)).argmin(axis=1)
        counts = np.bincount(block.owners * len(prototypes) + nearest, minlength=len(block) * len(prototypes))
        return counts.reshape(len(block), -1) / block.sizes[:, None]

    return _blockwise(stack, lambda block: np.hstack([histogram(block, each) for each in vocabularies]))


def log_soft_histograms(stack: Stack, mixtures: list[Mixture]) -> np.ndarray:
    """For each component, the logarithm of the bag's mean posterior.

    With many features nearly every posterior underflows to 0, yet their order still tells bags apart.
    """

    def histogram(block: Stack, mixture: Mixture) -> np.ndarray:
        logs = mixture.log_posteriors(block.instances)
        peaks = block.max(logs)
        logs -= peaks[block.owners]
        return peaks + np.log(block.mean(np.exp(np.maximum(logs, -50, out=logs), out=logs)))

    return _blockwise(stack, lambda block: np.hstack([histogram(block, each) for each in mixtures]))


def closest_instances(stack: Stack, prototypes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each prototype, the squared distance to the bag's closest instance, and its position in the bag."""

    def compute() -> tuple[np.ndarray, np.ndarray]:
        parts = [
            _closest(squared_distances(block.instances, prototypes), block.offsets)
            for block in stack.blocks(1024)
        ]
        return np.vstack([part[0] for part in parts]), np.vstack([part[1] for part in parts])

    return shared(("closest", stack.checksum, Stack.of([prototypes]).checksum), compute)


def max_similarities(stack: Stack, prototypes: np.ndarray, width: float) -> np.ndarray:
    """For each prototype p, the maximum over the bag of exp(-‖x - p‖² / width)."""
    return np.exp(closest_instances(stack, prototypes)[0] / -width)


def fisher_vectors(stack: Stack, mixture: Mixture) -> np.ndarray:
    """The log-likelihood's gradient in weights, means and deviations, power- and L2-normalised.

    See Sánchez et al. 2013, equations 16 to 18.
    """
    posteriors, gradients = mixture.posteriors(stack.instances), []
    for posterior, weight, mean, variance in zip(
        posteriors.T, mixture.weights, mixture.means, mixture.covariances, strict=True
    ):
        share, standard = posterior[:, None], (stack.instances - mean) / np.sqrt(variance)
        parts = (share - weight, share * standard, share * (standard**2 - 1) / np.sqrt(2))
        gradients += [stack.sum(part) / np.sqrt(weight) for part in parts]
    vectors = np.hstack(gradients)
    vectors = np.sign(vectors) * np.sqrt(np.abs(vectors))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-300)


def _blockwise(stack: Stack, embed: Callable[[Stack], np.ndarray]) -> np.ndarray:
    return np.vstack([embed(block) for block in stack.blocks(2048)])


def _settled(squared: np.ndarray) -> np.ndarray:
    """Rounded, so that a tie falls the same way whichever bags share the matrix product."""
    return squared.astype(np.float32)


@compiled
def _closest(squared: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    least = np.full((len(offsets) - 1, squared.shape[1]), np.inf)
    positions = np.zeros(least.shape, np.int32)
    for bag in range(len(least)):
        for i in range(offsets[bag], offsets[bag + 1]):
            for j in range(squared.shape[1]):
                closer = squared[i, j] < least[bag, j] * (1 - 1e-12)  # a tie goes to the first
                least[bag, j] = squared[i, j] if closer else least[bag, j]
                positions[bag, j] = i - offsets[bag] if closer else positions[bag, j]
    return least, positions
