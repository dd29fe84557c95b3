from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from milbench.datasets import load, write_cohort
from milbench.methods import create
from milbench.report.tables import read_csv
from milbench.synthetic import generate

TOY = Path(__file__).parent / "fixtures" / "toy_plugin.py"
NETWORK = "clam-sb:max_epochs=9"


@pytest.fixture
def tables(tmp_path):
    """A labelled table, and new bags without labels whose columns come in another order."""
    rng = np.random.default_rng(0)

    def table(ids):
        frame = pd.DataFrame(rng.normal(size=(4 * len(ids), 3)), columns=["a", "b", "c"])
        odd = np.repeat(np.arange(len(ids)) % 2, 4)
        return frame.assign(a=frame.a + 8 * odd, bag=np.repeat(ids, 4), state=np.array(["well", "=ill"])[odd])

    table([f"b{number}" for number in range(24)]).to_csv(tmp_path / "old.csv", index=False)
    table(["001", "01", "NA", "=x"])[["c", "bag", "b", "a"]].to_csv(tmp_path / "new.csv", index=False)


@pytest.fixture
def cohorts(tmp_path):
    for data, name in zip(
        generate("slides", slides=12, test_slides=8, patches=20), ("old", "new"), strict=True
    ):
        write_cohort(data, tmp_path / name)


@pytest.mark.parametrize("method", ["simple-mi", NETWORK])
def test_new_bags_are_labelled(command, tables, method):
    arguments = ("--method", method, "--label-column", "state", "--out", "to/out.csv")
    assert command("predict", "new.csv", "--train", "old.csv", *arguments)[0] == 0
    table = read_csv("to/out.csv")
    assert list(table) == ["bag_id", "predicted", "score_=ill", "score_well"]
    assert dict(zip(table.bag_id, table.predicted, strict=True)) == {
        "001": "well",
        "01": "=ill",
        "NA": "well",
        "=x": "=ill",
    }
    assert "'=x,'=ill" in Path("to/out.csv").read_text()


def test_a_plugins_method_predicts(command, registries):
    arguments = ("--plugin", TOY, "--method", "centroid", "--out", "out.csv")
    assert command("predict", "toy", "--train", "toy", *arguments)[0] == 0
    table, data = read_csv("out.csv"), load("toy")
    expected = create("centroid", random_state=0).fit(data.bags, data.labels).predict(data.bags)
    assert table.predicted.tolist() == expected.astype(str).tolist()
    assert table.label.tolist() == data.labels.astype(str).tolist()


def test_a_saved_network_predicts_the_same_and_aligns_columns(command, tables):
    training = ("--train", "old.csv", "--label-column", "state", "--method", NETWORK)
    assert command("predict", "new.csv", *training, "--save", "net", "--out", "first.csv")[0] == 0
    assert command("predict", "new.csv", "--model", "net", "--out", "second.csv")[0] == 0
    assert Path("first.csv").read_bytes() == Path("second.csv").read_bytes()

    Path("other.csv").write_text(Path("new.csv").read_text().replace("c,bag", "d,bag"))
    status, _, errors = command("predict", "other.csv", "--model", "net", "--out", "third.csv")
    assert status == 2 and "Missing: c" in errors


def test_a_cohort_is_predicted_as_in_python(command, cohorts):
    training = ("--train", "old", "--labels", "old/labels.csv", "--method", NETWORK, "--seed", 3)
    assert command("predict", "new", *training, "--out", "out.csv")[0] == 0
    old, new = load("old"), load("new")
    model = create(NETWORK, random_state=3, positive=old.positive).fit(old.bags, old.labels, old.groups)
    table = read_csv("out.csv")
    assert table.bag_id.tolist() == new.ids.tolist() and "label" not in table
    np.testing.assert_allclose(table[["score_normal", "score_tumour"]], model.predict_proba(new.bags), 1e-5)


def test_patients_are_merged_on_both_sides(command, cohorts):
    arguments = ("--method", "simple-mi", "--test-labels", "new/labels.csv", "--merge-patients")
    assert command("predict", "new", "--train", "old", *arguments, "--out", "out.csv")[0] == 0
    assert read_csv("out.csv").bag_id.tolist() == sorted(set(load("new").groups))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--out o.csv", "either --train"),
        ("--train old --model m --out o.csv", "either --train"),
        ("--model m --out o.csv", "no model file"),
        ("--model old/labels.csv --out o.csv", "neither a saved network"),
        ("--train old --classes a,b --out o.csv", "--classes"),
        ("--train old --method clam --out o.csv", "Unknown method"),
        ("--train old --method simple-mi --save m --out o.csv", "--save keeps networks"),
        ("--train old --method abmil --device abacus --out o.csv", "abacus"),
        ("--train musk1 --method abmil --out o.csv", "166"),
        ("--train old --method abmil --out old/labels.csv", "overwritten"),
        ("--train old --method abmil --out new/labels.csv", "overwritten"),
        ("--train old --method abmil --save o.csv --out o.csv", "Two outputs"),
        ("--train old --method abmil --out new", "is a folder"),
        ("--train old --method abmil --out o.xlsx", "CSV"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(command, cohorts, tmp_path, arguments, cause):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before = files()
    status, _, errors = command("predict", "new", *arguments.split())
    assert status == 2 and cause in errors and len(errors.splitlines()) == 1
    assert files() == before


def test_the_published_checkpoint(command, shared):
    folder = shared / "slides" / "cptac"
    model = ("--model", folder / "clam_sb_lung_demo.pt", "--classes", "LUAD, LSCC")
    assert command("predict", folder, *model, "--out", "out.csv")[0] == 0
    table = read_csv("out.csv").set_index("bag_id")
    assert table.predicted.to_dict() == {"C3L-01663-21": "LSCC", "C3L-03262-22": "LUAD"}
    assert table.score_LUAD["C3L-03262-22"] == pytest.approx(0.9961814, abs=1e-6)
