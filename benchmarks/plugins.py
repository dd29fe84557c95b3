"""Plugin files. Workers get their source, so they need no shared disk and run what the run began with."""

import importlib
import linecache
import sys
import traceback
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec
from importlib.util import decode_source, spec_from_file_location
from pathlib import Path
from typing import Any

import xxhash

from ..datasets.errors import InputError
from ..datasets.registry import broken_plugins, report_broken_plugin
from .sources import Source, dependencies

PREFIX = "milbench_plugin_"


@dataclass(frozen=True)
class Plugin:
    """A plugin's file, followed by the files beside it that it imports."""

    sources: tuple[Source, ...]

    @property
    def module(self) -> str:
        return self.sources[0].module

    def load(self) -> None:
        """Run the plugin, unless this process has run the same code already."""
        if loaded.get(self.module) == self:
            return
        if _importer not in sys.meta_path:
            sys.meta_path.append(_importer)  # last, so that a file beside a plugin hides no library
        for source in self.sources:
            if source.module in _importer.sources:
                sys.modules.pop(source.module, None)
            if source.module not in sys.modules:
                _importer.sources[source.module] = source
        importlib.import_module(self.module)
        loaded[self.module] = self


loaded: dict[str, Plugin] = {}


def load_plugins(paths: Iterable[str | Path] | None) -> list[Plugin]:
    """Run each file, and return those that worked. The errors of the others are in `plugin_errors()`."""
    working = []
    for path in map(Path, paths or ()):
        plugin = _read(path)
        broken_plugins.pop(path.name, None)
        try:
            plugin.load()
            working.append(plugin)
        except (Exception, SystemExit) as error:
            report_broken_plugin(path.name, error)
    return working


def sources() -> dict[str, Source]:
    """The modules that came with plugins."""
    return _importer.sources


def plugin_errors() -> dict[str, str]:
    """The traceback of each plugin that failed to load."""
    return {name: format_traceback(error) for name, error in broken_plugins.items()}


def format_traceback(error: BaseException) -> str:
    """The traceback without the import machinery's frames."""
    summary = traceback.TracebackException.from_exception(error)
    summary.stack[:] = [frame for frame in summary.stack if "importlib" not in frame.filename]
    return "".join(summary.format()).rstrip()


def _read(path: Path) -> Plugin:
    if not path.is_file():
        raise InputError(f"The plugin {path} is not a file.")
    path = path.resolve()
    module = f"{PREFIX}{path.stem.replace('.', '_')}_{xxhash.xxh32_hexdigest(bytes(path))}"
    used = dependencies(Source(module, path, path.read_bytes()))
    return Plugin(tuple(source for source in used if not source.in_project))


class _Importer(MetaPathFinder, SourceLoader):
    """Imports modules from the sources that it has been given."""

    def __init__(self) -> None:
        self.sources: dict[str, Source] = {}

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if fullname in self.sources:
            source = self.sources[fullname]
            folders = [] if source.is_package else None
            return spec_from_file_location(
                fullname, source.path, loader=self, submodule_search_locations=folders
            )
        if any(module.startswith(f"{fullname}.") for module in self.sources):
            return ModuleSpec(fullname, None, is_package=True)
        return None

    def get_filename(self, fullname: str) -> str:
        return str(self.sources[fullname].path)

    def get_data(self, path: str) -> bytes:
        code = next(source.code for source in self.sources.values() if str(source.path) == path)
        linecache.cache[path] = (len(code), None, decode_source(code).splitlines(keepends=True), path)
        return code


_importer = _Importer()
