"""Runs the examples of docs/pathology.md."""

import re
import shlex
from pathlib import Path

from milbench.report.tables import read_csv

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "pathology.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_the_examples_work(command, no_figures):
    usage, aggregator = blocks("python")
    Path("soft_max.py").write_text(aggregator, encoding="utf-8")
    plugin = "milbench predict external --plugin soft_max.py --test-labels external/labels.csv"
    lines = "".join(blocks("sh")).splitlines()
    lines += [f"{plugin} --train cohort --method soft-max-pool --save own --out trained.csv"]
    lines += [f"{plugin} --model own --out loaded.csv"]
    for line in lines:
        status, output, errors = command(*shlex.split(line)[1:])
        assert status == 0, output + errors
    exec(usage, {})

    assert Path("held-out.png").is_file() and Path("new.png").is_file()
    loaded = read_csv("loaded.csv")
    assert loaded.equals(read_csv("trained.csv"))
    for table in (loaded, read_csv("new.csv")):
        assert (table.predicted == loaded.label).mean() > 0.85
