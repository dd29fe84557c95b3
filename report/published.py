"""The paper's methods and datasets, and our results beside published ones."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .study import Result, Study
from .tables import read_csv

STANDARD = ("mi-svm", "em-dd", "sbmil")
COLLECTIVE = ("wrapper-mi",)
MINIMAL_HAUSDORFF = ("citation-knn", "hausdorff-svm")
WHOLE_BAG = ("emd-svm", "chamfer-svm", "gartner-svm")
VOCABULARY = ("hbow-kmeans", "hbow-em", "dbow", "imk")
INSTANCE_SPACE = (*STANDARD, *COLLECTIVE)
BAG_SPACE = (*WHOLE_BAG, *MINIMAL_HAUSDORFF)
EMBEDDED_SPACE = (*VOCABULARY, "simple-mi")
FOURTEEN = (*INSTANCE_SPACE, *BAG_SPACE, *EMBEDDED_SPACE)
PAPER_DATASETS = ("musk1", "musk2", "corel-2000")


@dataclass(frozen=True)
class Comparison:
    """A published accuracy and ours, as fractions. `spread` is 0 where the source gives none."""

    ours: Result
    value: float
    spread: float
    source: str
    protocol: str

    @property
    def from_paper(self) -> bool:
        return self.source.startswith("Amores")

    @property
    def difference(self) -> float:
        return self.ours["accuracy"] - self.value

    @property
    def beyond(self) -> bool:
        """Whether our interval and the published range do not meet."""
        low, high = self.ours["accuracy_low"], self.ours["accuracy_high"]
        return low > self.value + self.spread or high < self.value - self.spread


def compare(study: Study) -> list[Comparison]:
    """Every published accuracy whose method was cross-validated here at its default settings."""
    return [
        Comparison(
            study.results[row["dataset"], row["method"]],
            row["value"] / 100,
            float(np.nan_to_num(row["spread"])) / 100,
            row["source"],
            row["protocol"],
        )
        for row in read_csv(Path(__file__).with_name("published.csv")).to_dict("records")
        if not np.isnan(study.value(row["dataset"], row["method"]))
        and study.run.about(row["dataset"]).get("design", "cv") == "cv"
    ]
