"""From what a user names to the trials of a run, each with its methods."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..datasets import DATASETS, Dataset, InputError, UnavailableError, load, read_splits
from ..datasets.registry import parse_spec
from ..synthetic import SCENARIOS
from . import trials
from .contenders import Contender
from .lineup import Lineup, require_distinct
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
        tested = "" if self.test is None else f"-on-{_short_name(self.test)}"
        return re.sub(r"[^\w.+-]+", "-", "+".join(names) + tested)[:100].strip(".-") or "run"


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
    lineup = Lineup(request.methods, suite.methods, settings.device)
    if suite.scenarios is None:
        suite = replace(suite, scenarios=tuple(SCENARIOS))
    if suite.datasets is None:
        suite = replace(suite, datasets=tuple(name for name, entry in DATASETS.items() if not entry.part_of))
    for source in suite.datasets or ():
        made = _guarded(_dataset_trial(source, request, settings), _short_name(source), selection)
        selection.entries += [
            (_distinct_name(trial, source, selection), lineup.for_datasets()) for trial in made
        ]
    for spec in suite.scenarios or ():
        if methods := lineup.for_scenario(spec, by_name=bool(request.scenarios)):
            made = _guarded(trials.scenario_levels(spec, settings), spec, selection)
            selection.entries += [(trial, methods) for trial in made]
    selection.problems |= plugin_errors() | lineup.missing
    require_distinct([trial.name for trial, _ in selection.entries], "datasets")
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
    sources = [*request.datasets, *([] if request.test is None else [request.test])]
    if entry and not all(isinstance(other, str) and other in DATASETS for other in sources):
        reading = {"offline": reading.get("offline", False)}  # the other flags are meant for the files
    data = load(source, **reading)
    if request.test is not None:
        own = {"labels": request.test_labels, "positive": None, "groups": None}
        trial = trials.external_test(data, load(request.test, **request.reading | own), settings)
    elif request.splits is not None:
        splits = read_splits(request.splits, data, skip_unusable=reading.get("skip_unusable", False))
        trial = trials.imported_splits(data, splits, settings)
    else:
        trial = trials.cross_validation(data, settings, entry.folds if entry else trials.DEFAULT_FOLDS)
    cohorts = trial.folds[0].cohorts
    messages = [text for part in (cohorts.train, cohorts.test) for text in part.notes.get("messages", ())]
    yield replace(
        trial, notes=[*dict.fromkeys(messages), *trial.notes], part_of=entry.part_of if entry else None
    )


def _short_name(source: Any) -> str:
    if isinstance(source, str | Path):
        return Path(source).resolve().name.partition(".")[0]
    return source.name if isinstance(source, Dataset) else "data"


def _distinct_name(trial: Trial, source: Any, selection: Selection) -> Trial:
    """A file that has the name of an earlier dataset goes by its path."""
    taken = any(trial.name == other.name for other, _ in selection.entries)
    return replace(trial, name=str(source)) if taken and isinstance(source, str | Path) else trial
