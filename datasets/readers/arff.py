"""Weka's ARFF: relational (a row per bag) or flat (a row per instance), dense or sparse."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import arff
import numpy as np

from .. import limits
from ..errors import InputError
from ..options import Options
from . import names
from .delimited import split_cells
from .files import parsing, read_text
from .instance_table import labelled_rows, table_instances
from .instances import Instances
from .roles import find_roles
from .table import Column, Table, pc, strings
from .text import name_key

_FLAGS = re.IGNORECASE | re.MULTILINE
_DATA = re.compile(r"^[ \t]*@data[ \t]*$", _FLAGS)
_RELATIONAL = re.compile(r"^[ \t]*@attribute[ \t].*[ \t]relational[ \t]*$", _FLAGS)
_END = re.compile(r"^[ \t]*@end\b.*", _FLAGS)
_PLAIN_BAG = re.compile(r"""(["'])([-+.,0-9eE ]*\\n[-+.,0-9eE \\n]*)\1""")
_BAG = "milbench-bag"

Attribute = tuple[str, Any]  # a name, then a type or a list of nominal values


def read_arff(path: Path, options: Options) -> Instances:
    header, *data = _DATA.split(read_text(path), maxsplit=1)
    if not data:
        raise InputError("There is no @data line.")
    before, *rest = _RELATIONAL.split(header)
    if not rest:
        return _instances(_attributes(header), _data_lines(data[0]), options)
    inner, *after = _END.split(rest[0])
    if len(rest) > 1 or len(after) != 1:
        raise InputError("Expected one relational attribute, closed by @end.")
    outer = _attributes(f"{before}@attribute {_BAG} string\n{after[0]}")
    return _relational(outer, _attributes(f"@relation bag\n{inner}"), _data_lines(data[0]), options)


def _data_lines(text: str) -> str:
    return "\n".join(line for line in map(str.strip, text.split("\n")) if line and not line.startswith("%"))


def _attributes(header: str) -> list[Attribute]:
    with parsing("ARFF"):
        return arff.loads(re.sub(r"(?m)^[ \t]+|\t", " ", header) + "\n@data\n")["attributes"]


def _decode(width: int, data: str, return_type: int = arff.DENSE) -> Any:
    """Rows of strings. Numbers are read later, where ids stay as typed and errors name their cell."""
    header = "".join(f"@attribute a{number} string\n" for number in range(width))
    with parsing("ARFF"):
        try:
            return arff.loads(f"@relation data\n{header}@data\n{data}", return_type=return_type)["data"]
        except arff.ArffException as error:
            raise InputError(
                f"Row {error.line - width - 2} of the data does not fit the attributes."
            ) from None


def _relational(outer: list[Attribute], inner: list[Attribute], data: str, options: Options) -> Instances:
    plain: dict[str, str] = {}

    def lift(match: re.Match[str]) -> str:
        """Bags of plain numbers go around the library, which reads long strings slowly."""
        key = f"{_BAG}-{len(plain)}"
        plain[key] = match[2].replace("\\n", "\n")
        return key

    rows = _decode(len(outer), _PLAIN_BAG.sub(lift, data))
    at = [name for name, _ in outer].index(_BAG)
    bags = [_data_lines(plain.get(row[at], row[at] or "")) for row in rows]
    if "" in bags:
        raise InputError(f"The bag in row {bags.index('') + 1} of the data is empty.")
    owners = np.repeat(np.arange(len(bags)), [bag.count("\n") + 1 for bag in bags])
    columns = [
        _column(attribute, strings(row[place] for row in rows).take(owners))
        for place, attribute in enumerate(outer)
        if place != at
    ]
    if at == 0:
        columns.insert(0, Column("bag", 0, strings(range(1, len(bags) + 1)).take(owners)))
    if bags and len(columns[0].distinct) < len(bags):
        raise InputError(f"Two rows have the same bag id in {columns[0]}.")
    options = options if options.bag_column else replace(options, bag_column=columns[0].name)
    split = max(at, 1)
    return _instances(inner, "\n".join(bags), options, columns[:split], columns[split:])


def _instances(
    attributes: list[Attribute],
    data: str,
    options: Options,
    before: list[Column] | None = None,
    after: list[Column] | None = None,
) -> Instances:
    """`before` and `after` are the bags' own attributes, repeated for each instance."""
    if not data.strip():
        raise InputError("There are no rows of data.")
    sparse = data.lstrip().startswith("{")
    rows = _decode(len(attributes), data, arff.LOD) if sparse else []
    wide = sparse and len(attributes) > limits.DENSE_FEATURES
    # Of wide data, only what could be a bag or a label becomes a column.
    held = [
        at for at in range(len(attributes)) if not wide or _has_role(attributes, at, options, before is None)
    ]
    limits.check(len(rows) * len(held), limits.DENSE_VALUES, "values")
    grid = (
        [_sparse_cells(rows, at, attributes[at]) for at in held] if sparse else _grid(len(attributes), data)
    )
    own = [_column(attributes[at], cells) for at, cells in zip(held, grid, strict=True)]
    columns = [*(before or []), *own, *(after or [])]
    if len({len(column.cells) for column in columns}) > 1:
        raise InputError("The bags do not hold one instance per line.")
    for number, column in enumerate(columns, 1):
        column.number = number
    table = Table(columns, np.arange(1, len(columns[0].cells) + 1))
    if not wide:
        return table_instances(table, options, bag_first_label_last=True)
    roles = find_roles(table, options, bag_first_label_last=True)
    instances = labelled_rows(table, roles, options)
    instances.notes["ignored_columns"] |= {column.title: "not a sparse number" for column in roles.free}
    features = np.delete(np.arange(len(attributes)), held)
    instances.features = _sparse_matrix(rows, features)
    instances.names = [attributes[at][0] for at in features]
    return instances


def _column(attribute: Attribute, cells: Any) -> Column:
    name, kind = attribute
    column = Column(name, 0, cells, [value for value in kind if value] if isinstance(kind, list) else ())
    if column.categories and (unknown := set(column.distinct) - {*column.categories, ""}):
        raise InputError(f"The value {min(unknown)!r} is not declared for the attribute {column}.")
    return column


def _grid(width: int, data: str) -> list[Any]:
    if any(character in data for character in "'\"{%"):
        return [strings(cells) for cells in zip(*_decode(width, data), strict=True)]
    grid, _ = split_cells(data, ",")  # the same rows, many times faster
    if len(grid) != width:
        raise InputError(f"There are {width} attributes, but some rows have {len(grid)} values.")
    return [pc.replace_substring_regex(cells, r"^\s*\?\s*$", "") for cells in grid] if "?" in data else grid


def _has_role(attributes: list[Attribute], at: int, options: Options, flat: bool) -> bool:
    name, kind = attributes[at]
    if flat and at in (0, len(attributes) - 1):
        return True
    given = (options.bag_column, options.label_column, options.group_column, options.instance_label_column)
    words = kind == "STRING" or (isinstance(kind, list) and kind != ["0", "1"])
    return (
        words
        or name in (*given, *options.drop_columns)
        or bool(names.INSTANCE_LABEL.fullmatch(name_key(name)))
    )


def _sparse_cells(rows: list[dict[int, Any]], at: int, attribute: Attribute) -> Any:
    """A value left out is 0, or the first of a nominal attribute's values."""
    kind = attribute[1]
    absent = kind[0] if isinstance(kind, list) and kind else "" if kind == "STRING" else "0"
    return strings(row.get(at, absent) for row in rows)


def _sparse_matrix(rows: list[dict[int, Any]], features: np.ndarray) -> Any:
    from scipy import sparse

    place = {at: number for number, at in enumerate(features.tolist())}
    entries = [
        (row, place[at], cell) for row, cells in enumerate(rows) for at, cell in cells.items() if at in place
    ]
    at_row, at_feature, cells = zip(*entries, strict=True) if entries else ((), (), ())
    with parsing("ARFF"):
        values = np.array(cells, dtype=np.float64)
    return sparse.csr_array((values, (at_row, at_feature)), shape=(len(rows), len(features)))
