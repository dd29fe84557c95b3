"""What was read, for the user to check before trusting any score."""

from typing import Any

import numpy as np

from .bags import Bags, bag_checksum
from .dataset import Dataset

LISTED_FEATURES = 20


def describe(data: Dataset) -> dict[str, Any]:
    """Counts, the columns that were used or ignored, constant features and duplicate bags. JSON-ready."""
    sizes, notes = data.bags.sizes, data.notes
    classes, counts = np.unique(data.labels[data.labels.astype(str) != ""], return_counts=True)
    constant = _constant_features(data.bags)
    names = notes.get("feature_names") or notes.get("feature_numbers") or range(1, data.bags.n_features + 1)
    marks = np.concatenate(data.instance_labels) if data.instance_labels else None
    return {
        "name": data.name,
        "format": notes.get("format"),
        "bags": len(data),
        "instances": int(sizes.sum()),
        "features": data.bags.n_features,
        "sparse": data.bags.is_sparse,
        "classes": {str(label): int(count) for label, count in zip(classes.tolist(), counts, strict=True)},
        "positive": None if data.positive is None else str(data.positive),
        "groups": None if data.groups is None else len(np.unique(data.groups)),
        "bag_sizes": {"min": int(sizes.min()), "median": float(np.median(sizes)), "max": int(sizes.max())},
        "labelled_instances": 0 if marks is None else int((marks >= 0).sum()),
        "coordinates": data.coords is not None,
        "constant_features": len(constant),
        "constant_feature_examples": [str(names[feature]) for feature in constant[:LISTED_FEATURES]],
        "duplicate_bags": [data.ids[positions].tolist() for positions in _duplicates(data.bags)],
        "columns": notes.get("columns", {}),
        "ignored_columns": notes.get("ignored_columns", {}),
        "skipped": notes.get("skipped", {}),
        "messages": notes.get("messages", []),
        "credit": data.credit,
    }


def _duplicates(bags: Bags) -> list[list[int]]:
    """The positions of each set of equal bags. In memory, the order of their instances does not count."""
    checksums = bags.checksums if bags.is_lazy or bags.is_sparse else map(_unordered_checksum, bags)
    alike: dict[str, list[int]] = {}
    for position, checksum in enumerate(checksums):
        alike.setdefault(checksum, []).append(position)
    return [positions for positions in alike.values() if len(positions) > 1]


def _unordered_checksum(bag: np.ndarray) -> str:
    rows = np.ascontiguousarray(bag).view(f"V{bag.shape[1] * bag.itemsize}")
    return bag_checksum(np.sort(rows, axis=0).view(bag.dtype))


def _constant_features(bags: Bags) -> np.ndarray:
    if bags.is_sparse:
        instances = bags.stacked().tocsc()
        return np.flatnonzero(instances.min(axis=0).toarray() == instances.max(axis=0).toarray())
    first, constant = bags[0][0], np.arange(bags.n_features)
    for bag in bags:
        constant = constant[(bag[:, constant] == first[constant]).all(axis=0)]
        if not len(constant):  # as in most cohorts after one slide, so the rest stay on disk
            break
    return constant
