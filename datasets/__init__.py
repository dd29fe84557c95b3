"""The Dataset and Bags types, file readers, and the catalogue of named datasets."""

from .bags import Bags
from .catalogue import DATASETS, register
from .dataset import Dataset
from .errors import InputError, UnavailableError
from .loading import load

__all__ = ["DATASETS", "Bags", "Dataset", "InputError", "UnavailableError", "load", "register"]
