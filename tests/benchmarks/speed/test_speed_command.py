import json

import pytest
from typer.testing import CliRunner

from milbench.benchmarks.cli import app
from milbench.datasets import InputError


def speed(*arguments):
    return CliRunner().invoke(app, ["speed", "--small", *map(str, arguments)], catch_exceptions=False)


def test_rows_are_printed_and_saved_and_a_missing_peer_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("WEKA_JAR", str(tmp_path / "absent.jar"))
    result = speed("--only", "weka", "--only", "stumps", "--json", tmp_path / "speed.json")
    assert result.exit_code == 0
    assert "apt install weka" in result.output
    assert "of 1 targets met. Not measured in full: weka." in result.output
    saved = json.loads((tmp_path / "speed.json").read_text())
    (row,) = saved["benchmarks"]["stumps"]
    assert row["ratio"] == row["peer_seconds"] / row["seconds"]
    assert row["met"] == (row["ratio"] >= row["target"])
    assert (saved["format"], list(saved["missing"])) == (1, ["weka"])
    assert saved["machine"]["cores"] > 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--only stumps --only emdd", "Unknown benchmark 'emdd'. Try: emd"),
        ("--only large --method emd", "Unknown method"),
        ("--only stumps --method emd-svm", "--method needs"),
        ("--only stumps --json kept.json", "exists already"),
        ("--only stumps --json absent/speed.json", "does not exist"),
    ],
)
def test_bad_input_is_refused_before_any_timing(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "kept.json").write_text("mine")
    with pytest.raises(InputError, match=message):
        speed(*arguments.split())
    assert (tmp_path / "kept.json").read_text() == "mine"
