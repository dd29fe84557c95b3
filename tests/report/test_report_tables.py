import csv
import gzip

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from milbench.report import ReportError
from milbench.report.tables import escape, read_csv, unescape, write_csv

AWKWARD = st.text("'=+-@ \t\r\n\",.1eNAé", max_size=6)


def test_ids_come_back_as_typed(tmp_path):
    ids = ["001", "01", "1", "NA", "1e5", "", "nan", "True"]
    write_csv(pd.DataFrame({"bag_id": ids, "score": 0.1 + 0.2, "auc": None}), tmp_path / "t.csv")
    table = read_csv(tmp_path / "t.csv")
    assert table["bag_id"].tolist() == ids
    assert (table["score"] == 0.1 + 0.2).all()
    assert table["auc"].dtype == float and table["auc"].isna().all()


def test_formulas_are_escaped_in_cells_and_headers_but_numbers_are_not(tmp_path):
    labels = ["=cmd()", "+a", "-a", "@a", " =a", "-1", "+1.5e-3", "-1+1"]
    write_csv(pd.DataFrame({"label": labels, "=head": -2.5}), tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["label", "'=head"]
    assert [row[0] for row in rows] == ["'=cmd()", "'+a", "'-a", "'@a", "' =a", "-1", "+1.5e-3", "'-1+1"]
    assert rows[0][1] == "-2.5"
    assert read_csv(tmp_path / "t.csv").to_dict("list") == {"label": labels, "=head": [-2.5] * 8}


@settings(derandomize=True, max_examples=300, deadline=None)
@given(AWKWARD)
def test_the_escape_can_always_be_undone(text):
    assert unescape(escape(text)) == text


@settings(derandomize=True, max_examples=40, deadline=None)
@given(texts=st.lists(AWKWARD, min_size=1, max_size=8))
def test_any_text_survives_a_file(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "any.csv.gz"
    write_csv(pd.DataFrame({"label": texts, "fold": 0}), path)
    assert read_csv(path)["label"].tolist() == texts


def test_compressed_tables_carry_no_time_or_name(tmp_path):
    for name in ("a.csv.gz", "b.csv.gz"):
        write_csv(pd.DataFrame({"fold": [1]}), tmp_path / name)
    content = (tmp_path / "a.csv.gz").read_bytes()
    assert content == (tmp_path / "b.csv.gz").read_bytes()
    assert content[4:8] == bytes(4) and gzip.decompress(content) == b"fold\r\n1\r\n"


def test_a_failed_write_keeps_the_old_table(tmp_path, monkeypatch):
    write_csv(pd.DataFrame({"fold": [1]}), tmp_path / "t.csv")

    def fill_the_disk(path, content):
        path.write_text("fo")
        raise OSError("No space left on device")

    monkeypatch.setattr("pathlib.Path.write_bytes", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        write_csv(pd.DataFrame({"fold": [2]}), tmp_path / "t.csv")
    assert read_csv(tmp_path / "t.csv")["fold"].tolist() == [1]
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]


@pytest.mark.parametrize("content", [b"", gzip.compress(b"a,b\n1,2\n" * 50)[:20], gzip.compress(b"a,b\n1\n")])
def test_a_damaged_table_is_named(tmp_path, content):
    (tmp_path / "t.csv.gz").write_bytes(content)
    with pytest.raises(ReportError, match=r"t\.csv\.gz"):
        read_csv(tmp_path / "t.csv.gz")
