"""Bags that are already arrays."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..bags import Bags
from ..errors import InputError
from ..options import Options
from .frames import from_tensor, object_cells
from .instances import Instances, drop_numbered
from .table import Column
from .text import parse_labels


def array_instances(source: Iterable[Any], labels: Any, groups: Any, options: Options) -> Instances:
    bags = source if isinstance(source, Bags) else Bags(_arrays(source))
    if not len(bags):
        raise InputError("There are no bags.")
    if labels is None and options.require_labels:
        raise InputError("Bags need labels: load(bags, labels).")
    owners = np.repeat(np.arange(len(bags)), bags.sizes)
    rows = Instances(bags.stacked(), owners, [str(position) for position in range(len(bags))], None)
    if labels is not None:
        column = _one_per_bag(labels, len(bags), "labels")
        if column.missing_labels.any():
            raise InputError(f"Bag {column.missing_labels.argmax()} has no label.")
        rows.labels = parse_labels(column.texts)[owners]
    if groups is not None:
        patients = _one_per_bag(groups, len(bags), "groups").texts
        if "" in patients:
            raise InputError(f"Bag {patients.index('')} has no group.")
        rows.groups = np.array(patients)[owners]
    return drop_numbered(rows, options)


def _arrays(source: Iterable[Any]) -> list[Any]:
    bags = [from_tensor(bag) for bag in source]
    if len({tuple(bag.columns) for bag in bags if hasattr(bag, "columns")}) > 1:
        raise InputError("The bags' columns differ in their names or order. Give each bag the same columns.")
    return bags


def _one_per_bag(values: Any, count: int, what: str) -> Column:
    array = np.asarray(from_tensor(values), dtype=object)
    if array.shape not in ((count,), (count, 1)):
        raise InputError(f"There are {count} bags, but the {what} have the shape {array.shape}.")
    return Column(what, 0, object_cells(array.ravel()))
