"""A single file of instances, by its suffix."""

from pathlib import Path

from ..dataset import Dataset
from ..errors import InputError, listing
from ..options import Options
from .arff import read_arff
from .c45 import read_c45
from .files import reading, suffix
from .instance_table import table_instances
from .instances import Instances, gather
from .matlab import read_matlab
from .svmlight import read_svmlight
from .tables import TABLES, read_table


def _read_instance_table(path: Path, options: Options) -> Instances:
    return table_instances(read_table(path, options), options)


FORMATS = {
    **dict.fromkeys(TABLES, ("table", _read_instance_table)),
    ".arff": ("ARFF", read_arff),
    **dict.fromkeys((".data", ".names"), ("C4.5", read_c45)),
    ".mat": ("MATLAB", read_matlab),
    **dict.fromkeys((".svm", ".svmlight", ".libsvm"), ("svmlight", read_svmlight)),
}


def read_file(path: Path, options: Options) -> Dataset:
    with reading(path):
        if suffix(path) not in FORMATS:
            raise InputError(f"Unknown kind of file. These are read, gzipped too: {listing(FORMATS, 30)}.")
        name, read = FORMATS[suffix(path)]
        rows = read(path, options)
        rows.notes["format"] = name
        return gather(rows, options)
