"""Every method, reader and command, at the usual size and at ten times it."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from ...datasets import Dataset, describe, load, write_cohort, write_table
from ...methods import METHODS, SkipError
from .. import estimators
from .files import write_c45, write_excel, write_matlab, write_parquet, write_relational_arff, write_svmlight
from .harness import Growth, timed
from .workloads import witness_data

_BAGS, _BAG_SIZE, _FEATURES = 100, 7, 166  # about the size of Musk1
_WRITERS: dict[str, Callable[[Dataset, Path], object]] = {
    "csv": write_table,
    "csv.gz": write_table,
    "parquet": write_parquet,
    **({"xlsx": write_excel} if find_spec("openpyxl") else {}),  # only writing needs openpyxl
    "arff": write_relational_arff,
    "data": write_c45,
    "svm": write_svmlight,
    "mat": write_matlab,
}
_STUDY_METHODS = ("citation-knn", "simple-mi", "min-max")


def measure(small: bool, methods: Sequence[str] = ()) -> Iterator[Growth]:
    """With `methods`, those alone are timed."""
    bags, features = (10, 4) if small else (_BAGS, _FEATURES)
    datasets = [witness_data(count, _BAG_SIZE, features) for count in (bags, 10 * bags)]
    for method in methods or list(METHODS):
        yield from _method_rows(method, datasets)
    if not methods:
        with tempfile.TemporaryDirectory() as scratch:
            folders = [Path(scratch, size) for size in ("usual", "tenfold")]
            yield from _paired(*map(_reader_seconds, datasets, folders))
            yield from _paired(*map(_command_seconds, folders))
            for arguments in (["--help"], ["list", "methods"]):
                yield Growth(f"milbench {' '.join(arguments)}", _time_command(Path(scratch), *arguments))


def _method_rows(method: str, datasets: list[Dataset]) -> Iterator[Growth]:
    try:
        _method_seconds(method, datasets[0], most_runs=1)  # to warm up
        usual, tenfold = (_method_seconds(method, data) for data in datasets)
    except SkipError as error:
        yield Growth(method, None, note=f"{method} was skipped: {error}")
    else:
        yield from _paired(usual, tenfold)


def _method_seconds(method: str, data: Dataset, most_runs: int = 3) -> dict[str, float]:
    """It fits on four fifths of the bags and predicts the rest."""
    model, cut = estimators.make(method, random_state=0), len(data) * 4 // 5
    return {
        f"{method}: fit": timed(lambda: model.fit(data.bags[:cut], data.labels[:cut]), most_runs)[0],
        f"{method}: predict": timed(lambda: model.predict(data.bags[cut:]), most_runs)[0],
    }


def _paired(usual: dict[str, float], tenfold: dict[str, float]) -> Iterator[Growth]:
    return (Growth(work, usual[work], tenfold[work]) for work in usual)


def _reader_seconds(data: Dataset, folder: Path) -> dict[str, float]:
    """Leaves the files in `folder`, for the commands."""
    folder.mkdir()
    works: dict[str, Callable[[], object]] = {}
    for suffix, write in _WRITERS.items():
        write(data, folder / f"bags.{suffix}")
        works[f"load: .{suffix}"] = partial(load, folder / f"bags.{suffix}")
    write_cohort(data, folder / "cohort")
    works["load: cohort of .h5"] = partial(load, folder / "cohort", folder / "cohort" / "labels.csv")
    works["describe"] = partial(describe, data)
    for work in works.values():
        work()
    return {name: timed(work)[0] for name, work in works.items()}


def _command_seconds(folder: Path) -> dict[str, float]:
    study = ["run", "--dataset", "bags.csv", "--out", "run", *(f"--method={name}" for name in _STUDY_METHODS)]
    predict = ["predict", "bags.csv", "--train", "bags.csv", "--method", "simple-mi", "--out", "labels.csv"]
    return {
        "milbench describe": _time_command(folder, "describe", "bags.csv"),
        "milbench predict": _time_command(folder, *predict),
        f"milbench run, {len(_STUDY_METHODS)} methods": _time_command(folder, *study),
        "milbench run, resumed": _time_command(folder, *study),
        "milbench report": _time_command(folder, "report", "run"),
    }


def _time_command(folder: Path, *arguments: str) -> float:
    """One run, from the start of the process to its end."""
    command = [sys.executable, "-m", "benchmarks", *arguments]
    process = partial(subprocess.run, command, cwd=folder, capture_output=True, check=True)
    return timed(process, most_runs=1)[0]
