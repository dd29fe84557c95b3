"""A folder with one feature file per slide."""

import os
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..bags import Bags
from ..dataset import Dataset
from ..errors import InputError, listing
from ..options import Options
from .bag_files import READERS, BagFile, FileBag, checked_bag
from .files import reading

CLAM_FOLDERS = ("h5_files", "pt_files")
# CLAM and TRIDENT keep other .h5 files beside the patch features.
OTHER_FOLDERS = ("patches", "slide_features", "__MACOSX", ".")
DEPTH = 4


def read_cohort(path: Path, labels: Any, options: Options) -> Dataset:
    """`path` is a folder, or one feature file. Each file is read once here, then left on disk."""
    with reading(path):
        files = _find_files(path) if path.is_dir() else {path.stem: path}
        if labels is None and options.require_labels:
            labels = path / "labels.csv"
            if not labels.is_file():
                raise InputError("Feature files need a table of labels: pass --labels TABLE.")
    if labels is None:
        return _checked_files(files, options)
    from .label_table import read_labels

    table = read_labels(labels, list(files), options)
    return table.apply(_checked_files({name: files[name] for name in files if name in table.labels}, options))


def _find_files(root: Path) -> dict[str, Path]:
    """By slide id, in order of id."""
    found: dict[str, Path] = {}
    for file in sorted(_walk(root, DEPTH), key=lambda file: (list(READERS).index(file.suffix.lower()), file)):
        other = found.setdefault(unicodedata.normalize("NFC", file.stem), file)
        if _home(other) != _home(file):
            folders = f"{other.parent} and {file.parent}"
            raise InputError(f"{file.stem} has features in both {folders}. Give the folder that you mean.")
    if not found:
        raise InputError(f"The folder holds no feature files ({listing(READERS)}).")
    return dict(sorted(found.items()))


def _walk(folder: Path, depth: int) -> list[Path]:
    entries = [Path(entry) for entry in os.scandir(folder) if not entry.name.startswith(".")]
    folders = [entry for entry in entries if entry.is_dir() and not entry.name.startswith(OTHER_FOLDERS)]
    clam = [entry for entry in folders if entry.name in CLAM_FOLDERS]
    files = [] if clam else [each for each in entries if each.suffix.lower() in READERS and not each.is_dir()]
    return files + [file for entry in clam or folders if depth for file in _walk(entry, depth - 1)]


def _home(file: Path) -> Path:
    return file.parent.parent if file.parent.name in CLAM_FOLDERS else file.parent


def _checked_files(files: dict[str, Path], options: Options) -> Dataset:
    slides: dict[str, tuple[FileBag, BagFile]] = {}
    faults: dict[str, str] = {}
    for name, path in files.items():
        try:
            slides[name] = _check(path)
        except (InputError, OSError) as error:
            faults[name] = str(error)
    for width, _ in Counter(bag.shape[1] for bag, _ in slides.values()).most_common(1):
        for name in [name for name, (bag, _) in slides.items() if bag.shape[1] != width]:
            faults[name] = f"It has {slides.pop(name)[0].shape[1]} features, and most files have {width}."
    if faults and not (slides and options.skip_unusable):
        lines = [f"  {files[name]}: {faults[name]}" for name in files if name in faults]
        advice = ["To go on without them, pass --skip-unusable."] if slides else []
        raise InputError(
            "\n".join([f"{len(faults)} of {len(files)} feature files are unusable:", *lines, *advice])
        )
    return _dataset(slides, faults)


def _check(path: Path) -> tuple[FileBag, BagFile]:
    """The lazy bag, and all else that the file holds."""
    content = checked_bag(path)
    return FileBag(path, content.features), replace(content, features=np.empty(0))


def _dataset(slides: dict[str, tuple[FileBag, BagFile]], faults: dict[str, str]) -> Dataset:
    bags, contents = zip(*slides.values(), strict=True)
    coords = [content.coords for content in contents]
    sizes = {content.patch_size for content in contents}
    notes: dict[str, Any] = {"format": "feature files", "skipped": faults}
    if len(sizes) == 1 and None not in sizes:
        notes["patch_size"] = sizes.pop()
    if any(content.in_micrometres for content in contents):
        notes["in_micrometres"] = True
    return Dataset(
        "",
        Bags(bags),
        np.full(len(bags), ""),
        np.array(list(slides)),
        instance_labels=_instance_labels(bags, contents),
        coords=None if any(each is None for each in coords) else coords,
        notes=notes,
    )


def _instance_labels(bags: Sequence[FileBag], contents: Sequence[BagFile]) -> list[np.ndarray] | None:
    """As in a table, -1 is unknown beside 0 and 1, and negative where the cohort has only -1 and 1."""
    stored = [content.instance_labels for content in contents]
    values = {value for each in stored if each is not None for value in np.unique(each).tolist()}
    if not values - {-1}:
        return None
    least = -1 if 0 in values else 0
    return [
        np.full(bag.shape[0], -1, np.int8) if each is None else each.clip(least)
        for bag, each in zip(bags, stored, strict=True)
    ]
