"""Finding the header in a grid of cells, below any titles."""

from collections.abc import Collection
from typing import Any

import numpy as np

from ..errors import InputError
from .names import is_known
from .table import Column, Table, pc
from .text import as_number, clean, name_key

SEARCHED_ROWS = 50


def table_from_grid(
    grid: list[Any], rows: np.ndarray, given: Collection[str], separator: str | None
) -> Table:
    """`grid` holds one Arrow array of strings per column. `given` are names that the user expects."""
    grid, rows = _without_blank_rows(grid, rows)
    top = np.array([[clean(cell) for cell in cells[:SEARCHED_ROWS].to_pylist()] for cells in grid], object).T
    first, named = _first_row(top, grid, {name_key(name) for name in given if not name.isdigit()})
    start = first + (named or _counts_columns(top[first], top[-1]))
    if start >= len(rows):
        raise InputError("There are no rows of data.")
    names = top[first].tolist() if named else [""] * len(grid)
    columns = [Column(name, at + 1, grid[at][start:]) for at, name in enumerate(names)]
    table = Table(
        [each for each in columns if each.name or not each.is_blank], rows[start:], named, separator
    )
    if first:
        table.messages.append(f"The lines above row {rows[first]} were taken as a title.")
    _check_last_column(table)
    return table


def _without_blank_rows(grid: list[Any], rows: np.ndarray) -> tuple[list[Any], np.ndarray]:
    blank = np.arange(len(rows))
    for cells in grid:
        if len(blank):
            blank = blank[pc.match_substring_regex(cells.take(blank), r"^\s*$").to_numpy(False)]
    kept = np.delete(np.arange(len(rows)), blank)
    if not len(kept):
        raise InputError("There are no rows of data.")
    return ([cells.take(kept) for cells in grid] if len(blank) else grid), rows[kept]


def _first_row(top: np.ndarray, grid: list[Any], given: set[str]) -> tuple[int, bool]:
    """Where the table starts, and whether that row is a header."""
    filled = top != ""
    full = filled.sum(axis=1) > filled.any(axis=0).sum() / 2
    best, most_names, first = 0, 0, None
    for row, cells in enumerate(top):
        has_numbers = any(as_number(cell) is not None for cell in cells)
        if first is None and (full[row] or has_numbers):
            first = row
        names = sum(_is_name(cell, column, given) for cell, column in zip(cells, grid, strict=True))
        if names > most_names:
            best, most_names = row, names
        if full[row] and has_numbers:  # a header below this row would turn data into a title
            break
    if most_names:
        return best, True
    return first or 0, _stands_out(top[first or 0], top[(first or 0) + 1 :])


def _is_name(cell: str, column: Any, given: set[str]) -> bool:
    """A known name that comes again in its column is a value, like the label `case`."""
    if not cell or not (is_known(name_key(cell)) or name_key(cell) in given):
        return False
    same = pc.equal(pc.utf8_lower(pc.utf8_trim_whitespace(column)), cell.lower())
    return pc.sum(same).as_py() <= 1


def _counts_columns(cells: np.ndarray, last_row: np.ndarray) -> bool:
    """Whether a row is 0, 1, 2, ... as pandas names columns. A short one could as well be data."""
    typed = [cell for cell in cells if cell]
    if len(typed) < 3 or typed != [str(number) for number in range(len(typed))]:
        return False
    return len(typed) > 5 or not cells[0] or not all(cell.isdigit() for cell in last_row if cell)


def _stands_out(cells: np.ndarray, below: np.ndarray) -> bool:
    """Whether a row without any known name is a header all the same."""
    if not len(below):
        return all(as_number(cell) is None for cell in cells)
    above_numbers = [
        cell for cell, column in zip(cells, below.T, strict=True) if as_number(column[-1]) is not None
    ]
    if above_numbers:
        return 2 * sum(as_number(cell) is None for cell in above_numbers) > len(above_numbers)
    return any(
        cell not in column and 2 * len(set(column)) <= len(column)
        for cell, column in zip(cells, below.T, strict=True)
    )


def _check_last_column(table: Table) -> None:
    """Cells past the end of the header mean that a row has slipped, or that R wrote row names."""
    first, last = table.columns[0], table.columns[-1]
    if last.name or (table.named and last.distinct == [str(row) for row in range(len(table))]):
        return  # the latter is pandas' index, moved to the end
    filled = pc.match_substring_regex(last.cells, r"\S").to_numpy(False)
    if table.named and filled.all() and first.name and len(first.distinct) == len(table):
        names = ["", *(column.name for column in table.columns)]
        table.columns = [Column(names[at], each.number, each.cells) for at, each in enumerate(table.columns)]
    elif (table.named and table.separator) or 2 * filled.sum() < len(table):
        others = "the header" if table.named else "the other rows"
        raise InputError(f"Row {table.rows[filled.argmax()]} has more cells than {others}.")
