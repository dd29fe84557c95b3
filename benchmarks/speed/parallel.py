"""A study on two workers, beside the same study on one."""

from collections.abc import Iterator

from ...methods import METHODS
from ..study import run
from .harness import Comparison, timed
from .workloads import real_data


def compare(small: bool) -> Iterator[Comparison]:
    datasets = [real_data(name, small) for name in ("musk1", "musk2", "elephant")]
    methods = ["simple-mi"] if small else [name for name in METHODS if METHODS[name].family in ("BS", "ES")]

    def accuracy(jobs: int) -> float:
        results = run(datasets, methods, folds=2 if small else 10, jobs=jobs, quiet=True)
        return float(results.folds["accuracy"].to_numpy().mean())

    if not small:  # compile what is not cached
        run(real_data("musk1", small=True), methods, folds=2, jobs=1, quiet=True)
    (seconds, score), (peer_seconds, peer_score) = timed(lambda: accuracy(2)), timed(lambda: accuracy(1))
    yield Comparison(
        f"Two workers, {len(methods)} methods on {len(datasets)} datasets",
        "one worker",
        1.8,
        seconds,
        peer_seconds,
        score=score,
        peer_score=peer_score,
        tolerance=0,
        note="Starting the workers and writing the tables are timed too; drawing the report is not.",
    )
