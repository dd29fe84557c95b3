"""The benchmarks do the same work on both sides. No test here judges a time."""

import time

import numpy as np
import pytest

from milbench.benchmarks.speed import harness, learners, matrices, scaling, weka, workloads
from milbench.benchmarks.speed.catalogue import BENCHMARKS
from milbench.benchmarks.speed.harness import Comparison, Load, MissingPeerError, timed
from milbench.datasets import load
from milbench.methods.blocks import sharing


@pytest.fixture(autouse=True)
def no_downloads_and_one_run(monkeypatch):
    monkeypatch.setattr(workloads, "load", lambda name: load("digit-bags" if name == "corel-2000" else name))
    monkeypatch.setattr(harness, "_ENOUGH_SECONDS", 0)


def rows(name, **options):
    return list(BENCHMARKS[name].rows(small=True, **options))


def test_every_timed_run_starts_without_shared_work(monkeypatch):
    monkeypatch.setattr(harness, "_ENOUGH_SECONDS", 1e9)
    computed = []
    sharing.shared("key", lambda: None)
    timed(lambda: sharing.shared("key", lambda: computed.append(1)), most_runs=3)
    assert len(computed) == 3


def test_the_median_run_counts(monkeypatch):
    monkeypatch.setattr(harness, "_ENOUGH_SECONDS", 1e9)
    with monkeypatch.context() as patch:
        patch.setattr(time, "perf_counter", iter([0, 9, 10, 12, 20, 21]).__next__)
        assert timed(lambda: "result", most_runs=3) == (2, "result")


@pytest.mark.parametrize(
    ("fields", "met"),
    [
        ({"peer_seconds": 2}, True),
        ({"peer_seconds": 1.99}, False),
        ({"peer_seconds": 9, "difference": 1e-3, "tolerance": 1e-6}, False),
        ({"peer_seconds": 9, "difference": np.nan, "tolerance": 1e-6}, False),
        ({"peer_seconds": 9, "score": 0.8, "peer_score": 0.9, "tolerance": 0.01}, False),
        ({"peer_seconds": 9, "score": 0.9, "peer_score": 0.8, "tolerance": 0.01}, True),
    ],
)
def test_a_target_needs_both_speed_and_agreement(fields, met):
    assert Comparison("work", "peer", target=2, seconds=1, **fields).met is met


@pytest.mark.parametrize(
    ("status", "peak", "met"), [("ok", 7, True), ("skipped", 1, True), ("ok", 9, False), ("failed", 1, False)]
)
def test_large_data_must_run_or_be_declined_within_memory(status, peak, met):
    assert Load("method", "data", status, "", None, None, peak).met is met


@pytest.mark.parametrize(("name", "count"), [("emd", 5), ("distances", 9)])
def test_matrices_equal_the_peers(name, count):
    differences = [row.difference for row in rows(name)]
    assert len(differences) == count
    assert max(differences) < 1e-8


def test_a_sampled_peer_is_scaled_to_each_pair_once(monkeypatch):
    monkeypatch.setattr(matrices, "_PEER_PAIRS", 7)
    monkeypatch.setattr(matrices, "timed", lambda work: (1.0, work()))
    row = next(matrices.compare_set_distances(small=True))
    assert row.peer_seconds == pytest.approx(16 * 15 / 2 / 7)
    assert "7 random pairs of 120" in row.note


def test_both_searches_choose_alike_on_a_clear_problem():
    y = np.arange(45) % 3
    points = np.random.default_rng(0).normal(8 * y)
    distances, train, test = np.abs(points[:, None] - points), np.arange(30), np.arange(30, 45)
    for search in (learners._our_search, learners._grid_search):
        assert search(distances, y, train, test).tolist() == y[test].tolist()


@pytest.mark.parametrize(("name", "count"), [("nested-cv", 3), ("stumps", 1)])
def test_learners_report_both_accuracies(name, count):
    compared = rows(name)
    assert len(compared) == count
    assert min(compared[0].score, compared[0].peer_score) > 0.6


def test_weka_reads_our_bags_and_uses_our_folds():
    try:
        jar = weka.find_weka()
    except MissingPeerError as error:
        pytest.skip(str(error))
    data = workloads.witness_data(30, 4, 3)
    splits = workloads.folds(data, 3)
    # One nearest reference by minimal Hausdorff distance is the same rule on both sides.
    _, accuracy = weka._time_weka(jar, data, splits, ["CitationKNN", "-R", "1", "-C", "0"])

    def nearest(train, test):
        spread = np.ptp(np.vstack(list(data.bags[train])), axis=0)
        bags = [bag / spread for bag in data.bags]
        return [
            data.labels[min(train, key=lambda j: matrices._min_hausdorff(bags[i], bags[j]))] for i in test
        ]

    assert accuracy == pytest.approx(workloads.cross_validate(nearest, data.labels, splits))


@pytest.mark.parametrize("suffix", scaling._WRITERS)
def test_each_timed_file_holds_the_bags(suffix, tmp_path):
    data = workloads.witness_data(10, 3, 4)
    scaling._WRITERS[suffix](data, tmp_path / f"bags.{suffix}")
    read = load(tmp_path / f"bags.{suffix}")
    np.testing.assert_allclose(np.vstack(list(read.bags)), np.vstack(list(data.bags)), rtol=1e-6)
    assert (read.labels.astype(int) == 1).tolist() == (data.labels == 1).tolist()


def test_scaling_times_fit_and_predict_and_names_a_skip():
    fit, predict, skipped = rows("scaling", methods=["simple-mi", "emd-svm:max_gb=1e-9"])
    assert (fit.work, predict.work) == ("simple-mi: fit", "simple-mi: predict")
    assert fit.growth == fit.tenfold_seconds / fit.seconds
    assert skipped.growth is None
    assert "needs about" in skipped.note


def test_large_gives_the_outcome_and_the_workers_memory():
    ran, skipped = rows("large", methods=["majority", "emd-svm:max_gb=1e-9"], time_limit=600)
    assert (ran.status, skipped.status) == ("ok", "skipped")
    assert ran.peak_gb > 0.02
    assert "needs about" in skipped.note


def test_two_workers_score_as_one_does():
    (row,) = rows("workers")
    assert row.score == row.peer_score > 0.5
