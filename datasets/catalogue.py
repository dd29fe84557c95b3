"""The registry of named datasets."""

import importlib
import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from .dataset import Dataset
from .errors import InputError
from .registry import Registry

Maker = TypeVar("Maker", bound=Callable[..., Dataset])


@dataclass(frozen=True)
class Entry:
    """A named dataset. `bundled` ones need no network; `part_of` names a set that contains this one."""

    name: str
    make: Callable[..., Dataset]
    summary: str
    credit: str
    bundled: bool
    folds: int
    part_of: str | None

    def load(self, offline: bool = False) -> Dataset:
        takes_offline = "offline" in inspect.signature(self.make).parameters
        data = self.make(offline=offline) if takes_offline else self.make()
        if not isinstance(data, Dataset):
            raise InputError(f"The dataset {self.name} must return a Dataset, not {type(data).__name__}.")
        return replace(data, name=self.name, credit=self.credit or data.credit)


DATASETS: Registry[Entry] = Registry("dataset", lambda: importlib.import_module(".named", __package__))


def register(
    name: str,
    summary: str = "",
    *,
    credit: str = "",
    bundled: bool = True,
    folds: int = 10,
    part_of: str | None = None,
) -> Callable[[Maker], Maker]:
    """Put a function that returns a Dataset in the catalogue.

    The summary defaults to the first line of its docstring. A function that downloads sets
    `bundled=False` and takes the argument `offline`.
    """

    def add(make: Maker) -> Maker:
        first_line = (inspect.getdoc(make) or "").partition("\n")[0]
        DATASETS.add(name, Entry(name, make, summary or first_line, credit, bundled, folds, part_of))
        return make

    return add
