"""What the run says about instances: their AUC, and one bag to show."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .metrics import instance_auc
from .run import INSTANCES
from .study import Study
from .sweeps import Sweep, first_of_kind

_FEWEST_PATCHES = 12
_ATTENTION = ("clam-sb", "clam-mb", "abmil")


@dataclass(frozen=True)
class Sample:
    """One held-out bag's patches, with `x`, `y`, `score` and `label`. `auc` is NaN without labels."""

    dataset: str
    method: str
    bag_id: str
    patches: pd.DataFrame
    auc: float
    candidates: int


def auc_pairs(study: Study, sweeps: dict[str, Sweep]) -> dict[str, dict[str, tuple[float, float]]]:
    """Bag and instance AUC by method, for each real dataset that has both and for the `slides` scenario."""
    pairs = {
        dataset: {
            result.method: (result["auc"], result["instance_auc"])
            for result in study.best_first(dataset, "instance_auc")
        }
        for dataset in study.datasets
    }
    # Other scenarios would fill the figure with panels, so one stands in only where there is nothing else.
    stand_in = None if any(pairs.values()) else next(iter(sweeps.values()), None)
    if sweep := first_of_kind(sweeps, "slides") or stand_in:
        for dataset, bag, instance in zip(
            sweep.datasets, sweep.mean("auc"), sweep.mean("instance_auc"), strict=True
        ):
            scored = zip(sweep.methods, bag, instance, strict=True)
            pairs[dataset] = {
                method: (first, second) for method, first, second in scored if not np.isnan(second)
            }
    return {name: panel for name, panel in pairs.items() if panel}


def sample(study: Study) -> Sample | None:
    """A typical bag rather than a flattering one: that of median instance AUC, or else of median size.

    Real data is preferred to a scenario, and attention to other instance scores.
    """
    table = study.run.table(INSTANCES).dropna(subset=["x", "y", "score"])
    if table.empty:
        return None

    def preference(pair: tuple[str, str]) -> tuple[bool, int]:
        name = pair[1].partition(":")[0]
        return pair[0] not in study.datasets, (*_ATTENTION, name).index(name)

    dataset, method = min(
        table[["dataset", "method"]].drop_duplicates().itertuples(False, None), key=preference
    )
    table = table.loc[(table["dataset"] == dataset) & (table["method"] == method)]
    table = table.assign(label=pd.to_numeric(table["label"], errors="coerce"))
    bags = [
        (instance_auc(patches["label"], patches["score"]), patches)
        for _, patches in table.groupby(["repeat", "fold", "bag_id"], sort=False)
    ]
    bags = [bag for bag in bags if len(bag[1]) >= _FEWEST_PATCHES] or bags
    labelled = [bag for bag in bags if not np.isnan(bag[0])]
    ordered = sorted(labelled, key=lambda bag: bag[0]) or sorted(bags, key=lambda bag: len(bag[1]))
    auc, patches = ordered[len(ordered) // 2]
    return Sample(dataset, method, patches["bag_id"].iloc[0], patches, auc, len(ordered))
