"""`python -m benchmarks`. This file runs under the bare name, so it imports nothing relatively."""

import importlib
import importlib.util
import shlex
import sys
from pathlib import Path
from typing import NoReturn

FOLDERS = ("benchmarks", "datasets", "methods", "report", "synthetic")


def main() -> None:
    here = Path(__file__).resolve().parents[1]
    if (here / "benchmarks" / "cli.py").is_file():
        # Left on the path, the checkout's `datasets` would hide Hugging Face's.
        sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != here]
        _require_installed(here)
    importlib.import_module("milbench.benchmarks.cli").main()


def _require_installed(checkout: Path) -> None:
    package = importlib.util.find_spec("milbench") and importlib.util.find_spec("milbench.benchmarks")
    if package is None or package.origin is None:
        _ask_to_install(checkout, "milbench is not installed in this environment.")
    installed = Path(package.origin).resolve().parents[1]
    if installed != checkout and _code(installed) != _code(checkout):
        _ask_to_install(checkout, f"This checkout differs from the milbench installed at {installed}.")


def _code(root: Path) -> dict[Path, bytes]:
    return {
        path.relative_to(root): path.read_bytes()
        for folder in FOLDERS
        for path in (root / folder).rglob("*.py")
    }


def _ask_to_install(checkout: Path, problem: str) -> NoReturn:
    command = shlex.join([sys.executable, "-m", "pip", "install", "-e", str(checkout)])
    print(f"{problem} To run this checkout, install it:\n  {command}", file=sys.stderr)
    sys.exit(2)


if __name__ == "__main__":
    main()
