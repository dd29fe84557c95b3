import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from rich.console import Console
from sklearn.base import BaseEstimator

from milbench.benchmarks import leaderboard, terminal
from milbench.benchmarks.selection import Request, select
from milbench.benchmarks.settings import Settings
from milbench.benchmarks.suites import SUITES
from milbench.datasets import DATASETS
from milbench.methods import METHODS, register
from milbench.report.run import Run
from milbench.report.tables import read_csv


def test_from_a_generated_table_to_a_merged_report(command, tmp_path):
    assert command("generate", "separable", "--out", "mine.csv")[0] == 0
    status, output, _ = command("describe", "mine.csv", "--json")
    assert {"bags", "instances", "features", "classes", "groups"} <= json.loads(output).keys()
    assert "Bags" in command("describe", "mine.csv")[1]

    small = ("run", "--dataset", "mine.csv", "--folds", 2, "--jobs", 1)
    status, output, _ = command(*small, "--method", "simple-mi")
    assert status == 0
    assert all(word in output for word in ("simple-mi", "Balanced", "AUC", "positive class 1"))
    assert (tmp_path / "runs" / "mine" / "report.html").is_file()
    command(*small, "--method", "majority", "--out", "second")
    status, output, _ = command("report", "runs/mine", "second", "--out", "both")
    assert status == 0 and "= one class predicted" in output
    assert read_csv(tmp_path / "both" / "summary.csv")["method"].tolist() == ["simple-mi", "majority"]
    assert "overwrites nothing" in command("generate", "beach", "--out", "mine.csv")[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run", "Say what to run"),
        ("run --suite quik", "Try: quick"),
        ("run --dataset musk1 --method emd", "Unknown method 'emd'"),
        ("run --dataset absent.csv", "no such file"),
        ("run --dataset musk1 --method dbow:colour=red", "Its settings are"),
        ("run --dataset musk1 --method dbow:scaling=odd", "scaling must be one of"),
        ("run --dataset musk1 --method clam-sb --device abacus", "abacus"),
        ("run --scenario beach:sand=1", "sand"),
        ("run --dataset musk1 --folds 1", "--folds must be"),
        ("run --dataset musk1 --repeats 99999999", "at most"),
        ("run --dataset musk1 --jobs 0", "--jobs must be"),
        ("run --dataset musk1 --time-limit nan", "--time-limit must be"),
        ("run --dataset musk1 --positive maybe", "not among the labels"),
        ("run --dataset musk1 --test musk2 --folds 3", "Give one of them"),
        ("run --suite amores --test musk2", "exactly one --dataset"),
        ("run --dataset musk1 --plugin absent.py", "not a file"),
        ("report .", "not the result folder"),
        ("report a b", "--out"),
        ("check nonesuch", "Unknown method"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(command, tmp_path, arguments, message):
    status, output, errors = command(*arguments.split())
    assert (status, output, len(errors.splitlines())) == (2, "", 1)
    assert message in errors
    assert not list(tmp_path.iterdir())


def test_failed_fits_exit_with_1_and_users_text_is_not_markup(command, toy, no_figures):
    status, output, errors = command("run", "--dataset", "toy", "--method", "faulty", "--method", "centroid")
    assert status == 1
    assert errors.count("Traceback") == 1
    assert "faulty: 10 fits failed on toy. RuntimeError: [bold]out of ideas" in output
    assert terminal.printable("a\x1b[2Jb") == "a\\x1b[2Jb"


def test_an_unavailable_dataset_is_named_and_the_rest_runs(command, toy, no_figures, tmp_path):
    status, _, errors = command(
        "run", "--dataset", "remote", "--dataset", "toy", "--method", "dice", "--out", "out"
    )
    assert status == 0 and "remote is unavailable: There is no network." in errors
    assert json.loads((tmp_path / "out" / "run.json").read_text())["unavailable"] == {
        "remote": "There is no network."
    }
    assert command("run", "--dataset", "remote")[0] == 2


@pytest.mark.parametrize(
    ("kind", "name"),
    [("methods", "centroid"), ("datasets", "toy"), ("scenarios", "gaps"), ("suites", "quick")],
)
def test_list_shows_plugins(command, kind, name):
    plugin = ("--plugin", Path(__file__).parent / "fixtures" / "toy_plugin.py")
    assert name in command("list", kind, *plugin)[1]
    assert name in [row["name"] for row in json.loads(command("list", kind, "--json", *plugin)[1])]


def test_check_passes_a_good_method_and_fails_a_bad_one(command, toy):
    assert command("check", "majority")[0] == 0
    status, _, message = command("check", "faulty")
    assert status == 2 and "BaseEstimator" in message
    register("derived", family="ES")(type("Derived", (toy.Faulty, BaseEstimator), {}))
    status, output, _ = command("check", "derived:fault=raise")
    assert status == 1 and "FAILED" in output and "out of ideas" in output and "Traceback" in output


def test_help_and_lists_import_no_heavy_library():
    script = """
import sys
from milbench.benchmarks.cli import app
for words in ("--help", "run --help", "list methods", "list datasets", "list scenarios", "list suites"):
    app(words.split(), standalone_mode=False)
heavy = {"sklearn", "scipy.stats", "pandas", "torch", "numba", "matplotlib"}
sys.exit(" ".join(heavy & set(sys.modules)) or 0)
"""
    done = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def selected(suite=None, datasets=(), scenarios=(), methods=()):
    request = Request(suite, datasets, scenarios, methods, None, None, None, {"offline": True})
    entries = select(request, Settings(repeats=1)).entries
    return {trial.scenario or trial.name: [method.name for method in methods] for trial, methods in entries}


def test_suites_name_only_what_exists():
    for suite in SUITES.values():
        assert set(suite.methods or ()) <= set(METHODS) and set(suite.datasets or ()) <= set(DATASETS)
    assert len(set(SUITES["amores"].methods)) == 14


def test_datasets_and_methods_narrow_a_suite():
    assert selected("amores", ["musk1"]) == {"musk1": list(SUITES["amores"].methods)}
    assert selected("quick", methods=["dbow"]) == {name: ["dbow"] for name in ("musk1", "elephant", "beach")}
    assert sorted(selected(datasets=["musk1"])["musk1"]) == sorted(METHODS)


def test_plugins_join_suites_and_sweeps_that_take_them(toy):
    assert "centroid" in selected("quick")["musk1"]
    chosen = selected(scenarios=["witness-rate:rate=1.0", "gartner-exponent:rate=1.0"])
    assert "centroid" in chosen["witness-rate"]
    assert all(name.startswith("gartner-svm") for name in chosen["gartner-exponent"])


def test_the_full_leaderboard_fits_80_columns(monkeypatch, capsys):
    console = Console(width=80, markup=False)
    for module in (leaderboard, terminal):
        monkeypatch.setattr(module, "out", console)
    datasets = [name for name, entry in DATASETS.items() if not entry.part_of]
    index = pd.MultiIndex.from_product(
        [datasets, METHODS, [0], range(5)], names=["dataset", "method", "repeat", "fold"]
    )
    folds = index.to_frame(index=False).assign(status="ok", n_train=80, n_test=20, scenario="", reason="")
    folds["family"] = [METHODS[name].family for name in folds["method"]]
    folds["accuracy"] = np.where(
        folds["method"] == "dbow", 1, np.random.default_rng(0).uniform(0.5, 0.6, len(folds))
    )
    leaderboard.print_leaderboard(Run(Path(), {"datasets": {}}, folds))
    lines = capsys.readouterr().out.splitlines()
    assert max(map(len, lines)) <= 80
    assert sum(line.startswith("Method") for line in lines) == 2
    best = [word for line in lines if line.startswith("dbow ") for word in line.split()[1:]]
    assert best == ["ES", "100.0", *["100.0*"] * len(datasets)]
    assert sum(line.count("*") for line in lines) == len(datasets) + 1
    assert all(any(line.startswith(f"{name} ") for line in lines) for name in METHODS)
