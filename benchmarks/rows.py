"""From fits to the rows of the tidy tables."""

from collections.abc import Iterable, Mapping
from itertools import groupby, pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..datasets import Dataset
from ..report.run import EXAMPLES, FIT_KEY, INSTANCES, PREDICTIONS
from ..report.summary import MEASURES
from .jobs import Job, Outcome
from .store import Store
from .trials import Trial

# Instances with coordinates can be drawn; the others are only a sample to look at.
INSTANCE_CAP, SAMPLE_CAP, SWEEP_CAP = 25_000, 2000, 300
EXAMPLES_PER_CLASS = 6
CAPS = {
    "instances": f"Of the first repeat, whole bags up to {INSTANCE_CAP:,} instances per dataset and method "
    f"(without coordinates {SAMPLE_CAP:,}, or {SWEEP_CAP} in a scenario); one larger bag is thinned evenly. "
    "Instance AUC uses every instance."
}

_COLUMNS = {
    PREDICTIONS: [*FIT_KEY, "bag_id", "label", "predicted"],
    INSTANCES: [*FIT_KEY, "bag_id", "instance", "score", "label", "x", "y"],
    EXAMPLES: ["dataset", "bag_id", "label", "instance", "x", "y", "kind"],
}
Block = dict[str, Any]


def tables_of(outcomes: Mapping[Job, Outcome], store: Store) -> dict[str, pd.DataFrame]:
    """The tables that hold the record, by file name."""
    blocks: dict[str, list[Block]] = {PREDICTIONS: [], INSTANCES: [], EXAMPLES: []}
    for trial, jobs in groupby(outcomes, key=lambda job: job.trial):
        fitted = [job for job in jobs if outcomes[job].status == "ok"]
        blocks[PREDICTIONS] += [_predictions(job, outcomes[job]) for job in fitted]
        blocks[INSTANCES] += _instances(trial, fitted, store)
        blocks[EXAMPLES] += _examples(trial)
    folds = pd.DataFrame([_fit_row(job, outcome) for job, outcome in outcomes.items()])
    return {"folds.csv": folds} | {name: _stack(blocks[name], _COLUMNS[name]) for name in blocks}


def _identity(job: Job) -> Block:
    split = job.fold.split
    return {
        "dataset": job.trial.name,
        "method": job.contender.name,
        "repeat": split.repeat,
        "fold": split.fold,
    }


def _fit_row(job: Job, outcome: Outcome) -> Block:
    trial, split = job.trial, job.fold.split
    return {
        **_identity(job),
        "family": job.contender.about.family,
        "status": outcome.status,
        **{name: outcome.measures.get(name, np.nan) for name in MEASURES},
        "params": outcome.params,
        "reason": outcome.reason,
        "n_train": len(split.train),
        "n_test": len(split.test),
        "constant": len(outcome.predicted) > 1 and len(set(outcome.predicted)) == 1,
        "scenario": trial.scenario,
        "parameter": trial.parameter,
        "level": trial.level,
        "key": job.key,
    }


def _predictions(job: Job, outcome: Outcome) -> Block:
    data, tested = job.fold.cohorts.test, job.fold.split.test
    return {
        **_identity(job),
        "bag_id": data.ids[tested].tolist(),
        "label": list(map(str, data.labels[tested].tolist())),
        "predicted": outcome.predicted,
        **{f"score_{label}": scores for label, scores in outcome.scores.items()},
    }


def _instances(trial: Trial, jobs: list[Job], store: Store) -> Iterable[Block]:
    data = trial.folds[0].cohorts.test
    if data.instance_labels is None and data.coords is None:
        return
    kept = _kept_instances(trial, data)
    for job in jobs:
        tested = job.fold.split.test
        if job.fold.split.repeat > 0 or kept.keys().isdisjoint(tested):
            continue
        if saved := store.instances(job.key):
            for bag, scores in zip(
                tested, np.split(saved["score"], saved["size"].cumsum()[:-1]), strict=True
            ):
                if bag in kept:
                    yield _identity(job) | _instance_block(data, bag, kept[bag], scores)


def _kept_instances(trial: Trial, data: Dataset) -> dict[int, np.ndarray]:
    """Which instances of which bags the table shows: the same for every method, and first a positive bag."""
    room = INSTANCE_CAP if data.coords is not None else SWEEP_CAP if trial.scenario else SAMPLE_CAP
    tested = np.unique(np.concatenate([fold.split.test for fold in trial.folds if fold.split.repeat == 0]))
    order = np.random.default_rng(0).permutation(tested).tolist()
    if labels := data.instance_labels:
        order.insert(0, order.pop(int(np.argmax([(labels[bag] == 1).any() for bag in order]))))
    kept: dict[int, np.ndarray] = {}
    for bag in order:
        size = int(data.bags.sizes[bag])
        if size <= room or not kept:
            kept[bag] = np.linspace(0, size - 1, min(size, room)).round().astype(int)
            room -= len(kept[bag])
    return kept


def _instance_block(data: Dataset, bag: int, shown: np.ndarray, scores: np.ndarray) -> Block:
    block: Block = {"bag_id": [data.ids[bag]] * len(shown), "instance": shown.tolist()}
    block["score"] = [float(f"{score:.4g}") for score in scores[shown].tolist()]
    labels = np.full(len(scores), -1) if data.instance_labels is None else data.instance_labels[bag]
    block["label"] = np.array(["0", "1", ""])[labels[shown].astype(int)].tolist()
    if data.coords is not None:
        block["x"], block["y"] = data.coords[bag][shown].T.tolist()
    return block


def _examples(trial: Trial) -> Iterable[Block]:
    data = trial.data
    if not trial.scenario or data.bags.n_features != 2 or "instance_kinds" not in data.notes:
        return
    for label in np.unique(data.labels).tolist():
        for bag in np.flatnonzero(data.labels == label)[:EXAMPLES_PER_CLASS]:
            x, y = data.bags[bag].round(4).T.tolist()
            points = {
                "instance": list(range(len(x))),
                "x": x,
                "y": y,
                "kind": list(data.notes["instance_kinds"][bag]),
            }
            yield {"dataset": trial.name, "bag_id": [data.ids[bag]] * len(x), "label": str(label)} | points


def _stack(blocks: list[Block], columns: list[str]) -> pd.DataFrame:
    """One frame from blocks of lists and single values. A frame for each block would be far slower."""
    bounds = np.cumsum([0, *(len(block["bag_id"]) for block in blocks)])
    names = dict.fromkeys([*columns, *(name for block in blocks for name in block)])
    table = {
        name: np.full(bounds[-1], np.nan, float if name.startswith("score") else object) for name in names
    }
    for block, (start, end) in zip(blocks, pairwise(bounds), strict=True):
        for name, value in block.items():
            table[name][start:end] = value
    return pd.DataFrame(table, copy=False).infer_objects()
