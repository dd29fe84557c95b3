"""Named things (datasets, scenarios, methods), and settings typed after a name."""

import ast
import difflib
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from importlib.metadata import entry_points
from typing import Any, TypeVar

from .errors import InputError

T = TypeVar("T")


class Registry(Mapping[str, T]):
    """Entries by name. `discover` adds the built-in ones at first use; installed plugins follow."""

    def __init__(self, kind: str, discover: Callable[[], object] = lambda: None) -> None:
        self._kind = kind
        self._discover: Callable[[], object] | None = discover
        self._entries: dict[str, T] = {}

    def add(self, name: str, entry: T) -> None:
        self._ready()[name] = entry

    def find(self, name: str) -> T:
        """The entry, or an InputError that suggests a name."""
        if name not in self:
            names = difflib.get_close_matches(name, list(self)) or list(self)
            raise InputError(f"Unknown {self._kind} {name!r}. Try: {', '.join(names)}.")
        return self[name]

    def __getitem__(self, name: str) -> T:
        return self._ready()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._ready())

    def __len__(self) -> int:
        return len(self._ready())

    def _ready(self) -> dict[str, T]:
        if self._discover is not None:
            discover, self._discover = self._discover, None
            discover()
            _load_installed_plugins()
        return self._entries


@cache
def _pending_entry_points() -> list[Any]:
    return list(entry_points(group="milbench.plugins"))


def _load_installed_plugins() -> None:
    pending = _pending_entry_points()
    while pending:
        point = pending.pop()
        try:
            point.load()
        except Exception as error:
            report_broken_plugin(point.value, error)


broken_plugins: dict[str, BaseException] = {}


def report_broken_plugin(name: str, error: BaseException) -> None:
    """Keep the error for the run's report; one plugin must not stop the others."""
    broken_plugins[name] = error
    warnings.warn(f"The plugin {name} failed to load: {error!r}", stacklevel=2)


def parse_spec(spec: str) -> tuple[str, dict[str, Any]]:
    """A name and its settings.

    >>> parse_spec("gartner-svm:power=2,kernel=linear")
    ('gartner-svm', {'power': 2, 'kernel': 'linear'})
    """
    name, _, typed = spec.partition(":")
    settings = {}
    for setting in filter(None, typed.split(",")):
        key, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"In {spec!r}, the setting {setting!r} is not of the form name=value.")
        settings[key.strip()] = _literal(value.strip())
    return name.strip(), settings


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval(text.capitalize() if text.lower() in ("true", "false", "none") else text)
    except (ValueError, SyntaxError):
        return text
