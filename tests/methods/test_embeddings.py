"""Vocabularies and embeddings against their definitions and against scikit-learn."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.mixture import GaussianMixture

from milbench.methods import create
from milbench.methods.blocks import embeddings
from milbench.methods.blocks.clustering import kmeans
from milbench.methods.blocks.mixture import Mixture, fit_mixture
from milbench.methods.blocks.stack import Stack
from milbench.methods.blocks.vocabulary import Vocabularies

RNG = np.random.default_rng(0)
BAGS = [RNG.normal(size=(size, 3)) for size in (1, 2, 7, 15, 2500, 40)]
STACK = Stack.of(BAGS)
PROTOTYPES = RNG.normal(size=(6, 3))
DIAGONAL = Mixture(np.array([0.2, 0.3, 0.5]), PROTOTYPES[:3], RNG.uniform(0.5, 2, (3, 3)))
FULL = Mixture(
    DIAGONAL.weights, DIAGONAL.means, np.array([np.cov(RNG.normal(size=(3, 9))) for _ in range(3)])
)


def joint(mixture, points):
    parts = zip(mixture.weights, mixture.means, mixture.covariances, strict=True)
    return np.column_stack(
        [weight * multivariate_normal(mean, cov).pdf(points) for weight, mean, cov in parts]
    )


def test_simple_embeddings():
    np.testing.assert_allclose(create("simple-mi").embed_all(STACK), [bag.mean(axis=0) for bag in BAGS])
    expected = [[*bag.min(axis=0), *bag.max(axis=0)] for bag in BAGS]
    np.testing.assert_array_equal(create("min-max").embed_all(STACK), expected)


def test_hard_histograms_count_nearest_prototypes():
    vocabularies = [PROTOTYPES, PROTOTYPES[:2]]
    expected = [
        [
            np.mean(cdist(bag, words).argmin(axis=1) == word)
            for words in vocabularies
            for word in range(len(words))
        ]
        for bag in BAGS
    ]
    np.testing.assert_allclose(embeddings.hard_histograms(STACK, vocabularies), expected)


@pytest.mark.parametrize("mixture", [DIAGONAL, FULL])
def test_soft_histograms_average_posteriors(mixture):
    expected = [(joint(mixture, bag) / joint(mixture, bag).sum(axis=1)[:, None]).mean(axis=0) for bag in BAGS]
    np.testing.assert_allclose(embeddings.log_soft_histograms(STACK, [mixture]), np.log(expected), atol=1e-8)


def test_max_similarities():
    expected = [np.exp(-cdist(bag, PROTOTYPES, "sqeuclidean") / 2.5).max(axis=0) for bag in BAGS]
    np.testing.assert_allclose(embeddings.max_similarities(STACK, PROTOTYPES, 2.5), expected)


def test_fisher_vector_is_the_normalised_gradient_of_the_log_likelihood():
    deviations = np.sqrt(DIAGONAL.covariances)
    point = np.column_stack([np.log(DIAGONAL.weights), DIAGONAL.means, deviations])

    def log_likelihood(at):
        weights = np.exp(at[:, 0]) / np.exp(at[:, 0]).sum()
        return np.log(joint(Mixture(weights, at[:, 1:4], at[:, 4:] ** 2), BAGS[3]).sum(axis=1)).sum()

    steps = 1e-6 * np.eye(point.size).reshape(-1, *point.shape)
    gradient = (
        np.array([log_likelihood(point + step) - log_likelihood(point - step) for step in steps]) / 2e-6
    )
    whitening = (
        np.column_stack([np.ones(3), deviations, deviations / np.sqrt(2)])
        / np.sqrt(DIAGONAL.weights)[:, None]
    )
    vector = np.sign(gradient) * np.sqrt(np.abs(gradient * whitening.ravel()))
    np.testing.assert_allclose(
        embeddings.fisher_vectors(STACK, DIAGONAL)[3], vector / np.linalg.norm(vector), atol=1e-6
    )


def test_kmeans_is_about_as_tight_as_scikit_learns():
    points = make_blobs(2000, 6, centers=30, cluster_std=3, random_state=0)[0] + 1e6
    inertia = cdist(points, kmeans(points, 32, np.random.default_rng(0)), "sqeuclidean").min(axis=1).sum()
    assert inertia < 1.2 * KMeans(32, random_state=0).fit(points).inertia_


def test_kmeans_has_no_more_centres_than_distinct_points():
    centres = kmeans(np.repeat(np.eye(3), 20, axis=0), 10, np.random.default_rng(0))
    np.testing.assert_allclose(sorted(centres.tolist(), key=np.argmax), np.eye(3), atol=1e-6)


@pytest.mark.parametrize("covariance", ["diag", "full"])
def test_mixture_agrees_with_scikit_learn(covariance):
    points = make_blobs(3000, centers=[[-3, 0], [3, 0], [0, 4]], random_state=0)[0] @ [[1, 0.3], [0, 1]]
    centres = kmeans(points, 3, np.random.default_rng(0))
    ours = fit_mixture(points, centres, steps=30, full=covariance == "full")
    peer = GaussianMixture(3, covariance_type=covariance, means_init=centres, tol=1e-8, random_state=0).fit(
        points
    )
    np.testing.assert_allclose(ours.means, peer.means_, atol=0.03)
    np.testing.assert_allclose(ours.covariances, peer.covariances_, atol=0.12)  # ours has a floor


def test_vocabulary_sizes_follow_the_paper():
    assert Vocabularies(2048, 10, 0).sizes(Stack.of([np.zeros((476, 1))])) == [238, 119, 59, 29, 14, 7]
    assert Vocabularies(2048, 10, 0).sizes(Stack.of([np.zeros((6598, 1))])) == [2048, 1024, 512, 256, 128, 64]
    assert len(Vocabularies(64, 10, 0).prototypes(STACK)) == 60
