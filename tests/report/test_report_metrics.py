import numpy as np
import pytest
from scipy import special
from sklearn import metrics

from milbench.report.metrics import fold_metrics, instance_auc
from milbench.report.mistakes import FALSE_POSITIVE_RATES, roc


@pytest.mark.parametrize("n_classes", [2, 3, 6])
def test_metrics_equal_scikit_learn(n_classes):
    rng = np.random.default_rng(n_classes)
    labels = rng.integers(n_classes, size=90)
    scores = special.softmax(rng.integers(3, size=(90, n_classes)) + np.eye(n_classes)[labels], axis=1).round(
        12
    )
    predicted = scores.argmax(axis=1)
    assert fold_metrics(labels, predicted, dict(enumerate(scores.T))) == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(labels, predicted),
            "balanced_accuracy": metrics.balanced_accuracy_score(labels, predicted),
            "auc": metrics.roc_auc_score(
                labels, scores[:, 1] if n_classes == 2 else scores, multi_class="ovr"
            ),
        }
    )


def test_a_fold_without_some_class_has_empty_metrics():
    found = fold_metrics(["a", "b"], ["a", "a"], None, classes=["a", "b", "c"])
    assert found["accuracy"] == 0.5 and np.isnan([found["balanced_accuracy"], found["auc"]]).all()
    assert np.isnan(fold_metrics(["a", "a"], ["a", "b"], {"a": [1, 0], "b": [0, 1]})["auc"])


def test_unlabelled_instances_do_not_count():
    assert instance_auc([1, 0, -1, 0, np.nan], [2, 1, 9, 3, 9]) == 0.5
    assert np.isnan(instance_auc([0, 0, -1], [1, 2, 3]))


def test_the_area_under_a_drawn_curve_is_the_auc():
    rng = np.random.default_rng(0)
    positive = rng.random(70) < 0.3
    scores = rng.normal(positive).round(0)
    area = np.trapezoid(roc(positive, scores), FALSE_POSITIVE_RATES)
    assert area == pytest.approx(metrics.roc_auc_score(positive, scores), abs=2e-3)
