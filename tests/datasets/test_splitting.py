import numpy as np
import pytest

from milbench.datasets.labels import positive_class
from milbench.datasets.splitting import assign_folds, possible_folds


@pytest.mark.parametrize("seed", range(10))
def test_folds_are_stratified_and_even(seed):
    labels = np.random.default_rng(seed).choice(3, 103, p=[0.6, 0.25, 0.15])
    folds = assign_folds(labels, None, 10, seed)
    assert np.ptp(np.bincount(folds)) <= 1
    assert all(np.ptp(np.bincount(folds[labels == label], minlength=10)) <= 1 for label in range(3))
    assert not np.array_equal(folds, assign_folds(labels, None, 10, seed + 1))


@pytest.mark.parametrize("seed", range(10))
def test_groups_stay_together_and_names_play_no_part(seed):
    rng = np.random.default_rng(seed)
    labels, groups = rng.integers(2, size=60), rng.integers(15, size=60)
    folds = assign_folds(labels, groups, 5, seed)
    assert set(folds) == set(range(5))
    assert all(len(set(folds[groups == group])) == 1 for group in set(groups))
    np.testing.assert_array_equal(folds, assign_folds(np.array(["z", "a"])[labels], -groups, 5, seed))


def test_the_rarest_class_limits_the_folds():
    labels = np.array([0] * 20 + [1] * 4)
    assert possible_folds(labels, None, 10) == 4
    assert possible_folds(labels, np.arange(24) // 2, 10) == 2


def test_the_positive_class_is_never_chosen_by_the_alphabet():
    words = np.array(["a", "z"])
    assert positive_class(words) is None
    assert positive_class(words, instance_labels=[np.array([0, 1]), np.array([0])]) == "a"
    assert positive_class(words, named="Z") == "z"
    assert positive_class(np.array([1, -1])) == 1
    assert positive_class(np.array([1, 2]), named="1") == 1
