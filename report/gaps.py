"""How far one group of methods is ahead of another, in accuracy and in the growth of its time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .intervals import ALPHA, Estimate, estimate
from .study import Study, log_seconds

LEVEL = 1 - 2 * ALPHA  # each end of the interval is a one-sided test at ALPHA
ENOUGH_DATASETS = 5
ENOUGH_SPAN = 10


@dataclass(frozen=True)
class Gap:
    label: str
    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, label: str, difference: Estimate) -> "Gap":
        return cls(label, float(difference.mean), *map(float, difference.interval(LEVEL)))


def paired_gap(study: Study, dataset: str, first: Sequence[str], second: Sequence[str]) -> Estimate | None:
    """The mean accuracy of `first` less that of `second`, fold by fold. None without a quorum of each."""
    scores = study.scores[dataset]
    sides = []
    for group in (first, second):
        members = _quorum(study, [dataset], group)
        if not members:
            return None
        sides.append(scores.values["accuracy"][:, list(map(scores.methods.index, members))].mean(axis=1))
    return estimate(sides[0] - sides[1], scores.overlap)


def overall_gap(gaps: Sequence[Estimate]) -> Estimate:
    """The mean over datasets.

    With enough of them, they are the sample and the interval speaks of datasets like these. With fewer,
    their own errors are pooled (Welch-Satterthwaite) and it speaks of these alone.
    """
    means = np.array([gap.mean for gap in gaps])
    if len(gaps) >= ENOUGH_DATASETS:
        return estimate(means)
    variances = np.array([gap.error**2 for gap in gaps])
    freedoms = np.array([gap.freedom for gap in gaps])
    freedom = (
        variances.sum() ** 2 / (variances**2 / freedoms).sum() if variances.sum() > 0 else freedoms.sum()
    )
    return Estimate(means.mean(), np.sqrt(variances.sum()) / len(gaps), freedom)


@dataclass(frozen=True)
class Growth:
    """Per dataset, its training instances and each group's geometric mean of seconds per fold."""

    instances: np.ndarray
    seconds: dict[str, np.ndarray]

    @property
    def sufficient(self) -> bool:
        sizes = self.instances
        return len(sizes) >= ENOUGH_DATASETS and bool(sizes.max() >= ENOUGH_SPAN * sizes.min())

    def exponent(self, group: str, less: str | None = None) -> Estimate:
        """The least-squares b in seconds ∝ instances^b, or the difference of two groups' b."""
        x = np.log(self.instances)
        y = np.log(self.seconds[group] / (self.seconds[less] if less else 1))
        x, y = x - x.mean(), y - y.mean()
        slope, freedom = x @ y / (x @ x), len(x) - 2
        return Estimate(slope, np.sqrt(((y - slope * x) ** 2).sum() / freedom / (x @ x)), freedom)


def growth(study: Study, groups: dict[str, Sequence[str]]) -> Growth:
    """A group is its methods that were timed on every dataset. Without a quorum it is left out."""
    datasets = [dataset for dataset in study.counted if study.run.about(dataset).get("instances")]
    sizes = [study.run.about(name)["instances"] / (1 + study.scores[name].overlap) for name in datasets]
    times = study.table("seconds").loc[datasets]
    seconds = {
        name: np.exp(log_seconds(times[members].to_numpy()).mean(axis=1))
        for name, group in groups.items()
        if datasets and (members := _quorum(study, datasets, group, "seconds"))
    }
    return Growth(np.array(sizes), seconds)


def _quorum(study: Study, datasets: list[str], group: Sequence[str], column: str = "accuracy") -> list[str]:
    """The members with a result on all of `datasets`, provided that they are at least half of the group."""
    members = [
        method
        for method in group
        if not np.isnan([study.value(name, method, column) for name in datasets]).any()
    ]
    return members if 2 * len(members) >= len(group) else []
