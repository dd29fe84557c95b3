"""Named selections of datasets, scenarios and methods."""

from dataclasses import dataclass

from ..datasets.registry import Registry

FOURTEEN = (
    *("mi-svm", "em-dd", "sbmil", "wrapper-mi"),
    *("citation-knn", "hausdorff-svm", "emd-svm", "chamfer-svm", "gartner-svm"),
    *("simple-mi", "hbow-kmeans", "hbow-em", "dbow", "imk"),
)


@dataclass(frozen=True)
class Suite:
    """None stands for all that is registered, less any dataset that is part of another."""

    name: str
    summary: str
    datasets: tuple[str, ...] | None = None
    scenarios: tuple[str, ...] | None = None
    methods: tuple[str, ...] | None = None


def _add_suites() -> None:
    for suite in (
        Suite("all", "Every method on every dataset but Corel-1000, and every scenario."),
        Suite(
            "amores",
            "The paper's fourteen methods on Musk1, Musk2 and Corel-2000.",
            datasets=("musk1", "musk2", "corel-2000"),
            scenarios=(),
            methods=FOURTEEN,
        ),
        Suite("synthetic", "Every scenario.", datasets=()),
        Suite(
            "pathology",
            "Every method on UCSB breast and a small synthetic cohort of slides.",
            datasets=("ucsb-breast",),
            scenarios=("slides",),
        ),
        Suite(
            "quick",
            "A method or two of each family on Musk1, Elephant and the beach scenario.",
            datasets=("musk1", "elephant"),
            scenarios=("beach:concepts=2",),
            methods=(
                *("mi-svm", "wrapper-mi", "emd-svm", "chamfer-svm", "simple-mi", "hbow-kmeans"),
                *("clam-sb", "majority"),
            ),
        ),
    ):
        SUITES.add(suite.name, suite)


SUITES: Registry[Suite] = Registry("suite", _add_suites)
