"""The tuned SVM and boosted stumps, beside scikit-learn's."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.ensemble import AdaBoostClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from ...datasets import load
from ...datasets.labels import encode
from ...methods.blocks.boosting import boost_stumps
from ...methods.blocks.distances import chamfer, emd
from ...methods.blocks.pairs import typical
from ...methods.blocks.stack import Stack
from ...methods.blocks.tuning import COSTS, WIDTHS, Task, tune_svm
from .harness import Comparison, timed
from .workloads import Fold, cross_validate, folds, real_data, standardised

# From a matrix with a row per bag, the class codes and one fold, to the fold's predicted codes.
Learner = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], np.ndarray]
_STUMP_FEATURES, _STUMP_ROUNDS = 5000, 100


def compare_nested_cv(small: bool) -> Iterator[Comparison]:
    for method, distance, name, count in (
        ("emd-svm", emd, "musk1", 10),
        ("simple-mi", _between_means, "elephant", 10),
        ("chamfer-svm", chamfer, "corel-2000", 2),
    ):
        data = real_data(name, small)
        yield _compare(
            f"Nested CV of {method}, {name}",
            "GridSearchCV(SVC)",
            5,
            (_our_search, _grid_search),
            distance(standardised(data)),
            data.labels,
            folds(data, 2 if small else count),
            "Both sides get the same distance matrix, grid, and inner and outer folds. With many classes SVC "
            "trains one against one, and milbench one against the rest.",
        )


def compare_stumps(small: bool) -> Iterator[Comparison]:
    data, rounds = real_data("musk1", small), 5 if small else _STUMP_ROUNDS
    stack, prototypes = Stack.of(data.bags), Stack.of(load("musk2").bags).instances[:_STUMP_FEATURES]
    yield _compare(
        f"Boosted stumps, {len(data)} × {_STUMP_FEATURES:,}, {rounds} rounds",
        "AdaBoostClassifier",
        20,
        (partial(_our_stumps, rounds=rounds), partial(_adaboost, rounds=rounds)),
        stack.min(cdist(stack.instances, prototypes)),
        data.labels,
        folds(data, 3),
        "The features are each Musk1 bag's distances to instances of Musk2.",
    )


def _compare(
    work: str,
    peer: str,
    target: float,
    learners: tuple[Learner, Learner],
    matrix: np.ndarray,
    labels: np.ndarray,
    splits: list[Fold],
    note: str,
) -> Comparison:
    y = encode(labels)[1]
    few = np.concatenate([np.flatnonzero(y == code)[:4] for code in np.unique(y)])

    def measure(learner: Learner) -> tuple[float, float]:
        learner(matrix, y, few, few)
        return timed(lambda: cross_validate(partial(learner, matrix, y), y, splits))

    (seconds, score), (peer_seconds, peer_score) = map(measure, learners)
    return Comparison(
        work, peer, target, seconds, peer_seconds, score=score, peer_score=peer_score, note=note
    )


def _between_means(bags: list[np.ndarray]) -> np.ndarray:
    means = np.array([bag.mean(axis=0) for bag in bags])
    return cdist(means, means)


def _kernels(distances: np.ndarray, train: np.ndarray) -> list[np.ndarray]:
    """From every bag to the training bags, at each width."""
    median = typical(distances[np.ix_(train, train)])
    return [np.exp(distances[:, train] / -(width * median)) for width in WIDTHS]


def _our_search(distances: np.ndarray, y: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    kernels, task = _kernels(distances, train), Task(y[train], np.ones(len(train)))
    svm = tune_svm((kernel[train] for kernel in kernels), task)
    return task.per_class(svm.scores(kernels[svm.index][test])).argmax(axis=1)


def _grid_search(distances: np.ndarray, y: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    kernels, task = _kernels(distances, train), Task(y[train], np.ones(len(train)))
    inner = [(np.flatnonzero(~held_out), np.flatnonzero(held_out)) for held_out in task.held_out()]
    searches = [
        GridSearchCV(SVC(kernel="precomputed"), {"C": COSTS}, cv=inner, refit=False).fit(
            kernel[train], task.y
        )
        for kernel in kernels
    ]
    best = int(np.argmax([search.best_score_ for search in searches]))
    svm = SVC(kernel="precomputed", **searches[best].best_params_).fit(kernels[best][train], task.y)
    return svm.predict(kernels[best][test])


def _our_stumps(
    vectors: np.ndarray, y: np.ndarray, train: np.ndarray, test: np.ndarray, rounds: int
) -> np.ndarray:
    (stumps,) = boost_stumps(vectors[train], 2.0 * y[None, train] - 1, rounds, np.ones(len(train)))
    return stumps.scores(vectors[test]) > 0


def _adaboost(
    vectors: np.ndarray, y: np.ndarray, train: np.ndarray, test: np.ndarray, rounds: int
) -> np.ndarray:
    return (
        AdaBoostClassifier(n_estimators=rounds, random_state=0)
        .fit(vectors[train], y[train])
        .predict(vectors[test])
    )
