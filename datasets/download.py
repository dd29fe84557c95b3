"""The files behind the downloadable datasets: fetched once, and checksummed at every use."""

import csv
import os
import time
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from .errors import UnavailableError

CONNECT_SECONDS, READ_SECONDS = 4, 30

# A study asks for ten files from one host: wait for it once, not ten times.
RETRY_SECONDS = 60
_retry_at: dict[str, float] = {}


class Source(NamedTuple):
    sha256: str
    url: str


@cache
def sources() -> dict[str, Source]:
    with Path(__file__).with_name("sources.csv").open(newline="") as table:
        return {row["file"]: Source(row["sha256"], row["url"]) for row in csv.DictReader(table)}


def fetch(name: str, offline: bool = False) -> Path:
    """The file `name` from the MILBENCH_DATA folder or the user's cache, downloaded if need be."""
    import pooch

    source = sources()[name]
    own_cache = Path(pooch.os_cache("milbench"))
    chosen = Path(os.environ.get("MILBENCH_DATA") or own_cache).expanduser()
    for path in (chosen / name, own_cache / name):
        if path.is_file() and pooch.file_hash(str(path)) == source.sha256:
            return path
    taken = (chosen / name).exists()
    state = f"{chosen / name} has the wrong checksum" if taken else f"{name} is not in {chosen}"
    if offline:
        raise UnavailableError(f"{state}, and downloads are turned off.")
    # A file of that name in the user's own folder is not ours to replace.
    return _download(name, source, own_cache if taken or not _writable(chosen) else chosen, state)


def _writable(folder: Path) -> bool:
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    return os.access(existing, os.W_OK)


def _download(name: str, source: Source, folder: Path, state: str) -> Path:
    import pooch
    import requests

    host = urlsplit(source.url).netloc
    if time.monotonic() >= _retry_at.get(host, 0):
        downloader: Any = pooch.HTTPDownloader(timeout=(CONNECT_SECONDS, READ_SECONDS))
        pooch.get_logger().setLevel("WARNING")
        try:
            return Path(pooch.retrieve(source.url, source.sha256, name, folder, downloader=downloader))
        except (requests.ConnectionError, requests.Timeout):
            _retry_at[host] = time.monotonic() + RETRY_SECONDS
        except ValueError:
            raise UnavailableError(f"{state}, and the copy at {source.url} has the wrong checksum.") from None
        except OSError as error:
            raise UnavailableError(f"{state}, and its download failed: {error}") from None
    raise UnavailableError(f"{state}, and {host} cannot be reached. Its address is {source.url}")
