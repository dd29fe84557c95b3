"""Adding a run to the tables of a result folder, beside whatever earlier runs left there."""

import json
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

from ..report.files import replace_file
from ..report.run import EXAMPLES, INSTANCES, PREDICTIONS, read_run
from ..report.summary import derived_tables
from ..report.tables import write_csv
from ..report.wording import listing
from .manifest import PLUGIN_FAILED
from .store import HIDDEN, Store

# Results are comparable where their datasets agree in all of these.
_CONDITIONS = ("checksum", "split_checksums", "seed", "protocol")
_PAIR = ["dataset", "method"]
_OTHER_MACHINE = "This folder was filled on more than one machine, so its times may not compare."


@dataclass
class Ledger:
    """run.json, and the tables from which all else derives, by file name."""

    info: dict[str, Any]
    tables: dict[str, pd.DataFrame]

    @staticmethod
    def read(folder: Path) -> "Ledger | None":
        finish_writing(folder)
        if not (folder / "run.json").exists():
            return None
        run = read_run(folder)
        tables = {name: run.table(name) for name in (PREDICTIONS, INSTANCES, EXAMPLES)}
        return Ledger(run.info, {"folds.csv": run.folds} | tables)

    def write(self, folder: Path) -> None:
        """All files change or none does: they are made aside, and moved in once the last is whole."""
        folds, staging = self.tables["folds.csv"], folder / HIDDEN / "tables"
        staging.mkdir(exist_ok=True)
        for name, table in (self.tables | derived_tables(folds)).items():
            write_csv(table, staging / name)
        replace_file(staging / "run.json", json.dumps(self.info, indent=2).encode())
        finish_writing(folder)

    def add(self, new: "Ledger", store: Store) -> list[str]:
        """Take in a later run. Returns notes on the earlier results that do not compare with it."""
        notes = self._set_aside(new, store) + self._separate_versions(new)
        new = self._without_setbacks(new)
        for name, table in new.tables.items():
            redone = table if name == EXAMPLES else new.tables["folds.csv"]
            self.tables[name] = _joined(self.tables[name], table, redone)
        old, info = self.info, new.info
        merged = {key: old[key] | info[key] for key in ("datasets", "methods", "scenarios", "unavailable")}
        merged["commands"] = list(dict.fromkeys([*old["commands"], *info["commands"]]))
        lasting = [note for note in old["notes"] if not note.startswith(PLUGIN_FAILED)]
        moved = [_OTHER_MACHINE] if old["machine"] != info["machine"] else []
        merged["notes"] = list(dict.fromkeys([*lasting, *moved, *info["notes"]]))
        merged["unavailable"] = {
            n: why for n, why in merged["unavailable"].items() if n not in merged["datasets"]
        }
        merged["settings"] = _common_settings(old["settings"], info["settings"], merged["datasets"])
        self.info = info | merged
        return notes

    def _without_setbacks(self, new: "Ledger") -> "Ledger":
        """`new`, less each dataset and method with a fit that it failed at and this ledger has finished."""
        before, now = self.tables["folds.csv"], new.tables["folds.csv"]
        finished = before.loc[before["status"] == "ok"].reindex(columns=[*_PAIR, "key"]).astype(str)
        setbacks = now.loc[now["status"] != "ok", [*_PAIR, "key"]].merge(finished)
        spared = {
            name: _without(table, setbacks, _PAIR) for name, table in new.tables.items() if name != EXAMPLES
        }
        return Ledger(new.info, new.tables | spared)

    def _separate_versions(self, new: "Ledger") -> list[str]:
        """Keep a method's name for its present code. Other code's results go by another until redone."""
        methods, now, notes = self.info["methods"], new.info["methods"], []
        names: dict[str, str] = {}
        for name, about in list(methods.items()):
            own = about.get("was", name)
            if own in now and about.get("code") == now[own]["code"]:
                names[name] = own
            elif name in now:
                names[name] = next(kept for n in count(1) if (kept := f"{name} (earlier {n})") not in methods)
                methods[names[name]] = about | {"was": name}
        versions = {name: about["was"] for name, about in methods.items() if "was" in about}
        if not versions:
            return []
        fits = new.tables["folds.csv"].drop_duplicates(_PAIR)
        redone = pd.concat(
            fits.loc[fits["method"] == own].assign(method=name) for name, own in versions.items()
        )
        for file in self.tables.keys() - {EXAMPLES}:
            rows = self.tables[file].assign(method=self.tables[file]["method"].replace(names))
            self.tables[file] = _without(rows, redone, _PAIR)
        folds = self.tables["folds.csv"]
        for name, own in versions.items():
            if not (left := folds.loc[folds["method"] == name, "dataset"].unique().tolist()):
                del methods[name]
            elif own in now:
                notes.append(
                    f'{own} has changed. Until run again on {listing(left, 3)}, it is "{name}" there.'
                )
        return notes

    def _set_aside(self, new: "Ledger", store: Store) -> list[str]:
        """Free each dataset name under which this ledger holds results from other data, folds or seeds."""
        datasets, notes = self.info["datasets"], []
        generation = 1 + max((about.get("earlier", 0) for about in datasets.values()), default=0)
        for name, about in new.info["datasets"].items():
            if name not in datasets or self._agree(datasets[name], about):
                continue
            twins = [n for n, old in datasets.items() if old.get("was") == name and self._agree(old, about)]
            before = f"{name} was run here before with other data, folds, seed or protocol."
            if self._is_superseded(name, new, store):
                self.tables = {file: rows.loc[rows["dataset"] != name] for file, rows in self.tables.items()}
                notes.append(f"{before} The tables now show this run; the earlier fits stay saved.")
            else:
                kept = self._rename(name, f"{name} (earlier {generation})", generation)
                notes.append(f'{before} Those results are now under "{kept}".')
            for twin in twins[:1]:
                self._move_rows(twin, name, about["scenario"])
                del datasets[twin]
        return notes

    def _agree(self, old: dict[str, Any], new: dict[str, Any]) -> bool:
        return all(old.get(key, self.info["settings"].get(key)) == new[key] for key in _CONDITIONS)

    def _is_superseded(self, name: str, new: "Ledger", store: Store) -> bool:
        """Whether the new run redoes all that was done, and the store could bring the earlier fits back."""
        before, now = (part.tables["folds.csv"] for part in (self, new))
        before = before.loc[(before["dataset"] == name) & (before["status"] == "ok")]
        now = now.loc[now["dataset"] == name]
        finished = set(now["method"]) - set(now.loc[now["status"] != "ok", "method"])
        covered = set(before["method"]) <= finished
        alike = self.info["datasets"][name].get("design") == new.info["datasets"][name]["design"]
        return alike and covered and "key" in before and all(str(key) in store for key in before["key"])

    def _rename(self, name: str, kept: str, generation: int) -> str:
        about = self.info["datasets"].pop(name)
        scenario = about.get("scenario") and f"{about['scenario']} (earlier {generation})"
        if scenario:
            self.info["scenarios"][scenario] = self.info["scenarios"].get(about["scenario"], {})
        changes = {"was": name, "earlier": generation, "scenario": scenario}
        self.info["datasets"][kept] = about | changes | {"part_of": about.get("part_of") or name}
        self._move_rows(name, kept, scenario)
        return kept

    def _move_rows(self, name: str, to: str, scenario: str | None) -> None:
        folds = self.tables["folds.csv"]
        self.tables["folds.csv"] = folds.assign(
            scenario=folds["scenario"].mask(folds["dataset"] == name, scenario or "")
        )
        for file, rows in self.tables.items():
            self.tables[file] = rows.assign(dataset=rows["dataset"].mask(rows["dataset"] == name, to))


def _common_settings(old: dict[str, Any], new: dict[str, Any], datasets: dict[str, Any]) -> dict[str, Any]:
    """The settings that hold for the whole folder. Unequal seeds or protocols stand with their datasets."""
    settings = {key: value for key, value in new.items() if old.get(key) == value}
    for key in ("seed", "protocol"):
        users: dict[Any, list[str]] = {}
        for name, about in datasets.items():
            users.setdefault(about.setdefault(key, old.get(key)), []).append(name)
        apart = ", ".join(f"{value} ({listing(names, 3)})" for value, names in users.items())
        settings[key] = apart if len(users) > 1 else new[key]
    return settings


def finish_writing(folder: Path) -> None:
    """Move in a whole set of new tables, or discard a partial one."""
    staging = folder / HIDDEN / "tables"
    whole = (staging / "run.json").is_file()
    for path in sorted(staging.glob("*"), key=lambda path: path.name == "run.json"):
        if whole and path.suffix != ".tmp":
            path.replace(folder / path.name)
        else:
            path.unlink()


def _without(table: pd.DataFrame, rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """`table`, less what matches one of `rows` in `keys`."""
    unwanted = list(set(rows.loc[:, keys].itertuples(index=False, name=None)))
    return table.loc[~pd.MultiIndex.from_frame(table.loc[:, keys]).isin(unwanted)] if unwanted else table


def _joined(old: pd.DataFrame, new: pd.DataFrame, redone: pd.DataFrame) -> pd.DataFrame:
    """`new`, and the rows of `old` whose dataset and method were not `redone`, grouped by dataset."""
    kept = _without(old, redone, [key for key in _PAIR if key in new])
    if kept.empty or new.empty:
        return new if kept.empty else kept
    both = pd.concat([kept, new], ignore_index=True)
    unused = [name for name in both if str(name).startswith("score_") and both[name].isna().to_numpy().all()]
    place = {
        name: n for n, name in enumerate(dict.fromkeys([*old["dataset"].unique(), *new["dataset"].unique()]))
    }
    return both.drop(columns=unused).sort_values(
        "dataset", key=lambda names: names.map(place.get), kind="stable"
    )
