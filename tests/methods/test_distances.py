"""Each distance and kernel against a brute-force version of its definition."""

import numpy as np
import ot
import pytest
from scipy.spatial.distance import cdist, pdist

from milbench.methods.blocks import distances, kernels
from milbench.methods.blocks.embeddings import closest_instances
from milbench.methods.blocks.stack import Stack

DEFINITIONS = {
    distances.min_hausdorff: lambda x, y: cdist(x, y).min(),
    distances.mean_min: lambda x, y: cdist(x, y).min(axis=1).mean(),
    distances.chamfer: lambda x, y: cdist(x, y).min(axis=1).mean() + cdist(x, y).min(axis=0).mean(),
    distances.emd: lambda x, y: ot.emd2([], [], cdist(x, y)),
}


def random_bags(seed, count=24, largest=70, features=5):
    """Enough instances for several blocks, with a one-instance bag among them."""
    rng = np.random.default_rng(seed)
    return [rng.normal(size=(size, features)) for size in [1, *rng.integers(1, largest, count - 1)]]


def brute_force(definition, a, b):
    return np.array([[definition(x, y) for y in b] for x in a])


@pytest.mark.parametrize("distance", DEFINITIONS, ids=lambda function: function.__name__)
@pytest.mark.parametrize("offset", [0, 1e6])
def test_distance_equals_its_definition(distance, offset):
    a, b = ([bag + offset for bag in random_bags(seed)] for seed in (0, 1))
    np.testing.assert_allclose(distance(a, b), brute_force(DEFINITIONS[distance], a, b), rtol=1e-8)
    np.testing.assert_allclose(distance(a), brute_force(DEFINITIONS[distance], a, a), rtol=1e-8)


@pytest.mark.parametrize("distance", DEFINITIONS, ids=lambda function: function.__name__)
def test_a_bag_is_exactly_zero_from_its_shuffled_copy(distance):
    bag = np.random.default_rng(0).normal(size=(40, 200))
    assert distance([bag, bag[::-1], bag + 1])[0, 1] == 0
    assert distance([np.ones((2, 3)), np.ones((5, 3))])[0, 1] == 0


@pytest.mark.parametrize("seed", range(12))
def test_emd_is_exact_on_degenerate_problems(seed):
    """Equal sizes, sizes that divide each other and tied costs are where a simplex method cycles."""
    rng = np.random.default_rng(seed)
    bags = [
        rng.integers(3, size=(size, 1 + seed % 3)).astype(float) for size in (1, 2, 4, 8, 8, 16, 16, 48, 150)
    ]
    np.testing.assert_allclose(
        distances.emd(bags), brute_force(DEFINITIONS[distances.emd], bags, bags), atol=1e-10
    )


def test_emd_is_exact_on_large_and_lopsided_bags():
    rng = np.random.default_rng(0)
    bags = [rng.normal(size=(size, 8)) for size in (3, 200, 200, 1044)]
    np.testing.assert_allclose(
        distances.emd(bags), brute_force(DEFINITIONS[distances.emd], bags, bags), rtol=1e-10
    )


def test_chi_squared_equals_its_definition():
    rng = np.random.default_rng(0)
    a, b = rng.poisson(0.5, (2, 9, 30)) / 7
    expected = brute_force(
        lambda x, y: sum((p - q) ** 2 / (p + q) for p, q in zip(x, y, strict=True) if p + q), a, b
    )
    np.testing.assert_allclose(distances.chi_squared(a, b), expected)


@pytest.mark.parametrize("power", [1, 2, 5])
@pytest.mark.parametrize(
    ("kernel", "instance_kernel"),
    [
        ("linear", lambda x, y: x @ y.T / 3),
        ("polynomial", lambda x, y: 1 + x @ y.T / 3),
        ("gaussian", lambda x, y: np.exp(-cdist(x, y, "sqeuclidean") / 3)),
    ],
)
def test_set_kernel_equals_its_definition(kernel, instance_kernel, power):
    a, b = random_bags(0), random_bags(1)
    for other in (a, b):
        expected = brute_force(lambda x, y: (instance_kernel(x, y) ** power).sum(), a, other)
        np.testing.assert_allclose(
            kernels.set_kernel(a, other, kernel=kernel, power=power, width=3), expected
        )


def test_graph_kernel_equals_its_definition_at_each_width():
    def weights(bag):
        return np.ones(1) if len(bag) == 1 else 1 / (cdist(bag, bag) < pdist(bag).mean()).sum(axis=1)

    a, b = random_bags(0), random_bags(1)
    for level, computed in enumerate(kernels.graph_kernels(Stack.of(a), Stack.of(b), 8.0, 3)):

        def definition(x, y, width=8 / 2**level):
            pair_weights = np.outer(weights(x), weights(y))
            return (pair_weights * np.exp(-cdist(x, y, "sqeuclidean") / width)).sum() / pair_weights.sum()

        np.testing.assert_allclose(computed, brute_force(definition, a, b))


def test_matching_kernel_equals_its_definition():
    prototypes = np.random.default_rng(2).normal(size=(11, 5))

    def definition(x, y):
        v, w = x[cdist(prototypes, x).argmin(axis=1)], y[cdist(prototypes, y).argmin(axis=1)]
        return np.exp(-((v - w) ** 2).sum(axis=1) / 4).sum()

    a = Stack.of(random_bags(0))
    for b in (a, Stack.of(random_bags(1))):
        matches = [closest_instances(stack, prototypes)[1] for stack in (a, b)]
        np.testing.assert_allclose(
            kernels.matching_kernels(a, b, *matches, 4.0, 1)[0], brute_force(definition, a, b)
        )
