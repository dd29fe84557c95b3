import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd

from milbench.datasets import DATASETS, load

DOCS = Path(__file__).resolve().parents[2] / "docs"


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / "your-data.md").read_text("utf-8"), re.DOTALL)


def test_the_example_table_is_read(write):
    data = load(write(blocks("text")[0]))
    assert (data.bags.sizes.tolist(), data.bags.n_features, data.groups.tolist()) == ([2, 1], 2, ["P7", "P3"])


def test_the_commands_run(tmp_path):
    for line in "".join(blocks("bash")).splitlines():
        command = [sys.executable, "-m", "benchmarks", *shlex.split(line)[1:]]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
    assert (tmp_path / "runs/mine/report.html").is_file()
    predicted = pd.read_csv(tmp_path / "predictions.csv", dtype=str)["predicted"]
    assert (predicted == load(tmp_path / "new.csv").labels.astype(str)).mean() > 0.9


def test_the_python_example_runs():
    names = {}
    exec(blocks("python")[0], names)
    assert (names["results"].summary["accuracy"] > 0.9).all()


def test_the_table_of_datasets_matches_the_catalogue(shared):
    page = (DOCS / "datasets.md").read_text("utf-8")
    rows = re.findall(r"^\| `([\w-]+)` \| ([\d,]*\d)[^|]*\| ([\d,]+) \| (\d+) \|", page, re.MULTILINE)
    assert len(rows) == 14 and {row[0] for row in rows} <= set(DATASETS)
    for name, *counts in rows:
        bags = load(name, offline=True).bags
        assert counts == [f"{count:,}" for count in (len(bags), bags.sizes.sum(), bags.n_features)]
