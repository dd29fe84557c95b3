"""Finished fits, one file each, named by the key of all that they depend on."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np

from ..report.files import replace_file
from .jobs import Outcome

HIDDEN = ".fits"
FORMAT = 1
_SAVED = ("params", "measures", "predicted", "scores")


class Store:
    """JSON for each fit, and NumPy arrays for its instance scores. Neither can hold code."""

    def __init__(self, folder: Path) -> None:
        self._root = folder / HIDDEN

    def __contains__(self, key: str) -> bool:
        return self._path(key, ".json").is_file()

    def save(self, key: str, outcome: Outcome) -> None:
        if outcome.instances:
            buffer = io.BytesIO()
            np.savez_compressed(buffer, allow_pickle=False, **outcome.instances)
            replace_file(self._path(key, ".npz"), buffer.getvalue())
        record = {"format": FORMAT, "has_instances": bool(outcome.instances)}
        record |= {name: getattr(outcome, name) for name in _SAVED}
        replace_file(self._path(key, ".json"), json.dumps(record, separators=(",", ":")).encode())

    def load(self, key: str) -> Outcome | None:
        """The fit without its instance scores; None if it is absent, damaged or of another format."""
        try:
            record = json.loads(self._path(key, ".json").read_bytes())
            whole = not record["has_instances"] or zipfile.is_zipfile(self._path(key, ".npz"))
            if record["format"] == FORMAT and whole:
                return Outcome("ok", **{name: record[name] for name in _SAVED})
        except (OSError, ValueError, KeyError, TypeError):
            pass
        return None

    def instances(self, key: str) -> dict[str, np.ndarray]:
        """The arrays of `Outcome.instances`, or none."""
        path = self._path(key, ".npz")
        if not path.is_file():
            return {}
        with np.load(path, allow_pickle=False) as arrays:
            return dict(arrays)

    def _path(self, key: str, suffix: str) -> Path:
        return self._root / Path(key + suffix).name
