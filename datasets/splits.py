"""Splits that the user brings, audited before they are used."""

import re
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .dataset import Dataset
from .errors import InputError, listing
from .readers.files import plain_name, reading, suffix
from .readers.matching import match_ids


class Split(NamedTuple):
    """Positions of bags. `val` may be empty."""

    train: np.ndarray
    val: np.ndarray
    test: np.ndarray


def read_splits(source: str | Path, dataset: Dataset, skip_unusable: bool = False) -> list[Split]:
    """One split per file, such as CLAM's `splits_0.csv`, in the order of their numbers.

    A bag or patient in two parts of a split is refused. So is an id that matches no bag, unless
    loading skipped that bag or `skip_unusable` is set.
    """
    from .readers.split_files import read_parts

    source = Path(source).expanduser()
    with reading(source):
        files = _split_files(source) if source.is_dir() else [source]
    splits = []
    for file in files:
        with reading(file):
            split = _positions(read_parts(file), dataset, skip_unusable)
            _audit(split, dataset)
        splits.append(split)
    return splits


def _split_files(folder: Path) -> list[Path]:
    """CLAM writes each split three times: as ids, as `_bool` and as a `_descriptor` of counts."""
    from .readers.tables import TABLES

    tables = {plain_name(file).stem: file for file in sorted(folder.iterdir()) if suffix(file) in TABLES}
    stems = [stem for stem in tables if not stem.endswith("_descriptor") and not stem.startswith((".", "~"))]
    stems = [stem for stem in stems if re.search("split|fold", stem, re.IGNORECASE)] or stems
    stems = [stem for stem in stems if not (stem.endswith("_bool") and stem.removesuffix("_bool") in tables)]
    if not stems:
        raise InputError("The folder holds no split files, such as splits_0.csv.")
    stems.sort(key=lambda stem: ([int(number) for number in re.findall(r"\d+", stem)], stem))
    return [tables[stem] for stem in stems]


def _positions(parts: dict[str, list[str]], dataset: Dataset, skip_unusable: bool) -> Split:
    bag_of: dict[str, int | None] = dict.fromkeys(dataset.notes.get("skipped", {}))
    bag_of |= {name: position for position, name in enumerate(dataset.ids.tolist())}
    slides = dataset.notes.get("slides_of_patient", {})
    bag_of |= {slide: bag_of.get(patient) for patient in slides for slide in slides[patient]}
    typed = list(dict.fromkeys(name for names in parts.values() for name in names))
    matched = match_ids(typed, list(bag_of))
    unknown = [name for name in typed if name not in matched and name != "NA"]  # R pads with NA
    if unknown and not skip_unusable:
        raise InputError(
            f"{len(unknown):,} of its {len(typed):,} ids match no bag, or more than one: {listing(unknown)}. "
            f"Bags have ids such as {listing(dataset.ids[:3])}. To go on without them, pass --skip-unusable."
        )
    bags = list(bag_of.values())
    found = ({bags[matched[name]] for name in parts[part] if name in matched} for part in Split._fields)
    return Split(*(np.array(sorted(at for at in part if at is not None), dtype=np.int64) for part in found))


def _audit(split: Split, dataset: Dataset) -> None:
    for part in ("train", "test"):
        if not len(getattr(split, part)):
            raise InputError(f"It has no bags under {part}.")
    for what, names in (("Bags", dataset.ids), ("Patients", dataset.groups)):
        if names is None:
            continue
        for first, second in combinations(Split._fields, 2):
            shared = np.intersect1d(names[getattr(split, first)], names[getattr(split, second)])
            if len(shared):
                raise InputError(f"{what} in both {first} and {second} ({len(shared):,}): {listing(shared)}.")
