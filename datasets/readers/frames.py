"""Tables whose columns have types: Parquet files and DataFrames."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from .. import limits
from ..errors import InputError
from .files import parsing
from .table import Column, Table, pc, strings


def read_parquet(content: bytes) -> Table:
    from pyarrow import parquet

    with parsing("Parquet"):
        file = parquet.ParquetFile(pa.BufferReader(content))
        groups = [file.metadata.row_group(at) for at in range(file.metadata.num_row_groups)]
        values = sum(group.column(at).num_values for group in groups for at in range(group.num_columns))
        limits.check(values, limits.DENSE_VALUES, "cells")
        table = file.read(use_threads=False)
        table.validate(full=True)
        return _table(table.column_names, [cells.combine_chunks() for cells in table.columns])


def read_frame(frame: Any) -> Table:
    index = frame.index
    # An index without a name holds ids too, unless it is plain numbers.
    unnamed_ids = not any(index.names) and index.dtype.kind == "O"
    if unnamed_ids or any(name is not None and name not in frame.columns for name in index.names):
        frame = frame.reset_index(allow_duplicates=True)
    with parsing("a table"):
        return _table([str(name) for name in frame.columns], [_cells(values) for _, values in frame.items()])


def from_tensor(value: Any) -> Any:
    """A PyTorch tensor as an array, whatever its device, type or gradient. Anything else stays."""
    if not hasattr(value, "detach"):
        return value
    return (value.float() if value.is_floating_point() and value.itemsize < 4 else value).numpy(force=True)


def object_cells(values: Iterable[Any]) -> Any:
    """Strings from whatever Python holds as an id or a label: tensors, bytes from HDF5, pandas' NA."""
    import pandas as pd

    plain = (from_tensor(value) for value in values)
    plain = (value.decode(errors="replace") if isinstance(value, bytes) else value for value in plain)
    plain = (value.item() if isinstance(value, np.ndarray) and value.size == 1 else value for value in plain)
    return strings(None if value is pd.NA else value for value in plain)


def _cells(series: Any) -> Any:
    if series.dtype == object and len(series) and hasattr(series.iloc[0], "detach"):
        series = series.map(lambda tensor: from_tensor(tensor).tolist())
    if series.dtype == object and len(series) and np.ndim(series.iloc[0]) > 1:
        raise InputError(f"Column {series.name!r} holds whole bags. Pass them as a list: load(bags, labels).")
    try:
        return pa.chunked_array([pa.array(series.to_numpy(), from_pandas=True)]).combine_chunks()
    except pa.ArrowException:  # numbers and words in one column
        return strings(series.astype(object).where(series.notna(), None))


def _table(names: list[str], arrays: list[Any]) -> Table:
    if not arrays or not len(arrays[0]):
        raise InputError("There are no rows of data.")
    flat = [part for name, cells in zip(names, arrays, strict=True) for part in _flattened(name, cells)]
    columns = [Column(name.strip(), at + 1, cells) for at, (name, cells) in enumerate(flat)]
    named = names != [str(number) for number in range(len(names))]
    return Table(columns, np.arange(1, len(arrays[0]) + 1), named)


def _flattened(name: str, cells: Any) -> list[tuple[str, Any]]:
    """A column of vectors, such as embeddings, becomes one column per element."""
    kind = cells.type
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        lengths = pc.list_value_length(cells).fill_null(0).to_numpy()
        if (odd := lengths != lengths[0]).any():
            raise InputError(f"Rows 1 and {odd.argmax() + 1} hold vectors of different lengths in {name!r}.")
        values = np.asarray(cells.flatten().to_numpy(False), dtype=np.float64).reshape(len(cells), -1)
        return [(f"{name}_{at}", pa.array(column)) for at, column in enumerate(values.T)]
    if pa.types.is_floating(kind):
        return [(name, cells.cast(pa.float64()))]
    return [(name, cells if pa.types.is_integer(kind) else strings(cells.to_pylist()))]
