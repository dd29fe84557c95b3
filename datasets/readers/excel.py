"""Workbooks."""

import io
import re
import zipfile
from collections.abc import Collection
from typing import Any

import numpy as np

from .. import limits
from ..errors import InputError, listing
from .files import parsing
from .header import table_from_grid
from .names import is_known
from .table import Table, strings
from .text import name_key


def read_workbook(content: bytes, given: Collection[str]) -> Table:
    """The one sheet that holds a table. Among several, the one with the most names that we know."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with parsing("a workbook"):
        _check_size(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        shown = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = {name: _rows(book, name) for name in shown}
    keys = {name_key(name) for name in given}
    known = {name: _known_names(rows, keys) for name, rows in sheets.items() if len(rows) > 1}
    best = [name for name, count in known.items() if count == max(known.values())]
    if not best:
        raise InputError("There are no rows of data.")
    if len(best) > 1:
        raise InputError(f"The sheets {listing(best)} could each be the table. Save the right one by itself.")
    rows = sheets[best[0]]
    grid = [strings(cells) for cells in zip(*rows, strict=True)]
    table = table_from_grid(grid, np.arange(1, len(rows) + 1), given, separator=None)
    if len(known) > 1:
        table.messages.append(f"The sheet {best[0]!r} was read.")
    return table


def _rows(book: Any, name: str) -> list[list]:
    """A cell that is merged down several rows, such as a patient beside the slides, holds for each."""
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # .ods
        return book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right and rows and left < len(rows[0]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return rows


def _known_names(rows: list[list], given: set[str]) -> int:
    """In the sheet's best row. Two make a header, and more must not decide between two tables."""
    keys = ([name_key(cell) for cell in row if isinstance(cell, str)] for row in rows[:20])
    return min(2, max(sum(is_known(key) or key in given for key in row) for row in keys))


def _check_size(content: bytes) -> None:
    """The library allocates every cell up to the farthest one, and aborts if it cannot."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check(unpacked, limits.FILE_BYTES, "bytes once unpacked")
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                xml = archive.read(name)
                height = max(map(int, re.findall(rb'row r="(\d+)"', xml)), default=0)
                width = max(map(_column_number, set(re.findall(rb'c r="([A-Z]+)', xml))), default=0)
                limits.check(height * width, limits.SHEET_CELLS, "cells up to the last one in use")


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
