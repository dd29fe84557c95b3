"""The Dataset and Bags types, file readers, and the catalogue of named datasets."""

from .alignment import align_features
from .bags import Bags
from .catalogue import DATASETS, register
from .dataset import Dataset
from .description import describe
from .errors import InputError, UnavailableError
from .loading import load
from .readers.bag_files import BagFile, read_bag
from .splits import Split, read_splits
from .writers import write_cohort, write_table

__all__ = [
    "DATASETS",
    "BagFile",
    "Bags",
    "Dataset",
    "InputError",
    "Split",
    "UnavailableError",
    "align_features",
    "describe",
    "load",
    "read_bag",
    "read_splits",
    "register",
    "write_cohort",
    "write_table",
]
