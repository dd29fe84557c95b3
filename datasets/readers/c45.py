"""C4.5: rows of bag, features and class in a `.data` file, and perhaps their names in a `.names` file."""

import re
from pathlib import Path

from ..errors import InputError
from ..options import Options
from .files import plain_name, read_text
from .instance_table import table_instances
from .instances import Instances
from .roles import could_label, repeats
from .table import Column, Table
from .tables import read_delimited

_COMMENT = re.compile(r"\|.*")
_CLOSING_STOP = re.compile(r"\.[ \t]*$", re.MULTILINE)


def read_c45(path: Path, options: Options) -> Instances:
    if path.suffix == ".names":
        path = path.with_suffix(".data")
    table = read_delimited(_statements(path), options, spaces=True)
    if table.named:
        return table_instances(table, options)
    names = path.with_name(plain_name(path).stem + ".names")
    if names.is_file():
        _name_columns(table, names)
    rows = table_instances(table, options, bag_first_label_last=table.named or _fits_c45(table))
    rows.label_is_maximum = True
    return rows


def _fits_c45(table: Table) -> bool:
    """Other layouts go by this suffix too. Read as C4.5, their last feature would become the class."""
    if len(table.columns) < 3:
        return False
    first, second, last = table.columns[0], table.columns[1], table.columns[-1]
    label_first = repeats(second) and could_label(first, second) and not could_label(last, first)
    return len(last.distinct) <= max(2, len(first.distinct) / 2) and not label_first


def _statements(path: Path) -> str:
    return _CLOSING_STOP.sub("", _COMMENT.sub("", read_text(path)))


def _name_columns(table: Table, path: Path) -> None:
    """The file lists the classes, then `name: type` or `name: value, value` for each other column."""
    lines = [line for line in _statements(path).splitlines() if line.strip()]
    if not lines or ":" in lines[0] or not any(re.search(r":\s*continuous\s*$", line) for line in lines):
        return  # many a .names file is only prose
    attributes = [line.split(":", 1) for line in lines if ":" in line]
    if len(attributes) + 1 != len(table.columns):
        declared = f"{path.name} declares {len(attributes)} columns and a class"
        raise InputError(f"{declared}, but the rows have {len(table.columns)} cells.")
    columns = []
    for column, (name, kind) in zip(table.columns, [*attributes, ("class", "")], strict=True):
        categories = [value.strip() for value in kind.split(",")] if "," in kind else []
        if kind.strip() != "ignore":
            columns.append(Column(name.strip(), column.number, column.cells, categories))
    table.columns, table.named = columns, True
