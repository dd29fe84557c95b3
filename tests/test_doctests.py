"""The examples in docstrings run, on the modules under their installed names."""

import doctest
import importlib
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
MODULES = sorted(
    ".".join(("milbench", *path.relative_to(ROOT).with_suffix("").parts)).removesuffix(".__init__")
    for folder in ("benchmarks", "datasets", "methods", "report", "synthetic")
    for path in (ROOT / folder).rglob("*.py")
    if b">>> " in path.read_bytes()
)


@pytest.mark.parametrize("name", MODULES)
def test_docstring_examples(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    results = doctest.testmod(importlib.import_module(name), optionflags=flags)
    assert results.attempted > 0
    assert results.failed == 0
