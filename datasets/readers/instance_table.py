"""A table with one row per instance."""

import re
from typing import Any

import numpy as np

from .. import limits
from ..errors import InputError, listing
from ..labels import positive_class
from ..options import Options
from . import names
from .identifiers import (
    counts_within_bags,
    is_cellprofiler_link,
    is_named_as_id,
    is_old_index,
    is_row_number,
    numbers_bags,
)
from .instances import Instances
from .numbers import is_text, read_numbers
from .roles import Roles, find_roles
from .table import Column, Table
from .text import fold, merge_spellings, parse_labels

MOST_CATEGORIES = 64

_ROUNDED = re.compile(r"\d[.,]\d{1,5}E\+[1-9]\d")


def table_instances(table: Table, options: Options, bag_first_label_last: bool = False) -> Instances:
    roles = find_roles(table, options, bag_first_label_last)
    rows = labelled_rows(table, roles, options)
    axes = [column for pattern in names.COORDS for column in roles.named(pattern)]
    if len(axes) == 2:
        rows.coords = read_numbers(table, axes).T
        roles.free = [column for column in roles.free if column not in axes]
    ignored = rows.notes["ignored_columns"]
    features, titles, numbers = _features(table, roles.free, rows.owners, ignored)
    rows.features = features.T
    if table.named:
        rows.names = titles
    else:
        rows.notes["feature_numbers"] = numbers
    return rows


def labelled_rows(table: Table, roles: Roles, options: Options) -> Instances:
    """Everything but the features."""
    assert roles.bag is not None
    table.refuse_blanks(roles.bag, "bag id")
    _refuse_rounded_ids(table, roles.bag)
    ids = roles.bag.distinct
    if fold(ids[-1]) in ("total", "sum", "grand total") and (roles.bag.codes == len(ids) - 1).sum() == 1:
        raise InputError(f"Row {table.rows[roles.bag.codes.argmax()]} holds totals. Remove it.")
    rows = Instances(None, roles.bag.codes, ids, None)
    if roles.label is not None and roles.label is not roles.instance_label:
        rows.labels = _labels(table, roles.label, options)
    if roles.instance_label is not None:
        _add_instance_labels(rows, roles.instance_label, options)
    if roles.group is not None:
        rows.groups = read_patients(table, roles.group, roles.bag)
    rows.notes = table_notes(table, roles, options)
    if len({name.casefold() for name in ids}) < len(ids):
        rows.notes["messages"].append("Some bag ids differ only in letter case. They are different bags.")
    return rows


def table_notes(table: Table, roles: Roles, options: Options) -> dict[str, Any]:
    ignored = {column.title: "dropped on request" for column in roles.dropped}
    messages = list(table.messages)
    if roles.label and options.label_column is None and not names.is_label(roles.label.key):
        messages.append(f"The labels were taken from column {roles.label}; --label-column picks another.")
    return {"columns": roles.titles(), "ignored_columns": ignored, "messages": messages}


def read_patients(table: Table, column: Column, bag: Column) -> np.ndarray:
    """`NA` is a gap, unless the patient is named after a bag of that id."""
    if (gaps := column.missing_labels).any():
        gaps &= np.array(column.texts) != np.array(bag.texts)
        table.refuse_gaps(column, gaps, "patient", "Fill it in, or do without patients: --drop-column.")
    _refuse_rounded_ids(table, column)
    return merge_spellings(column.texts)


def _refuse_rounded_ids(table: Table, column: Column) -> None:
    """Excel saves a long number as 1.23457E+11, which makes one id of several."""
    for code, text in enumerate(column.distinct):
        if _ROUNDED.fullmatch(text):
            raise InputError(
                f"Row {table.rows[(column.codes == code).argmax()]}, column {column} holds {text}, an id "
                "that a spreadsheet has rounded. Export the column again, formatted as text."
            )


def _labels(table: Table, column: Column, options: Options) -> np.ndarray | None:
    if column.missing_labels.any() and not options.require_labels:
        return None
    table.refuse_gaps(column, column.missing_labels, "label")
    return parse_labels(column.texts)


def _add_instance_labels(rows: Instances, column: Column, options: Options) -> None:
    """Sets `marks`, and the bags' labels too if there are none. Blank cells are unknown."""
    known = ~column.missing_labels
    if not known.any() and (rows.labels is not None or not options.require_labels):
        return
    values = parse_labels(np.array(column.distinct)[column.codes[known]].tolist())
    if values.dtype.kind == "U":
        positive = values == _positive_word(rows, values, known, column, options)
    elif len(np.unique(values)) == 2:
        same_classes = rows.labels is None or set(rows.labels.tolist()) == set(values.tolist())
        positive = values == positive_class(values, options.positive if same_classes else None)
    else:
        positive = values > 0
    rows.marks = np.full(len(known), -1)
    rows.marks[known] = positive
    if set(values.tolist()) == {-1, 0, 1}:
        rows.marks[np.flatnonzero(known)[values == -1]] = -1
        known = rows.marks >= 0
    if rows.labels is None and known.all():
        # The positive class wins even where it is the smaller number or the earlier word.
        two = len(np.unique(values)) == 2
        holds = np.bincount(rows.owners, positive)[rows.owners] > 0
        rows.labels = np.where(holds, values[positive.argmax()], values[positive.argmin()]) if two else values
        rows.label_is_maximum = True
    elif rows.labels is None and options.require_labels:
        raise InputError(f"Column {column} leaves instances unlabelled, so bags need a --label-column.")


def _positive_word(
    rows: Instances, words: np.ndarray, known: np.ndarray, column: Column, options: Options
) -> str:
    """The word that the user named, else the only one that some class of bags never holds."""
    distinct = np.unique(words).tolist()
    found = [
        word
        for word in distinct
        if options.positive is not None and fold(word) == fold(str(options.positive))
    ]
    if not found and rows.labels is not None:
        labels = rows.labels[known]
        found = [word for word in distinct if len(set(labels[words == word])) < len(set(labels))]
    if len(found) != 1:
        raise InputError(
            f"Cannot tell which of {listing(distinct)} in column {column} is positive. "
            "Name it with --positive, or leave the column out with --drop-column."
        )
    return found[0]


def _features(
    table: Table, columns: list[Column], owners: np.ndarray, ignored: dict[str, str]
) -> tuple[np.ndarray, list[str], list[int]]:
    """The (features, rows) values with their names and column numbers. Fills `ignored` with the rest."""
    numeric, nominal = [], []
    for column in columns:
        if reason := _not_a_feature(table, column):
            ignored[column.title] = reason
        else:
            (nominal if column.is_nominal else numeric).append(column)
    limits.check(len(table) * len(columns), limits.DENSE_VALUES, "values")
    values = read_numbers(table, numeric)
    counters = [_counter(column, each, owners) for column, each in zip(numeric, values, strict=True)]
    if any(counters):
        ignored |= {each.title: what for each, what in zip(numeric, counters, strict=True) if what}
        numeric = [each for each, what in zip(numeric, counters, strict=True) if not what]
        values = values[[not what for what in counters]]
    if not numeric and not nominal:
        raise InputError(
            "No column holds features. A table of slide labels goes with its folder: FOLDER --labels TABLE."
        )
    for column in numeric:
        if names.is_label(column.key) and column.is_discrete:
            raise InputError(
                f"Column {column} looks like a second label, which must not be a feature. "
                f"Leave it out with --drop-column {column}, or pass it as --instance-label-column."
            )
    titles = [column.title for column in numeric]
    for column in nominal:
        table.refuse_blanks(column, "value")
        values = np.vstack([values, np.array(column.categories)[:, None] == np.array(column.texts)])
        titles += [f"{column.title}={category}" for category in column.categories]
    return values, titles, [column.number for column in numeric]


def _counter(column: Column, values: np.ndarray, owners: np.ndarray) -> str | None:
    if is_row_number(values) or counts_within_bags(values, owners) or is_old_index(column, values):
        return "row numbers"
    return "bag numbers" if numbers_bags(values, owners) else None


def _not_a_feature(table: Table, column: Column) -> str | None:
    if column.is_blank:
        return "empty"
    is_index = table.named and not column.name and column.number == 1
    if is_index or is_named_as_id(column) or is_cellprofiler_link(column, table):
        return "ids"
    if column.is_nominal:
        return (
            "ids"
            if len(column.categories) > MOST_CATEGORIES or len(column.distinct) == len(table) > 2
            else None
        )
    return "text" if is_text(column) else None
