"""Writers for the formats that milbench only reads, to give its readers and Weka something to read."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import savemat

from ...datasets import Dataset


def write_relational_arff(data: Dataset, path: Path) -> None:
    header = [
        "@relation bags",
        f"@attribute id {{{','.join(f'b{position}' for position in range(len(data)))}}}",
        "@attribute bag relational",
        *(f"@attribute f{feature} numeric" for feature in range(data.bags.n_features)),
        "@end bag",
        "@attribute class {0,1}",
        "@data",
    ]
    bags = ["\\n".join(map(_joined, bag)) for bag in data.bags]
    rows = [f'b{position},"{bag}",{data.labels[position]}' for position, bag in enumerate(bags)]
    _write_lines(header + rows, path)


def write_c45(data: Dataset, path: Path) -> None:
    _write_lines(
        [f"b{bag},i{row},{_joined(values)},{label}." for row, bag, values, label in _rows(data)], path
    )


def write_svmlight(data: Dataset, path: Path) -> None:
    lines = [
        f"{row}:{bag}:{2 * label - 1} "
        + " ".join(f"{index}:{value:.7g}" for index, value in enumerate(values, 1))
        for row, bag, values, label in _rows(data)
    ]
    _write_lines(lines, path)


def write_matlab(data: Dataset, path: Path) -> None:
    _, bags, values, labels = map(np.array, zip(*_rows(data), strict=True))
    savemat(path, {"features": values, "bag_ids": bags + 1, "labels": 2 * labels - 1})


def write_parquet(data: Dataset, path: Path) -> None:
    _frame(data).to_parquet(path, index=False)


def write_excel(data: Dataset, path: Path) -> None:
    _frame(data).to_excel(path, index=False)


def _frame(data: Dataset) -> pd.DataFrame:
    _, bags, values, labels = zip(*_rows(data), strict=True)
    return pd.DataFrame(np.array(values)).add_prefix("f").assign(bag=bags, label=labels)


def _rows(data: Dataset) -> list[tuple[int, int, np.ndarray, int]]:
    """Each instance's number, bag, features and bag label."""
    owners = np.repeat(np.arange(len(data)), data.bags.sizes)
    instances = np.concatenate(list(data.bags))
    return [(row, bag, instances[row], data.labels[bag]) for row, bag in enumerate(owners.tolist())]


def _joined(values: np.ndarray) -> str:
    return ",".join(f"{value:.7g}" for value in values)


def _write_lines(lines: list[str], path: Path) -> None:
    path.write_text("\n".join(lines) + "\n")
