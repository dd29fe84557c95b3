"""Tables and objects as R, NumPy, Excel, pandas, PyTorch and image analysis programs hand them over."""

import zipfile

import numpy as np
import pandas as pd
import pytest

from milbench.datasets import InputError, load, read_splits

OWNERS = np.arange(36) // 3
LABELS = OWNERS // 2 % 2


@pytest.fixture
def frame():
    """Twelve bags of six patients."""
    a, b = np.random.default_rng(0).normal(size=(2, 36)).round(3)
    ids = {"slide_id": [f"s{bag}" for bag in OWNERS], "patient": OWNERS // 2 * 7 + 100}
    return pd.DataFrame({**ids, "label": LABELS, "a": a, "b": b})


def assert_read(data, frame, patients=6):
    assert data.bags.stacked().tolist() == frame[["a", "b"]].to_numpy().tolist()
    assert data.labels.tolist() == LABELS[::3].tolist()
    assert (None if data.groups is None else len(set(data.groups))) == patients


@pytest.mark.parametrize("name", ["data.txt", "data.csv"])
@pytest.mark.parametrize("form", ["%.18e", "%9.3f"])
@pytest.mark.parametrize("header", ["", "a b bag label", "Batch 2, raw\na b bag label", "Made in 2024"])
def test_numpy_savetxt(name, form, header, frame, tmp_path):
    np.savetxt(tmp_path / name, np.c_[frame[["a", "b"]], OWNERS, LABELS], form, header=header)
    data = load(tmp_path / name)
    assert_read(data, frame, patients=None)
    assert data.notes.get("feature_names") == (["a", "b"] if "bag" in header else None)


def test_spaces_that_align_and_spaces_around_an_empty_cell(frame, write):
    assert_read(load(write(frame.to_string(index=False), "data.txt")), frame)
    assert_read(load(write(frame.to_csv(sep=" ", index_label="#"), "data.txt")), frame)
    frame.insert(1, "note", "")
    assert_read(load(write(frame.to_csv(sep=" ", index=False), "data.txt")), frame)


@pytest.mark.parametrize(("name", "order"), [("X", -1), ("...1", -1), ("V1", 1)])
def test_the_index_of_a_filtered_table_is_no_feature(name, order, frame):
    frame.insert(0, name, np.arange(36)[::order] ** 3)
    assert_read(load(frame), frame)


def test_bag_numbers_and_folds_are_no_features(frame):
    assert_read(load(frame.assign(scan=OWNERS + 500, kfold=OWNERS % 5, is_train=OWNERS < 9)), frame)
    assert load(frame.assign(age=OWNERS**2 + 20, Parent_Age=OWNERS % 5)).bags.n_features == 4


def test_cellprofiler(frame):
    objects = np.arange(36) % 3 * 2 + 1
    table = frame.drop(columns="slide_id").rename(columns={"patient": "Metadata_Patient"})
    table = table.assign(ImageNumber=OWNERS, ObjectNumber=objects, Parent_Nuclei=objects)
    data = load(table.assign(Metadata_Plate=OWNERS // 5, Location_Center_X=0.5, Location_Center_Y=1.5))
    assert_read(data, frame)
    assert data.coords[0][0].tolist() == [0.5, 1.5]


def test_qupath_centroids_are_positions(frame):
    assert_read(load(frame.assign(**{"Centroid X µm": 0.5, "Centroid Y µm": 1.5})), frame)


@pytest.mark.parametrize(
    "name", ["patients", "pt_id", "case_uuid", "cases.submitter_id", "animal", "mouse_id"]
)
def test_other_names_for_the_patient(name, frame):
    assert_read(load(frame.rename(columns={"patient": name})), frame)


def test_tcga_barcodes_name_the_patient(cohort):
    ids = [f"TCGA-A1-000{at // 2}-01Z-00-DX{at % 2 + 1}.7F3B" for at in range(4)]
    data = load(cohort(ids), dict(zip(ids, [0, 0, 1, 1], strict=True)))
    assert data.groups.tolist() == ["TCGA-A1-0000"] * 2 + ["TCGA-A1-0001"] * 2


def test_slide_ids_with_a_point(frame):
    assert_read(load(frame.assign(slide_id=OWNERS // 2 + (OWNERS % 2 + 1) / 10)), frame)


@pytest.mark.parametrize("column", ["slide_id", "patient"])
def test_ids_that_excel_rounded_are_refused(column, frame):
    with pytest.raises(InputError, match=rf"'{column}' holds 1\.23450E\+11"):
        load(frame.assign(**{column: [f"{1.2345e11 + bag * 2e5:.5E}" for bag in OWNERS]}))


@pytest.mark.parametrize("column", ["label", "patient"])
@pytest.mark.parametrize("gap", ["NA", "-", "#REF!", "#NV", "[Not Available]"])
def test_a_gap_is_no_class_and_no_patient(column, gap, frame):
    with pytest.raises(InputError, match=f"Row 1, column '{column}' has no {column}"):
        load(frame.assign(**{column: frame[column].astype(str).where(OWNERS > 0, gap)}))


@pytest.mark.parametrize("classes", [("-", "+", "++"), ("-", "x", "x")])
def test_a_dash_can_be_a_class(classes, frame):
    assert set(load(frame.assign(label=np.array(classes)[OWNERS % 3])).labels) == set(classes)


def test_german_excel(frame, write):
    words = np.array(["FALSCH", "WAHR"])
    table = frame.assign(label=words[LABELS], Datum="03.11.2021", round=words[np.arange(36) % 2])
    data = load(write(table.to_csv(sep=";", decimal=",")))
    assert (data.positive, data.notes["feature_names"]) == (True, ["a", "b", "round"])
    assert data.bags[0][:, 2].tolist() == [0, 1, 0]


def test_cells_merged_down_rows(frame, tmp_path):
    frame.set_index(["patient", "slide_id", "a"]).to_excel(tmp_path / "data.xlsx")
    assert_read(load(tmp_path / "data.xlsx"), frame)


def test_libreoffice(frame, tmp_path):
    cell = '<table:table-cell office:value-type="string" office:string-value="{}"/>'
    rows = ("".join(map(cell.format, row)) for row in [frame.columns, *frame.to_numpy()])
    sheet = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "data.ods", "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest/>")
        file.writestr("content.xml", f'<table:table table:name="Data">{sheet}</table:table>')
    assert_read(load(tmp_path / "data.ods"), frame)


def test_vectors_printed_into_cells_are_refused(frame, write):
    vectors = list(np.random.default_rng(0).normal(size=(36, 30)))
    with pytest.raises(InputError, match="column 'embedding'"):
        load(write(frame.assign(embedding=vectors).to_csv()))


@pytest.mark.parametrize("code", [[0, 0, 1], [-1.22, 0, 1.22]])
def test_an_indicator_or_a_scaled_copy_of_the_label_is_refused(code, frame):
    with pytest.raises(InputError, match="'leak' repeats the label"):
        load(frame.assign(label=OWNERS % 3, leak=np.array(code)[OWNERS % 3]))


def test_a_label_table_leaves_neither_label_nor_patient_among_the_features(frame):
    frame = frame.rename(columns={"patient": "litter", "label": "dx"})
    table = frame[["slide_id", "litter", "dx"]].drop_duplicates()
    options = {"label_column": "dx", "group_column": "litter"}
    with pytest.raises(InputError, match="'dx' repeats the label"):
        load(frame, table, **options)
    assert_read(load(frame, table, drop_columns=["dx"], **options), frame)
    assert_read(load(frame.drop(columns="dx"), table.drop(columns="litter"), **options), frame)
    assert_read(load(frame.drop(columns=["dx", "litter"]), table, **options), frame)


def test_two_id_columns_that_disagree_are_refused(cohort):
    folder = cohort("1234")
    table = pd.DataFrame({"sample_no": [1, 2, 3, 4], "slide_id": [4, 3, 2, 1], "label": [0, 0, 1, 1]})
    with pytest.raises(InputError, match="Candidates: 'sample_no', 'slide_id'"):
        load(folder, table)
    assert load(folder, table.assign(sample_no=table.slide_id)).labels.tolist() == [1, 1, 0, 0]


def test_bag_ids_in_an_index_without_a_name(frame):
    joined = pd.concat(
        {name: bag.drop(columns="slide_id") for name, bag in frame.groupby("slide_id", sort=False)}
    )
    with pytest.raises(InputError, match="Candidates: 'patient', 'level_0'"):
        load(joined)
    assert_read(load(joined, bag_column="level_0"), frame)


def test_tensors(frame):
    torch = pytest.importorskip("torch")
    rows = torch.tensor(frame[["a", "b"]].to_numpy(), requires_grad=True)
    assert_read(load(rows.split(3), list(torch.tensor(LABELS[::3]))), frame, patients=None)
    assert_read(load(frame.drop(columns=["a", "b"]).assign(embedding=list(rows))), frame)


def test_lists_of_frames_and_their_labels(frame):
    bags = [frame[["a", "b"]][:3], frame[["a", "b"]][3:6]]
    assert load(bags, np.array([b"ill", b"well"])).labels.tolist() == ["ill", "well"]
    with pytest.raises(InputError, match="Bag 1 has no label"):
        load(bags, pd.Series([1, None], dtype="Int64"))
    with pytest.raises(InputError, match="columns differ"):
        load([bags[0], bags[1][["b", "a"]]], [0, 1])
    with pytest.raises(InputError, match="holds whole bags"):
        load(pd.DataFrame({"label": [0, 1], "bag": [np.ones((2, 3)), np.ones((4, 3))]}))


@pytest.mark.parametrize(
    "text",
    [
        ",id,split\n0,3,train\n1,2,train\n2,1,val\n3,0,test\n",
        "label,name,split\n1,3,train\n0,2,train\n1,1,val\n0,0,test\n",
        '"","train","dev","test"\n"1",3,1,0\n"2",2,NA,NA\n',
    ],
)
def test_the_ids_of_a_split_file_are_not_its_row_numbers(text, cohort, write):
    data = load(cohort("0123"), {"0": 0, "1": 1, "2": 0, "3": 1})
    assert [part.tolist() for part in read_splits(write(text), data)[0]] == [[2, 3], [1], [0]]
