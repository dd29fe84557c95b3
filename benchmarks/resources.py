"""How many workers this machine can carry."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil

from ..datasets import Bags
from ..methods.blocks.sharing import CAPACITY_BYTES

LIBRARY_BYTES = 512 * 2**20
WORKING_COPIES = 4
BAGS_OPEN_AT_ONCE = 2
BYTES_PER_PAIR = 40
MATRIX_BYTES = 4 * 10**9


def worker_count(collections: Iterable[Bags]) -> int:
    """One per core, or as many as fit in memory beside the largest of these datasets."""
    from joblib import cpu_count

    each = LIBRARY_BYTES + CAPACITY_BYTES + max(map(_working_bytes, collections))
    return max(1, min(cpu_count(), available_bytes() // each))


def available_bytes() -> int:
    """Free memory, within the limit of a container or a SLURM job (cgroup v2), which psutil does not see."""
    limits = [psutil.virtual_memory().available]
    with suppress(OSError):
        own = Path("/sys/fs/cgroup" + Path("/proc/self/cgroup").read_text().rpartition("::")[2].strip())
        for group in (own, *own.parents):
            with suppress(OSError, ValueError):  # "max" stands for no limit
                limits.append(int((group / "memory.max").read_text()) - psutil.Process().memory_info().rss)
    return min(limits)


def _working_bytes(bags: Bags) -> int:
    """Copies of the data, and matrices between bags up to the size at which methods decline."""
    return WORKING_COPIES * _resident_bytes(bags) + min(BYTES_PER_PAIR * len(bags.sizes) ** 2, MATRIX_BYTES)


def _resident_bytes(bags: Bags) -> int:
    if bags.is_sparse:
        return sum(2 * bag.data.nbytes for bag in bags)
    rows = BAGS_OPEN_AT_ONCE * bags.sizes.max() if bags.is_lazy else bags.sizes.sum()
    return int(rows) * bags.n_features * 8
