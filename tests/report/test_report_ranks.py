import numpy as np
import pandas as pd
import pytest
from scipy import stats

from milbench.report.rank_tests import (
    critical_difference,
    datasets_needed,
    friedman,
    holm,
    midranks,
    wilcoxon,
)
from milbench.report.ranking import complete_blocks, rank
from milbench.report.run import read_run
from milbench.report.study import Study


def tied_scores(seed, datasets=12, methods=6):
    return (
        np.random.default_rng(seed).normal(np.linspace(0, 0.2, methods), 0.08, (datasets, methods)).round(2)
    )


@pytest.mark.parametrize("seed", range(4))
def test_ranks_and_friedman_equal_scipy(seed):
    scores = tied_scores(seed)
    assert midranks(scores) == pytest.approx(stats.rankdata(scores, axis=1))
    assert friedman(midranks(scores)) == pytest.approx(tuple(stats.friedmanchisquare(*scores.T)))


@pytest.mark.parametrize("seed", range(6))
def test_wilcoxon_equals_scipy_with_and_without_ties(seed):
    rng = np.random.default_rng(seed)
    distinct, tied = rng.normal(0.4, 1, 20), rng.integers(-2, 4, 8).astype(float)
    assert wilcoxon(distinct) == pytest.approx(stats.wilcoxon(distinct, method="exact").pvalue)
    assert wilcoxon(tied) == pytest.approx(stats.wilcoxon(tied, method=stats.PermutationMethod()).pvalue)


def test_equal_methods_are_not_told_apart():
    ranking = rank(pd.DataFrame({"a": [0.1 + 0.2] * 9, "b": 0.3, "c": 0.3}))
    assert [item.rank for item in ranking.standings] == [2, 2, 2]
    assert ranking.p_value == 1 and set(ranking.pairs()["holm_p"]) == {1}


def test_holm_on_a_worked_example():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_the_critical_difference_of_demsars_example():
    assert critical_difference(n_datasets=14, n_methods=4) == pytest.approx(1.25, abs=0.005)


def test_nemenyi_agrees_with_scikit_posthocs():
    posthocs = pytest.importorskip("scikit_posthocs")
    scores = pd.DataFrame(tied_scores(0), columns=list("abcdef"))
    expected, ranking = posthocs.posthoc_nemenyi_friedman(scores) < 0.05, rank(scores)
    pairs = ranking.pairs()
    assert pairs["nemenyi"].tolist() == [
        expected.loc[a, b] for a, b in zip(pairs["method"], pairs["other"], strict=True)
    ]
    assert 0 < pairs["nemenyi"].sum() < len(pairs)
    order = list(ranking.scores)
    for a, b, apart in pairs[["method", "other", "nemenyi"]].to_numpy():
        assert apart != any(
            first <= order.index(a) and order.index(b) <= last for first, last in ranking.cliques()
        )


@pytest.mark.parametrize("comparisons", [1, 13, 25, 325])
def test_the_stated_number_of_datasets_is_the_least_that_can_reject(comparisons):
    needed = datasets_needed(comparisons)
    best_case = [comparisons * wilcoxon(np.arange(1.0, n + 1)) for n in (needed - 1, needed)]
    assert best_case[0] >= 0.05 > best_case[1]


def test_two_datasets_are_too_few_for_any_test():
    ranking = rank(pd.DataFrame([[0.9, 0.8, 0.7]] * 2))
    assert not (ranking.friedman_can_reject or ranking.nemenyi_can_reject or ranking.rejects)


def test_a_method_with_gaps_is_ranked_on_the_shared_datasets():
    scores = pd.DataFrame(tied_scores(0, 6, 4), columns=list("abcd")).assign(never=np.nan)
    scores.loc[2:, "d"] = np.nan
    largest, shared = complete_blocks(scores)
    assert (list(largest), len(largest)) == (["a", "b", "c"], 6)
    assert (list(shared), len(shared)) == (["a", "b", "c", "d"], 2)


@pytest.mark.parametrize(
    ("corel", "counted"), [(["corel-1000", "corel-2000"], "corel-2000"), (["corel-1000"], "corel-1000")]
)
def test_corel_counts_once_and_scenarios_and_baselines_not_at_all(made_up, tmp_path, corel, counted):
    accuracy = {"dbow": 0.9, "imk": 0.7, "mi-svm": 0.8, "majority": 0.5}
    run = made_up().study(lambda _, method: accuracy[method], ["musk1", *corel], accuracy).sweeps()
    study = Study(read_run(run.write(tmp_path)))
    assert study.rankings[0].datasets == ["musk1", counted]
    assert list(study.rankings[0].scores) == ["dbow", "mi-svm", "imk"]
    assert study.family_ranks == {"ES": 2, "IS": 2}
