"""The source files that a module depends on, found without running any of them."""

import ast
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import resolve_name
from pathlib import Path

from ..methods import METHODS

PROJECT = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Source:
    """A module's file, as it was when it was read."""

    module: str
    path: Path
    code: bytes

    @property
    def is_package(self) -> bool:
        return self.path.name == "__init__.py"

    @property
    def in_project(self) -> bool:
        return self.module.startswith("milbench.")

    @property
    def is_installed(self) -> bool:
        return not {"site-packages", "dist-packages"}.isdisjoint(self.path.parts)

    @property
    def root(self) -> Path:
        """The folder from which the module's name counts."""
        return self.path.parents[self.module.count(".") + self.is_package]


def source_of(module: str) -> Source | None:
    """The source of one of milbench's modules, or of any imported one that has a file."""
    if module.startswith("milbench."):
        return _find(module, PROJECT)
    path = Path(getattr(sys.modules.get(module), "__file__", None) or "")
    return Source(module, path.resolve(), path.read_bytes()) if path.is_file() else None


def local_source(module: str) -> Source | None:
    """The source that importing `module` would run, unless it is a library's."""
    if module.startswith("milbench."):
        return source_of(module)
    if module.partition(".")[0] in ("", *sys.stdlib_module_names):  # "" is a relative import
        return None
    source = next(filter(None, (_find(module, Path(folder).resolve()) for folder in sys.path)), None)
    return None if source is None or source.is_installed else source


def dependencies(start: Source) -> list[Source]:
    """`start`, and all that it uses of milbench and of the files beside it, directly or not."""
    found = {start.module: start}
    pending = [start]
    while pending:
        for source in _used_by(pending.pop()):
            if source.module not in found:
                found[source.module] = source
                pending.append(source)
    return list(found.values())


def _used_by(source: Source) -> Iterator[Source]:
    imports, specs = _scan(source)
    if "." in source.module and not source.in_project:  # its package runs first
        yield from filter(None, [_find(source.module.rpartition(".")[0], source.root)])
    for module, name, _ in imports:
        yield from _providers(module, name, source)
    names = {spec.partition(":")[0] for spec in specs}.intersection(METHODS)
    yield from filter(None, (source_of(METHODS[name].module) for name in sorted(names)))


def _providers(module: str, name: str | None, importer: Source) -> Iterator[Source]:
    """The files behind `from module import name`. A package of ours that only hands a name on is not one."""
    source = _neighbour(module, importer)
    submodule = _neighbour(f"{module}.{name}", importer) if name else None
    if submodule:
        yield submodule
    elif source and source.in_project and source.is_package and name:
        origins = [(origin, original) for origin, original, bound in _scan(source)[0] if bound == name]
        for origin, original in origins:
            if origin != module:
                yield from _providers(origin, original, source)
        if not origins:
            yield source
    elif source:
        yield source


def _neighbour(module: str, importer: Source) -> Source | None:
    if module.startswith("milbench."):
        return _find(module, PROJECT)
    same_package = module.partition(".")[0] == importer.module.partition(".")[0]
    if importer.in_project or (importer.is_installed and not same_package):
        return None
    return _find(module, importer.root)


def _find(module: str, root: Path) -> Source | None:
    stem = root.joinpath(*module.removeprefix("milbench.").split("."))
    for path in (stem / "__init__.py", stem.with_suffix(".py")):
        if path.is_file():
            return Source(module, path, path.read_bytes())
    return None


@lru_cache(maxsize=1024)
def _scan(source: Source) -> tuple[list[tuple[str, str | None, str]], set[str]]:
    """Each import as (module, name taken from it, name bound), and the strings that may name methods."""
    package = source.module if source.is_package else source.module.rpartition(".")[0]
    imports: list[tuple[str, str | None, str]] = []
    strings, uses_registry = set(), False
    try:
        for node in ast.walk(ast.parse(source.code)):
            if isinstance(node, ast.Import):
                imports += [(alias.name, None, alias.asname or alias.name) for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                imports += [(module, alias.name, alias.asname or alias.name) for alias in node.names]
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                strings.add(node.value)
            elif isinstance(node, ast.Call | ast.Subscript):
                target = node.func if isinstance(node, ast.Call) else node.value
                uses_registry |= getattr(target, "id", getattr(target, "attr", "")) in ("create", "METHODS")
    except (SyntaxError, ValueError, ImportError):
        pass  # importing the file reports this, with its traceback
    return imports, strings if uses_registry else set()
