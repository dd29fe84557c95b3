"""The compiled solvers against general-purpose ones."""

import cvxopt
import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist
from sklearn.model_selection import cross_val_predict
from sklearn.svm import SVC

from milbench.methods.blocks.boosting import boost_stumps
from milbench.methods.blocks.diverse_density import DiverseDensity
from milbench.methods.blocks.lasso import l1_svm
from milbench.methods.blocks.smo import solve_svm
from milbench.methods.blocks.stack import Stack
from milbench.methods.blocks.tuning import Task, tune_svm
from milbench.methods.instance_space.instance_svm import Problem, _fill_kernel
from milbench.methods.instance_space.sbmil import sparse_mil


def noisy_problem(seed, n=80):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(n, 4))
    signs = np.sign(points[:, 0] * points[:, 1] + points[:, 2] + rng.normal(size=n) / 2)
    return points, np.exp(-cdist(points, points) / 2).astype(np.float32), signs


def solve_qp(*program):
    """Minimise x'Px / 2 + q'x subject to Gx <= h, given as P, q, G, h."""
    options = {"show_progress": False, "abstol": 1e-11, "reltol": 1e-11}
    solution = cvxopt.solvers.qp(*map(cvxopt.matrix, program), options=options)
    assert solution["status"] == "optimal"
    return np.ravel(solution["x"])


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("cost", [0.01, 1, 100])
def test_svm_equals_libsvm_with_weights_held_out_points_and_any_start(seed, cost):
    _, kernel, signs = noisy_problem(seed)
    weights = np.random.default_rng(seed).uniform(0.5, 2, len(signs))
    weights[60:] = 0
    peer = SVC(kernel="precomputed", C=cost, tol=1e-6).fit(kernel[:60, :60], signs[:60], weights[:60])
    for start in (None, solve_svm(kernel, np.roll(signs, 1), np.full(len(signs), 5.0))):
        ours = solve_svm(kernel, signs, cost * weights, start, tolerance=1e-6)
        np.testing.assert_allclose(ours.scores, peer.decision_function(kernel[:, :60]), atol=1e-4)
        np.testing.assert_allclose(ours.scores, kernel @ ours.coef + ours.bias, atol=1e-9)


def test_svm_ends_on_an_indefinite_kernel():
    noise = np.random.default_rng(0).normal(size=(50, 50)).astype(np.float32)
    solution = solve_svm(noise + noise.T, np.resize([1.0, -1.0], 50), np.full(50, 1000.0))
    assert np.isfinite(solution.scores).all()
    assert abs(solution.coef.sum()) < 1e-6


@pytest.mark.parametrize("search_bags", [2000, 60])
def test_tuning_scores_each_bag_as_a_model_that_never_saw_it(search_bags, monkeypatch):
    monkeypatch.setattr("milbench.methods.blocks.tuning.SEARCH_BAGS", search_bags)
    monkeypatch.setattr("milbench.methods.blocks.tuning.SEARCH_TOLERANCE", 1e-3)
    _, kernel, signs = noisy_problem(0)
    task = Task((signs > 0).astype(int), np.ones(len(signs)), groups=np.arange(len(signs)) // 2)
    tuned = tune_svm([np.eye(len(signs)), kernel], task)
    folds = [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in task.held_out()]
    peer = SVC(kernel="precomputed", C=tuned.cost)
    assert tuned.index == 1
    assert all(not set(task.groups[train]) & set(task.groups[test]) for train, test in folds)
    expected = cross_val_predict(peer, kernel, signs, cv=folds, method="decision_function")
    np.testing.assert_allclose(tuned.held_out_scores[:, 0], expected, atol=0.01)


def test_smil_equals_a_general_qp_solver():
    rng = np.random.default_rng(0)
    bags, signs = [rng.normal(size=(size, 2)) for size in (1, 2, 3, 5, 4, 3, 2, 6)], np.repeat([1.0, -1.0], 4)
    stack, cost = Stack.of(bags), 3.0
    squared = cdist(stack.instances, stack.instances, "sqeuclidean")
    kernel = np.empty((len(squared) + len(bags),) * 2, np.float32)
    _fill_kernel(kernel, squared.astype(np.float32), 2.0, stack)
    ours = sparse_mil(Problem(kernel, stack, signs, np.full(len(bags), cost), 1e-7))

    # The primal, over w, b and the slacks, with explicit features.
    values, vectors = np.linalg.eigh(np.exp(-squared / 2))
    features = np.column_stack([vectors * np.sqrt(values.clip(0)), np.ones(len(values))])
    rows = [features[stack.owners == bag].mean(axis=0) for bag in range(4)] + list(
        -features[stack.owners >= 4]
    )
    margins = [2 / len(bag) - 1 for bag in bags[:4]] + [1] * (len(rows) - 4)
    d, m = features.shape[1], len(rows)
    solved = solve_qp(
        np.diag([1.0] * (d - 1) + [0.0] * (m + 1)),
        np.array([0.0] * d + [cost] * m),
        -np.block([[np.array(rows), np.eye(m)], [np.zeros((m, d)), np.eye(m)]]),
        -np.array(margins + [0.0] * m),
    )
    np.testing.assert_allclose(ours.scores, features @ solved[:d], atol=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_boosting_equals_brute_force_adaboost(seed):
    points, _, signs = noisy_problem(seed, 40)
    points = points.round(1).clip(-0.5)  # ties, and many values at the minimum
    weights = np.random.default_rng(seed).uniform(1, 2, len(signs))
    (ours,) = boost_stumps(points, signs[None], 15, weights)
    stumps = np.array([np.where(column > value, 1, -1) for column in points.T for value in np.unique(column)])
    stumps, scores = np.vstack([stumps, -stumps]), np.zeros(len(signs))
    for _ in range(15):
        current = weights * np.exp(-signs * scores)
        errors = (stumps != signs) @ current / current.sum()
        scores += np.log((1 - errors.min()) / errors.min()) / 2 * stumps[errors.argmin()]
    np.testing.assert_allclose(ours.scores(points), scores)


def test_boosting_constant_features_gives_the_commoner_class():
    (stumps,) = boost_stumps(np.ones((4, 3)), np.array([[1.0, 1, 1, -1]]), 5, np.ones(4))
    assert (stumps.scores(np.ones((2, 3))) > 0).all()


@pytest.mark.parametrize("seed", range(3))
def test_l1_svm_equals_a_general_qp_solver(seed):
    _, kernel, signs = noisy_problem(seed)
    features, n = (kernel - kernel.mean(axis=0)).astype(float), len(signs)
    weights = np.random.default_rng(seed).uniform(0.5, 2, n)
    model = l1_svm(features.T, signs, weights, 0.4, tolerance=1e-6)

    # Over the positive and negative parts of w, then b and the slacks.
    scoring = np.column_stack([features, -features, np.ones(n)])
    solved = solve_qp(
        np.diag([0.0] * (2 * n + 1) + list(weights)),
        np.array([0.4] * 2 * n + [0.0] * (n + 1)),
        -np.block([[signs[:, None] * scoring, np.eye(n)], [np.eye(2 * n), np.zeros((2 * n, n + 1))]]),
        -np.array([1.0] * n + [0.0] * 2 * n),
    )
    np.testing.assert_allclose(features @ model[:-1] + model[-1], scoring @ solved[:-n], atol=1e-3)


def test_diverse_density_objective_and_gradient():
    rng = np.random.default_rng(0)
    picks, positive, point = rng.normal(size=(9, 3)), np.arange(9) < 4, rng.normal(size=6)
    density = DiverseDensity(Stack.of(picks[:, None]), positive, np.ones(9))

    def definition(at):
        probability = np.exp(-((0.7 * at[3:] * (picks - at[:3])) ** 2).sum(axis=1))
        return -np.log(np.where(positive, probability, 1 - probability)).sum()

    loss, gradient = density.objective(point, density.terms, 0.7)
    assert loss == pytest.approx(definition(point), rel=1e-4)
    np.testing.assert_allclose(gradient, approx_fprime(point, definition), rtol=1e-3)
