"""Opening files. Messages raised inside `reading(path)` get the file's name in front."""

import gzip
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .. import limits
from ..errors import InputError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]


@contextmanager
def reading(source: object) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    except OSError as error:
        raise InputError(f"{source}: {error.strerror or error}.") from None


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Wraps a library's parser, which may raise anything at all on a damaged file."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = str(error).partition("\n")[0][:200] or type(error).__name__
        raise InputError(f"Not readable as {kind}: {cause}") from None


def plain_name(path: Path) -> Path:
    """The file's name without `.gz`."""
    return Path(path.stem if path.suffix.lower() == ".gz" else path.name)


def suffix(path: Path) -> str:
    return plain_name(path).suffix.lower()


def read_bytes(path: Path) -> bytes:
    limits.check(path.stat().st_size, limits.FILE_BYTES, "bytes")
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    with parsing("gzip"), gzip.open(path) as file:
        # Seeking unpacks and discards, so an oversized file is measured without being held.
        limits.check(file.seek(limits.FILE_BYTES + 1), limits.FILE_BYTES, "bytes once unpacked")
        file.rewind()
        return file.read()


def read_text(path: Path) -> str:
    """The file's text, with plain line ends and without the NULs that pad fixed-width exports."""
    from charset_normalizer import from_bytes

    # Tables are no language, so the first encoding that decodes counts, not the one that reads best.
    matches = from_bytes(read_bytes(path), cp_isolation=ENCODINGS, threshold=100, preemptive_behaviour=False)
    if not matches:
        raise InputError("Not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    text = str(min(matches, key=lambda match: ENCODINGS.index(match.encoding))).replace("\0", "")
    if "\r" in text:  # far quicker than a search for two characters
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text or text.isspace():
        raise InputError("The file is empty.")
    return text
