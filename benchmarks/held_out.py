"""One bag's instance scores, from the fit of a finished run that held the bag out."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..datasets.errors import InputError
from ..report.run import FIT_KEY, PREDICTIONS, read_run
from .store import Store


@dataclass(frozen=True)
class HeldOutBag:
    """The arrays have a row per instance. `attention` and `patch_size` are None where there are none."""

    dataset: str
    method: str
    fold: int
    label: str
    predicted: str
    scores: np.ndarray
    coords: np.ndarray
    attention: np.ndarray | None
    patch_size: float | None
    in_micrometres: bool


def held_out_bag(
    folder: str | Path, bag_id: str, method: str | None = None, dataset: str | None = None
) -> HeldOutBag:
    """The bag's first held-out scores. Without `method`: CLAM's, else a network's, else any method's."""
    run, store = read_run(folder), Store(Path(folder))
    rows = run.table(PREDICTIONS)
    for column, wanted in (("dataset", dataset), ("method", method), ("bag_id", bag_id)):
        if wanted is not None:
            known = rows[column].unique().tolist()
            if wanted not in known:
                raise InputError(
                    f"{folder} has no {column} {wanted!r}. It has, for example: {', '.join(known[:8])}."
                )
            rows = rows.loc[rows[column] == wanted]
    fits = rows.merge(run.folds.reindex(columns=[*FIT_KEY, "family", "key"]), on=FIT_KEY).to_dict("records")
    fits.sort(key=lambda fit: (not fit["method"].startswith("clam"), fit["family"] != "deep", fit["repeat"]))
    found: dict[str, HeldOutBag] = {}
    for fit in fits:
        name = fit["dataset"]
        if name in found or (dataset is None and run.about(name).get("was")):
            continue
        if "coords" in (saved := store.instances(str(fit["key"]))):
            position = saved["bag_id"].tolist().index(bag_id)
            start = saved["size"][:position].sum()
            own = slice(start, start + saved["size"][position])
            facts = (name, fit["method"], fit["fold"], fit["label"], fit["predicted"])
            attention = saved["attention"][own] if "attention" in saved else None
            found[name] = HeldOutBag(
                *facts,
                saved["score"][own],
                saved["coords"][own],
                attention,
                run.about(name).get("patch_size"),
                run.about(name).get("in_micrometres", False),
            )
    if len(found) > 1:
        raise InputError(f"Several datasets have a bag {bag_id!r}. Choose a --dataset: {', '.join(found)}.")
    if not found:
        raise InputError(
            f"{folder} has no saved instance scores for the bag {bag_id!r}. They need data with coordinates, "
            "a method that scores instances, and the folder that `run` itself wrote."
        )
    return next(iter(found.values()))
