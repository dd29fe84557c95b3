"""A result folder, checked and read."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from .errors import ReportError
from .families import FAMILIES
from .summary import MEASURES
from .tables import read_csv

FORMAT = 1
FIT_KEY = ["dataset", "method", "repeat", "fold"]
PREDICTIONS, INSTANCES, EXAMPLES = "predictions.csv.gz", "instances.csv.gz", "examples.csv.gz"

_COLUMNS = {
    "folds.csv": [*FIT_KEY, "family", "status", "accuracy"],
    PREDICTIONS: [*FIT_KEY, "bag_id", "label", "predicted"],
    INSTANCES: [*FIT_KEY, "bag_id", "score", "label", "x", "y"],
    EXAMPLES: ["dataset", "bag_id", "label", "x", "y", "kind"],
}
_MAPPINGS = ("settings", "versions", "machine", "caps", "unavailable", "datasets", "methods", "scenarios")
_LISTS = ("commands", "notes", "merged_from", "newcomers")
_OPTIONAL_TEXT = ("reason", "params", "scenario", "parameter", "level")


@dataclass(frozen=True)
class Run:
    """`info` is run.json and `folds` is folds.csv, each with its optional parts filled in."""

    folder: Path
    info: dict[str, Any]
    folds: pd.DataFrame

    def table(self, name: str) -> pd.DataFrame:
        """One of the large tables; without rows if the run has none."""
        present = (self.folder / name).exists()
        return _read_table(self.folder / name) if present else pd.DataFrame(columns=_COLUMNS[name])

    def about(self, dataset: str) -> dict[str, Any]:
        return self.info["datasets"].get(dataset, {})


def read_run(folder: str | Path) -> Run:
    folder = Path(folder)
    for name in ("run.json", "folds.csv"):
        if not (folder / name).is_file():
            raise ReportError(f"{folder} is not the result folder of a run: it has no {name}.")
    return Run(folder, read_info(folder / "run.json"), _read_folds(folder / "folds.csv"))


def read_info(path: Path) -> dict[str, Any]:
    try:
        info = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise ReportError(f"Cannot read {path}: {error}") from None
    version = info.get("format") if isinstance(info, dict) else None
    if not isinstance(version, int):
        raise ReportError(f"{path} has no format version, so milbench did not write it.")
    if version > FORMAT:
        raise ReportError(f"{path} has format {version}, and this milbench reads up to {FORMAT}. Upgrade it.")
    return {key: {} for key in _MAPPINGS} | {key: [] for key in _LISTS} | info


def _read_table(path: Path) -> pd.DataFrame:
    table = read_csv(path)
    if missing := [column for column in _COLUMNS[path.name] if column not in table]:
        raise ReportError(f"{path} lacks these columns: {', '.join(missing)}.")
    return table


def _read_folds(path: Path) -> pd.DataFrame:
    folds = _read_table(path)
    absent = dict.fromkeys(_OPTIONAL_TEXT, "") | dict.fromkeys((*MEASURES, "n_train", "n_test"), float("nan"))
    folds = folds.assign(**{name: value for name, value in absent.items() if name not in folds})
    for column in ("repeat", "fold", "n_train", "n_test", *MEASURES):
        if not pd.api.types.is_numeric_dtype(folds[column]):
            raise ReportError(f"{path}: the column {column} holds something other than numbers.")
    if unknown := sorted(set(folds["family"]) - set(FAMILIES)):
        raise ReportError(f"{path}: the family {unknown[0]!r} is not one of {', '.join(FAMILIES)}.")
    for dataset, method, repeat, fold in folds.loc[folds.duplicated(FIT_KEY), FIT_KEY].to_numpy()[:1]:
        raise ReportError(f"{path} lists {method} on {dataset} twice for repeat {repeat}, fold {fold}.")
    return folds
