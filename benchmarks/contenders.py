"""The methods of a run, registered or given as objects, in a form that workers can rebuild."""

import dis
import importlib
import inspect
import io
import pickle
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from types import CodeType
from typing import Any

import cloudpickle

from ..datasets.errors import InputError
from ..datasets.registry import parse_spec
from ..methods import METHODS, create
from ..methods.registry import FAMILIES, Method
from . import estimators, plugins
from .digests import digest
from .settings import format_spec
from .sources import dependencies, local_source, source_of


@dataclass(frozen=True)
class Contender:
    """A method under the name that it has in the tables.

    Attributes:
        about: its entry in the registry, or the like for an object.
        fingerprint: a digest of its settings and code.
        spec: what to create, for a method that workers can import.
        pickled: the estimator, for any other.
    """

    name: str
    about: Method
    fingerprint: str
    spec: str = ""
    pickled: bytes = b""

    @property
    def is_built_in(self) -> bool:
        return self.about.module.startswith("milbench.methods.")

    def load(self) -> Any:
        """Import all that the method needs."""
        return pickle.loads(self.pickled) if self.pickled else importlib.import_module(self.about.module)

    def build(self, **offered: Any) -> Any:
        loaded = self.load()
        return estimators.adopt(loaded, **offered) if self.pickled else estimators.make(self.spec, **offered)


def contender(method: Any, name: str | None = None) -> Contender:
    """From a spec such as `"dbow:restarts=3"`, or from an estimator."""
    if not isinstance(method, str):
        return _from_object(method, name)
    base, settings = parse_spec(method)
    about = METHODS.find(base)
    if not _workers_can_import(about.module) or "<locals>" in getattr(about.cls, "__qualname__", ""):
        return _from_object(create(method), name or method)
    fingerprint = digest(base, repr(sorted(settings.items())), _code([about.module]))
    return Contender(name or method, _without_class(about), fingerprint, spec=method)


def _from_object(model: Any, name: str | None) -> Contender:
    if isinstance(model, type) or not (hasattr(model, "fit") and hasattr(model, "predict")):
        raise InputError(f"A method is a name or an estimator object with fit and predict, not {model!r}.")
    cls = type(model)
    about = next((method for method in METHODS.values() if method.cls is cls), None)
    if about is None:
        summary = (inspect.getdoc(cls) or "").partition("\n")[0]
        about = Method(cls.__name__, _family(model), cls.__module__, summary)
    else:
        name = name or format_spec(about.name, _changed_settings(model))
    try:
        pickled, fingerprint = _pickle(estimators.adopt(model))
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"{name or about.name} cannot be sent to the workers: {error}") from None
    return Contender(name or about.name, _without_class(about), fingerprint, pickled=pickled)


def _changed_settings(model: Any) -> dict[str, Any]:
    defaults = {name: item.default for name, item in inspect.signature(type(model)).parameters.items()}
    values = {name: getattr(model, name, default) for name, default in defaults.items()}
    return {name: value for name, value in values.items() if repr(value) != repr(defaults[name])}


def _family(model: Any) -> str:
    """Its `family` attribute, else that of the folder of `methods/` which holds one of its base classes."""
    if getattr(model, "family", None) in FAMILIES:
        return model.family
    folders = {method.module.rpartition(".")[0]: method.family for method in METHODS.values()}
    homes = (base.__module__.rpartition(".")[0] for base in type(model).__mro__)
    return next(
        (folders[home] for home in homes if home.startswith("milbench.methods.") and home in folders),
        "baseline",
    )


def _without_class(about: Method) -> Method:
    return replace(about, cls=None)


def _pickle(model: Any) -> tuple[bytes, str]:
    """The model, with the code of what workers cannot import; and a digest of all its code and settings."""
    modules = _Fingerprinter(model).modules
    private = [sys.modules[name] for name in modules if name in sys.modules and not _workers_can_import(name)]
    for module in private:
        cloudpickle.register_pickle_by_value(module)
    try:
        seen = _Fingerprinter(model)
        late = filter(None, map(local_source, seen.late_imports))
        late_code = sorted({digest(used.code) for source in late for used in dependencies(source)})
        return cloudpickle.dumps(model), digest(seen.buffer.getvalue(), _code(seen.modules) + late_code)
    finally:
        for module in private:
            cloudpickle.unregister_pickle_by_value(module)


class _Fingerprinter(cloudpickle.Pickler):
    """Pickles to the same bytes in every process, and notes the modules of the classes and functions met."""

    def __init__(self, model: Any) -> None:
        self.buffer = io.BytesIO()
        self.modules: set[str] = set()
        self.late_imports: set[str] = set()  # by import statements inside functions
        super().__init__(self.buffer)
        self.dump(model)

    def persistent_id(self, obj: Any) -> Any:
        """Sets of strings have another order in each process."""
        is_unordered = isinstance(obj, set | frozenset) and all(isinstance(item, str) for item in obj)
        return repr(sorted(obj)) if is_unordered else None

    def reducer_override(self, obj: Any) -> Any:
        reduced: Any = super().reducer_override(obj)
        if inspect.isclass(obj) or inspect.isfunction(obj):
            self.modules.add(str(obj.__module__))
        elif inspect.ismodule(obj):
            self.modules.add(obj.__name__)
        elif inspect.iscode(obj):
            self.late_imports.update(_imported_by(obj))
        if inspect.isclass(obj) and reduced is not NotImplemented:
            # cloudpickle tags each class that it sends by value with a random id.
            kept = (item for item in reduced[1] if not (isinstance(item, str) and _RANDOM_ID.fullmatch(item)))
            return (reduced[0], tuple(kept), *reduced[2:])
        return reduced


_RANDOM_ID = re.compile("[0-9a-f]{32}")


def _imported_by(code: CodeType) -> Iterator[str]:
    """The modules that `code` imports, and the names that it takes from them, which may be modules too."""
    module = ""
    for step in dis.get_instructions(code):
        if step.opname == "IMPORT_NAME":
            module = step.argval
            yield module
        elif step.opname == "IMPORT_FROM":
            yield f"{module}.{step.argval}"


def _workers_can_import(module: str) -> bool:
    """Whether a new process would find the module: not a script, a notebook or a file loaded by path."""
    top = module.partition(".")[0]
    if top == "__main__":
        return False
    if top == "milbench" or top in sys.stdlib_module_names or module in plugins.sources():
        return True
    return any(finder.find_spec(top, None) for finder in sys.meta_path)


def _code(modules: Iterable[str]) -> list[Any]:
    """The code behind `modules`, or its version for a library that registers no method."""
    ours = {method.module for method in METHODS.values()}
    parts: set[Any] = set()
    for module in filter(_workers_can_import, modules):
        top = module.partition(".")[0]
        source = plugins.sources().get(module) or source_of(module)
        if source is None or top in sys.stdlib_module_names:
            continue
        if source.is_installed and not source.in_project and module not in ours:
            parts.add(f"{top} {getattr(sys.modules[top], '__version__', '')}")
        else:
            parts.update(digest(used.code) for used in dependencies(source))
    return sorted(parts)
