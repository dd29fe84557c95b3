"""The ids in a split file: CLAM's ragged columns, its True/False columns, or an id and its part per row."""

from pathlib import Path

from ..errors import InputError, listing
from ..options import Options
from . import names
from .table import Column, Table
from .tables import read_table
from .text import fold, name_key

_TRUTH = {"true": True, "1": True, "false": False, "0": False, "": False}


def read_parts(path: Path) -> dict[str, list[str]]:
    """The ids under "train", "val" and "test"."""
    table = read_table(path, Options())
    columns = [column for column in table.columns if _part(column.name)]
    if len({_part(column.name) for column in columns}) < len(columns):
        raise InputError(f"A part comes twice among the columns {listing(columns)}.")
    others = [column for column in table.columns if column not in columns]
    parts: dict[str, list[str]] = {part: [] for part in names.SPLIT_PARTS}
    if not columns:
        named = [column for column in others if all(_part(text) for text in column.distinct)]
        if len(named) != 1:
            raise InputError(f"Expected the columns train, val and test, but found {listing(table.columns)}.")
        ids = _ids(table, [column for column in others if column not in named])
        for name, part in zip(ids, named[0].texts, strict=True):
            parts[_part(part)].append(name)
    elif others and all(fold(text) in _TRUTH for column in columns for text in column.distinct):
        ids = _ids(table, others)
        for column in columns:
            flags = zip(ids, column.texts, strict=True)
            parts[_part(column.name)] = [name for name, flag in flags if _TRUTH[fold(flag)]]
    else:
        parts |= {_part(column.name): list(filter(None, column.distinct)) for column in columns}
    return parts


def _part(text: str) -> str:
    return next((part for part, name in names.SPLIT_PARTS.items() if name.fullmatch(name_key(text))), "")


def _ids(table: Table, columns: list[Column]) -> list[str]:
    named = [column for column in columns if any(name.fullmatch(column.key) for name in names.BAG)]
    if not columns:
        raise InputError("There is no column of ids.")
    unique = [each for each in columns if len(each.distinct) == len(table)] or columns
    # pandas and R put row numbers under no name, where CLAM puts the ids.
    counters = [[str(row + first) for row in range(len(table))] for first in (0, 1)]
    unique = [each for each in unique if each.name or each.distinct not in counters] or unique
    if not named and len(unique) > 1:
        raise InputError(f"The ids could be in any of the columns {listing(unique)}. Name theirs slide_id.")
    column = (named or unique)[0]
    table.refuse_blanks(column, "id")
    return column.texts
