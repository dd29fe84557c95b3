"""Saves the files of docs/extending.md, and runs its commands."""

import re
import runpy
import shlex
from pathlib import Path

from milbench.report.tables import read_csv

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "extending.md").read_text(encoding="utf-8")


def test_the_examples_work(command, no_figures, tmp_path, capfd):
    files = re.findall(r"```python\n# (\S+)\n(.*?)```", PAGE, re.DOTALL)
    assert len(files) == PAGE.count("```python")
    for name, code in files:
        (tmp_path / name).write_text(code, encoding="utf-8")

    for line in "".join(re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)).splitlines():
        program, *arguments = shlex.split(line)
        if program == "python":
            summary = runpy.run_path(arguments[0], run_name="__main__")["results"].summary
        else:
            status, output, errors = command(*arguments)
            assert status == 0, output + errors

    summaries = [summary, *map(read_csv, tmp_path.glob("runs/*/summary.csv"))]
    accuracy = {row.method: row.accuracy for table in summaries for row in table.itertuples()}
    assert all(
        accuracy[name] > 0.7 for name in ("median-match", "quantiles:levels=5", "instance-forest", "linear")
    )
