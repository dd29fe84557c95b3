"""Rows of instances gathered into bags. Every single-file format ends here."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .. import limits
from ..bags import Bags, dense
from ..dataset import Dataset
from ..errors import InputError, listing
from ..labels import positive_class
from ..options import Options

FEWEST_BAGS_FOR_A_CODE = 6  # with fewer, a real feature can follow the label by chance


@dataclass
class Instances:
    """One entry per instance in each array but `ids`.

    Attributes:
        features: a NumPy or SciPy sparse array.
        owners: the position in `ids` of each instance's bag.
        labels: None for unlabelled data.
        label_is_maximum: the format labels instances, and a bag takes the maximum.
        marks: 1, 0, or -1 for unknown; `Dataset.instance_labels` to be.
    """

    features: Any
    owners: np.ndarray
    ids: list[str]
    labels: np.ndarray | None
    names: list[str] | None = None
    label_is_maximum: bool = False
    groups: np.ndarray | None = None
    marks: np.ndarray | None = None
    coords: np.ndarray | None = None
    notes: dict[str, Any] = field(default_factory=dict)


def gather(rows: Instances, options: Options) -> Dataset:
    """Bags in order of first appearance, each with its rows in their order."""
    rows.features = _stored(rows.features)
    order = np.argsort(rows.owners, kind="stable")
    ends = np.bincount(rows.owners).cumsum()
    starts = np.concatenate([[0], ends[:-1]])
    scattered = (np.diff(order) != 1).any()

    def by_bag(values: Any) -> Any:
        values = values[order] if scattered else values
        return [values[start:end] for start, end in zip(starts, ends, strict=True)]

    notes = rows.notes | ({"feature_names": rows.names} if rows.names else {})
    labels = np.full(len(rows.ids), "")
    if rows.labels is not None:
        labels = _bag_labels(rows, rows.labels, order[starts], options)
        for truth in (labels[rows.owners], rows.labels) if rows.label_is_maximum else (rows.labels,):
            _refuse_copies(rows.features, truth, "label", len(rows.ids), notes)
    if rows.marks is not None:
        _refuse_copies(rows.features, rows.marks, "instance label", len(rows.ids), notes)
    groups = rows.groups
    if groups is not None:
        groups = _one_per_bag(rows, groups, order[starts], "patients", "Give each bag an id of its own.")
    return Dataset(
        "",
        Bags(by_bag(rows.features)),
        labels,
        np.array(rows.ids, dtype=str),
        groups,
        instance_labels=None if rows.marks is None else by_bag(rows.marks.astype(np.int8)),
        coords=None if rows.coords is None else by_bag(rows.coords),
        notes=notes,
    )


def refuse_label_copies(data: Dataset) -> None:
    """For bags whose labels came later, from a table of their own."""
    _refuse_copies(data.bags.stacked(), data.labels.repeat(data.bags.sizes), "label", len(data), data.notes)


def drop_numbered(rows: Instances, options: Options) -> Instances:
    """Applies the column options to a format whose features have numbers and no other columns."""
    if any(
        column is not None
        for column in (
            options.bag_column,
            options.label_column,
            options.group_column if options.require_labels else None,
            options.instance_label_column,
        )
    ):
        raise InputError("This format has no columns to choose among; only --drop-column applies.")
    width = rows.features.shape[1]
    unknown = [
        each for each in options.drop_columns if not (str(each).isdecimal() and 0 < int(each) <= width)
    ]
    if unknown:
        raise InputError(f"There is no column {listing(unknown)}. The features are numbered 1 to {width}.")
    if options.drop_columns:
        kept = np.delete(np.arange(width), [int(each) - 1 for each in options.drop_columns])
        rows.features = _stored(rows.features)[:, kept]
        rows.notes["feature_numbers"] = (kept + 1).tolist()
    return rows


def _stored(features: Any) -> Any:
    """Dense, unless it is sparse and very wide."""
    count, width = features.shape
    if not count or not width:
        raise InputError(f"There are no {'features' if count else 'instances'}.")
    if isinstance(features, np.ndarray):
        return np.ascontiguousarray(features, np.float32 if features.dtype == np.float32 else np.float64)
    from scipy import sparse

    limits.check(width, limits.SPARSE_FEATURES, "features")
    if width > limits.DENSE_FEATURES:
        return sparse.csr_array(features, dtype=np.float64)
    limits.check(count * width, limits.DENSE_VALUES, "values")
    return features.astype(np.float64, copy=False).toarray(order="C")


def _bag_labels(rows: Instances, labels: np.ndarray, first: np.ndarray, options: Options) -> np.ndarray:
    """Where the format labels instances and they differ, keeps them as `marks` and takes the maximum."""
    if rows.label_is_maximum and (labels[first][rows.owners] != labels).any():
        positive = positive_class(labels, options.positive)
        if positive is not None and rows.marks is None:
            rows.marks = labels == positive
        if positive is not None or labels.dtype.kind != "U":  # words have no maximum of their own
            ranks = labels if positive is None else labels == positive
            return labels[np.lexsort((ranks, rows.owners))[np.bincount(rows.owners).cumsum() - 1]]
    advice = "If that column labels instances, pass it as --instance-label-column."
    return _one_per_bag(rows, labels, first, "labels", advice)


def _one_per_bag(
    rows: Instances, values: np.ndarray, first: np.ndarray, what: str, advice: str
) -> np.ndarray:
    differs = values[first][rows.owners] != values
    if differs.any():
        bag = rows.owners[differs.argmax()]
        found = listing(np.unique(values[rows.owners == bag]))
        raise InputError(f"Bag {rows.ids[bag]!r} has different {what}: {found}. {advice}")
    return values[first]


def _refuse_copies(features: Any, truth: np.ndarray, what: str, bags: int, notes: dict[str, Any]) -> None:
    """A feature that the label fixes, be it a copy, a code or an indicator, would flatter every score."""
    classes, first, codes = np.unique(truth, return_index=True, return_inverse=True)
    if len(classes) < 2:
        return
    last = len(truth) - 1 - np.unique(truth[::-1], return_index=True)[1]
    heads, tails = features[first], features[last]
    varies = _flat(heads.min(axis=0)) != _flat(heads.max(axis=0))
    recodable = bags >= max(FEWEST_BAGS_FOR_A_CODE, 2 * len(classes))
    for feature in np.flatnonzero(varies & (_flat(abs(heads - tails).max(axis=0)) == 0)):
        of_class = _flat(heads[:, [feature]])
        if (recodable or of_class.tolist() == classes.tolist()) and np.array_equal(
            _flat(features[:, [feature]]), of_class[codes]
        ):
            known = notes.get("feature_names") or notes.get("feature_numbers")
            name = repr(known[feature]) if known else feature + 1
            raise InputError(f"Column {name} repeats the {what}. Leave it out with --drop-column {name}.")


def _flat(values: Any) -> np.ndarray:
    return np.ravel(dense(values))
