"""The cells of feature columns as numbers, under one decimal mark for the whole table."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pyarrow as pa

from ..errors import InputError
from .table import Column, Table, cell_text, pc
from .text import FALSE, NUMBER, TRUE

_GROUPED = r"[+-]?[1-9]\d{{0,2}}([{0} \x{{a0}}\x{{202f}}]\d{{3}})+([{1}]\d*)?"
_ANY_NUMBER = r"[+−-]?(\d+[.,]?\d*|[.,]\d+)([eE][+−-]?\d+)?"
# A number with a sign, unit or bracket around it: neither a number to us, nor a word to pass over.
_NEARLY_NUMBER = r"[^\pL\pN]*\pN[\pN.,'\pZ]*[^\pN]{0,5}"
# As in tensor(0.25) or 1.5 µm^2. A note can hold one too, so these count only where they fill a column.
_WRAPPED_FRACTION = r"(np\.float\d+)?\D*\d+[.,](\d+([eEdD][+-]?\d+)?\D*[23]?|\))"
_VECTOR = r"(?s:(array\(|tensor\()?\[+\s*[+-]?\d+\.\d*.*)"
_DATE = r"(\d\d?\.\d\d?\.\d\d(\d\d)?)?"
_COMMA_TO_POINT = bytes.maketrans(b",", b".")
_RESAVE = "Save it with commas between cells, decimal points, and no mark for thousands."


def is_text(column: Column) -> bool:
    """Whether a column holds words alone. One number in it makes every word a mistake."""
    if not pa.types.is_string(column.cells.type):
        return False
    if _matches(column.cells[:1], _ANY_NUMBER).any():
        return False
    if _matches(column.cells, _DATE).all():
        return True
    words = "|".join(("[+-]?inf", *TRUE, *FALSE))
    numeric = _matches(column.cells, rf"{_ANY_NUMBER}|{_NEARLY_NUMBER}|(?i:{words})")
    return not (numeric.any() or _matches(column.cells, f"{_WRAPPED_FRACTION}|{_VECTOR}").all())


def read_numbers(table: Table, columns: list[Column]) -> np.ndarray:
    """A (columns, rows) array of finite values, or an error that names a row and a column."""
    values = np.empty((len(columns), len(table)))
    texts = [column for column in columns if pa.types.is_string(column.cells.type)]
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        plain = list(pool.map(_cast, (column.cells for column in columns), values))
        unusual = [at for at, is_plain in enumerate(plain) if not is_plain]
        mark = _decimal_mark(table, texts, [columns[at] for at in unusual])
        # With decimal commas, 1.234 is a thousand and more, so the plain columns are read again.
        again = range(len(columns)) if mark == "," and table.separator else unusual
        parsed = pool.map(lambda at: _parse(columns[at].cells, mark), again)
        for at, numbers in zip(again, parsed, strict=True):
            values[at] = numbers
    for column, numbers in zip(columns, values, strict=True):
        if not np.isfinite(numbers).all():
            _refuse(table, column, ~np.isfinite(numbers))
    return values


def _cast(cells: Any, out: np.ndarray) -> bool:
    try:
        cells[:8].cast(pa.float64(), safe=False)  # a cast that fails is slow, so fail early
        out[:] = cells.cast(pa.float64(), safe=False).to_numpy(False)
    except pa.ArrowInvalid:
        return False
    return True


def _matches(cells: Any, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, rf"^\s*({pattern})\s*$").to_numpy(False)


def _decimal_mark(table: Table, columns: list[Column], unusual: list[Column]) -> str | None:
    """A point, a comma, or None where it makes no difference."""
    comma = _find(table, unusual, ",")
    if not unusual and table.separator != ";":
        return None
    sure_comma = _find(table, unusual, ",", unless=_GROUPED.format(",", "."))
    # Only in a text file can a point mark thousands: a workbook's own numbers arrive with points.
    thousands = _GROUPED.format(".", ",") if table.separator else None
    sure_point = _find(table, columns, ".", unless=thousands)
    if sure_comma and sure_point:
        raise InputError(f"Decimal commas and decimal points are mixed: {sure_comma} but {sure_point}.")
    if sure_point:
        return "."
    if comma is None:
        whole = [column for column in columns if _matches(column.cells, r"-?[1-9]\d{0,2}").any()]
        if table.separator == ";" and (point := _find(table, whole, ".")):
            raise InputError(f"The point could mark decimals or thousands: {point}. {_RESAVE}")
        return None
    if sure_comma or table.separator == ";":
        return ","
    raise InputError(f"The comma could mark decimals or thousands: {comma}. {_RESAVE}")


def _may_hold(cells: Any, mark: str) -> bool:
    """A look at the raw bytes, which spares most columns a pattern."""
    return mark.encode() in bytes(cells.buffers()[2] or b"")


def _commas_as_points(cells: Any) -> Any:
    """On the raw bytes, several times faster than Arrow's replacement cell by cell."""
    *layout, content = cells.buffers()
    changed = pa.py_buffer(bytes(content or b"").translate(_COMMA_TO_POINT))
    return pa.Array.from_buffers(cells.type, len(cells), [*layout, changed], offset=cells.offset)


def _find(table: Table, columns: list[Column], mark: str, unless: str | None = None) -> str | None:
    """Describes the first cell that has `mark` before a digit, and no other mark after it."""
    pattern = rf"[^{mark}]*([{mark}]\d{{3}})*[{mark}]\d[^,.]*"
    for column in columns:
        if not _may_hold(column.cells, mark):
            continue
        found = _matches(column.cells, pattern)
        if unless and found.any():
            found = found & ~_matches(column.cells, unless)
        if found.any():
            return _cell(table, column, int(found.argmax()))
    return None


def _parse(cells: Any, mark: str | None) -> np.ndarray:
    """NaN for each cell that is no number."""
    values = np.empty(len(cells))
    if mark == "," and not _may_hold(cells, ".") and _cast(_commas_as_points(cells), values):
        return values
    cells = pc.utf8_trim_whitespace(cells)
    if mark is not None:
        thousands = "." if mark == "," else ","
        grouped = _matches(cells, _GROUPED.format(thousands, mark))
        if grouped.any():
            cells = pc.if_else(grouped, pc.replace_substring_regex(cells, rf"[{thousands}\pZ]", ""), cells)
        cells = pc.replace_substring(cells, mark, ".")
    if not _cast(cells, values):
        cells = pc.replace_substring(pc.utf8_lower(cells), "−", "-")
        for words, digit in ((TRUE, "1"), (FALSE, "0")):
            cells = pc.if_else(pc.is_in(cells, pa.array(words)), digit, cells)
        _cast(pc.if_else(_matches(cells, NUMBER), cells, "nan"), values)
    return values


def _cell(table: Table, column: Column, row: int) -> str:
    return f"row {table.rows[row]}, column {column} holds {cell_text(column.cells[row].as_py())[:40]!r}"


def _refuse(table: Table, column: Column, bad: np.ndarray) -> None:
    advice = "Correct it, or leave the column out with --drop-column."
    row = int(bad.argmax())
    if not cell_text(column.cells[row].as_py()).strip():
        table.refuse_gaps(column, bad, "value", advice)
    raise InputError(f"Not a finite number: {_cell(table, column, row)}. {advice}")
