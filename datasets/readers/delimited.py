"""CSV and its kin, split into cells that stay text."""

import csv
import re
from collections import Counter
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from .. import limits
from ..errors import InputError
from .files import parsing
from .names import is_known
from .table import pc, strings
from .text import as_number, name_key

SAMPLE_LINES, SAMPLE_CHARACTERS = 40, 2000
BLOCK_BYTES = 1 << 24
SEPARATORS = "\t;|,"

_COMMENTS = re.compile(r"(#( .*)?\n)+")


def sniff_separator(text: str, spaces: bool) -> str:
    """Without `spaces`, they separate cells only where nothing else does."""
    from clevercsv import Detector

    lines = [line[:SAMPLE_CHARACTERS] for line in _first_lines(text)]
    rows = "".join(line for line in lines if not line.startswith("#"))
    if " " in rows and not set(rows) & set(SEPARATORS):
        return " "
    with parsing("a table"):
        dialect = Detector().detect("\n".join(lines), delimiters=list(SEPARATORS + " " * spaces))
    if dialect is None:
        raise InputError("Cannot tell what separates the columns. Use commas, semicolons or tabs.")
    return dialect.delimiter or ","


def single_spaced(text: str) -> str:
    """Without the padding that aligns columns, or the comment marks of `numpy.savetxt`."""
    comments = match.group().splitlines() if (match := _COMMENTS.match(text)) else []
    body = text[match.end() :] if match else text
    lines = _first_lines(body)
    # Where rows are even as they stand, two spaces hold an empty cell.
    if len({line.count(" ") for line in lines}) > 1 or body.startswith(" "):
        body = re.sub(r'(?m)("[^"\n]*")|^ +| +$|( ) +', r"\1\2", body)
    if not comments or not lines:
        return body
    # The last comment is the header if it fits the row below. Its mark may be the name of a column.
    words, cells = comments[-1].split(), lines[0].split()
    fits = len(words) == len(cells) + 1 or (
        len(words) == len(cells) and any(map(is_known, map(name_key, words)))
    )
    is_header = fits and not any(map(as_number, words)) and any(as_number(cell) is not None for cell in cells)
    header = " ".join(words[-len(cells) :]) if is_header else ""
    return "\n" * (len(comments) - 1) + f"{header}\n{body}"


def split_cells(text: str, separator: str) -> tuple[list[Any], np.ndarray]:
    """One Arrow array of strings per column, and the number of each row. Short rows are padded."""
    with parsing("a table"):
        widths = Counter(len(_cells(line, separator)) for line in _first_lines(text))
    width = max(widths, key=widths.__getitem__, default=1)
    limits.check(width, limits.TABLE_COLUMNS, "columns")
    names = [str(number) for number in range(width)]
    ragged: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    with parsing("a table"):
        table = arrow_csv.read_csv(
            pa.py_buffer((text if text.endswith("\n") else text + "\n").encode()),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=BLOCK_BYTES),
            arrow_csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
        grid = table.columns
        del table
        for at, chunks in enumerate(grid):  # in place, so that the text is never held twice
            grid[at] = chunks.combine_chunks()
        if ragged:
            grid = _with_ragged_rows(grid, ragged, separator)
    if '"' in text and text.count("\n", 0, -1) >= len(grid[0]):
        _refuse_swallowed_rows(grid, separator)
    return grid, np.arange(1, len(grid[0]) + 1)


def _first_lines(text: str) -> list[str]:
    return [line.group() for line in islice(re.finditer(r"[^\n]+", text), SAMPLE_LINES)]


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator), [])


def _with_ragged_rows(grid: list[Any], ragged: dict[int, str], separator: str) -> list[Any]:
    rows = [_cells(line, separator) for line in ragged.values()]
    width, regular = max(len(grid), *map(len, rows)), len(grid[0])
    limits.check(width, limits.TABLE_COLUMNS, "columns")
    limits.check(width * (regular + len(rows)), limits.DENSE_VALUES, "cells")
    places = np.delete(np.arange(regular + len(rows)), list(ragged))
    order = np.argsort(np.concatenate([places, list(ragged)]))
    grid += [pa.repeat("", regular)] * (width - len(grid))
    for at, cells in enumerate(grid):
        extra = strings(row[at] if at < len(row) else "" for row in rows)
        grid[at] = pa.concat_arrays([cells, extra]).take(order)
    return grid


def _refuse_swallowed_rows(grid: list[Any], separator: str) -> None:
    """A stray quotation mark makes one cell of all the lines up to the next one."""
    whole_row = rf"\n([^\n]*?[{separator}]){{{min(len(grid) - 1, 20)}}}"
    for cells in grid:
        row = pc.index(pc.match_substring_regex(cells, whole_row), True).as_py()
        if row >= 0:
            raise InputError(f"Row {row + 1} opens a quotation mark that does not close on that line.")
