"""Installs into new environments that borrow this one's libraries, and runs outside the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
FOLDERS = ("benchmarks", "datasets", "methods", "report", "synthetic")
OFFLINE = ("--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir")

pytestmark = pytest.mark.skipif(
    sys.platform == "win32" or not shutil.which("git"), reason="needs POSIX and git"
)


def call(*command, cwd, status=0):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def clone(tmp_path):
    clone = tmp_path / "clone"
    for folder in FOLDERS:
        shutil.copytree(CHECKOUT / folder, clone / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(CHECKOUT / name, clone)
    return clone


@pytest.fixture
def python(tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    # A folder named in a .pth file gives its packages, but not its own .pth files, so not our milbench.
    (next((tmp_path / "env").glob("lib/*/site-packages")) / "borrowed.pth").write_text(
        sysconfig.get_path("purelib")
    )
    return tmp_path / "env" / "bin" / "python"


def install(python, what):
    call(
        python,
        "-m",
        "pip",
        "install",
        *OFFLINE,
        "--ignore-installed",
        "--no-compile",
        what,
        cwd=python.parent,
    )
    site = next(python.parents[1].glob("lib/*/site-packages"))
    assert {path.name for path in site.iterdir() if not path.suffix} == {"milbench", "benchmarks"}
    assert {path.name for path in (site / "benchmarks").glob("*.py")} == {"__init__.py", "__main__.py"}
    return site


def test_a_wheel_runs_a_study_anywhere(clone, python, tmp_path):
    assert "pip install -e" in call(python, "-m", "benchmarks", "--help", cwd=clone, status=2)
    call(sys.executable, "-m", "pip", "wheel", *OFFLINE, "--wheel-dir", tmp_path, clone, cwd=tmp_path)
    site = install(python, next(tmp_path.glob("*.whl")))
    for folder in FOLDERS:
        files = [path.relative_to(clone) for path in (clone / folder).rglob("*") if path.is_file()]
        assert [
            file
            for file in files
            if "__pycache__" not in file.parts and not (site / "milbench" / file).exists()
        ] == []

    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    study = ("run", "--dataset", "musk1", "--method", "majority", "--folds", 2, "--jobs", 1)
    assert "majority" in call(python, "-m", "benchmarks", *study, cwd=elsewhere)
    assert (elsewhere / "runs" / "musk1" / "report.html").is_file()

    assert "quick" in call(python, "-m", "benchmarks", "list", "suites", cwd=clone)
    (clone / "methods" / "mine.py").write_text("")
    assert "differs from the milbench installed" in call(
        python, "-m", "benchmarks", "--help", cwd=clone, status=2
    )


def test_a_git_address_installs(clone, python, tmp_path):
    author = ("-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    for words in (("init", "-q"), ("add", "."), (*author, "commit", "-qm", "All")):
        call("git", *words, cwd=clone)
    install(python, f"git+{clone.as_uri()}")
    assert '"bags": 92' in call(python.with_name("milbench"), "describe", "musk1", "--json", cwd=tmp_path)


def test_a_file_dropped_into_an_editable_checkout_is_a_method(clone, python):
    call(python, "-m", "pip", "install", *OFFLINE, "--ignore-installed", "-e", clone, cwd=python.parent)
    (clone / "methods" / "mine.py").write_text(
        "import importlib.util\n"
        "from .registry import register\n"
        "@register('mine', family='baseline')\n"
        "class Mine:\n"
        "    def fit(self, bags, y):\n"
        "        found = importlib.util.find_spec('datasets')\n"
        "        assert found is None or 'clone' not in found.origin\n"
        "    def predict(self, bags): return [1] * len(bags)\n"
    )
    assert "mine" in call(python, "-m", "benchmarks", "list", "methods", cwd=clone)
    study = ("run", "--dataset", "musk1", "--method", "mine", "--folds", 2, "--jobs", 1)
    assert "51.1" in call(python, "-m", "benchmarks", *study, cwd=clone)
