"""From what a user names to the trials of a run, each with its methods."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from ..datasets import DATASETS, Dataset, InputError, UnavailableError, load
from ..datasets.labels import positive_class
from ..datasets.registry import parse_spec
from ..methods import METHODS
from ..methods.registry import FAMILIES
from ..synthetic import SCENARIOS
from . import trials
from .contenders import Contender, contender
from .plugins import format_traceback, plugin_errors
from .settings import Settings
from .suites import SUITES, Suite
from .trials import Trial


@dataclass(frozen=True)
class Request:
    """What to run, as `run` documents it. `reading` holds the keywords of `datasets.load`."""

    suite: str | None
    datasets: Sequence[Any]
    scenarios: Sequence[str]
    methods: Sequence[Any] | Mapping[str, Any]
    test: Any
    test_labels: Any
    splits: str | Path | None
    reading: dict[str, Any]

    def folder_name(self) -> str:
        names = [self.suite] if self.suite else [*map(_short_name, self.datasets), *self.scenarios]
        return re.sub(r"[^\w.+-]+", "-", "+".join(names))[:100].strip(".-") or "run"


@dataclass
class Selection:
    """`problems` holds the traceback of each plugin, or plugin's data, that failed."""

    entries: list[tuple[Trial, list[Contender]]] = field(default_factory=list)
    unavailable: dict[str, str] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)

    @property
    def contenders(self) -> dict[str, Contender]:
        return {method.name: method for _, methods in self.entries for method in methods}


def select(request: Request, settings: Settings) -> Selection:
    suite = _suite(request)
    _check_design(request, suite, settings)
    selection = Selection()
    lineup = _Lineup(request, suite, settings)
    if suite.scenarios is None:
        suite = replace(suite, scenarios=tuple(SCENARIOS))
    if suite.datasets is None:
        suite = replace(suite, datasets=tuple(name for name, entry in DATASETS.items() if not entry.part_of))
    for source in suite.datasets or ():
        made = _guarded(_dataset_trial(source, request, settings), _short_name(source), selection)
        selection.entries += [(trial, lineup.for_datasets()) for trial in made]
    for spec in suite.scenarios or ():
        if methods := lineup.for_scenario(spec):
            made = _guarded(trials.scenario_levels(spec, settings), spec, selection)
            selection.entries += [(trial, methods) for trial in made]
    selection.problems |= plugin_errors() | lineup.missing
    _require_distinct([trial.name for trial, _ in selection.entries], "datasets")
    if not selection.contenders:
        reasons = [*selection.unavailable.values(), *selection.problems.values()]
        raise InputError("\n".join(reasons) or "None of these methods runs on these scenarios by default.")
    return selection


def _suite(request: Request) -> Suite:
    """The suite, with the data that was named in place of its own."""
    named = request.datasets or request.scenarios
    if not (request.suite or named):
        raise InputError(
            "Say what to run: --suite, --dataset or --scenario. `--suite quick` is a good start."
        )
    suite = SUITES.find(request.suite or "all")
    if not named:
        return suite
    sources = {
        source if isinstance(source, str | Path) else id(source): source for source in request.datasets
    }
    return replace(suite, datasets=tuple(sources.values()), scenarios=tuple(dict.fromkeys(request.scenarios)))


def _check_design(request: Request, suite: Suite, settings: Settings) -> None:
    designs = {"--test": request.test, "--splits": request.splits, "--folds": settings.folds}
    given = [flag for flag, value in designs.items() if value is not None]
    if len(given) > 1:
        raise InputError(f"{given[0]} and {given[1]} each decide which bags are tested. Give one of them.")
    if request.test_labels is not None and request.test is None:
        raise InputError("--test-labels belongs to --test, which is missing.")
    if given not in ([], ["--folds"]) and (len(request.datasets) != 1 or suite.scenarios):
        raise InputError(f"{given[0]} needs exactly one --dataset, and no scenario.")


def _guarded(making: Iterable[Trial], name: str, selection: Selection) -> list[Trial]:
    """The trials; or none, if their data cannot be downloaded or a plugin that makes it fails."""
    try:
        return list(making)
    except UnavailableError as error:
        selection.unavailable[name] = str(error)
    except InputError:
        raise
    except Exception as error:
        if name not in DATASETS and parse_spec(name)[0] not in SCENARIOS:
            raise
        selection.problems[name] = format_traceback(error)
    return []


def _dataset_trial(source: Any, request: Request, settings: Settings) -> Iterator[Trial]:
    entry = DATASETS.get(source) if isinstance(source, str) else None
    reading = request.reading
    if entry and not all(isinstance(other, str) and other in DATASETS for other in request.datasets):
        reading = {"offline": reading.get("offline", False)}  # the other flags are meant for the files
    data = _load(source, reading)
    if request.test is not None:
        test = _load(request.test, request.reading | {"labels": request.test_labels, "positive": None})
        yield trials.external_test(data, test, settings)
    elif request.splits is not None:
        yield trials.imported_splits(data, request.splits, settings)
    elif entry:
        yield replace(trials.cross_validation(data, settings, entry.folds), part_of=entry.part_of)
    else:
        yield trials.cross_validation(data, settings)


def _load(source: Any, reading: dict[str, Any]) -> Dataset:
    if not isinstance(source, Dataset):
        return load(source, **reading)
    named = source.positive if reading.get("positive") is None else reading["positive"]
    return replace(source, positive=positive_class(source.labels, named, source.instance_labels))


def _short_name(source: Any) -> str:
    if isinstance(source, str | Path):
        return Path(source).resolve().name.partition(".")[0]
    return source.name if isinstance(source, Dataset) else "data"


def _require_distinct(names: list[str], kind: str) -> None:
    for name, times in Counter(names).most_common(1):
        if times > 1:
            raise InputError(f"Two {kind} are named {name!r}, so their results would mix. Rename one.")


class _Lineup:
    """The methods that run on each kind of data. Their settings are checked as they are met."""

    def __init__(self, request: Request, suite: Suite, settings: Settings) -> None:
        self._request, self._suite, self._settings = request, suite, settings
        self._contender = cache(self._checked)
        self.missing: dict[str, str] = {}
        if isinstance(request.methods, Mapping):
            pairs = [(method, str(name)) for name, method in request.methods.items()]
        else:
            distinct = {item if isinstance(item, str) else id(item): item for item in request.methods}
            pairs = [(method, None) for method in distinct.values()]
        self._named = [self._checked(method, name) for method, name in pairs if not self._is_lost(method)]
        _require_distinct([method.name for method in self._named], "methods")

    def for_datasets(self) -> list[Contender]:
        if self._request.methods:
            return self._named
        if self._suite.methods is None:
            return self._all(sorted(METHODS, key=lambda name: FAMILIES.index(METHODS[name].family)))
        return self._all([*self._suite.methods, *_plugin_methods()])

    def for_scenario(self, spec: str) -> list[Contender]:
        scenario = SCENARIOS.find(parse_spec(spec)[0])
        if scenario.methods is None or (self._request.methods and self._request.scenarios):
            return self.for_datasets()
        if not self._request.methods:
            return self._all([*scenario.methods, *(_plugin_methods() if scenario.with_plugins else ())])
        if scenario.with_plugins:
            return self._named
        names = {method.name for method in self._named}
        return self._all(spec for spec in scenario.methods if names & {spec, parse_spec(spec)[0]})

    def _all(self, specs: Iterable[str]) -> list[Contender]:
        return [self._contender(spec) for spec in dict.fromkeys(specs) if not self._is_lost(spec)]

    def _is_lost(self, method: Any) -> bool:
        """Whether a name is unknown while a plugin is broken, which is then the likely cause."""
        if isinstance(method, str) and parse_spec(method)[0] not in METHODS and plugin_errors():
            self.missing[method] = f"No method is registered as {method!r}."
            return True
        return False

    def _checked(self, method: Any, name: str | None = None) -> Contender:
        made = contender(method, name)
        device = self._settings.device if made.about.family == "deep" else None
        # Defaults need no check, which spares this process from importing each method's libraries.
        if device or parse_spec(made.spec)[1]:
            try:
                made.build(device=device)
            except InputError as error:
                raise InputError(f"Cannot run {made.name}: {error}") from None
            except Exception:
                pass  # a fault in its code, which each of its fits reports with the traceback
        return made


def _plugin_methods() -> list[str]:
    return [name for name, method in METHODS.items() if not method.module.startswith("milbench.methods.")]
