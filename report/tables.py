"""The one CSV writer and reader. Text that a spreadsheet would run is escaped, reversibly."""

import gzip
import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from .errors import ReportError
from .files import replace_file

TEXT_COLUMNS = (
    *("dataset", "method", "family", "status", "reason", "params"),
    *("bag_id", "group", "label", "predicted", "scenario", "parameter", "level"),
)

# Apostrophes already in front are part of the match, so that the escape can always be undone.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)


def escape(text: str) -> str:
    """`text` with an apostrophe in front if a spreadsheet would take it for a formula.

    >>> escape("=cmd()"), escape("-1")
    ("'=cmd()", '-1')
    """
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unescape(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def write_csv(frame: pd.DataFrame, path: str | Path) -> None:
    """Replace `path` in one step. A name ending in `.gz` is compressed, to the same bytes every time."""
    path = Path(path)
    # Rows end in CRLF as in RFC 4180; with LF alone a cell holding a bare CR would go unquoted.
    content = _map_text(frame, escape).to_csv(index=False, lineterminator="\r\n").encode()
    replace_file(path, gzip.compress(content, compresslevel=6, mtime=0) if path.suffix == ".gz" else content)


def read_csv(path: str | Path) -> pd.DataFrame:
    """A table written by `write_csv`. `TEXT_COLUMNS` stay as typed, with "" for an empty cell."""
    parsing = csv.ParseOptions(newlines_in_values=True)
    conversion = csv.ConvertOptions(column_types=dict.fromkeys(TEXT_COLUMNS, pa.string()), null_values=[""])
    try:
        table = csv.read_csv(path, parse_options=parsing, convert_options=conversion)
    except (OSError, pa.ArrowException) as error:
        raise ReportError(f"Cannot read {path}: {error}") from None
    fields = [
        field.with_type(pa.float64()) if pa.types.is_null(field.type) else field for field in table.schema
    ]
    return _map_text(table.cast(pa.schema(fields)).to_pandas(), unescape)


def _map_text(frame: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    """`frame` with `change` applied to its headers and to each distinct text in its cells."""
    frame = frame.rename(columns=lambda name: change(str(name)))
    for name, column in frame.items():
        if not pd.api.types.is_numeric_dtype(column):
            texts = (value for value in column.unique().tolist() if isinstance(value, str))
            changes = {text: changed for text in texts if (changed := change(text)) != text}
            if changes:
                frame[name] = [changes.get(value, value) for value in column.tolist()]
    return frame
