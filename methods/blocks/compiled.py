"""What the compiled loops have in common."""

from typing import Any

import numba
import numpy as np

# Sums may be reordered so that they vectorise; infinities keep their meaning.
compiled: Any = numba.njit(
    cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"}
)

_INDEX_MASK = 2**20 - 1
NO_KEY = -(2**63)


@compiled
def ranked(value: float, index: int) -> int:
    """An integer that orders as `value` does (to 32 bits) and carries an `index` below 2**20.

    The maximum of integers vectorises, where an argmax of floats does not.
    """
    bits: Any = np.float64(value).view(np.int64)
    return ((bits ^ ((bits >> 63) & (2**63 - 1))) & ~_INDEX_MASK) | index


@compiled
def index_of(key: int) -> int:
    return key & _INDEX_MASK
