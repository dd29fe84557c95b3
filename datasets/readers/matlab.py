"""The MATLAB layouts of the field's benchmarks."""

import pickle
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

from .. import limits
from ..bags import dense
from ..errors import InputError, listing
from ..options import Options
from .files import parsing, read_bytes
from .instances import Instances, drop_numbered
from .table import Column, strings
from .text import parse_labels

EXPORT = (
    "In MATLAB, put one row per instance in `features`, `bag_ids` and `labels`, then run "
    "save('data.mat', 'features', 'bag_ids', 'labels', '-v7')."
)
_LOADMAT = """
import io, pickle, sys
from scipy.io import loadmat
pickle.dump(loadmat(io.BytesIO(sys.stdin.buffer.read())), sys.stdout.buffer)
"""


def read_matlab(path: Path, options: Options) -> Instances:
    content = read_bytes(path)
    if content.startswith(b"MATLAB 7.3"):
        raise InputError(f"MATLAB's version 7.3 format is not read. {EXPORT}")
    with parsing("a MATLAB file"):
        rows = _recognise(_variables(content), options)
    return drop_numbered(rows, options)


def _variables(content: bytes) -> dict[str, Any]:
    """Read in another process, because a damaged file can crash SciPy's reader outright."""
    child = subprocess.run([sys.executable, "-P", "-c", _LOADMAT], input=content, capture_output=True)
    if child.returncode:
        complaint = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ValueError(complaint.partition(": ")[2] or "it is damaged.")
    return {name: value for name, value in pickle.loads(child.stdout).items() if not name.startswith("__")}


def _sound(array: Any) -> Any:
    """A damaged sparse array would crash whatever touched it next."""
    if hasattr(array, "check_format"):
        array.check_format()
    return array


def _recognise(variables: dict[str, Any], options: Options) -> Instances:
    if {"features", "bag_ids"} <= variables.keys() and ("labels" in variables or not options.require_labels):
        return _rows(variables["features"], variables["bag_ids"], variables.get("labels"))
    found = {name: read for name, value in variables.items() if (read := _layout(value))}
    if len(found) > 1:
        raise InputError(f"The variables {listing(found)} each hold bags. Save one by itself.")
    for name, read in found.items():
        return read(variables[name])
    if any(type(value).__name__ == "MatlabOpaque" for value in variables.values()):
        raise InputError(
            f"This is a MATLAB object, which only MATLAB can open. Export it as arrays. {EXPORT}"
        )
    raise InputError(f"No known layout of bags among the variables {listing(variables, 10)}. {EXPORT}")


def _layout(value: Any) -> Any:
    if {"data", "nlab", "ident"} <= set(value.dtype.names or ()):
        return _prtools
    return _cells if value.dtype == object and value.ndim == 2 and value.shape[1] in (2, 3) else None


def _prtools(struct: np.ndarray) -> Instances:
    fields = dict(zip(struct.dtype.names or (), struct.item(0), strict=True))
    classes, current = fields["lablist"], 0
    if classes.dtype == object:  # several lists of classes; the last row says which is current
        current = int(classes[-1, 1].item()) - 1
        classes = classes[current, 0]
    numbers = fields["nlab"][:, current].astype(int)
    if numbers.min() < 1:
        raise InputError(f"Instance {numbers.argmin() + 1} has no label.")
    labels = np.array(_texts(classes))[numbers - 1]
    if set(labels) <= {"positive", "negative"}:
        labels = (labels == "positive").astype(int)
    return _rows(fields["data"], fields["ident"].flat[0]["milbag"], labels)


def _cells(cells: np.ndarray) -> Instances:
    """One row per bag: its instances, then its label."""
    bags = [dense(_sound(bag)) for bag in cells[:, 0]]
    for number, (bag, label) in enumerate(zip(bags, cells[:, 1], strict=True), 1):
        if not bag.size or bag.ndim != 2 or bag.shape[1] != bags[0].shape[1] or label.size != 1:
            raise InputError(f"Bag {number} is empty, differs in width from bag 1, or lacks a single label.")
    owners = np.repeat(np.arange(len(bags)), [len(bag) for bag in bags])
    rows = _rows(np.vstack(bags), owners + 1, np.array([label.item() for label in cells[:, 1]])[owners])
    last, labels = rows.features[:, -1], rows.labels
    assert labels is not None
    values = np.unique(last)
    highest = np.array([bag[:, -1].max() for bag in bags])[owners]
    # The last column may give the bag's label, or the instances' own, and as -1 where the bag has 0.
    follows_label = len(values) == 2 and np.array_equal(highest == values[1], labels == np.unique(labels)[-1])
    if np.array_equal(last, labels) or follows_label:
        rows.features = rows.features[:, :-1]
        rows.marks = None if np.array_equal(last, highest) else last == values[-1]
        rows.notes["ignored_columns"] = {f"column {bags[0].shape[1]}": "the label"}
    return rows


def _rows(features: Any, bags: Any, labels: Any) -> Instances:
    if features.dtype.kind not in "biuf" or features.ndim != 2:
        raise InputError("The features are not a matrix of real numbers.")
    count = features.shape[0]
    limits.check(count, limits.INSTANCES, "instances")
    owner = _per_instance(bags, count, "bag ids")
    rows = Instances(_sound(features), owner.codes, owner.distinct, None, label_is_maximum=True)
    if labels is not None:
        label = _per_instance(labels, count, "labels")
        if label.missing_labels.any():
            raise InputError(f"Instance {label.missing_labels.argmax() + 1} has no label.")
        rows.labels = parse_labels(label.texts)
    if "" in owner.distinct:
        raise InputError(f"Instance {owner.texts.index('') + 1} has no bag id.")
    return rows


def _per_instance(vector: Any, count: int, what: str) -> Column:
    if np.prod(vector.shape) != count:
        raise InputError(f"There are {count} instances, but the {what} have the shape {vector.shape}.")
    return Column(what, 0, strings(_texts(vector)))


def _texts(vector: Any) -> list[Any]:
    values = np.ravel(dense(_sound(vector))).tolist()
    values = [value.item() if isinstance(value, np.ndarray) else value for value in values]
    return [value.strip() if isinstance(value, str) else value for value in values]
