import os
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest

from milbench import report
from milbench.benchmarks import plugins, run
from milbench.benchmarks.cli import main
from milbench.datasets import DATASETS
from milbench.datasets.registry import broken_plugins
from milbench.methods import METHODS
from milbench.report.tables import read_csv
from milbench.synthetic import SCENARIOS

TOY = Path(__file__).parent / "fixtures" / "toy_plugin.py"

# The real program, less the figures, which take far longer than the fits of these tests.
WITHOUT_FIGURES = """
from milbench import report
from milbench.benchmarks.cli import main
report.write_report = lambda folder: None
main()
"""


@pytest.fixture
def registries():
    """Forget whatever the test registers."""
    stores = [registry._ready() for registry in (METHODS, DATASETS, SCENARIOS)]
    stores += [broken_plugins, plugins.loaded, plugins.sources()]
    before = [dict(store) for store in stores]
    yield
    for module in plugins.sources().keys() - before[-1].keys():
        sys.modules.pop(module, None)
    built_in = {name: method for name, method in METHODS.items() if name in before[0]}
    for store, content in zip(stores, [built_in, *before[1:]], strict=True):
        store.clear()
        store.update(content)


@pytest.fixture
def toy(registries):
    """The module of the toy plugin, loaded."""
    plugins.load_plugins([TOY])
    return sys.modules[TOY.stem]


@pytest.fixture
def no_figures(monkeypatch):
    """The folders whose report was asked for."""
    asked = []
    monkeypatch.setitem(vars(report), "write_report", asked.append)
    return asked


@pytest.fixture
def study(toy, no_figures, tmp_path):
    """`run`, with small defaults."""

    def run_small(datasets="toy", methods="centroid", **options):
        if not {"test", "splits"} & options.keys():
            options.setdefault("folds", 3)
        return run(datasets, methods, **{"out": tmp_path / "out", "jobs": 1} | options)

    return run_small


@pytest.fixture
def fits(tmp_path, monkeypatch):
    """A function that gives the class names of the toy fits since it was last called."""
    log = tmp_path / "fits.log"
    monkeypatch.setenv("TOY_LOG", str(log))

    def since():
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return [line.split()[0] for line in lines]

    return since


@pytest.fixture
def command(registries, tmp_path, monkeypatch, capfd):
    """The command line in this process: gives the exit status, the output and the errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("warnings.showwarning", None)

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["milbench", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capfd.readouterr()

    return call


class Processes:
    """Starts real processes, and knows every descendant of theirs by a mark in its environment."""

    def __init__(self, folder):
        self.folder, self.mark = folder, str(uuid.uuid4())

    def start(self, *arguments, **options):
        environment = os.environ | {"TEST_MARK": self.mark}
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        command = [sys.executable, *map(str, arguments)]
        return subprocess.Popen(
            command, cwd=self.folder, env=environment, process_group=0, **streams | options
        )

    def run(self, *arguments, prelude=""):
        return self.start(
            "-c", prelude + WITHOUT_FIGURES, "run", "--plugin", TOY, "--dataset", "toy", *arguments
        )

    def alive(self):
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("TEST_MARK") == self.mark:
                    found.append(process)
        return found

    def workers(self, of=None):
        """The processes that fit, or those whose parent is `of`."""
        found = []
        for process in self.alive():
            with suppress(psutil.Error):
                if "worker_process" in " ".join(process.cmdline()) and (not of or process.ppid() == of.pid):
                    found.append(process)
        return found

    @staticmethod
    def wait_until(condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "waited in vain"
            time.sleep(0.01)


@pytest.fixture
def processes(tmp_path):
    started = Processes(tmp_path)
    yield started
    for process in started.alive():
        with suppress(psutil.Error):
            process.kill()


@pytest.fixture
def same_tables():
    """Asserts that two result folders hold the same tables, timings aside."""

    def compare(first, second):
        for name in ("folds.csv", "summary.csv", "scenarios.csv", "predictions.csv.gz", "instances.csv.gz"):
            a, b = (read_csv(folder / name).filter(regex="^(?!.*_seconds)") for folder in (first, second))
            pd.testing.assert_frame_equal(a, b, check_exact=True)

    return compare
