"""The Dataset and Bags types, file readers, and the catalogue of named datasets."""

from .bags import Bags
from .dataset import Dataset
from .errors import InputError

__all__ = ["Bags", "Dataset", "InputError"]
