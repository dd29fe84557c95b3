"""What `run` returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ..report.run import INSTANCES, PREDICTIONS, read_run
from ..report.tables import read_csv


@dataclass(frozen=True, repr=False)
class Results:
    """The tables of a result folder, each named after its file.

    Attributes:
        info: the content of run.json.
        errors: the traceback or reason of each distinct failure in this run, by what failed.
        folder: where the tables and the report are; None if they were not kept.
    """

    summary: pd.DataFrame
    scenarios: pd.DataFrame
    folds: pd.DataFrame
    predictions: pd.DataFrame
    instances: pd.DataFrame
    info: dict[str, Any]
    errors: dict[str, str]
    folder: Path | None

    @staticmethod
    def read(folder: Path, errors: dict[str, str]) -> "Results":
        run = read_run(folder)
        summary, scenarios = read_csv(folder / "summary.csv"), read_csv(folder / "scenarios.csv")
        predictions, instances = run.table(PREDICTIONS), run.table(INSTANCES)
        return Results(summary, scenarios, run.folds, predictions, instances, run.info, errors, folder)

    def __repr__(self) -> str:
        counts = self.folds["status"].value_counts()
        return f"Results({', '.join(f'{count} fits {status}' for status, count in counts.items())})"
