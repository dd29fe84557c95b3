"""Each patient's slides as one bag."""

import re
from dataclasses import replace

import numpy as np

from .bags import Bags, LazyBag
from .dataset import Dataset
from .errors import InputError, listing

_TCGA_PATIENT = re.compile(r"TCGA-\w\w-\w{4}(?=-)")


class MergedBag(LazyBag):
    def __init__(self, parts: Bags) -> None:
        self._parts = parts
        self.shape = (int(parts.sizes.sum()), parts.n_features)

    def load(self) -> np.ndarray:
        return np.concatenate(list(self._parts))

    def checksum(self) -> str:
        return self._parts.checksum


def with_tcga_patients(data: Dataset) -> Dataset:
    """A TCGA slide's barcode begins with its patient's, so such tables often have no column for them."""
    patients = [match.group() for match in map(_TCGA_PATIENT.match, map(str, data.ids)) if match]
    if data.groups is not None or len(patients) < len(data):
        return data
    messages = [*data.notes.get("messages", []), "The patients were taken from the TCGA barcodes."]
    return replace(data, groups=np.array(patients), notes=data.notes | {"messages": messages})


def merge_by_patient(data: Dataset) -> Dataset:
    """Coordinates are dropped, since those of different slides share no frame."""
    if data.groups is None:
        raise InputError(
            "--merge-patients needs a patient column, and none was found. Name it: --group-column."
        )
    members: dict[str, list[int]] = {}
    for position, patient in enumerate(data.groups.tolist()):
        members.setdefault(patient, []).append(position)
    mixed = [patient for patient, bags in members.items() if len(set(data.labels[bags])) > 1]
    if mixed:
        raise InputError(f"These patients cannot be merged, as their bags' labels differ: {listing(mixed)}.")
    marks = data.instance_labels
    return replace(
        data,
        bags=Bags(_joined(data.bags[bags]) for bags in members.values()),
        labels=data.labels[[bags[0] for bags in members.values()]],
        ids=np.array(list(members), dtype=str),
        groups=np.array(list(members)),
        instance_labels=marks and [np.concatenate([marks[bag] for bag in bags]) for bags in members.values()],
        coords=None,
        notes=data.notes
        | {"slides_of_patient": {name: data.ids[bags].tolist() for name, bags in members.items()}},
    )


def _joined(parts: Bags) -> object:
    return MergedBag(parts) if parts.is_lazy else parts.stacked()
