"""Checks on the files that a command is about to write."""

from collections.abc import Iterable
from pathlib import Path

from ..datasets import InputError


def prepare_outputs(outputs: list[Path], inputs: Iterable[str | Path | None]) -> None:
    """Refuse outputs that would overwrite an input or one another, and make their folders."""
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError(f"Two outputs would both be written to {outputs[0]}.")
    read = [Path(path) for path in inputs if path is not None and Path(path).exists()]
    for path in outputs:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the name of a file.")
        if path.exists() and any(path.samefile(source) for source in read):
            raise InputError(f"{path} is an input of this command, and would be overwritten.")
    for path in outputs:
        path.parent.mkdir(parents=True, exist_ok=True)
