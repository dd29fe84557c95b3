"""A table whose cells are still as typed, whatever file it came from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute

from ..errors import InputError, listing
from .text import as_number, clean, is_missing_label, name_key

pc: Any = pyarrow.compute  # its functions are made at import, unseen by type checkers


@dataclass(eq=False)
class Column:
    """`cells` is an Arrow array of numbers, or of strings with "" for a blank. `number` counts from 1."""

    name: str
    number: int
    cells: Any
    categories: Sequence[str] = ()

    def __str__(self) -> str:
        return repr(self.name) if self.name else str(self.number)

    @property
    def title(self) -> str:
        return self.name or f"column {self.number}"

    @cached_property
    def key(self) -> str:
        return name_key(self.name.removeprefix("Metadata_"))  # CellProfiler's prefix

    @cached_property
    def _encoded(self) -> tuple[list[str], np.ndarray]:
        encoded = pc.dictionary_encode(self.cells, null_encoding="encode")
        distinct: dict[str, int] = {}
        typed = (clean(cell_text(value)) for value in encoded.dictionary.to_pylist())
        codes = np.array([distinct.setdefault(text, len(distinct)) for text in typed], dtype=np.int64)
        return list(distinct), codes[encoded.indices.to_numpy()]

    @property
    def distinct(self) -> list[str]:
        """The different texts, in order of first appearance."""
        return self._encoded[0]

    @property
    def codes(self) -> np.ndarray:
        """Each row's position in `distinct`."""
        return self._encoded[1]

    @property
    def texts(self) -> list[str]:
        return np.array(self.distinct, dtype=object)[self.codes].tolist()

    @property
    def missing_labels(self) -> np.ndarray:
        missing = np.array([is_missing_label(text) for text in self.distinct])
        # A dash is a class beside a plus or as one of two, and otherwise stands for a gap.
        if (~missing).sum() > 2 and not any("+" in text for text in self.distinct):
            missing |= [not text.strip("-–—") for text in self.distinct]
        return missing[self.codes]

    @cached_property
    def is_blank(self) -> bool:
        return not cell_text(self.cells[0].as_py()).strip() and self.distinct == [""]

    @cached_property
    def is_discrete(self) -> bool:
        """Words or whole numbers: what an id or a label can be."""
        # The first cells settle it for most features, and listing all their values would be slow.
        first = map(cell_text, self.cells[:8].to_pylist())
        return _no_fractions(first) and not self.is_blank and _no_fractions(self.distinct)

    @property
    def is_nominal(self) -> bool:
        """Whether the file declares the values that it can take, and they are not all numbers."""
        return any(as_number(category) is None for category in self.categories)


@dataclass
class Table:
    """
    Attributes:
        rows: the number of each row as the user sees it, for messages.
        named: whether the columns' names come from a header.
        separator: of a delimited text file, else None.
    """

    columns: list[Column]
    rows: np.ndarray
    named: bool = True
    separator: str | None = None
    messages: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.rows)

    def find(self, wanted: str | int) -> Column:
        """The column of that name, in any case and spacing if need be, or of that number."""
        typed = str(wanted)
        for found in (
            [column for column in self.columns if column.name == typed],
            [column for column in self.columns if name_key(column.title) == name_key(typed)],
            [column for column in self.columns if typed in (str(column.number), self._from_end(column))],
        ):
            if len(found) > 1:
                numbers = listing(column.number for column in found)
                raise InputError(f"Columns {numbers} are all named {typed!r}. Give the column's number.")
            if found:
                return found[0]
        raise InputError(f"There is no column {typed!r}. The columns are {listing(self.columns, 12)}.")

    def lacks(self, wanted: str | int) -> bool:
        """Whether `wanted` is a name, not a number, and no column has it."""
        key = name_key(str(wanted))
        return not key.isdigit() and all(name_key(column.title) != key for column in self.columns)

    def _from_end(self, column: Column) -> str:
        return str(column.number - self.columns[-1].number - 1)

    def refuse_gaps(self, column: Column, gaps: np.ndarray, what: str, advice: str = "") -> None:
        if gaps.any():
            others = f" ({gaps.sum():,} rows in all)" if gaps.sum() > 1 else ""
            place = f"Row {self.rows[gaps.argmax()]}, column {column}"
            raise InputError(f"{place} has no {what}{others}. {advice}".strip())

    def refuse_blanks(self, column: Column, what: str, advice: str = "") -> None:
        if "" in column.distinct:
            self.refuse_gaps(column, column.codes == column.distinct.index(""), what, advice)


def _no_fractions(texts: Iterable[str]) -> bool:
    return all(number is None or number.is_integer() for number in map(as_number, texts))


def cell_text(value: Any) -> str:
    if value is None or value != value:
        return ""
    whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
    return str(int(value) if whole else value)


def strings(values: Iterable[Any]) -> Any:
    return pa.array([cell_text(value) for value in values], pa.string())
