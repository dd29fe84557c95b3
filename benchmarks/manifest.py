"""run.json: what was run, on what, and with what."""

import platform
import re
from contextlib import suppress
from dataclasses import asdict
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import psutil

from ..datasets.registry import parse_spec
from ..methods import METHODS
from ..report.run import FORMAT
from ..synthetic import SCENARIOS
from .rows import CAPS
from .selection import Selection
from .settings import Settings

LIBRARIES = ("milbench", "numpy", "scipy", "scikit-learn", "torch", "numba", "pandas", "matplotlib")
PLUGIN_FAILED = "The run went on without"


def manifest(selection: Selection, settings: Settings, command: str) -> dict[str, Any]:
    trials = [trial for trial, _ in selection.entries]
    scenarios = {
        trial.scenario: SCENARIOS[parse_spec(trial.scenario)[0]] for trial in trials if trial.scenario
    }
    described = ("family", "summary", "citation", "departures")
    conditions = {"seed": settings.seed, "protocol": settings.protocol}
    return {
        "format": FORMAT,
        "commands": [command],
        "settings": {name: value for name, value in asdict(settings).items() if value is not None},
        "versions": versions(),
        "machine": machine(),
        "caps": CAPS,
        "unavailable": selection.unavailable,
        "notes": [
            f"{PLUGIN_FAILED} {name}: {text.splitlines()[-1]}" for name, text in selection.problems.items()
        ],
        "datasets": {trial.name: trial.describe() | conditions for trial in trials},
        "methods": {
            name: {field: getattr(method.about, field) for field in described}
            | {"code": method.fingerprint, "unregistered": method.about.name not in METHODS}
            for name, method in selection.contenders.items()
        },
        "scenarios": {
            name: {"summary": scenario.summary, "parameter": scenario.parameter}
            for name, scenario in scenarios.items()
        },
    }


def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for library in LIBRARIES:
        with suppress(PackageNotFoundError):
            found[library] = version(library)
    return found


def machine() -> dict[str, Any]:
    from joblib import cpu_count

    cpuinfo = Path("/proc/cpuinfo")
    model = cpuinfo.is_file() and re.search(r"model name\s*: (.+)", cpuinfo.read_text())
    return {
        "cpu": model[1] if model else platform.processor() or platform.machine(),
        "cores": cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30),
        "system": f"{platform.system()} {platform.machine()}",
    }
