"""A scenario's settings are its generator's keyword arguments; their annotations give the ranges."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Annotated, Any

from ..datasets.errors import InputError


@dataclass(frozen=True)
class Between:
    """The inclusive range of a setting, as in `Annotated[int, Between(2, 16)]`.

    Whole bounds admit whole numbers only.
    """

    low: float
    high: float

    def check(self, name: str, value: Any) -> None:
        whole = isinstance(self.low, int) and isinstance(self.high, int)
        is_number = issubclass(type(value), Integral if whole else Real) and type(value) is not bool
        if not (is_number and self.low <= value <= self.high):
            kind = "a whole number" if whole else "a number"
            raise InputError(f"{name} must be {kind} from {self.low:,} to {self.high:,}, not {value!r}.")


BagCount = Annotated[int, Between(4, 100_000)]
Share = Annotated[float, Between(0.0, 1.0)]


def check_settings(scenario: str, generator: Callable[..., Any], settings: dict[str, Any]) -> None:
    """Raise InputError for a setting that is unknown or out of its range."""
    _, *parameters = inspect.signature(generator, eval_str=True).parameters.values()
    known = {parameter.name: parameter for parameter in parameters}
    for name, value in settings.items():
        if name not in known:
            raise InputError(f"{scenario} has no setting {name!r}. Its settings are: {', '.join(known)}.")
        for note in getattr(known[name].annotation, "__metadata__", ()):
            if isinstance(note, Between):
                note.check(f"{scenario}: {name}", value)
