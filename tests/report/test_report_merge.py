import json

import pandas as pd
import pytest

from milbench.report import ReportError, merge_runs
from milbench.report.analysis import analyse
from milbench.report.findings import findings
from milbench.report.run import read_run
from milbench.report.tables import read_csv


@pytest.fixture
def study(made_up, tmp_path):
    return made_up().predicted("d", {"dbow": 2, "imk": 1}, repeats=3).write(tmp_path / "study")


def test_merging_equals_running_together(made_up, study, tmp_path):
    before = {path: path.read_bytes() for path in study.iterdir()}
    mine = made_up().predicted("d", {"mine": 4}, repeats=3).write(tmp_path / "mine")
    whole = made_up().predicted("d", {"dbow": 2, "imk": 1, "mine": 4}, repeats=3).write(tmp_path / "whole")
    merge_runs([study, mine], tmp_path / "out")
    for name in ("folds.csv", "predictions.csv.gz"):
        expected = read_csv(whole / name)
        pd.testing.assert_frame_equal(read_csv(tmp_path / "out" / name)[expected.columns], expected)
    assert before == {path: path.read_bytes() for path in study.iterdir()}
    headlines = [finding.headline for finding in findings(analyse(read_run(tmp_path / "out")))]
    assert "mine, merged in, takes place 1 of 3 on d." in headlines


def test_unequal_repeats_meet_on_those_they_share(made_up, study, tmp_path):
    mine = (
        made_up().predicted("d", {"mine": 3}).predicted("e", {"mine": 3}, repeats=2).write(tmp_path / "mine")
    )
    merge_runs([study, mine], tmp_path / "out")
    summary = read_csv(tmp_path / "out" / "summary.csv")
    assert summary[["dataset", "n_ok"]].to_numpy().tolist() == [["d", 4], ["d", 4], ["d", 4], ["e", 8]]
    assert len(read_csv(tmp_path / "out" / "predictions.csv.gz")) == 40 * 5
    assert "only 1 repeat of d" in read_run(tmp_path / "out").info["notes"][0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"split_checksums": ["other"]}, "folds of d differ"),
        ({"checksum": "other"}, "not the same data"),
        ({"split_checksums": []}, "does not record the folds"),
    ],
)
def test_other_folds_or_data_are_refused(made_up, study, tmp_path, change, message):
    mine = made_up().predicted("d", {"mine": 3})
    mine.info["datasets"]["d"] |= change
    with pytest.raises(ReportError, match=message):
        merge_runs([study, mine.write(tmp_path / "mine")], tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_shared_method_is_kept_once_if_equal_and_twice_if_not(made_up, study, tmp_path):
    mine = made_up().predicted("d", {"dbow": 2, "imk": 0.1}, repeats=3).write(tmp_path / "mine")
    merge_runs([study, mine], tmp_path / "out")
    rows = read_csv(tmp_path / "out" / "predictions.csv.gz")["method"].value_counts()
    assert rows.to_dict() == {"dbow": 120, "imk": 120, "imk (mine)": 120}
    assert "imk (mine)" in read_run(tmp_path / "out").info["methods"]


def test_a_finished_fit_replaces_a_failed_one(made_up, study, tmp_path):
    broken = made_up().predicted("d", {"dbow": 2}, repeats=3)
    broken.fits[0]["status"] = "failed"
    del broken.predictions[0]
    merge_runs([broken.write(tmp_path / "broken"), study], tmp_path / "out")
    assert set(read_csv(tmp_path / "out" / "folds.csv")["status"]) == {"ok"}
    assert len(read_csv(tmp_path / "out" / "predictions.csv.gz")) == 240


def test_nothing_is_overwritten_but_the_same_merge(made_up, study, tmp_path):
    mine, out = made_up().predicted("d", {"mine": 3}).write(tmp_path / "mine"), tmp_path / "out"
    for taken in (study, tmp_path, study / "run.json"):
        with pytest.raises(ReportError, match="not empty"):
            merge_runs([study, mine], taken)
    merge_runs([study, mine], out)
    merge_runs([study, mine], out)
    info = read_run(out).info
    (out / "run.json").write_text(
        json.dumps(info | {"commands": [*info["commands"], "milbench run --out out"]})
    )
    with pytest.raises(ReportError, match="not empty"):
        merge_runs([study, mine], out)


def test_equal_labels_from_other_scores_are_both_kept(made_up, study, tmp_path):
    mine = made_up().predicted("d", {"dbow": 2}, repeats=3)
    mine.fits[0]["auc"] -= 0.1
    merge_runs([study, mine.write(tmp_path / "mine")], tmp_path / "out")
    assert "dbow (mine)" in set(read_csv(tmp_path / "out" / "summary.csv")["method"])


def test_a_newcomer_is_judged_only_where_it_has_rivals(made_up, study, tmp_path):
    mine = made_up().predicted("e", {"mine": 3}).predicted("d", {"mine": 4}).write(tmp_path / "mine")
    merge_runs([mine, study], tmp_path / "out")
    (found,) = (item for item in findings(analyse(read_run(tmp_path / "out"))) if "merged" in item.headline)
    assert found.headline.endswith("of 3 on d.") and found.detail.endswith("of 1 tested.")
