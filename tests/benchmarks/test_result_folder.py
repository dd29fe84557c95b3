import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from milbench.benchmarks import rows
from milbench.benchmarks.held_out import held_out_bag
from milbench.benchmarks.leaderboard import print_leaderboard
from milbench.benchmarks.store import Store
from milbench.datasets import Bags, InputError
from milbench.report import ReportError
from milbench.report.run import read_run

FORMAT_1 = Path(__file__).parent / "fixtures" / "format-1"


def pairs(results):
    return results.folds.groupby(["dataset", "method"], sort=False).size().to_dict()


def test_a_finished_run_fits_and_draws_nothing_again(study, fits, no_figures, tmp_path):
    study()
    assert (len(fits()), len(no_figures)) == (3, 1)
    study()
    assert (len(fits()), len(no_figures)) == (0, 1)
    (tmp_path / "out" / "summary.csv").unlink()
    assert len(study().summary) == 1
    assert (len(fits()), len(no_figures)) == (0, 2)


def test_a_change_recomputes_only_what_it_touches(study, fits, toy):
    data = toy.toy()
    study()
    fits()
    other = replace(data, bags=Bags([data.bags[0] + 1e-9, *data.bags[1:]]))
    for options, expected in [
        ({"methods": ["centroid", "centroid:pause=0.001"]}, 3),
        ({"repeats": 2}, 3),
        ({"seed": 1}, 3),
        ({"datasets": other}, 3),
        ({"datasets": replace(data, name="renamed")}, 0),
        ({}, 0),
    ]:
        study(**options)
        assert len(fits()) == expected, options


def test_damaged_fits_are_made_again(study, fits, tmp_path):
    first, second, _ = study().folds["key"]
    (tmp_path / "out" / ".fits" / f"{first}.json").write_text('{"format": 1, "par')
    (tmp_path / "out" / ".fits" / f"{second}.npz").write_bytes(b"")
    fits()
    assert len(study().instances) == 24 * 4
    assert len(fits()) == 2


@pytest.mark.parametrize("keep_store", [True, False])
def test_a_second_run_adds_to_the_first(study, tmp_path, same_tables, keep_store):
    study(scenarios="gaps")
    if not keep_store:
        shutil.rmtree(tmp_path / "out" / ".fits")
    study(methods="dice", scenarios="gaps")
    study(methods=["centroid", "dice"], scenarios="gaps", out=tmp_path / "at once")
    same_tables(tmp_path / "out", tmp_path / "at once")


def test_unequal_folds_stand_apart_and_can_be_taken_up_again(study):
    study()
    assert pairs(study(methods="dice", folds=4)) == {("toy (earlier 1)", "centroid"): 3, ("toy", "dice"): 4}
    results = study(methods="majority")
    assert pairs(results) == {("toy", "centroid"): 3, ("toy", "majority"): 3, ("toy (earlier 2)", "dice"): 4}
    assert results.info["datasets"].keys() == {"toy", "toy (earlier 2)"}
    assert results.info["datasets"]["toy (earlier 2)"]["part_of"] == "toy"
    assert results.predictions.groupby(["dataset", "method"]).size().tolist() == [24] * 3


def test_scenarios_from_another_seed_stand_apart(study):
    study((), scenarios="gaps")
    table = study((), "dice", scenarios="gaps", seed=1).scenarios
    assert table.groupby(["scenario", "method"]).size().to_dict() == {
        ("gaps", "dice"): 4,
        ("gaps (earlier 1)", "centroid"): 4,
    }


def test_results_are_replaced_only_where_the_store_keeps_them(study, tmp_path):
    study()
    assert pairs(study(folds=4)) == {("toy", "centroid"): 4}
    shutil.rmtree(tmp_path / "out" / ".fits")
    assert pairs(study(folds=2)) == {("toy (earlier 1)", "centroid"): 4, ("toy", "centroid"): 2}


@pytest.mark.parametrize("name", ["summary.csv", "run.json", "report.html", "figures/mine.png"])
def test_other_peoples_files_are_not_overwritten(study, tmp_path, name):
    path = tmp_path / "out" / name
    path.parent.mkdir(parents=True)
    path.write_text("{}")
    with pytest.raises(InputError, match="would overwrite"):
        study()
    assert [file for file in (tmp_path / "out").rglob("*") if file.is_file()] == [path]
    assert path.read_text() == "{}"


def test_format_1_is_read_and_added_to(study, tmp_path):
    shutil.copytree(FORMAT_1, tmp_path / "out")
    (tmp_path / "out" / "fits").rename(tmp_path / "out" / ".fits")
    results = study(methods="dice", folds=2)
    assert pairs(results) == {("toy", "centroid"): 2, ("toy", "dice"): 2}
    saved = Store(tmp_path / "out").load(results.folds["key"][0])
    assert (
        saved.predicted
        == results.predictions.query("method == 'centroid' and fold == 0")["predicted"].tolist()
    )
    assert held_out_bag(tmp_path / "out", "007").coords.shape == (4, 2)


def test_a_newer_format_is_left_alone(study, tmp_path, fits):
    study()
    fits()
    path = tmp_path / "out" / "run.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 2}))
    with pytest.raises(ReportError, match="format 2"):
        study(seed=1)
    assert fits() == []


def test_ids_and_labels_stay_as_typed(study, toy, tmp_path):
    data = toy.toy()
    ids = np.array(["001", "01", "1", "NA", "1e5", "=cmd()", "-1", *(f"x{n}" for n in range(17))])
    data = replace(data, ids=ids, labels=np.array(["=cmd()", "<script>"])[data.labels], positive=None)
    study(data)
    table = study(data, "dice").predictions.query("method == 'centroid'")
    assert dict(zip(table["bag_id"], table["label"], strict=True)) == dict(zip(ids, data.labels, strict=True))
    assert {"score_=cmd()", "score_<script>"} <= set(table)


def test_the_instance_table_is_capped_but_the_store_is_whole(study, toy, tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "INSTANCE_CAP", 10)
    data, table = toy.toy(), study().instances
    assert table.groupby("bag_id").size().tolist() == [4, 4]
    assert "1" in set(table["label"])
    for position, bag_id in enumerate(data.ids):
        bag = held_out_bag(tmp_path / "out", bag_id)
        assert bag.coords.tolist() == data.coords[position].tolist()
        assert bag.scores == pytest.approx(data.bags[position].sum(axis=1))
    with pytest.raises(InputError, match="no bag_id '7'"):
        held_out_bag(tmp_path / "out", "7")


def test_instances_are_not_scored_without_labels_or_coordinates(study, toy, tmp_path):
    assert study(replace(toy.toy(), instance_labels=None, coords=None)).instances.empty
    assert not list((tmp_path / "out").rglob("*.npz"))


def test_a_failed_attempt_does_not_replace_the_same_fit_done_earlier(study, tmp_path):
    done = study(methods="centroid:pause=0.2", folds=2)
    shutil.rmtree(tmp_path / "out" / ".fits")
    again = study(methods="centroid:pause=0.2", folds=2, time_limit=0.01)
    assert again.errors
    assert again.folds.equals(done.folds) and again.predictions.equals(done.predictions)


def test_a_run_that_fails_supersedes_nothing(study):
    study(methods="centroid:pause=0.2", folds=2)
    results = study(methods="centroid:pause=0.2", folds=2, seed=1, time_limit=0.01)
    assert results.summary.set_index("dataset")["n_ok"].to_dict() == {"toy (earlier 1)": 2, "toy": 0}


def test_two_versions_of_a_method_never_share_a_name(study, toy):
    both = [toy.toy(), replace(toy.toy(), name="other")]
    study(both, {"mine": "centroid"})
    results = study(both[0], {"mine": "dice"})
    assert set(pairs(results)) == {("toy", "mine"), ("other", "mine (earlier 1)")}
    assert set(results.predictions["method"]) == set(results.info["methods"]) == {"mine", "mine (earlier 1)"}
    whole = {("toy", "mine"): 3, ("other", "mine"): 3}
    assert pairs(study(both[0], {"mine": "centroid"})) == whole
    study(both[0], {"mine": "dice"})
    results = study(both[1], {"mine": "dice"})
    assert pairs(results) == whole and list(results.info["methods"]) == ["mine"]


def test_the_settings_are_true_of_every_dataset(study, toy):
    study()
    results = study(replace(toy.toy(), name="other"), folds=2, seed=1)
    assert results.info["settings"] == {"seed": "0 (toy), 1 (other)", "protocol": "standard"}


def test_the_terminal_averages_no_scenario_over_some_of_its_levels(study, tmp_path, capfd):
    study((), scenarios=["gaps", "beach:concepts=2"], repeats=1)
    study((), "dice", scenarios="beach:concepts=3", repeats=1)
    print_leaderboard(read_run(tmp_path / "out"))
    rows = [line.split() for line in capfd.readouterr().out.splitlines()]
    assert {row[0]: row[-1] for row in rows[-2:]} == {"centroid": "-", "dice": "-"}
