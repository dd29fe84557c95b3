"""Sizes past which input is refused before anything is allocated for it."""

from .errors import InputError

FILE_BYTES = 2_000_000_000  # one table or benchmark file, uncompressed
TABLE_COLUMNS = 100_000
INSTANCES = 50_000_000  # in a MATLAB file, where a sparse matrix can claim any number
SPARSE_FEATURES = 10_000_000
DENSE_VALUES = 500_000_000  # instances × features held in memory
SLIDE_VALUES = 1_000_000_000  # instances × features in one feature file
SHEET_CELLS = 50_000_000

# Sparse data wider than this stays sparse.
DENSE_FEATURES = 3000


def check(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"Too many {what}: {count:,}, and the limit is {limit:,}.")
