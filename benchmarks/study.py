"""The Python API."""

import inspect
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..datasets import load
from .plugins import load_plugins
from .results import Results
from .runner import Execution, Runner
from .selection import Request, select
from .settings import Settings


def run(
    datasets: Any = (),
    methods: Any = (),
    *,
    suite: str | None = None,
    scenarios: str | Sequence[str] = (),
    out: str | Path | None = None,
    folds: int | None = None,
    repeats: int | None = None,
    seed: int = 0,
    protocol: str = "standard",
    test: Any = None,
    test_labels: Any = None,
    splits: str | Path | None = None,
    plugins: str | Path | Sequence[str | Path] = (),
    jobs: int | None = None,
    time_limit: float | None = None,
    scheduler: str | None = None,
    device: str | None = None,
    quiet: bool = False,
    **reading: Any,
) -> Results:
    """Compare methods on the same folds, as `milbench run` does, and return the tables.

    Args:
        datasets: a Dataset or anything that `milbench.datasets.load` takes, or a list of them.
        methods: a name or an estimator, a list of them, or a dict of them by the names to show.
            Every registered method by default.
        out: the folder for saved fits, tables and the report. Without it nothing is kept.
        quiet: print no progress and no errors; the errors are in the result.
        reading: keywords of `milbench.datasets.load`, such as `labels` or `offline`.

    The other arguments are the command's flags.
    """
    inspect.signature(load).bind(datasets, **reading)  # a misspelt keyword is a TypeError, as anywhere
    settings = Settings(seed, protocol, folds, repeats, device)
    execution = Execution(jobs, time_limit, scheduler, quiet)
    load_plugins(_listed(plugins))
    lineup = methods if isinstance(methods, Mapping) else _listed(methods)
    request = Request(
        suite, _listed(datasets), _listed(scenarios), lineup, test, test_labels, splits, reading
    )
    selection = select(request, settings)
    with tempfile.TemporaryDirectory(prefix="milbench-") as scratch:
        folder = Path(scratch if out is None else out)
        runner = Runner(selection, settings, execution, folder)
        runner.run("milbench.benchmarks.run(...)", with_report=out is not None)
        return replace(Results.read(folder, runner.errors), folder=None if out is None else folder)


def _listed(value: Any) -> list[Any]:
    if value is None:
        return []
    is_list_of_bags = isinstance(value, list | tuple) and any(isinstance(item, np.ndarray) for item in value)
    return list(value) if isinstance(value, list | tuple) and not is_list_of_bags else [value]
