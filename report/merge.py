"""Joining runs that used the same folds, so that a new method meets a finished study."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from .errors import ReportError
from .files import replace_file
from .run import EXAMPLES, FIT_KEY, FORMAT, INSTANCES, PREDICTIONS, Run, read_info, read_run
from .summary import derived_tables
from .tables import write_csv
from .wording import count, listing

_SAME_AUC = 1e-3  # another processor can change the last digits of a score


@dataclass
class _Part:
    """What one run brings. `renamed` holds its methods that an earlier run has with other results."""

    run: Run
    name: str
    predictions: pd.DataFrame
    renamed: dict[str, str]

    def rename(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(method=table["method"].replace(self.renamed))


def merge_runs(folders: Sequence[str | Path], out: str | Path) -> None:
    """Write the tables of all `folders` as one run in `out`. The folders themselves are left as they are.

    Where two runs share a dataset, its data and folds must be equal, and the repeats that both have are
    kept. A method that two runs have with different predictions is kept twice, under two names.
    """
    runs, out = [read_run(folder) for folder in folders], Path(out)
    parts = _name_parts(runs)
    _check_destination(out, parts)
    datasets, notes = _join_datasets(runs)
    notes += _rename_rivals(parts)

    fits = pd.concat(
        [part.rename(part.run.folds).assign(part=part.name) for part in parts], ignore_index=True
    )
    limits = {name: about["repeats"] for name, about in datasets.items() if "repeats" in about}
    fits = fits.loc[~(fits["repeat"] >= fits["dataset"].map(limits.get).astype(float))]
    fits = fits.sort_values("status", key=lambda status: status != "ok", kind="stable")
    fits = fits.drop_duplicates(FIT_KEY).sort_index()
    folds = fits.drop(columns="part")
    tables = {
        PREDICTIONS: _rows_of(fits, parts, [part.predictions for part in parts]),
        INSTANCES: _rows_of(fits, parts, [part.run.table(INSTANCES) for part in parts]),
        EXAMPLES: _first_examples(runs),
        "folds.csv": folds,
        **derived_tables(folds),
    }
    out.mkdir(parents=True, exist_ok=True)
    # Written first, so that an interrupted merge is recognised and can be run again.
    replace_file(out / "run.json", json.dumps(_join_info(parts, datasets, notes), indent=2).encode())
    for name, table in tables.items():
        write_csv(table, out / name)


def _name_parts(runs: list[Run]) -> list[_Part]:
    parts = []
    for number, run in enumerate(runs, start=1):
        if not (run.folder / PREDICTIONS).is_file():
            raise ReportError(f"{run.folder} cannot be merged: it has no {PREDICTIONS}.")
        name = run.folder.resolve().name
        taken = any(part.name == name for part in parts)
        parts.append(_Part(run, f"{name}-{number}" if taken else name, run.table(PREDICTIONS), {}))
    return parts


def _check_destination(out: Path, parts: list[_Part]) -> None:
    """Only an empty folder may be written to, or an earlier merge of the same runs and no others."""
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    earlier = read_info(out / "run.json") if (out / "run.json").is_file() else {}
    commands = {command for part in parts for command in part.run.info["commands"]}
    if earlier.get("merged_from") != [part.name for part in parts] or set(earlier["commands"]) - commands:
        raise ReportError(f"{out} is not empty. Merge into a new folder, so that nothing is overwritten.")


def _join_datasets(runs: list[Run]) -> tuple[dict[str, dict[str, Any]], list[str]]:
    """Each dataset as the run with the fewest repeats describes it, and a note on what that cuts."""
    holders: dict[str, list[Run]] = {}
    for run in runs:
        for name in run.folds["dataset"].unique():
            holders.setdefault(name, []).append(run)
    datasets, cut = {}, {}
    for name, sharing in holders.items():
        shortest = min(sharing, key=lambda run: len(run.about(name).get("split_checksums", ())))
        for run in sharing:
            if run is not shortest:
                _check_same_folds(name, shortest, run)
        datasets[name] = shortest.about(name)
        if any(run.about(name).get("repeats") != datasets[name].get("repeats") for run in sharing):
            cut.setdefault(datasets[name]["repeats"], []).append(name)
    notes = [
        f"The merged runs share only {count(repeats, 'repeat')} of {listing(names, 6)}, so no more count."
        for repeats, names in cut.items()
    ]
    return datasets, notes


def _check_same_folds(name: str, shortest: Run, other: Run) -> None:
    first, second = shortest.about(name), other.about(name)
    refusal = f"Cannot merge {shortest.folder} and {other.folder}"
    if not (first.get("split_checksums") and second.get("split_checksums")):
        raise ReportError(f"{refusal}: run.json does not record the folds of {name}.")
    if first.get("checksum") != second.get("checksum"):
        raise ReportError(f"{refusal}: their {name} is not the same data, labels and positive class.")
    if first["split_checksums"] != second["split_checksums"][: len(first["split_checksums"])]:
        designs = (
            f"{count(run.about(name).get('folds', 0), 'fold')} from seed {run.info['settings'].get('seed')}"
            for run in (shortest, other)
        )
        advice = "Run again with the same --folds, --seed and --splits."
        raise ReportError(f"{refusal}: their folds of {name} differ ({' against '.join(designs)}). {advice}")


def _rename_rivals(parts: list[_Part]) -> list[str]:
    """Rename each method whose predictions differ from an earlier run's, and say so."""
    notes = []
    key, shown = [*FIT_KEY, "bag_id"], [*FIT_KEY, "bag_id", "predicted"]
    for position, part in enumerate(parts):
        for earlier in parts[:position]:
            both = earlier.rename(earlier.predictions.loc[:, shown]).merge(part.predictions[shown], on=key)
            fits = earlier.rename(earlier.run.folds).merge(part.run.folds, on=FIT_KEY)
            relabelled = both.loc[both["predicted_x"] != both["predicted_y"], "method"]
            reordered = fits.loc[(fits["auc_x"] - fits["auc_y"]).abs() > _SAME_AUC, "method"]
            for method in dict.fromkeys([*relabelled.unique(), *reordered.unique()]):
                part.renamed[method] = f"{method} ({part.name})"
                notes.append(
                    f"{method} predicts differently in {earlier.name} and {part.name}; both are kept."
                )
    return notes


def _rows_of(fits: pd.DataFrame, parts: list[_Part], tables: list[pd.DataFrame]) -> pd.DataFrame:
    """From each run's table, the rows of the fits that were taken from that run."""
    kept = [
        part.rename(table).merge(fits.loc[fits["part"] == part.name, FIT_KEY], on=FIT_KEY)
        for part, table in zip(parts, tables, strict=True)
        if len(table)
    ]
    return pd.concat(kept, ignore_index=True) if kept else tables[0]


def _first_examples(runs: list[Run]) -> pd.DataFrame:
    examples = runs[0].table(EXAMPLES)
    for run in runs[1:]:
        table = run.table(EXAMPLES)
        new = table.loc[~table["dataset"].isin(examples["dataset"])]
        if len(new):
            examples = pd.concat([examples, new], ignore_index=True) if len(examples) else new
    return examples


def _join_info(parts: list[_Part], datasets: dict[str, Any], notes: list[str]) -> dict[str, Any]:
    infos = [part.run.info for part in parts]
    if any(info["machine"] != infos[0]["machine"] for info in infos):
        notes = [*notes, "The merged runs were made on different machines, so their times do not compare."]
    methods, scenarios, unavailable = {}, {}, {}
    for part, info in zip(parts, infos, strict=True):
        methods = methods | {part.renamed.get(name, name): about for name, about in info["methods"].items()}
        scenarios |= info["scenarios"]
        unavailable |= {name: reason for name, reason in info["unavailable"].items() if name not in datasets}
    return {
        "format": FORMAT,
        "merged_from": [part.name for part in parts],
        "newcomers": _newcomers(parts),
        "commands": list(dict.fromkeys(command for info in infos for command in info["commands"])),
        **{key: _side_by_side(parts, key) for key in ("settings", "versions", "machine", "caps")},
        "unavailable": unavailable,
        "notes": list(dict.fromkeys([*(note for info in infos for note in info["notes"]), *notes])),
        "datasets": datasets,
        "methods": methods,
        "scenarios": scenarios,
    }


def _newcomers(parts: list[_Part]) -> list[str]:
    """The methods that the run with the most methods lacks. The report says where they stand."""
    names = [part.rename(part.run.folds)["method"].unique().tolist() for part in parts]
    established = max(names, key=len)
    return list(dict.fromkeys(name for run in names for name in run if name not in established))


def _side_by_side(parts: list[_Part], key: str) -> dict[str, Any]:
    """One mapping of run.json for all runs. Where they disagree, each value stands with its run's name."""
    joined = {}
    for name in dict.fromkeys(name for part in parts for name in part.run.info[key]):
        values = {part.name: part.run.info[key][name] for part in parts if name in part.run.info[key]}
        first, *rest = values.values()
        agreed = all(value == first for value in rest)
        joined[name] = first if agreed else ", ".join(f"{value} ({run})" for run, value in values.items())
    return joined
