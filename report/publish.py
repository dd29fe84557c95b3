"""Writing the report into a result folder."""

from pathlib import Path

import pandas as pd

from . import OUTPUTS
from .analysis import Analysis, analyse
from .figures.gallery import PASSING_FIGURES, draw_all
from .files import replace_file
from .render import render_all
from .run import read_run
from .tables import write_csv


def write_report(folder: str | Path) -> Path:
    """Draw the figures and write the documents from the tables in `folder`. Returns the page's path.

    Nothing is fitted, and the tables that are read are left as they are.
    """
    folder = Path(folder)
    analysis = analyse(read_run(folder))
    figures = draw_all(analysis)
    documents = render_all(analysis, {name: png for name, (png, _) in figures.items()})
    (folder / "figures").mkdir(exist_ok=True)
    for name, (png, pdf) in figures.items():
        replace_file(folder / "figures" / f"{name}.png", png)
        replace_file(folder / "figures" / f"{name}.pdf", pdf)
    tables = _tables(analysis)
    for name, table in tables.items():
        write_csv(table, folder / name)
    for name, text in documents.items():
        replace_file(folder / name, text.encode())
    _remove_outdated(folder, {*tables, *documents, "figures"}, set(figures))
    return folder / "report.html"


def _remove_outdated(folder: Path, outputs: set[str], figures: set[str]) -> None:
    """What an earlier report had and this one lacks would pass for current, such as one dataset's ROC."""
    for name in set(OUTPUTS) - outputs:
        (folder / name).unlink(missing_ok=True)
    for name in set(PASSING_FIGURES) - figures:
        for suffix in ("png", "pdf"):
            (folder / "figures" / f"{name}.{suffix}").unlink(missing_ok=True)


def _tables(analysis: Analysis) -> dict[str, pd.DataFrame]:
    study, tables = analysis.study, {}
    for ranking in study.rankings[:1]:
        rows = [
            (
                item.method,
                study.family[item.method],
                item.rank,
                item.mean,
                *item.record,
                item.nemenyi,
                item.holm_p,
            )
            for item in ranking.standings
        ]
        columns = ["method", "family", "mean_rank", "accuracy", "leader_wins", "ties", "leader_loses"]
        tables["ranks.csv"] = pd.DataFrame(rows, columns=[*columns, "nemenyi", "holm_p"])
        tables["pairs.csv"] = ranking.pairs()
    if analysis.mistakes:
        tables["always_wrong.csv"] = analysis.mistakes.always_wrong
    return tables
