"""Columns of numbers that name rows instead of measuring them. They can give the class away."""

import re

import numpy as np

from . import names
from .table import Column, Table

FEWEST_ROWS = 5  # with fewer, a real feature is too often 1, 2, 3 by chance

_ENDS_IN_ID = re.compile(r".*([^a-zA-Z](id|Id|ID)|[a-z](Id|ID))")
_R_ROW_NAMES = re.compile(r"X(\.\d)?|\.\.\.\d")  # read from a file, then written again


def is_named_as_id(column: Column) -> bool:
    patterns = (names.ROW_ID, *names.BAG, *names.PATIENT)
    named = _ENDS_IN_ID.fullmatch(column.name) or any(each.fullmatch(column.key) for each in patterns)
    return column.name.startswith("Metadata_") or (bool(named) and column.is_discrete)


def is_cellprofiler_link(column: Column, table: Table) -> bool:
    """The number of a parent object or an image group. In other tables these names can be measurements."""
    linked = column.name.startswith(("Parent_", "Group_"))
    return linked and any(each.name == "ObjectNumber" for each in table.columns)


def is_old_index(column: Column, values: np.ndarray) -> bool:
    """Row numbers in the first columns that a filter has left too far apart for `is_row_number`."""
    if column.number > 3 or len(values) < 4 * FEWEST_ROWS or not _whole(values):
        return False
    ordered = np.sort(values) if _R_ROW_NAMES.fullmatch(column.name) else values
    return bool((np.diff(ordered) > 0).all())


def numbers_bags(values: np.ndarray, owners: np.ndarray) -> bool:
    """Whether the values are the bag ids over again, as running numbers."""
    if not _whole(values):
        return False
    of_bag = np.empty(owners.max() + 1)
    of_bag[owners] = values
    return len(of_bag) >= 2 * FEWEST_ROWS and is_row_number(of_bag) and np.array_equal(of_bag[owners], values)


def is_row_number(values: np.ndarray) -> bool:
    """Whole numbers, in any order, that never repeat although they are too crowded for that to be luck."""
    count = len(values)
    if count < FEWEST_ROWS or not _whole(values):
        return False
    span = values.max() - values.min() + 1
    # By the birthday bound, random draws from this span avoid a repeat with odds under e^-20.
    crowded = span == count or count < span < count**2 / 40
    return bool(crowded) and len(np.unique(values)) == count


def counts_within_bags(values: np.ndarray, owners: np.ndarray) -> bool:
    """Whether each bag's rows are numbered from 0, or each bag's from 1, in any order."""
    if not _whole(values):
        return False
    sizes = np.bincount(owners)
    first = values.min()
    if first not in (0, 1) or values.max() - first + 1 != sizes.max() or (sizes - 1).sum() < FEWEST_ROWS:
        return False
    expected = np.arange(len(values)) - np.repeat(sizes.cumsum() - sizes, sizes) + first
    return np.array_equal(values[np.lexsort((values, owners))], expected)


def _whole(values: np.ndarray) -> bool:
    return all(np.array_equal(part, np.floor(part)) for part in (values[:8], values))
