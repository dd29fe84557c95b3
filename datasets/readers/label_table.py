"""A table with one row per bag: its id, its label and perhaps its patient."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..dataset import Dataset
from ..errors import InputError, listing
from ..options import Options
from . import names
from .files import reading
from .frames import object_cells, read_frame
from .instance_table import read_patients, table_notes
from .matching import match_ids
from .roles import Roles, given_roles, only, undecided
from .table import Column, Table
from .tables import read_table
from .text import fold, parse_labels

SKIP_ADVICE = "To go on without them, pass --skip-unusable."


@dataclass(frozen=True)
class LabelTable:
    """What the table says of the bags it matched. `skipped` gives the reason for each id left out."""

    labels: dict[str, Any]
    groups: dict[str, str] | None
    skipped: dict[str, str]
    notes: dict[str, Any]

    def apply(self, data: Dataset) -> Dataset:
        data = data.subset(np.flatnonzero([name in self.labels for name in data.ids.tolist()]))
        ids = data.ids.tolist()
        notes = data.notes | {"skipped": data.notes.get("skipped", {}) | self.skipped}
        notes["columns"] = self.notes["columns"] | {
            role: title for role, title in data.notes.get("columns", {}).items() if title and role != "label"
        }
        notes["messages"] = data.notes.get("messages", []) + self.notes["messages"]
        groups = data.groups if self.groups is None else np.array([self.groups[name] for name in ids])
        return replace(data, labels=np.array([self.labels[name] for name in ids]), groups=groups, notes=notes)


def read_labels(source: Any, ids: Sequence[str], options: Options) -> LabelTable:
    """`source` is a file, a DataFrame, or a mapping from id to label."""
    is_file = isinstance(source, str | PathLike)
    with reading(source if is_file else "The label table"):
        table = read_table(Path(source).expanduser(), options) if is_file else _in_memory(source)
        roles = _roles(table, ids, options)
        assert roles.bag is not None and roles.label is not None
        table.refuse_blanks(roles.bag, "id")
        matched = {text: ids[position] for text, position in match_ids(roles.bag.distinct, ids).items()}
        skipped = _unmatched(roles.bag.distinct, matched, ids, options)
        missing = roles.label.missing_labels
        if not options.skip_unusable:
            table.refuse_gaps(roles.label, missing, "label", SKIP_ADVICE)
        typed, texts = roles.bag.texts, roles.label.texts
        rows = [row for row, text in enumerate(typed) if text in matched and not missing[row]]
        if not rows:
            raise InputError(f"Column {roles.label} has no labels.")
        owners = [matched[typed[row]] for row in rows]
        labels = _by_id(owners, parse_labels([texts[row] for row in rows]), "labels")
        groups = roles.group and _by_id(owners, _patients(table, roles.group, roles.bag, rows), "patients")
        skipped |= {name: "no label" for name in matched.values() if name not in labels}
        return LabelTable(labels, groups, skipped, _notes(table, roles, options))


def _roles(table: Table, ids: Sequence[str], options: Options) -> Roles:
    roles = given_roles(table, options)
    roles.bag = roles.bag or roles.take(_id_column(roles, ids))
    roles.label = roles.label or roles.take(only(roles.named(*names.LABEL), "label"))
    roles.group = roles.group or roles.take(only(roles.patients(), "group"))
    roles.label = roles.label or roles.take(_last_column_left(table, roles))
    return roles


def _notes(table: Table, roles: Roles, options: Options) -> dict[str, Any]:
    notes = table_notes(table, roles, options)
    if roles.group is None and (unused := [column for column in roles.free if column.name]):
        notes["messages"].append(
            f"None of {listing(unused)} was taken as the patient; --group-column names it."
        )
    return notes


def _in_memory(source: Any) -> Table:
    if hasattr(source, "columns"):
        return read_frame(source)
    if not (isinstance(source, Mapping) or hasattr(source, "to_frame")) or not len(source):
        raise InputError("Expected a file, a DataFrame, or a dict from bag id to label.")
    ids, labels = zip(*source.items(), strict=True)
    return Table(
        [Column("bag", 1, object_cells(ids)), Column("label", 2, object_cells(labels))],
        np.arange(len(ids)) + 1,
    )


def _id_column(roles: Roles, ids: Sequence[str]) -> Column:
    """The best match among columns named like an id; else the one column of unique values that matches."""

    @cache
    def matched(column: Column) -> dict[str, int]:
        return match_ids(column.distinct, ids)

    def matches(column: Column) -> int:
        return len(matched(column))

    slides, patients = roles.named(*names.BAG), roles.patients()
    if slides:
        best = max(slides, key=matches)
        # Bare numbers, such as a running number beside the slide's, can each match every file.
        rivals = [each for each in slides if matches(each) == matches(best)]
        if len({tuple(map(matched(each).get, each.texts)) for each in rivals}) > 1:
            raise undecided("bag", rivals)
        # Files named after patients. Where ids are bare numbers, chance matches must not decide that.
        return best if matches(best) else max([best, *patients], key=matches)
    unique = [each for each in roles.free if len(each.distinct) == len(each.codes) and matches(each)]
    found = [each for each in unique if each.name and not each.key.startswith("unnamed")] or unique
    column = only(found or patients, "bag")
    if column is None:
        raise InputError(
            f"No column holds the bags' ids, such as {listing(ids, 3)}. Name it with --bag-column."
        )
    return column


def _last_column_left(table: Table, roles: Roles) -> Column:
    def could_be_label(column: Column) -> bool:
        is_id = names.ROW_ID.fullmatch(column.key) or len(set(map(fold, column.distinct))) == len(table) > 3
        return column.is_discrete and not is_id

    candidates = list(filter(could_be_label, roles.free))
    if len(candidates) != 1:
        raise undecided("label", candidates or roles.free)
    return candidates[0]


def _unmatched(
    typed: list[str], matched: dict[str, str], ids: Sequence[str], options: Options
) -> dict[str, str]:
    rows = [text for text in typed if text not in matched]
    found = set(matched.values())
    bags = [name for name in ids if name not in found]
    if (rows or bags) and not (matched and options.skip_unusable):
        parts = [f"{len(matched):,} of its {len(typed):,} ids match one of the {len(ids):,} bags."]
        parts += [f"In the table alone ({len(rows):,}): {listing(rows)}."] if rows else []
        parts += [f"Not in the table ({len(bags):,}): {listing(bags)}."] if bags else []
        raise InputError(
            " ".join([*parts, SKIP_ADVICE if matched else "--bag-column names the column of ids."])
        )
    return dict.fromkeys(rows, "no features") | dict.fromkeys(bags, "not in the label table")


def _patients(table: Table, patient: Column, bag: Column, rows: list[int]) -> np.ndarray:
    parts = [Column(column.name, column.number, column.cells.take(rows)) for column in (patient, bag)]
    return read_patients(Table(parts, table.rows[rows]), *parts)


def _by_id(owners: list[str], values: np.ndarray, what: str) -> dict[str, Any]:
    by_id: dict[str, Any] = {}
    for owner, value in zip(owners, values.tolist(), strict=True):
        if by_id.setdefault(owner, value) != value:
            raise InputError(f"{owner!r} has different {what}: {by_id[owner]}, {value}.")
    return by_id
