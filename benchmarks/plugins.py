"""Plugin files. Workers get their source, so they need no shared disk and run what the run began with."""

import importlib
import linecache
import sys
import traceback
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec
from importlib.util import decode_source, find_spec, spec_from_file_location
from pathlib import Path
from typing import Any

import xxhash

from ..datasets.errors import InputError
from ..datasets.registry import broken_plugins, report_broken_plugin
from .sources import Source, dependencies


@dataclass(frozen=True)
class Plugin:
    """A plugin's file, followed by the files beside it that it imports."""

    sources: tuple[Source, ...]

    @property
    def module(self) -> str:
        return self.sources[0].module

    def load(self) -> None:
        """Run the plugin, unless this process has run the same code already."""
        if _importer not in sys.meta_path:
            sys.meta_path.insert(0, _importer)
        known = _importer.sources
        if any(known.get(source.module, source) != source for source in self.sources):  # edited since it ran
            for source in self.sources:
                if source.module in known:
                    sys.modules.pop(source.module, None)
        known.update({source.module: source for source in self.sources if _is_free(source)})
        loaded[self.module] = self
        importlib.import_module(self.module)


loaded: dict[str, Plugin] = {}
_broken_files: list[str] = []


def load_plugins(paths: Iterable[str | Path] | None) -> None:
    """Run each file. One that fails is noted in `plugin_errors()` until the next call, and the rest go on."""
    while _broken_files:
        broken_plugins.pop(_broken_files.pop(), None)
    for path in map(Path, paths or ()):
        plugin = _read(path)
        try:
            plugin.load()
        except (Exception, SystemExit) as error:
            _broken_files.append(path.name)
            report_broken_plugin(path.name, error)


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
    used = dependencies(Source(_module_name(path), path, path.read_bytes()))
    return Plugin(tuple(source for source in used if not source.in_project))


def _is_free(source: Source) -> bool:
    """Whether the source's name means this file, or nothing yet. A file beside a plugin hides no library."""
    top = source.module.partition(".")[0]
    spec = None if top in _importer.sources else find_spec(top)
    return (
        spec is None
        or spec.origin is None
        or Path(spec.origin).resolve().parent in (source.root, source.root / top)
    )


def _module_name(path: Path) -> str:
    """The file's own name, so that plugins can import one another; unless some other module has it."""
    if path.stem.isidentifier() and path.stem != "__main__":
        spec = find_spec(path.stem)
        if spec is None or (spec.origin and Path(spec.origin).resolve() == path):
            return path.stem
    return f"milbench_plugin_{xxhash.xxh64_hexdigest(bytes(path))}"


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
        if any(module.startswith(f"{fullname}.") for module in self.sources):  # a folder without __init__.py
            return ModuleSpec(fullname, None, is_package=True)
        return None

    def get_filename(self, fullname: str) -> str:
        return str(self.sources[fullname].path)

    def get_data(self, path: str) -> bytes:
        code = next(source.code for source in self.sources.values() if str(source.path) == path)
        linecache.cache[path] = (len(code), None, decode_source(code).splitlines(keepends=True), path)
        return code


_importer = _Importer()
