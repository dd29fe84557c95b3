"""MIL svmlight: each line is `instance:bag:label index:value ...`."""

import io
import re
from pathlib import Path

import numpy as np

from .. import limits
from ..errors import InputError
from ..options import Options
from .files import parsing, read_text
from .instances import Instances, drop_numbered
from .table import Column, strings
from .text import as_number, parse_labels

_HEAD = re.compile(r"\s*[^\s:]+:([^\s:]+):([^\s:]+)(?!\S)")


def read_svmlight(path: Path, options: Options) -> Instances:
    from sklearn.datasets import load_svmlight_file

    bags, labels, lines = [], [], []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        line = line.partition("#")[0]
        if not line.strip():
            continue
        head = _HEAD.match(line)
        if head is None or as_number(head[2]) is None:
            raise InputError(f"Line {number} does not start with instance:bag:label, the label a number.")
        bags.append(head[1])
        labels.append(head[2])
        lines.append(f"0{line[head.end() :]}")
    if not lines:
        raise InputError("There are no instances.")
    content = "\n".join(lines).encode()
    for index in re.findall(rb"\s(\d{8,30}):", content):
        limits.check(int(index), limits.SPARSE_FEATURES, "features")
    with parsing("svmlight"):
        features = load_svmlight_file(io.BytesIO(content))[0]
    owner = Column("", 0, strings(bags))
    rows = Instances(features, owner.codes, owner.distinct, parse_labels(labels), label_is_maximum=True)
    # The file does not say how wide it is, nor whether indices start at 0.
    rows.notes["first_index"] = 0 if re.search(rb"\s0+:", content) else 1
    if not np.isfinite(features.data).all():
        row = np.searchsorted(features.indptr, np.isfinite(features.data).argmin(), side="right")
        raise InputError(f"Instance {row} holds NaN or an infinite value.")
    return drop_numbered(rows, options)
