import numpy as np
import pytest
from scipy import stats

from milbench.report import published as paper
from milbench.report.analysis import analyse
from milbench.report.claims import FAILS, HOLDS, UNDECIDED, judge
from milbench.report.findings import findings
from milbench.report.gaps import Growth, overall_gap
from milbench.report.intervals import estimate
from milbench.report.run import read_run
from milbench.report.study import Study
from milbench.report.sweeps import poison_verdict, sweeps

COLLAPSING = (*paper.MINIMAL_HAUSDORFF, "simple-mi")


def as_the_paper_says(dataset, method):
    weak = method in paper.INSTANCE_SPACE
    return 0.85 - 0.05 * weak - 0.2 * (dataset.startswith("corel") and (weak or method in COLLAPSING))


def instance_space_wins(dataset, method):
    return 0.9 if method in paper.STANDARD else 0.8 if method in paper.COLLECTIVE else 0.7


@pytest.fixture
def verdicts(tmp_path):
    return lambda run: [claim.evidence.verdict for claim in judge(Study(read_run(run.write(tmp_path))))]


def timed(made_up, vocabulary_exponent):
    return lambda dataset, method: (
        (made_up.sizes[dataset] / 1000) ** (vocabulary_exponent if method in paper.VOCABULARY else 1.5)
    )


def test_all_claims_hold_on_tables_like_the_papers(made_up, verdicts):
    assert verdicts(made_up().study(as_the_paper_says, seconds=timed(made_up, 1))) == [HOLDS] * 4


def test_the_verdicts_turn_when_instance_space_methods_win(made_up, verdicts):
    assert verdicts(made_up().study(instance_space_wins, seconds=timed(made_up, 2))) == [FAILS] * 4


@pytest.mark.parametrize(("accuracy", "verdict"), [(as_the_paper_says, HOLDS), (instance_space_wins, FAILS)])
def test_three_datasets_decide_accuracy_but_not_scaling(made_up, verdicts, accuracy, verdict):
    run = made_up().study(accuracy, paper.PAPER_DATASETS, seconds=timed(made_up, 1))
    assert verdicts(run) == [verdict, verdict, verdict, UNDECIDED]


def test_noise_is_undecided_and_not_taken_for_equality(made_up, verdicts):
    assert verdicts(made_up().study(lambda *_: 0.5, ["musk1", "musk2"], noise=0.25)) == [UNDECIDED] * 4


def test_one_large_lead_does_not_outvote_the_other_datasets(made_up, verdicts):
    def accuracy(dataset, method):
        return 0.8 if method not in paper.INSTANCE_SPACE else 0.4 if dataset == "corel-2000" else 0.83

    assert verdicts(made_up().study(accuracy, paper.PAPER_DATASETS))[0] == UNDECIDED


def test_later_methods_and_variants_play_no_part(made_up, verdicts):
    run = made_up().study(as_the_paper_says, paper.PAPER_DATASETS)
    run.study(lambda *_: 1.0, paper.PAPER_DATASETS, ["mi-svm-instance", *(f"mi-svm:C={c}" for c in range(9))])
    assert verdicts(run)[:3] == [HOLDS] * 3


def test_a_few_methods_do_not_speak_for_their_family(made_up, verdicts):
    assert verdicts(made_up().study(as_the_paper_says, methods=["mi-svm", "emd-svm"])) == [UNDECIDED] * 4


def test_one_private_dataset_says_nothing_of_the_paper(made_up, verdicts):
    assert verdicts(made_up().study(as_the_paper_says, ["mine"])) == []


def test_pooled_errors_equal_welchs_test():
    first, second = np.random.default_rng(0).normal(1, 1, 10), np.random.default_rng(1).normal(0, 3, 4)
    pooled = overall_gap([estimate(first), estimate(-second)])
    assert pooled.p_value() == pytest.approx(stats.ttest_ind(first, second, equal_var=False).pvalue)


def test_the_exponent_equals_scipys_regression():
    sizes, seconds = np.random.default_rng(0).lognormal(size=(2, 9))
    found, expected = (
        Growth(sizes, {"a": seconds}).exponent("a"),
        stats.linregress(np.log(sizes), np.log(seconds)),
    )
    assert (found.mean, found.error, found.p_value()) == pytest.approx(
        (expected.slope, expected.stderr, expected.pvalue)
    )


def test_differences_from_the_paper_are_marked_beyond_both_intervals(made_up, tmp_path):
    ours = {
        "emd-svm": 0.885,
        "dbow": 0.80,
        "wrapper-mi": 0.85,
        "emd-svm:C=1": 0.1,
    }  # published: 89.0, 94.0, 73.1
    run = made_up().study(lambda _, method: ours[method], ["musk1"], ours)
    found = {
        item.ours.method: item
        for item in paper.compare(Study(read_run(run.write(tmp_path))))
        if item.from_paper
    }
    assert {name: item.beyond for name, item in found.items()} == {
        "emd-svm": False,
        "dbow": True,
        "wrapper-mi": True,
    }
    assert found["dbow"].difference == pytest.approx(-0.14, abs=0.01)


def test_poison_verdicts():
    verdicts = [poison_verdict(auc, 100) for auc in (0.05, 0.5, 0.56, 0.62)]
    assert verdicts == ["fail", "did not learn", "did not learn", "pass"]


def test_a_sweep_orders_its_levels_and_hides_no_failed_replicate(made_up, tmp_path):
    run = made_up().sweeps({"s": ("n", ["16", "2", "4"], ["dbow"])})
    run.fits[0]["status"] = "failed"
    sweep = sweeps(Study(read_run(run.write(tmp_path))))["s"]
    assert sweep.levels == ["2", "4", "16"]
    assert sweep.mean()[0, 0] == pytest.approx(np.mean([fit["accuracy"] for fit in run.fits[3:6]]))
    assert np.isnan(sweep.mean()[2, 0])


def test_a_tie_on_balanced_accuracy_names_no_single_leader(made_up, tmp_path):
    run = made_up().predicted("d", {"dbow": 2, "imk": 2})
    run.info["datasets"]["d"]["classes"] = {"normal": 36, "tumour": 4}
    uneven = findings(analyse(read_run(run.write(tmp_path))))[1]
    assert "On balanced accuracy dbow and imk share the lead" in uneven.detail


def test_repeated_splits_are_not_counted_as_more_splits(made_up, tmp_path):
    run = made_up().predicted("d", {"dbow": 2}, repeats=2)
    run.info["datasets"]["d"]["design"] = "splits"
    assert "from 2 × 4 given splits" in findings(analyse(read_run(run.write(tmp_path))))[0].detail
