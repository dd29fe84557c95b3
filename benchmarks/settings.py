"""The settings of a run that decide its folds and results."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

from ..datasets.errors import InputError

PAPER_REPEATS = 10
MAX_REPEATS = 1000


@dataclass(frozen=True)
class Settings:
    """`folds` and `repeats` are None where the dataset and the protocol decide."""

    seed: int = 0
    protocol: str = "standard"
    folds: int | None = None
    repeats: int | None = None
    device: str | None = None

    def __post_init__(self) -> None:
        if self.protocol not in ("standard", "paper"):
            raise InputError(f"The protocol must be standard or paper, not {self.protocol!r}.")
        for name, least in (("seed", 0), ("folds", 2), ("repeats", 1)):
            value = getattr(self, name)
            if value is None and name != "seed":
                continue
            if not isinstance(value, Integral) or value < least:
                raise InputError(f"--{name} must be a whole number from {least} up, not {value!r}.")
            object.__setattr__(self, name, int(value))
        if (self.repeats or 1) > MAX_REPEATS:
            raise InputError(f"--repeats can be at most {MAX_REPEATS}, not {self.repeats}.")

    @property
    def cv_repeats(self) -> int:
        return self.repeats or (PAPER_REPEATS if self.protocol == "paper" else 1)


def format_spec(name: str, settings: dict[str, Any]) -> str:
    """The reverse of `parse_spec`.

    >>> format_spec("dbow", {"words": 8, "restarts": 1})
    'dbow:words=8,restarts=1'
    """
    return f"{name}:{','.join(f'{key}={value}' for key, value in settings.items())}" if settings else name
