import numpy as np
import pandas as pd
import pytest
from scipy import stats

from milbench.report.intervals import estimate
from milbench.report.summary import scenario_table, summarise


def summary_of(made_up, accuracies, **columns):
    run = made_up()
    for method, values in accuracies.items():
        for fold, value in enumerate(values):
            run.fit(
                "d", method, fold=fold, accuracy=value, status="failed" if value is None else "ok", **columns
            )
    return summarise(pd.DataFrame(run.fits)).set_index("method")


def test_the_corrected_interval_of_a_worked_example(made_up):
    # s² = 0.00625, so the error is √((1/5 + 1/4) × 0.00625) = 0.05303, and t(4) = 2.776.
    row = summary_of(made_up, {"a": [0.6, 0.65, 0.7, 0.75, 0.8]}, n_train=80, n_test=20).loc["a"]
    assert row[["accuracy", "accuracy_low", "accuracy_high"]].tolist() == pytest.approx(
        [0.7, 0.5528, 0.8472], abs=1e-4
    )


def test_the_paired_test_is_students_with_a_wider_error(made_up):
    first, second = np.random.default_rng(0).normal([[0.85], [0.7]], 0.05, (2, 10))
    plain = stats.ttest_rel(first, second)
    assert estimate(first - second).p_value() == pytest.approx(plain.pvalue)
    corrected = 2 * stats.t.sf(plain.statistic * np.sqrt(0.1 / (0.1 + 1 / 9)), 9)
    assert summary_of(made_up, {"a": first, "b": second}).loc["b", "accuracy_p"] == pytest.approx(corrected)


def test_ties_with_the_best_follow_the_paired_differences(made_up):
    best = np.array([0.6, 0.9, 0.7, 0.95, 0.8])
    rivals = {
        "best": best,
        "twin": best,
        "noisy": best[::-1] - 0.05,
        "steady": best - [0.03, 0.03, 0.03, 0.03, 0.04],
    }
    assert summary_of(made_up, rivals)["tied_with_best"].tolist() == [True, True, True, False]


def test_no_mean_hides_a_failed_or_absent_fold(made_up):
    summary = summary_of(made_up, {"whole": [0.5, 0.6, 0.7], "failed": [1, None, 1], "short": [1, 1]})
    assert summary["accuracy"].isna().tolist() == [False, True, True]
    assert summary["n_ok"].tolist() == [3, 2, 2] and set(summary["n_folds"]) == {3}
    assert summary.loc["whole", "tied_with_best"] and summary["tied_with_best"].isna().sum() == 2


@pytest.mark.parametrize(("values", "right", "bags"), [([0.8], 8, 10), ([1.0, 1.0, 1.0], 30, 30)])
def test_without_spread_the_interval_is_wilsons(made_up, values, right, bags):
    row = summary_of(made_up, {"a": values}).loc["a"]
    expected = stats.binomtest(right, bags).proportion_ci(method="wilson")
    assert (row["accuracy_low"], row["accuracy_high"]) == pytest.approx(expected)


def test_scenarios_have_a_table_of_their_own(made_up):
    run = made_up().study(lambda *_: 0.8, ["musk1"], ["dbow"]).sweeps({"s": ("rate", ["1", "2"], ["dbow"])})
    folds = pd.DataFrame(run.fits)
    assert summarise(folds)["dataset"].tolist() == ["musk1"]
    assert scenario_table(folds)[["level", "repeat"]].to_numpy().tolist() == [
        [level, n] for level in "12" for n in range(3)
    ]


def test_repeats_on_one_test_set_add_no_certainty(made_up):
    run = made_up()
    for repeat, accuracy in enumerate([0.8, 0.9, 0.8, 0.7]):
        run.fit("d", "a", repeat, accuracy=accuracy)
        run.fit("d", "b", repeat, accuracy=accuracy - 0.1)
    summary = summarise(pd.DataFrame(run.fits))
    expected = stats.binomtest(8, 10).proportion_ci(method="wilson")
    assert summary.loc[0, ["accuracy_low", "accuracy_high"]].tolist() == pytest.approx(expected)
    assert summary["accuracy_p"].isna().all()
    assert set(summary["n_folds"]) == set(summary["n_ok"]) == {4}


def test_one_bag_in_every_fold_is_no_certain_lead(made_up):
    summary = summary_of(made_up, {"a": [0.9, 0.8, 1.0], "near": [0.8, 0.7, 0.9], "far": [0.4, 0.3, 0.5]})
    assert summary["accuracy_p"].tolist() == pytest.approx(
        [1, *(stats.binomtest(0, n).pvalue for n in (3, 15))]
    )
