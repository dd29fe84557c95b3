"""The registry of methods.

Files under `methods/` are parsed, not imported, until a method is created. Listing therefore loads
neither scikit-learn nor PyTorch, and one broken file leaves the others working.
"""

import ast
import importlib
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from ..datasets.errors import InputError
from ..datasets.registry import Registry, parse_spec, report_broken_plugin

FAMILIES = ("IS", "BS", "ES", "deep", "ensemble", "baseline")
Class = TypeVar("Class", bound=type)


@dataclass(frozen=True)
class Method:
    """A registered method. `departures` says how its defaults differ from its source."""

    name: str
    family: str
    module: str
    summary: str
    citation: str = ""
    departures: str = ""
    cls: type | None = None

    def load(self) -> type:
        """The estimator's class."""
        if self.cls is not None:
            return self.cls
        importlib.import_module(self.module)
        loaded = METHODS[self.name].cls
        if loaded is None:
            raise InputError(f"{self.module} does not register {self.name!r} when it is imported.")
        return loaded


def register(name: str, *, family: str, citation: str = "", departures: str = "") -> Callable[[Class], Class]:
    """Register a scikit-learn-style classifier of bags. Its docstring's first line describes it."""
    if family not in FAMILIES:
        raise InputError(f"The family of {name!r} must be one of {', '.join(FAMILIES)}, not {family!r}.")

    def add(cls: Class) -> Class:
        if name in METHODS and METHODS[name].module != cls.__module__:
            raise InputError(f"The method name {name!r} is taken by {METHODS[name].module}.")
        summary = _first_line(cls.__doc__)
        METHODS.add(name, Method(name, family, cls.__module__, summary, citation, departures, cls))
        return cls

    return add


def create(spec: str, **settings: Any) -> Any:
    """A new estimator, from a name with optional settings such as `"dbow:restarts=3"`.

    >>> create("simple-mi:scaling=range", random_state=0)
    SimpleMI(random_state=0, scaling='range')
    """
    name, typed = parse_spec(spec)
    cls = METHODS.find(name).load()
    settings |= typed
    signature = inspect.signature(cls)
    try:
        signature.bind(**settings)
    except TypeError as error:
        raise InputError(f"{name}: {error}. Its settings are: {', '.join(signature.parameters)}.") from None
    return cls(**settings)


def _discover() -> None:
    root = Path(__file__).parent
    for path in sorted(root.rglob("*.py")):
        source = path.read_bytes()
        if b"@register(" in source and path != Path(__file__):
            module = ".".join((str(__package__), *path.relative_to(root).with_suffix("").parts))
            try:
                _scan(source, module)
            except Exception as error:
                report_broken_plugin(module, error)


def _scan(source: bytes, module: str) -> None:
    for node in ast.parse(source, module).body:
        if not isinstance(node, ast.ClassDef):
            continue
        for call in node.decorator_list:
            if isinstance(call, ast.Call) and ast.unparse(call.func) == "register":
                try:
                    (name,) = map(ast.literal_eval, call.args)
                    keywords = {str(word.arg): ast.literal_eval(word.value) for word in call.keywords}
                except ValueError:  # computed arguments are known only once the file has run
                    importlib.import_module(module)
                    return
                if name in METHODS:
                    raise InputError(f"The method name {name!r} is taken by {METHODS[name].module}.")
                summary = _first_line(ast.get_docstring(node))
                METHODS.add(name, Method(name, module=module, summary=summary, **keywords))


def _first_line(docstring: str | None) -> str:
    return (docstring or "").strip().partition("\n")[0]


METHODS: Registry[Method] = Registry("method", _discover)
