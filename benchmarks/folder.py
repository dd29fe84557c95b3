"""Taking possession of a result folder without harming what is in it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..datasets.errors import InputError
from ..report import OUTPUTS, ReportError
from ..report.files import replace_file
from ..report.run import EXAMPLES, INSTANCES, PREDICTIONS, read_run
from .digests import digest
from .store import HIDDEN

TABLES = ("folds.csv", "summary.csv", "scenarios.csv", PREDICTIONS, INSTANCES, EXAMPLES)
OURS = ("run.json", *TABLES, *OUTPUTS)


@contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Make `folder` a result folder if it is not one, and keep other runs out of it."""
    if not (folder / HIDDEN).is_dir():
        _refuse_foreign_files(folder)
    try:
        (folder / HIDDEN).mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot keep results in {folder}: {error.strerror}.") from None
    with exclusive(folder):
        replace_file(folder / HIDDEN / ".gitignore", b"*\n")
        _remove_drafts(folder)
        yield


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Hold the folder's lock, which the system releases however this process ends."""
    lock = FileLock(folder / HIDDEN / "lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"Another run is using {folder}. Wait for it, or choose another --out.") from None
    try:
        yield
    finally:
        lock.release()


def _remove_drafts(folder: Path) -> None:
    """Clear away what a run that was killed while writing left half-written."""
    for name in (HIDDEN, *OURS):
        for draft in (*folder.glob(f".{name}.*.tmp"), *folder.glob(f"{name}/.*.tmp")):
            draft.unlink()


def _refuse_foreign_files(folder: Path) -> None:
    if taken := [name for name in OURS if (folder / name).exists()]:
        try:
            read_run(folder)
        except ReportError as error:
            raise InputError(f"A run would overwrite {folder / taken[0]}. {error}") from None


class Stamp:
    """Remembers what the tables and the report were made from, so that a finished run need not redo them."""

    def __init__(self, folder: Path, *inputs: Any) -> None:
        self._folder, self._inputs = folder, digest(*inputs)
        self._path = folder / HIDDEN / "stamp"

    def is_current(self) -> bool:
        return self._path.is_file() and self._path.read_bytes() == self._state()

    def renew(self) -> None:
        replace_file(self._path, self._state())

    def _state(self) -> bytes:
        tops = [self._folder / name for name in OURS]
        files = sorted(path for top in tops for path in (top, *top.glob("*")) if path.is_file())
        marks = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
        return digest(self._inputs, marks).encode()
