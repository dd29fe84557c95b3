"""Datasets as files that `load` reads back. Nothing that exists is overwritten."""

import csv
import gzip
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from .bags import dense
from .dataset import Dataset
from .errors import InputError, listing
from .readers.files import reading, suffix
from .readers.text import escape

SEPARATORS = {".csv": ",", ".tsv": "\t"}


def write_table(data: Dataset, path: str | Path) -> None:
    """One row per instance, as `.csv` or `.tsv`, gzipped if the name ends in `.gz`."""
    path = Path(path)
    if suffix(path) not in SEPARATORS:
        raise InputError(f"{path}: a table is written as .csv or .tsv, or either with .gz.")
    features = data.notes.get("feature_names") or [f"f{at + 1}" for at in range(data.bags.n_features)]
    header = ["bag_id", *(["patient_id"] if data.groups is not None else []), "label"]
    header += ["instance_label"] if data.instance_labels else []
    header += ["coord_x", "coord_y"] if data.coords else []
    with _new(path) as draft:
        _write_rows(draft, [*header, *map(escape, features)], _instance_rows(data))


def write_cohort(data: Dataset, folder: str | Path) -> None:
    """CLAM's layout: `h5_files/ID.h5`, written one bag at a time, and `labels.csv`."""
    import h5py

    ids = data.ids.tolist()
    unfit = [name for name in ids if not name or name.startswith(".") or set(name) & set("/\\\0")]
    if unfit or len({name.casefold() for name in ids}) < len(ids):
        raise InputError(f"Each bag id must make a file name of its own. {listing(unfit)}".strip())
    with _new(Path(folder)) as draft:
        (draft / "h5_files").mkdir(parents=True)
        for position, bag in enumerate(data.bags):
            with h5py.File(draft / "h5_files" / f"{ids[position]}.h5", "w") as file:
                file["features"] = dense(bag).astype(np.float32, copy=False)
                if data.coords:
                    file["coords"] = data.coords[position]
                    if data.notes.get("patch_size"):
                        name = "tile_size_um" if data.notes.get("in_micrometres") else "patch_size"
                        file["coords"].attrs[name] = data.notes["patch_size"]
                if data.instance_labels:
                    file["instance_labels"] = np.asarray(data.instance_labels[position], np.int8)
        columns = {"case_id": data.groups, "slide_id": data.ids, "label": data.labels}
        columns = {name: values for name, values in columns.items() if values is not None}
        rows = ([escape(str(value)) for value in row] for row in zip(*columns.values(), strict=True))
        _write_rows(draft / "labels.csv", list(columns), rows)


def _instance_rows(data: Dataset) -> Iterator[list[Any]]:
    per_bag = [values for values in (data.ids, data.groups, data.labels) if values is not None]
    for position, bag in enumerate(data.bags):
        shared = [escape(str(values[position])) for values in per_bag]
        marks = data.instance_labels and data.instance_labels[position]
        for row, features in enumerate(dense(bag).tolist()):
            mark = [] if marks is None else ["" if marks[row] < 0 else int(marks[row])]
            yield [*shared, *mark, *(data.coords[position][row].tolist() if data.coords else []), *features]


def _write_rows(path: Path, header: list[str], rows: Iterable[list[Any]]) -> None:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "wt", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=SEPARATORS[suffix(path)])
        writer.writerow(header)
        writer.writerows(rows)


@contextmanager
def _new(path: Path) -> Iterator[Path]:
    """A draft that takes the name `path` only once it is whole."""
    with reading(path):
        if path.exists() and not (path.is_dir() and not any(path.iterdir())):
            raise InputError("It exists already. Choose another name, or remove it first.")
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=".milbench-", dir=path.parent))
        try:
            draft = scratch / path.absolute().name
            yield draft
            draft.replace(path)
        finally:
            shutil.rmtree(scratch)
