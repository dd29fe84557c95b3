import numpy as np
import pytest
from scipy import io, sparse

from milbench.datasets import InputError, align_features, describe, load

EXACT = [
    "clean1.data",
    "musk1-flat.arff",
    "musk1-relational.arff",
    "musk1-headerless.csv",
    "musk1-prtools.mat",
]
RESCALED = ["musk1-standardised.svm", "musk1-andrews.mat", "musk1-cell.mat"]


@pytest.mark.parametrize("name", EXACT + RESCALED)
def test_every_musk1_file_is_musk1(name, shared):
    data, musk = load(shared / "formats" / name), load("musk1")
    assert (data.bags.sizes.tolist(), data.bags.n_features) == (musk.bags.sizes.tolist(), 166)
    assert (data.labels == data.positive).tolist() == (musk.labels == 1).tolist()
    ours, theirs = data.bags.stacked(), musk.bags.stacked()
    if name in EXACT:
        np.testing.assert_array_equal(ours, theirs)
    assert min(np.corrcoef(pair)[0, 1] for pair in zip(ours.T, theirs.T, strict=True)) > 0.999


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("data/fox.data", "fox"),
        ("data/mutagenesis3_atoms.arff", "mutagenesis"),
        ("data/Newsgroups11.csv", "news-hockey"),
    ],
)
def test_general_readers_agree_with_the_catalogues_own(file, name, shared):
    assert load(shared / file).checksum == load(name, offline=True).checksum


@pytest.mark.parametrize(
    ("file", "counts"),
    [
        ("elephant-relational.arff", [200, 1391, 230]),
        ("fox-andrews.mat", [200, 1320, 230]),
        ("mutagenesis-atoms.data", [188, 1618, 10]),
    ],
)
def test_other_real_files(file, counts, shared):
    facts = describe(load(shared / "formats" / file))
    assert [facts["bags"], facts["instances"], facts["features"]] == counts


def test_a_matlab_object_gets_export_advice(shared):
    with pytest.raises(InputError, match=r"MATLAB object.*save\("):
        load(shared / "formats/musk1-object.mat")


BAGS = [[[1.5, 0], [0, 2.5]], [[3.5, 4.5]], [[0, 0], [5.5, 6.5]]]
FEATURES = np.vstack(BAGS)
NUMERIC = "@attribute a numeric\n@attribute 'b c' real\n"
FLAT = f"% note\n@RELATION r\n@attribute mol {{p,q,r}}\n{NUMERIC}@attribute musk {{0,1}}\n\n@DATA\n"
INNER = f"@attribute bag relational\n{NUMERIC}@end bag\n"
NESTED = f"@relation r\n@attribute id {{p,q,r}}\n{INNER}@attribute c {{0,1}}\n@data\n"
TEXTS = {
    "flat.arff": FLAT + "p,1.5,0,1\np,0,2.5,1\n% note\nq,3.5,4.5,0\nr,0,0,1\nr,5.5,6.5,1\n",
    "quoted.arff": FLAT + "'p', 1.5,0,'1'\np,0,2.5,1\n\"q\",3.5,4.5,0\nr,0,0,1\nr,5.5,6.5,1\n",
    "sparse.arff": FLAT + "{1 1.5,3 1}\n{2 2.5,3 1}\n{0 q,1 3.5,2 4.5}\n{0 r,3 1}\n{0 r,1 5.5,2 6.5,3 1}\n",
    "nested.arff": NESTED + 'p,"1.5,0\\n0,2.5",1\nq,"3.5,4.5",0\nr,\'0,0\\n5.5,6.5\\n\',1\n',
    "both.arff": NESTED + 'p,"{0 1.5}\\n{1 2.5}",1\nq,"{0 3.5,1 4.5}",0\nr,"{}\\n{0 5.5,1 6.5}",1\n',
    "c45.data": "p,p_a,1.5,0,0.\np,p_b,0,2.5,1. | note\nq,q_a,3.5,4.5,0.\nr,r_a,0,0,1.\nr,r_b,5.5,6.5,0.\n",
    "mil.svm": "# note\n1:p:0 1:1.5\n2:p:1 2:2.5\n3:q:0 1:3.5 2:4.5 # note\n4:r:1\n5:r:0 1:5.5 2:6.5\n",
}


def assert_read(data):
    assert [bag.tolist() for bag in data.bags] == BAGS
    assert (data.labels == data.positive).tolist() == [True, False, True]


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_text_formats(name, line_end, write):
    data = load(write(TEXTS[name].replace("\n", line_end), name))
    assert_read(data)
    assert data.ids.tolist() == ["p", "q", "r"]


@pytest.mark.parametrize("name", ["c45.data", "mil.svm"])
def test_formats_that_label_instances_keep_those_labels(name, write):
    assert [bag.tolist() for bag in load(write(TEXTS[name], name)).instance_labels] == [[0, 1], [0], [1, 0]]


def test_c45_names(write):
    write("0,1.\nmolecule: p,q,r.\nshape: ignore.\nf: continuous.\ng: continuous.\n", "c45.names")
    assert load(write(TEXTS["c45.data"], "c45.data")).notes["feature_names"] == ["f", "g"]


def test_another_layout_in_a_data_file_is_not_read_as_c45(sample, write):
    rows = "".join(f"{int(row[5] == 'normal')},{row[0][4:]},{','.join(row[2:5])}\n" for row in sample.rows)
    sample.assert_bags(load(write(rows, "other.data")))


def test_nominal_arff_features_become_indicators(write):
    text = "@relation r\n@attribute bag string\n@attribute atom {c,h,o}\n@attribute class {0,1}\n@data\n"
    data = load(write(text + "01,c,1\n01,o,1\n1,c,0\n", "atoms.arff"))
    assert (data.bags[0].tolist(), data.ids.tolist()) == ([[1, 0, 0], [0, 0, 1]], ["01", "1"])


def cells(rows):
    array = np.empty((len(rows), 2), object)
    for at, row in enumerate(rows):
        array[at, 0], array[at, 1] = row
    return array


def with_last_column(columns):
    return cells(
        [
            (np.column_stack([bag, last]), label)
            for bag, last, label in zip(BAGS, columns, (1, 0, 1), strict=True)
        ]
    )


LAYOUTS = {
    "andrews": {
        "features": sparse.csc_matrix(FEATURES),
        "bag_ids": [7, 7, 3, 5, 5],
        "labels": [-1, 1, -1, 1, 1],
    },
    "cells": {"data": cells(list(zip(BAGS, (1, 0, 1), strict=True)))},
    "cells with the label": {"data": with_last_column([[1, 1], [0], [1, 1]])},
    "cells with instance labels": {"data": with_last_column([[-1, 1], [-1], [1, 1]])},
    "prtools": {
        "x": {
            "data": FEATURES,
            "nlab": [[1], [2], [1], [2], [2]],
            "lablist": np.array(["negative", "positive"]),
            "ident": {"milbag": np.array(["a", "a", "bb", "c", "c"])},
        }
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_matlab_layouts(layout, tmp_path):
    io.savemat(tmp_path / "data.mat", LAYOUTS[layout])
    assert_read(load(tmp_path / "data.mat"))


def test_a_matlab_file_that_crashes_scipy(tmp_path, write):
    io.savemat(tmp_path / "data.mat", {"features": FEATURES})
    doubles = np.array([9, FEATURES.nbytes], "u4").tobytes()
    content = (tmp_path / "data.mat").read_bytes().replace(doubles, b"\0" + doubles[1:])
    with pytest.raises(InputError, match="Not readable as a MATLAB file"):
        load(write(content, "data.mat"))


def test_the_label_among_matlab_features_is_refused(tmp_path):
    labels = [1, 1, 0, 1, 1]
    content = {"features": np.column_stack([FEATURES, labels]), "bag_ids": [1, 1, 2, 3, 3], "labels": labels}
    io.savemat(tmp_path / "data.mat", content)
    with pytest.raises(InputError, match="--drop-column 3"):
        load(tmp_path / "data.mat")
    assert_read(load(tmp_path / "data.mat", drop_columns=["3"]))


def test_wide_sparse_data_stays_sparse(write, tmp_path):
    wide = sparse.csr_array(([1.5, 2.5, 3.5], ([0, 1, 2], [0, 4999, 7])))
    io.savemat(tmp_path / "wide.mat", {"features": wide, "bag_ids": [1, 1, 2], "labels": [1, 1, 0]})
    words = "".join(f"@attribute w{at} numeric\n" for at in range(5000))
    rows = "{0 1,1 1.5,5001 1}\n{0 1,5000 2.5,5001 1}\n{0 2,8 3.5}\n"
    arff = write(
        f"@relation r\n@attribute doc numeric\n{words}@attribute class {{0,1}}\n@data\n{rows}", "w.arff"
    )
    svm = write("1:1:1 1:1.5\n2:1:1 5000:2.5\n3:2:0 8:3.5\n", "wide.svm")
    for data in (load(tmp_path / "wide.mat"), load(arff), load(svm), load([wide[:2], wide[2:]], [1, 0])):
        assert data.bags.is_sparse and data.labels.tolist() == [1, 0]
        assert (data.bags.stacked() != wide).nnz == 0
        assert describe(data)["constant_features"] == 4997


def test_new_svmlight_data_takes_the_training_datas_indices(write):
    train = load(write("1:a:1 0:1.5 2:2.5\n2:b:0 1:3.5\n", "train.svm"))
    assert align_features(load(write("1:c:1 1:7.5\n", "new.svm")), train).bags[0].tolist() == [[0, 7.5, 0]]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.svm", "1:1:1 1000000000000:1\n", "Too many features: 1,000,000,000,000"),
        ("a.svm", "1:1:1 1:1\n+1 1:0.5\n", "Line 2 does not start with instance:bag:label"),
        ("a.svm", "1:1:1 1:1\n2:2:0 1:nan\n", "Instance 2 holds NaN"),
        ("a.arff", FLAT + "p,1.5,0,1\np,0,2.5,0\n", "Bag 'p' has different labels"),
        ("a.arff", FLAT + "p,1.5,0,1\nq,?,2.5,0\n", "Row 2, column 'a' has no value"),
        ("a.arff", FLAT + "p,1.5,0,1\nq,1,2.5,7\n", "'7' is not declared"),
        ("a.arff", FLAT + "'p',1.5,0,1\nq,1,0\n", "Row 2 of the data"),
        ("a.arff", NESTED + 'p,"1,2",1\np,"3,4",1\n', "same bag id"),
        ("a.arff", NESTED + 'p,"1,2",1\nq,?,1\n', "row 2 of the data is empty"),
        ("a.mat", "MATLAB 7.3 MAT-file", "-v7"),
        ("a.docx", "text", "Unknown kind of file"),
    ],
)
def test_refusals(name, text, message, write):
    with pytest.raises(InputError, match=message):
        load(write(text, name))
