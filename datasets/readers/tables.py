"""Any table, by the name of its file."""

from pathlib import Path

from ..options import Options
from .delimited import single_spaced, sniff_separator, split_cells
from .excel import read_workbook
from .files import read_bytes, read_text, suffix
from .frames import read_parquet
from .header import table_from_grid
from .table import Table

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
PLAIN = (".txt", ".dat")
TABLES = (".csv", ".tsv", ".tab", *PLAIN, *WORKBOOKS, *PARQUET)


def read_table(path: Path, options: Options) -> Table:
    if suffix(path) in PARQUET:
        return read_parquet(read_bytes(path))
    if suffix(path) in WORKBOOKS:
        return read_workbook(read_bytes(path), _given_names(options))
    # Where the suffix promises another separator, spaces are those between words.
    return read_delimited(read_text(path), options, spaces=suffix(path) in PLAIN)


def read_delimited(text: str, options: Options, spaces: bool = False) -> Table:
    separator = sniff_separator(text, spaces)
    text = single_spaced(text) if separator == " " else text
    return table_from_grid(*split_cells(text, separator), _given_names(options), separator)


def _given_names(options: Options) -> list[str]:
    columns = (options.bag_column, options.label_column, options.group_column, options.instance_label_column)
    return [str(column) for column in columns if column is not None]
