import gzip
import re

import numpy as np
import pandas as pd
import pytest

from milbench.datasets import InputError, align_features, describe, limits, load


def decimal_commas(text):
    return re.sub(r"(\d)\.(\d)", r"\1,\2", text.replace(",", ";"))


def grouped(text, mark):
    return re.sub(r"(?<![\d.,])(\d)(\d{3})(?!\d)", rf"\1{mark}\2", text)


SAVED_AS = {
    "plain": lambda text: text,
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "decimal commas": decimal_commas,
    "thousands points": lambda text: grouped(decimal_commas(text), "."),
    "thousands spaces": lambda text: grouped(decimal_commas(text), "\N{NO-BREAK SPACE}"),
    "thousands commas": lambda text: grouped(text.replace(",", "\t"), ","),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "utf-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "title": lambda text: f"Study 7, second batch\nExported,2024\n\n{text}",
    "padded title": lambda text: f"Study 7,,,,,\n,,,,,\n{text}",
    "separator line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "empty rows": lambda text: text.replace("\n", "\n,,,,,\n \n\n", 3) + ",,,,,\n",
    "empty columns": lambda text: re.sub(r"(?m)^(.+)$", r",\1,", text),
    "header in words": lambda text: text.replace("bag_id", " Bag ID ").replace("label", "LABEL"),
    "spaces": lambda text: text.replace(",", " , "),
    "quotes": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
    "label spellings": lambda text: text.replace("tumör", "TUMÖR ", 1).replace("normal", "Normal.", 1),
    "separate accent": lambda text: text.replace("ü", "u\N{COMBINING DIAERESIS}", 2),
    "patient spellings": lambda text: text.replace("Ann Lee", "ann  lee", 1),
    "minus sign": lambda text: text.replace(",-", ",\N{MINUS SIGN}"),
    "remarks": lambda text: text.replace("\n", ',"fine, really"\n').replace('"fine, really"', "Remarks", 1),
}


@pytest.mark.parametrize("variant", SAVED_AS)
def test_a_table_as_spreadsheets_save_it_gives_the_same_bags(variant, sample, write):
    sample.assert_read(load(write(SAVED_AS[variant](sample.text()))))


@pytest.mark.parametrize(("mark", "minus"), [(",", "-"), (".", "−"), (",", "−")])
def test_a_column_wholly_in_scientific_notation(mark, minus, write):
    values = [-1.25e-5, 3.5e-7, 2e-12, -4.75e-3]
    cells = [f"{value:.2E}".replace(".", mark).replace("-", minus) for value in values]
    rows = [f"b{at};{at % 2};{at}{mark}5;{cell}\n" for at, cell in enumerate(cells)]
    assert load(write("bag;label;a;b\n" + "".join(rows))).bags.stacked()[:, 1].tolist() == values


@pytest.mark.parametrize("form", ["tensor({})", "np.float64({})", "EUR {}", "{} µm^2", "{}D-05"])
def test_a_column_of_wrapped_numbers_is_refused_and_one_of_notes_is_not(form, write):
    def table(cells):
        rows = (f"b{at},{at % 2},{at}.5,{cell}\n" for at, cell in enumerate(cells))
        return write("bag,label,a,b\n" + "".join(rows))

    with pytest.raises(InputError, match="row 2, column 'b'"):
        load(table([form.format(value) for value in (0.25, 1.5, 2.75)]))
    assert load(table(["clear", "margin of 1.5 mm", "patch_3.png"])).notes["ignored_columns"] == {"b": "text"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("labels", [("✓", "✗"), ("ER−", "ER⁺"), ("肿瘤", "正常"), ("Ã", "Â£")])
def test_unicode_stays_itself_however_little_it_looks_like_language(labels, encoding, write):
    text = "bag,label,f\n" + "".join(f"b{at},{label},0.{at}5\n" for at, label in enumerate(labels))
    assert load(write(text.encode(encoding))).labels.tolist() == list(labels)


def test_gzip_excel_parquet_and_dataframes(sample, write, tmp_path):
    frame = pd.read_csv(write(sample.text()))
    frame.to_excel(tmp_path / "data.xlsx", startrow=2, startcol=1, index=False)
    frame.to_parquet(tmp_path / "data.parquet")
    frame.to_csv(tmp_path / "indexed.csv")
    zipped = write(gzip.compress(sample.text("\t").encode()), "data.TSV.gz")
    files = [tmp_path / name for name in ("data.xlsx", "data.parquet", "indexed.csv")]
    for source in (*files, zipped, frame, frame.set_index("bag_id"), frame.astype({"label": "category"})):
        sample.assert_read(load(source))


def test_spaces_separate_only_in_plain_text_files(sample, write, tmp_path):
    np.savetxt(
        tmp_path / "data.txt",
        [[row[5] == "normal", int(row[0][4:]), *map(float, row[2:5])] for row in sample.rows],
    )
    sample.assert_bags(load(tmp_path / "data.txt"))
    words = "".join(f"slide no {at // 2}\t{at}.5\tno tumour {at < 4}\n" for at in range(8))
    assert load(write(words, "data.tsv")).ids[0] == "slide no 0"


def test_a_column_of_vectors(sample):
    frame = pd.DataFrame([(row[0], row[5], np.array(row[2:5], float)) for row in sample.rows])
    sample.assert_bags(load(frame.set_axis(["slide", "label", "embedding"], axis=1)))


def test_sheets(sample, write, tmp_path):
    frame = pd.read_csv(write(sample.text()))
    with pd.ExcelWriter(tmp_path / "one.xlsx") as book:
        pd.DataFrame({"Notes": ["Made in May", "Draft"]}).to_excel(book, sheet_name="About")
        frame.to_excel(book, sheet_name="Data")
    sample.assert_read(load(tmp_path / "one.xlsx"))
    with pd.ExcelWriter(tmp_path / "two.xlsx") as book:
        frame.to_excel(book, sheet_name="Old")
        frame.to_excel(book, sheet_name="New")
    with pytest.raises(InputError, match="sheets Old, New"):
        load(tmp_path / "two.xlsx")


def test_row_names_as_r_writes_them(sample, write):
    lines = sample.text("\t").splitlines(keepends=True)
    sample.assert_read(load(write(lines[0] + "".join(f"r{at}\t{line}" for at, line in enumerate(lines[1:])))))


@pytest.mark.parametrize("layout", ["lbf", "blf", "bfl", "fbl", "flb", "nbfl", "bnfl"])
@pytest.mark.parametrize("classes", [("1", "0"), ("case", "control")])
def test_layouts_without_a_header(layout, classes, sample, write):
    numbers = np.random.default_rng(0).permutation(len(sample.rows))
    lines = []
    for number, row in zip(numbers, sample.rows, strict=True):
        cells = {"l": classes[row[5] == "normal"], "b": row[0][4:], "f": ",".join(row[2:5]), "n": str(number)}
        lines.append(",".join(cells[part] for part in layout))
    data = load(write("\n".join(lines)))
    sample.assert_bags(data)
    assert data.labels.astype(str).tolist() == [classes[label == "normal"] for label in sample.labels]


def test_columns_that_pandas_numbered(sample, tmp_path):
    frame = pd.DataFrame([[row[0], *map(float, row[2:5]), row[5]] for row in sample.rows])
    frame.to_csv(tmp_path / "data.csv")
    sample.assert_bags(load(tmp_path / "data.csv"))
    sample.assert_bags(load(frame))


def test_unknown_names_are_found_by_content_only_without_doubt(sample, write):
    text = sample.text().replace("bag_id", "Probe").replace("label", "Befund")
    with pytest.raises(InputError, match=r"bag\. Candidates: 'patient', 'Probe'.*--bag-column"):
        load(write(text))
    sample.assert_read(load(write(text), bag_column="probe"))
    data = load(write(text), drop_columns=["patient"])
    assert (describe(data)["columns"]["bag"], describe(data)["columns"]["label"]) == ("Probe", "Befund")
    assert "labels were taken from column 'Befund'" in data.notes["messages"][0]
    with pytest.raises(InputError, match=r"label\. Candidates: 'Klinik', 'Befund'.*--label-column"):
        load(write(text.replace("patient", "Klinik")), bag_column=1)


def test_ids_stay_as_typed(write):
    ids = ["001", "01", "1", "NA", "1e5", "<script>", "-1", "a", "A"]
    text = "bag,label,f\n" + "".join(f"{name},{at % 2},{at}.5\n" for at, name in enumerate(ids))
    assert load(write(text + "'=cmd(),1,0.1")).ids.tolist() == [*ids, "=cmd()"]


@pytest.mark.parametrize(
    ("typed", "labels", "positive"),
    [
        ("1 0 1.0", [1, 0, 1], 1),
        ("+1 -1 1", [1, -1, 1], 1),
        ("2 1 2", [2, 1, 2], 2),
        ("TRUE false True", [True, False, True], True),
        ("Tumor normal TUMOR", ["Tumor", "normal", "Tumor"], None),
        ("None mild None", ["None", "mild", "None"], None),
    ],
)
def test_label_types(typed, labels, positive, write):
    data = load(
        write("bag,f,label\n" + "".join(f"{at},0.{at},{label}\n" for at, label in enumerate(typed.split())))
    )
    assert (repr(data.labels.tolist()), data.positive) == (repr(labels), positive)


def test_positive_can_be_named(sample, write):
    assert load(write(sample.text()), positive="NORMAL").positive == "normal"
    with pytest.raises(InputError, match="not among the labels"):
        load(write(sample.text()), positive="ill")


def test_scattered_rows_make_one_bag(write):
    data = load(write("bag,label,f\nb,1,1.5\na,0,2.5\nb,1,3.5\nc,1,4.5\na,0,5.5\n"))
    assert [bag.ravel().tolist() for bag in data.bags] == [[1.5, 3.5], [2.5, 5.5], [4.5]]
    assert (data.ids.tolist(), data.labels.tolist()) == (["b", "a", "c"], [1, 0, 1])


@pytest.mark.parametrize("header", ["bag,f,label\n", ""])
def test_two_labels_for_one_bag(header, write):
    path = write(header + "a,0.5,0\na,1.5,0\nb,2.5,0\nb,3.5,1\nc,4.5,1\nc,5.5,1\n")
    with pytest.raises(InputError, match=r"Bag 'b' has different labels.*--instance-label-column"):
        load(path)
    data = load(path, instance_label_column=3)
    assert (data.labels.tolist(), data.bags.n_features) == ([0, 1, 1], 1)
    assert [bag.tolist() for bag in data.instance_labels] == [[0, 0], [0, 1], [1, 1]]


def test_instance_labels_in_words_tell_the_positive_class(write):
    text = "bag,bag_label,label,f\na,ill,cell,.5\na,ill,fat,.6\na,ill,,.7\nb,well,fat,.8\n"
    data = load(write(text))
    assert ([bag.tolist() for bag in data.instance_labels], data.positive) == ([[1, 0, -1], [0]], "ill")
    words = write("bag,kind,f\na,cell,.5\na,fat,.6\nb,fat,.8\n")
    with pytest.raises(InputError, match="--positive"):
        load(words, instance_label_column="kind")
    assert load(words, instance_label_column="kind", positive="cell").labels.tolist() == ["cell", "fat"]


@pytest.mark.parametrize("classes", [("1", "0"), ("yes", "no")])
def test_a_feature_that_is_the_label_is_refused(classes, write):
    rows = "".join(f"b{at},0.{at}5,{1 - at % 2},{classes[at % 2]}\n" for at in range(8))
    path = write("bag,f,ill,label\n" + rows)
    with pytest.raises(InputError, match=r"'ill' repeats the label.*--drop-column"):
        load(path)
    assert load(path, drop_columns=["ill"]).bags.n_features == 1


def test_a_second_label_is_no_feature(write):
    with pytest.raises(InputError, match="'label' looks like a second label"):
        load(write("bag,f,label,kras\na,.5,0,1\nb,.6,0,0\nc,.7,1,0\n"), label_column="kras")


def test_row_numbers_and_instance_ids_are_no_features():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"bag": np.arange(200) // 4, "label": np.arange(200) // 100})
    frame["shuffled"] = rng.permutation(200) + 1000
    frame["with_gaps"] = rng.permutation(300)[:200]
    frame["within_bag"] = np.arange(200) % 4 + 1
    frame["cell_id"] = rng.integers(0, 10**9, 200)
    frame["pixels"] = rng.integers(0, 10**9, 200)
    frame["lipid"] = rng.integers(0, 5, 200)
    data = load(frame)
    assert data.notes["feature_names"] == ["pixels", "lipid"]
    assert set(describe(data)["ignored_columns"]) == {"shuffled", "with_gaps", "within_bag", "cell_id"}


@pytest.mark.parametrize("cell", ["", "NaN", "inf", "n/a", "#DIV/0!", "about 3", "(3)", "3%", "1e999"])
def test_a_bad_cell_is_refused_by_row_and_column(cell, sample, write):
    sample.rows[3][3] = cell
    with pytest.raises(InputError, match=r"[Rr]ow 7, column 'area'"):
        load(write("Title\n\n" + sample.text()))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("bag,label,f\n", "no rows"),
        ("bag,label,f\na,1,1\nb,NA,2\n", "Row 3, column 'label' has no label"),
        ("bag,label,f\na,1,1\n,0,2\n", "Row 3, column 'bag' has no bag id"),
        ("bag,label,f\na,1,1.5\nb,0\n", "Row 3, column 'f' has no value"),
        ("bag,label,f\na,1,1\nb,0,2,5\nc,1,3\n", "Row 3 has more cells"),
        ("bag,label,f\na,1,1,5\na,1,2,5\nb,0,3,5\n", "Row 2 has more cells"),
        ("bag,label,f\na,1,3 mg\nb,0,4 mg\n", "row 2, column 'f'"),
        ("bag,label,f\na,1,1\nb,0,2\nTotal,,3\n", "Row 4 holds totals"),
        ('bag,label,f,note\na,1,1,"oops\nb,0,2,fine\nc,1,3,fine\n', "Row 2 opens a quotation"),
        ("bag\tlabel\tf\na\t1\t1,234\nb\t0\t12\n", "decimals or thousands"),
        ("bag;label;f\na;1;1.234\nb;0;12\n", "decimals or thousands"),
        ("bag;label;f;g\na;1;1,5;0.5\nb;0;2,5;0.25\n", "mixed"),
        ("bag,label,class,f\na,1,0,.5\nb,0,1,.5\n", "Candidates: 'label', 'class'"),
        ("bag,patient,label,f\na,p,1,.5\na,q,1,.6\nb,q,0,.7\n", "Bag 'a' has different patients"),
        ("bag,patient,label,f\na,p,1,.5\nb,,0,.7\n", "Row 3, column 'patient' has no patient"),
        ("slide_id,label\na,1\nb,0\n", "--labels TABLE"),
        ("0.5,1.5,2.5\n3.5,4.5,5.5\n", "--bag-column"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(text, message, write):
    with pytest.raises(InputError, match=message):
        load(write(text))


def test_a_label_table_beside_a_table_of_instances(sample, write):
    instances = write("".join(",".join([row[0], *row[2:5]]) + "\n" for row in [sample.header, *sample.rows]))
    table = pd.DataFrame({"bag": sample.ids, "patient": sample.patients, "label": sample.labels})
    sample.assert_read(load(instances, table[::-1]))
    sample.assert_bags(load(instances, dict(zip(sample.ids, sample.labels, strict=True))))


def test_new_data_needs_no_labels_and_is_aligned_by_name(sample, write):
    train = load(write(sample.text()))
    new = write("COUNT,bag_id,area,size\n3,x,2.5,1.5\n", "new.csv")
    with pytest.raises(InputError, match="--label-column"):
        load(new)
    data = align_features(load(new, label_column="label", drop_columns=["note"], require_labels=False), train)
    assert (data.bags[0].tolist(), data.labels.tolist(), data.positive) == ([[1.5, 2.5, 3]], [""], None)
    other = load(write("bag,size,area,weight\nx,1.5,2.5,3\n", "other.csv"), require_labels=False)
    with pytest.raises(InputError, match=r"Missing: count\. New: weight\."):
        align_features(other, train)


def test_new_data_without_a_header(sample, write):
    path = write("".join(",".join([row[0], *row[2:5]]) + "\n" for row in sample.rows))
    data = load(path, require_labels=False)
    sample.assert_bags(data)
    with pytest.raises(InputError, match="has 3 features, but musk1 has 166"):
        align_features(data, load("musk1"))


def test_limits(sample, write, monkeypatch, tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "bag", 1
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match="Too many cells"):
        load(tmp_path / "far.xlsx")
    monkeypatch.setattr(limits, "FILE_BYTES", 10_000)
    with pytest.raises(InputError, match="Too many bytes once unpacked"):
        load(write(gzip.compress(sample.text().encode() * 20), "data.csv.gz"))


def test_lists_of_arrays(sample):
    data = load(sample.bags, sample.labels, groups=sample.patients)
    sample.assert_bags(data)
    assert (data.labels.tolist(), data.groups.tolist()) == (sample.labels, sample.patients)
    with pytest.raises(InputError, match="8 bags, but the labels"):
        load(sample.bags, [0, 1])
    with pytest.raises(InputError, match="Bag 1 has no label"):
        load(sample.bags[:2], [0, np.nan])


def test_describe():
    bags = [[[1, 7.0], [2, 7]], [[3, 7]], [[2, 7], [1, 7]], [[4, 7], [5, 7], [6, 7]]]
    facts = describe(load(bags, [0, 1, 0, 0], groups=["p", "p", "q", "r"]))
    assert [facts[key] for key in ("bags", "instances", "features", "groups")] == [4, 8, 2, 3]
    assert (facts["classes"], facts["positive"]) == ({"0": 3, "1": 1}, "1")
    assert facts["bag_sizes"] == {"min": 1, "median": 2, "max": 3}
    assert (facts["constant_feature_examples"], facts["duplicate_bags"]) == (["2"], [["0", "2"]])
