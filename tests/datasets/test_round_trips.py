"""Properties: what is written is read back, and a damaged file gives our error or a dataset."""

import gzip
import io
import tempfile
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st

from milbench.datasets import (
    Bags,
    Dataset,
    InputError,
    describe,
    load,
    read_splits,
    write_cohort,
    write_table,
)
from milbench.datasets.readers import text
from milbench.report import tables

ROUNDS = 60
quick = settings(max_examples=30, deadline=None, derandomize=True, database=None)
AWKWARD = [
    "001",
    "01",
    "1",
    "NA",
    "1e5",
    "-1",
    "=cmd()",
    "'=x",
    "@a",
    "<b>",
    "a,b;c",
    'say "x"',
    "é 名",
    "x y z",
]


@st.composite
def datasets(draw, ids=AWKWARD):
    names = draw(st.lists(st.sampled_from(ids), min_size=2, max_size=6, unique=True))
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    sizes, width = rng.integers(1, 5, len(names)), draw(st.integers(1, 4))
    classes = draw(
        st.sampled_from([(0, 1), (-1, 1), (True, False), ("=ill", "+/-"), ("case", "control", "<i>")])
    )
    return Dataset(
        "drawn",
        Bags(
            rng.normal(size=(size, width)).astype("f4") * 10.0 ** draw(st.integers(-9, 9)) for size in sizes
        ),
        np.resize(classes, len(names)),
        np.array(names),
        groups=rng.choice(["-p", "007", "Zoë"], len(names)) if draw(st.booleans()) else None,
        instance_labels=[np.resize([1, -1, 0], size) for size in sizes] if draw(st.booleans()) else None,
        coords=[rng.integers(0, 9999, (size, 2)) for size in sizes] if draw(st.booleans()) else None,
    )


def contents(data):
    columns = (data.bags, data.labels, data.groups, data.instance_labels, data.coords)
    return {
        name: [None if column is None else column[at].tolist() for column in columns]
        for at, name in enumerate(data.ids.tolist())
    }


@quick
@given(datasets(), st.sampled_from(["data.csv", "data.tsv", "data.csv.gz", "cohort"]))
def test_what_we_write_is_read_back(data, name):
    with tempfile.TemporaryDirectory() as folder:
        (write_cohort if name == "cohort" else write_table)(data, Path(folder, name))
        assert contents(load(Path(folder, name))) == contents(data)


def benchmark_files(data):
    """The bags in each benchmark format, with labels 0 and 1."""
    bags = [
        (name, at % 2, bag.tolist()) for at, (name, bag) in enumerate(zip(data.ids, data.bags, strict=True))
    ]
    rows = [(name, label, row) for name, label, bag in bags for row in bag]
    features = "".join(f"@attribute f{at} numeric\n" for at in range(data.bags.n_features))
    head, tail = "@relation r\n@attribute name string\n", "@attribute class {0,1}\n@data\n"

    def cells(row, form="{1!r}", separator=","):
        return separator.join(form.format(at, value) for at, value in enumerate(row, 1))

    def nested(bag):
        return "\\n".join(map(cells, bag))

    matlab = io.BytesIO()
    names, labels, values = zip(*rows, strict=True)
    scipy.io.savemat(matlab, {"bag_ids": np.array(names), "labels": labels, "features": values})
    texts = {
        "flat.arff": head + features + tail + "".join(f"{n},{cells(r)},{y}\n" for n, y, r in rows),
        "sparse.arff": head
        + features
        + tail
        + "".join(f"{{0 {n},{cells(r, '{0} {1!r}')},{len(r) + 1} {y}}}\n" for n, y, r in rows),
        "nested.arff": f"{head}@attribute bag relational\n{features}@end bag\n{tail}"
        + "".join(f'{n},"{nested(bag)}",{y}\n' for n, y, bag in bags),
        "c45.data": "".join(f"{n},{cells(r)},{y}.\n" for n, y, r in rows),
        "mil.svm": "".join(f"0:{n}:{y} {cells(r, '{0}:{1!r}', ' ')}\n" for n, y, r in rows),
    }
    return {name: content.encode() for name, content in texts.items()} | {"data.mat": matlab.getvalue()}


@quick
@given(datasets(ids=["001", "01", "1", "NA", "1e5", "MUSK-188", "é"]))
def test_benchmark_formats_are_read_back(data):
    with tempfile.TemporaryDirectory() as folder:
        for name, content in benchmark_files(data).items():
            if name == "data.mat" and len(data) < 6:  # each costs a process
                continue
            Path(folder, name).write_bytes(content)
            read = load(Path(folder, name))
            assert (read.ids.tolist(), read.labels.tolist()) == (
                data.ids.tolist(),
                [0, 1, 0, 1, 0, 1][: len(data)],
            )
            assert [bag.tolist() for bag in read.bags] == [bag.tolist() for bag in data.bags]


@given(st.text("'=+-@\t\r 1.ea", max_size=5))
@settings(quick, max_examples=200)
def test_data_and_results_escape_alike(cell):
    assert text.escape(cell) == tables.escape(cell)


def test_nothing_is_overwritten_or_left_half_written(sample, write, tmp_path):
    data, own = load(sample.bags, sample.labels), write("mine")
    for writer, target in ((write_table, own), (write_cohort, tmp_path)):
        with pytest.raises(InputError, match="exists already"):
            writer(data, target)
    with pytest.raises(InputError, match=r"\.\./x"):
        write_cohort(Dataset("", data.bags[:1], data.labels[:1], np.array(["../x"])), tmp_path / "new")
    assert (list(tmp_path.iterdir()), own.read_text()) == ([own], "mine")


def intact_files(sample):
    def saved(save):
        buffer = io.BytesIO()
        save(buffer)
        return buffer.getvalue()

    def save_h5(buffer):
        with h5py.File(buffer, "w") as file:
            file.update(features=sample.bags[0], coords=sample.bags[0][:, :2])

    frame = pd.read_csv(io.StringIO(sample.text()))
    return benchmark_files(load(frame)) | {
        "data.csv": sample.text().encode(),
        "bare.csv": "".join(
            f"{row[5]};{row[0]};{row[2].replace('.', ',')}\n" for row in sample.rows
        ).encode(),
        "data.csv.gz": gzip.compress(sample.text().encode(), mtime=0),
        "data.xlsx": saved(frame.to_excel),
        "data.parquet": saved(frame.to_parquet),
        "slide.h5": saved(save_h5),
        "slide.npy": saved(lambda buffer: np.save(buffer, sample.bags[0])),
        "labels.csv": b"case_id,slide_id,label\n"
        + b"".join(b"p%d,%d,%d\n" % (at, at, at % 2) for at in range(8)),
        "splits.csv": b",train,val,test\n0,0,1.0,2.0\n1,3,4.0,\n2,5,,\n",
    }


def damage(content, rng):
    start = int(rng.integers(len(content)))
    end = start + int(rng.choice([1, 1, 3, 30, len(content)]))
    pieces = [
        b"",
        b"",
        b"\n",
        b",",
        b'"',
        b"'",
        b":",
        b"?",
        b"{",
        b"\0",
        b"9" * 20,
        rng.bytes(1),
        rng.bytes(end - start),
    ]
    return content[:start] + pieces[rng.integers(len(pieces))] + content[end:]


def test_a_damaged_file_never_gives_a_traceback(sample, write):
    rng, data = np.random.default_rng(0), load(sample.bags, sample.labels)
    readers = {
        "labels.csv": lambda path: load(data, path),
        "splits.csv": lambda path: read_splits(path, data),
    }
    for name, content in intact_files(sample).items():
        read = readers.get(name, lambda path: describe(load(path, require_labels=path.stem != "slide")))
        read(write(content, name))
        refused = 0
        for _ in range(4 if name == "data.mat" else ROUNDS):  # each MATLAB file costs a process
            try:
                read(write(damage(content, rng), name))
            except InputError as error:
                assert name in str(error)
                refused += 1
        assert refused
