"""Imports run one way, the light ones stay light, and every package is installed."""

import ast
import subprocess
import sys
import tomllib
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
MAY_IMPORT = {
    "datasets": set(),
    "report": set(),
    "methods": {"datasets"},
    "synthetic": {"datasets"},
    "benchmarks": {"datasets", "methods", "report", "synthetic"},
}
HEAVY = {"sklearn", "scipy.stats", "pandas", "torch", "numba", "matplotlib"}


def package_of(path):
    return ".".join(("milbench", *path.relative_to(ROOT).parent.parts))


def imported_names(source, package):
    """The absolute name of everything imported, at any depth of the file."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def test_imports_are_found_in_every_form():
    source = (
        "import milbench.report\nfrom .. import synthetic\ndef f():\n    from ..datasets.bags import Bags"
    )
    assert list(imported_names(source, "milbench.methods")) == [
        "milbench.report",
        "milbench.synthetic",
        "milbench.datasets.bags.Bags",
    ]


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_imports_run_one_way(folder):
    forbidden = {f"milbench.{other}" for other in MAY_IMPORT.keys() - MAY_IMPORT[folder] - {folder}}
    faults = [
        f"{path.relative_to(ROOT)} imports {name}"
        for path in (ROOT / folder).rglob("*.py")
        for name in imported_names(path.read_bytes(), package_of(path))
        # Under its bare name a folder would load twice, and `datasets` may be Hugging Face's.
        if ".".join(name.split(".")[:2]) in forbidden or name.split(".")[0] in MAY_IMPORT
    ]
    assert faults == []


def test_every_package_is_installed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert {package_of(path) for folder in MAY_IMPORT for path in (ROOT / folder).rglob("*.py")} == set(
        listed
    )


def modules_loaded_by(folder, *arguments):
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr)); "
    command = [sys.executable, "-c", script + arguments[0], *arguments[1:]]
    return set(subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stderr.split())


def test_the_registries_load_nothing_heavy(tmp_path):
    loaded = modules_loaded_by(
        tmp_path,
        "from milbench import datasets, methods, synthetic; "
        "list(datasets.DATASETS), list(methods.METHODS), list(synthetic.SCENARIOS)",
    )
    assert "milbench.synthetic.beach" in loaded
    assert not loaded & HEAVY


@pytest.mark.parametrize(
    "arguments", ["--help", "list methods", "list datasets", "list scenarios", "list suites"]
)
def test_help_and_list_load_nothing_heavy(arguments, tmp_path):
    loaded = modules_loaded_by(
        tmp_path, "from milbench.benchmarks.cli import main; main()", *arguments.split()
    )
    assert "milbench.benchmarks.cli" in loaded
    assert not loaded & HEAVY


def test_classical_methods_and_report_tables_load_neither_torch_nor_matplotlib(tmp_path):
    loaded = modules_loaded_by(
        tmp_path,
        "from milbench.methods import METHODS; import milbench.report.summary; "
        "[method.load() for method in list(METHODS.values()) if method.family != 'deep']",
    )
    assert "sklearn" in loaded
    assert not loaded & {"torch", "matplotlib"}
