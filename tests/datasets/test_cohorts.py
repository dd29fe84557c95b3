import pickle
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest

from milbench.datasets import Bags, InputError, describe, load, read_bag, read_splits

FEATURES = np.arange(6).reshape(3, 2) / 2
COORDS = np.array([[0, 0], [512, 0], [0, 512]])
TABLE = "case_id,slide_id,label\np,001,Tumor\np,002,tumor \nq,003,normal\nr,004,TUMOR\n"
IDS = ["001", "002", "003", "004"]


def save_h5(path, attributes=(), coord_attributes=(), **entries):
    path.parent.mkdir(parents=True, exist_ok=True)
    with h5py.File(path, "w") as file:
        file.update(entries)
        file.attrs.update(attributes)
        if coord_attributes:
            file["coords"].attrs.update(coord_attributes)


def clam(root, name):
    save_h5(root / f"h5_files/{name}.h5", features=FEATURES, coords=COORDS)
    save_h5(root / f"attention/{name}_blockmap.h5", scores=[1])


def trident(root, name):
    sizes = {"patch_size": 256, "patch_size_level0": 512}
    save_h5(root / f"20x_256px/features_uni/{name}.h5", (), sizes, features=FEATURES, coords=COORDS)
    save_h5(root / f"20x_256px/patches/{name}_patches.h5", coords=COORDS)
    save_h5(root / f"20x_256px/slide_features_titan/{name}.h5", features=[1.0])


def stamp(root, name):
    save_h5(root / f"uni-0a1b/{name}.h5", {"tile_size_um": 256.0}, feats=FEATURES.astype("f2"), coords=COORDS)
    (root / f"uni-0a1b/._{name}.h5").write_text("left by macOS")


@pytest.mark.parametrize(("layout", "patch_size"), [(clam, None), (trident, 512), (stamp, 256)])
def test_folders_as_the_tools_write_them(layout, patch_size, tmp_path):
    for name in "ab":
        layout(tmp_path, name)
    data = load(tmp_path, {"a": 0, "b": 1})
    assert data.bags.is_lazy and data.bags[1].dtype == np.float32
    assert (data.bags[1].tolist(), data.coords[1].tolist()) == (FEATURES.tolist(), COORDS.tolist())
    assert data.notes.get("patch_size") == patch_size
    assert data.notes.get("in_micrometres", False) == (layout is stamp)
    assert data.bags.checksum == Bags(list(data.bags)).checksum


@pytest.mark.parametrize(
    ("stored", "read"), [([[-1, 1], [-1, -1]], [[0, 1], [0, 0]]), ([[-1, 1], [0, 0]], [[-1, 1], [0, 0]])]
)
def test_an_instance_label_of_minus_one_is_unknown_only_beside_zero(stored, read, tmp_path):
    for name, marks in zip("ab", stored, strict=True):
        save_h5(tmp_path / f"{name}.h5", features=np.eye(2), instance_labels=marks)
    save_h5(tmp_path / "c.h5", features=np.eye(2))
    marks = load(tmp_path, require_labels=False).instance_labels
    assert [each.tolist() for each in marks] == [*read, [-1, -1]]


def test_a_patient_may_be_named_after_a_slide_called_na(tmp_path, write):
    ids = ["001", "1e5", "NA"]
    for name in ids:
        np.save(tmp_path / f"{name}.npy", np.eye(2))
    table = write("case_id,slide_id,label\n" + "".join(f"{name},{name},{len(name)}\n" for name in ids))
    assert load(tmp_path, table).groups.tolist() == ids


def test_pt_files(tmp_path):
    import torch

    clam(tmp_path, "a")
    (tmp_path / "pt_files").mkdir()
    torch.save(torch.tensor(FEATURES, dtype=torch.bfloat16), tmp_path / "pt_files/a.pt")
    torch.save({"features": torch.tensor(FEATURES)[None]}, tmp_path / "pt_files/b.pt")
    assert [bag.tolist() for bag in load(tmp_path, {"a": 0, "b": 1}).bags] == [FEATURES.tolist()] * 2
    assert read_bag(tmp_path / "pt_files/a.pt").coords.tolist() == COORDS.tolist()


def test_features_of_two_models_are_not_mixed(tmp_path):
    for model in ("uni", "conch"):
        save_h5(tmp_path / f"features_{model}/a.h5", features=FEATURES)
    with pytest.raises(InputError, match=r"features_conch and .*features_uni"):
        load(tmp_path, {"a": 0})


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "\ufeffCohort B\n\n" + TABLE.replace(",", ";").replace("slide_id", "Slide ID") + ";;\n",
        TABLE.replace("00", "scans/00").replace(",T", ".svs,T").replace("slide_id", "FILENAME"),
        TABLE.replace("00", ""),
        TABLE.replace("slide_id,label", "Schnitt,Befund"),
        TABLE + "r,004,tumor\n",
        ",Unnamed: 0,"
        + "\n".join(f"{at},{at},{line}" if at else line for at, line in enumerate(TABLE.splitlines())),
    ],
)
def test_label_tables(text, cohort, write):
    data = load(cohort(IDS), write(text))
    assert (data.ids.tolist(), data.groups.tolist()) == (IDS, list("ppqr"))
    assert [label.lower() for label in data.labels] == ["tumor", "tumor", "normal", "tumor"]
    assert len(set(data.labels)) == 2
    assert [bag[0, 0] for bag in data.bags] == [0, 1, 2, 3]


def test_a_label_table_in_excel_or_without_a_header(cohort, write, tmp_path):
    folder = cohort(IDS)
    pd.DataFrame({"slide": [4, 3, 2, 1], "class": [1, 0, 1, 1]}).to_excel(tmp_path / "labels.xlsx")
    for table in (tmp_path / "labels.xlsx", write("001,1\n002,1\n003,0\n004,1\n")):
        assert load(folder, table).labels.tolist() == [1, 1, 0, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("slide_id,label\nx,1\ny,0\n", r"0 of its 2 ids .* 4 bags.*alone \(2\): x, y.*table \(4\): 001"),
        (TABLE.replace("004", "005"), r"3 of its 4 ids.*\(1\): 005.*\(1\): 004.*--skip-unusable"),
        (TABLE.replace("normal", "NA"), "Row 4, column 'label' has no label"),
        (TABLE + "r,004,normal\n", "'004' has different labels"),
        (TABLE + "s,004,tumor\n", "'004' has different patients"),
        ("slide_id,kras,msi\n001,0,1\n002,1,1\n003,0,0\n004,1,0\n", "'kras', 'msi'.*--label-column"),
    ],
)
def test_doubtful_label_tables(text, message, cohort, write):
    with pytest.raises(InputError, match=message):
        load(cohort(IDS), write(text))


def test_one_flag_goes_on_with_what_matches(cohort, write):
    data = load(cohort(IDS), write(TABLE.replace("004", "005").replace("Tumor", "")), skip_unusable=True)
    assert data.ids.tolist() == ["002", "003"]
    assert set(describe(data)["skipped"]) == {"001", "004", "005"}


def test_ids_match_exactly_or_uniquely(cohort):
    folder = cohort(["001", "01", "1"])
    assert load(folder, {"1.0": "c", "01": "b", "001": "a"}).labels.tolist() == ["a", "b", "c"]
    with pytest.raises(InputError, match=r"table alone \(1\): 1\.0"):
        load(folder, {"1.0": "c", "001": "a"})


def test_all_unusable_files_are_named_at_once(cohort):
    folder = cohort(IDS)
    np.save(folder / "empty.npy", np.zeros((0, 3)))
    np.save(folder / "nan.npy", np.array([[1, np.nan, 2]]))
    np.save(folder / "huge.npy", np.array([[1, 1e300, 2]]))
    np.save(folder / "000-wide.npy", np.zeros((2, 4)))
    save_h5(folder / "coords.h5", features=np.zeros((2, 3)), coords=COORDS)
    (folder / "cut.h5").write_bytes((folder / "coords.h5").read_bytes()[:900])
    (folder / "short.npy").write_bytes((folder / "004.npy").read_bytes()[:-4])
    with h5py.File(folder / "claims.h5", "w") as file:
        file.create_dataset("features", (10**12, 3), "f4", chunks=(1, 3))
    labels = {file.stem: len(file.stem) % 2 for file in folder.iterdir()}
    with pytest.raises(InputError, match="8 of 12 feature files") as refusal:
        load(folder, labels)
    causes = ["empty.npy: The bag is empty", "nan.npy: The features hold NaN", "wide.npy: It has 4 features"]
    for cause in [*causes, "huge.npy", "coords.h5", "cut.h5", "short.npy", "claims.h5: Too many values"]:
        assert cause in str(refusal.value)
    assert load(folder, labels, skip_unusable=True).ids.tolist() == IDS


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_pickled_objects_are_never_run(tmp_path):
    import torch

    marker = tmp_path / "ran"
    torch.save(Touch(marker), tmp_path / "a.pt")
    np.save(tmp_path / "b.npy", np.array([Touch(marker)]), allow_pickle=True)
    for name in ("a.pt", "b.npy"):
        with pytest.raises(InputError, match="pickled objects"):
            read_bag(tmp_path / name)
    assert not marker.exists()


def test_bags_travel_without_their_values_and_notice_a_changed_file(tmp_path):
    np.save(tmp_path / "a.npy", np.ones((1000, 100), np.float16))
    data = load(tmp_path / "a.npy", require_labels=False)
    message = pickle.dumps(data)
    assert len(message) < 2000 and pickle.loads(message).bags[0].shape == (1000, 100)
    np.save(tmp_path / "a.npy", np.ones((10, 100)))
    with pytest.raises(InputError, match="has changed"):
        data.bags[0]


def test_slides_merge_into_patients(cohort, write):
    folder = cohort(IDS)
    data = load(folder, write(TABLE), merge_patients=True)
    assert (data.ids.tolist(), data.bags[0][:, 0].tolist(), data.bags.is_lazy) == (
        list("pqr"),
        [0, 1, 1],
        True,
    )
    split = read_splits(write("train,test\n001,003\n002,\n004,\n", "split.csv"), data)[0]
    assert (split.train.tolist(), split.test.tolist()) == ([0, 2], [1])
    with pytest.raises(InputError, match=r"labels differ: p\."):
        load(folder, write(TABLE.replace("Tumor", "normal")), merge_patients=True)
    with pytest.raises(InputError, match="--group-column"):
        load(folder, write(TABLE), drop_columns=["case_id"], merge_patients=True)


@pytest.mark.parametrize(
    "text",
    [
        ",train,val,test\n0,1,3.0,4.0\n1,2,,\n",
        "Test;Train;Validation\n004.svs;001.svs;003.svs\n;002.svs\n",
        ",train,val,test\n001,True,False,False\n002,TRUE,False,False\n003,False,True,False\n004,False,False,True\n",
        "slide_id,split\n001,train\n002,train\n003,val\n004,test\n",
    ],
)
def test_split_files(text, cohort, write):
    (split,) = read_splits(write(text, "splits_0.csv"), load(cohort(IDS), write(TABLE)))
    assert [part.tolist() for part in split] == [[0, 1], [2], [3]]


def test_a_folder_of_splits_is_read_once_each_in_order(cohort, write):
    write("train,test\n003,004\n", "splits/splits_10.csv")
    write("train,test\n004,003\n", "splits/splits_2.csv")
    write(",train,test\n004,True,False\n003,False,True\n", "splits/splits_2_bool.csv")
    folder = write(",train,test\nnormal,0,1\n", "splits/splits_2_descriptor.csv").parent
    assert [split.test.tolist() for split in read_splits(folder, load(cohort(IDS), write(TABLE)))] == [
        [2],
        [3],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("train,val,test\n001,003,002\n", r"Patients in both train and test \(1\): p"),
        ("train,val,test\n001,003,003\n", r"Bags in both val and test \(1\): 003"),
        ("train,val,test\n001,003,009\n", "match no bag, or more than one: 009"),
        ("train,val,test\n001,003,\n", "no bags under test"),
        ("a,b\n001,003\n", "Expected the columns"),
    ],
)
def test_splits_are_audited(text, message, cohort, write):
    with pytest.raises(InputError, match=message):
        read_splits(write(text, "splits_0.csv"), load(cohort(IDS), write(TABLE)))


def test_the_real_colon_cohort(shared):
    data = load(shared / "slides/colon", shared / "slides/colon/labels.csv")
    assert (len(data), data.bags.n_features, data.ids[0], data.notes["patch_size"]) == (100, 1024, "001", 28)
    assert (data.labels == data.positive).sum() == 51


def test_real_label_and_split_tables(shared, tmp_path):
    tables = shared / "slides/tables"
    loaded = {}
    for name in ("camelyon16", "cptac_lung_subtyping"):
        frame = pd.read_csv(tables / f"{name}.csv").set_index("slide_id")
        instances = pd.DataFrame({"slide": frame.index, "f": 0.5})
        data = loaded[name] = load(instances, tables / f"{name}.csv")
        assert (data.labels.tolist(), data.groups.tolist()) == (frame.label.tolist(), frame.case_id.tolist())
    data, expected = loaded["camelyon16"], pd.read_csv(tables / "camelyon16_splits_0.csv")
    for source in (tables, tables / "camelyon16_splits_0_bool.csv"):
        (split,) = read_splits(source, data)
        for part in split._fields:
            assert set(data.ids[getattr(split, part)]) == set(expected[part].dropna())
