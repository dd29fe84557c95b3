"""A dataset with its folds: cross-validation, imported splits, an external test set, or a scenario."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from .. import datasets
from ..datasets import Dataset, InputError
from ..datasets.registry import parse_spec
from ..datasets.splitting import assign_folds, possible_folds
from ..synthetic import SCENARIOS, generate
from .digests import derive_seed, digest
from .settings import Settings, format_spec

DEFAULT_FOLDS = 10


@dataclass(frozen=True, eq=False)
class Cohorts:
    """The data that folds index. In cross-validation the two are one object."""

    train: Dataset
    test: Dataset

    @cached_property
    def checksum(self) -> str:
        return digest(self.train.checksum, self.test.checksum)


@dataclass(frozen=True, eq=False)
class Split:
    """Positions of one fold's bags: `train` and `val` in the training cohort, `test` in the test cohort."""

    repeat: int
    fold: int
    train: np.ndarray
    test: np.ndarray
    val: np.ndarray = field(default_factory=lambda: np.arange(0))


@dataclass(frozen=True, eq=False)
class Fold:
    cohorts: Cohorts
    split: Split

    @cached_property
    def checksum(self) -> str:
        parts = (self.split.train, self.split.val, self.split.test)
        return digest(self.cohorts.checksum, *(positions.tolist() for positions in parts))


@dataclass(frozen=True, eq=False)
class Trial:
    """One value of the tables' `dataset` column. `design` is "cv", "splits" or "test"."""

    name: str
    design: str
    folds: list[Fold]
    notes: list[str] = field(default_factory=list)
    part_of: str | None = None
    scenario: str = ""
    parameter: str = ""
    level: str = ""

    @property
    def data(self) -> Dataset:
        return self.folds[0].cohorts.train

    def describe(self) -> dict[str, Any]:
        """Its entry in run.json."""
        by_repeat: dict[int, list[str]] = {}
        for fold in self.folds:
            by_repeat.setdefault(fold.split.repeat, []).append(fold.checksum)
        data, tested = self.data, self.folds[0].cohorts.test
        return {
            "checksum": data.checksum,
            "split_checksums": [digest(checksums) for checksums in by_repeat.values()],
            "folds": len(by_repeat[0]),
            "repeats": len(by_repeat),
            "design": self.design,
            "bags": len(data),
            "instances": int(data.bags.sizes.sum()),
            "features": int(data.bags.n_features),
            "classes": {str(label): n for label, n in sorted(Counter(data.labels.tolist()).items())},
            "positive": None if data.positive is None else str(data.positive),
            "groups": None if data.groups is None else len(np.unique(data.groups)),
            "patch_size": tested.notes.get("patch_size"),
            "in_micrometres": bool(tested.notes.get("in_micrometres")),
            "credit": data.credit,
            "part_of": self.part_of,
            "notes": self.notes,
            "scenario": self.scenario or None,
        }


def cross_validation(data: Dataset, settings: Settings, usual_folds: int) -> Trial:
    _require_two_classes(data)
    wanted = settings.folds or usual_folds
    n_folds = possible_folds(data.labels, data.groups, wanted)
    notes = []
    if n_folds < wanted:
        unit = "bag" if data.groups is None else "patient"
        rarest = f"the class {_rarest_class(data)!r} has only {n_folds} {unit}{'s' * (n_folds > 1)}"
        if n_folds < 2:
            raise InputError(f"{data.name} cannot be cross-validated: {rarest}, and each class needs two.")
        notes.append(f"{n_folds} folds instead of {wanted}, because {rarest}.")
    cohorts, folds = Cohorts(data, data), []
    for repeat in range(settings.cv_repeats):
        # The data's name plays no part, so a renamed or converted file gets the same folds.
        fold_of = assign_folds(data.labels, data.groups, n_folds, derive_seed("folds", settings.seed, repeat))
        for fold in range(n_folds):
            split = Split(repeat, fold, np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold))
            folds.append(Fold(cohorts, split))
    return Trial(data.name, "cv", folds, notes)


def imported_splits(data: Dataset, imported: list[datasets.Split], settings: Settings) -> Trial:
    _require_two_classes(data)
    cohorts = Cohorts(data, data)
    folds = [
        Fold(cohorts, Split(repeat, fold, split.train, split.test, split.val))
        for repeat in range(settings.repeats or 1)
        for fold, split in enumerate(imported)
    ]
    notes = []
    if any(len(split.val) for split in imported):
        notes.append("The val bags stop the networks' training. No method is fitted on them.")
    return Trial(data.name, "splits", folds, notes)


def external_test(train: Dataset, test: Dataset, settings: Settings) -> Trial:
    _require_two_classes(train)
    test = _in_classes_of(train, datasets.align_features(test, train))
    if train.groups is not None and test.groups is not None:
        both = np.intersect1d(train.groups.astype(str), test.groups.astype(str))
        if len(both):
            raise InputError(
                f"{len(both)} patients are in both the training and the test data, such as {both[0]}. "
                "Remove them from one, or rename them if they are different people."
            )
    notes = [f"Tested on the {len(test)} bags of {test.name}."]
    if copies := len(set(train.bags.checksums) & set(test.bags.checksums)):
        notes.append(f"{copies} test bags are copies of training bags, which flatters every method.")
    cohorts = Cohorts(train, test)
    return Trial(train.name, "test", [_whole(cohorts, n) for n in range(settings.repeats or 1)], notes)


def scenario_levels(spec: str, settings: Settings) -> Iterator[Trial]:
    """A trial for each level of the sweep, or for the one level that `spec` names."""
    name, typed = parse_spec(spec)
    scenario = SCENARIOS.find(name)
    levels = [typed.pop(scenario.parameter)] if scenario.parameter in typed else scenario.levels
    for level in levels:
        values = {scenario.parameter: level} | typed
        label = format_spec(name, values)
        seeds = [derive_seed(name, settings.seed, n) for n in range(settings.repeats or scenario.replicates)]
        folds = [_whole(Cohorts(*generate(label, seed)), n) for n, seed in enumerate(seeds)]
        yield Trial(label, "test", folds, [], None, format_spec(name, typed), scenario.parameter, str(level))


def _whole(cohorts: Cohorts, repeat: int) -> Fold:
    return Fold(cohorts, Split(repeat, 0, np.arange(len(cohorts.train)), np.arange(len(cohorts.test))))


def _require_two_classes(data: Dataset) -> None:
    classes = np.unique(data.labels).tolist()
    if len(classes) < 2:
        raise InputError(f"{data.name} has only one class, {classes[0]!r}. A classifier needs two.")


def _rarest_class(data: Dataset) -> Any:
    owners = np.arange(len(data)) if data.groups is None else data.groups
    return min(
        np.unique(data.labels).tolist(), key=lambda label: len(np.unique(owners[data.labels == label]))
    )


def _in_classes_of(train: Dataset, test: Dataset) -> Dataset:
    """`test`, with its labels spelt as in `train`."""
    classes = np.unique(train.labels).tolist()
    spellings = {str(label).casefold(): label for label in classes} | {label: label for label in classes}
    labels = [spellings.get(label, spellings.get(str(label).casefold())) for label in test.labels.tolist()]
    if None in labels:
        raise InputError(
            f"The test data has the class {test.labels.tolist()[labels.index(None)]!r}, which the training "
            f"data lacks. Its classes are: {', '.join(map(str, classes))}."
        )
    return replace(test, labels=np.array(labels), positive=train.positive)
