"""`load`: one way in for names, files, folders and Python objects."""

from dataclasses import replace
from typing import Any

from .catalogue import DATASETS
from .dataset import Dataset
from .labels import positive_class


def load(source: Any, labels: Any = None, *, positive: Any = None, offline: bool = False, **options: Any) -> Dataset:
    data = DATASETS.find(source).load(offline)
    return replace(data, positive=positive_class(data.labels, positive, data.instance_labels))
