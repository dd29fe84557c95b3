"""The written report: its files, its words, and how it behaves in a browser."""

import json
import re
import shutil
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pytest
from markdown_it import MarkdownIt

from milbench.report import OUTPUTS, ReportError, write_report
from milbench.report.tables import read_csv

SCRIPT, FORMULA, MATH = "<script>alert(1)</script>", "=cmd()", r"$x$ $\nosuch$ a|b_*c*"
OFFLINE = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.pieces = [], []
        self.feed(html)
        self.text = " ".join("".join(self.pieces).split())
        self.sections = [attributes["id"] for tag, attributes in self.tags if tag == "section"]

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.pieces.append(data)


def page_of(folder):
    return Page((folder / "report.html").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def full(made_up, tmp_path_factory):
    """26 methods on six datasets, with one of each kind of gap."""
    skill = dict(zip(made_up.families, np.random.default_rng(0).permutation(26) / 100, strict=True))
    skill |= {"auto": 0.3}
    datasets = ["musk1", "musk2", "fox", "birds", "corel-2000", "corel-1000"]
    run = made_up().study(lambda _, method: 0.6 + skill[method], datasets, skill, lambda _, m: 0.1 + skill[m])
    run.sweeps().slides("birds", "clam-sb")
    changes = {
        ("birds", "miles"): {"status": "skipped", "reason": "Needs 12 GB."},
        ("fox", "mifv"): {"status": "failed", "reason": "ValueError: no mixture"},
        ("fox", "mind"): {"constant": True},
        ("birds", "mi-svm"): {"params": json.dumps({"C": 1, "cap_instances": "4,000 of 9,100"})},
    }
    for fit in run.fits:
        fit |= changes.get((fit["dataset"], fit["method"]), {}) if fit["fold"] == 3 else {}
    run.info["unavailable"] = {"tiger": "The download failed."}
    run.info["methods"]["dbow"]["departures"] = "Fewer restarts."
    return write_report(run.write(tmp_path_factory.mktemp("full"))).parent


@pytest.fixture(scope="module")
def private(made_up, tmp_path_factory):
    """One dataset with two methods, in which every name is awkward."""
    run = made_up().predicted(MATH, {SCRIPT: 3, FORMULA: 1}, classes=(MATH, SCRIPT), ids=FORMULA + "{}")
    run.slides(MATH, SCRIPT, bag=MATH).sweeps({"../" + MATH: (MATH, ["a", "b", MATH], [SCRIPT])})
    run.info |= {"notes": [SCRIPT], "commands": [SCRIPT], "unavailable": {SCRIPT: SCRIPT}}
    return write_report(run.write(tmp_path_factory.mktemp("private"))).parent


def test_a_full_study_has_every_section_and_figure(full):
    expected = "families leaderboard ranks time claims paper scenarios instances caveats provenance"
    assert page_of(full).sections == expected.split()
    figures = (
        "families accuracy ranks ranks-shared time paper claim-1 claim-2 claim-3 claim-4 beach attention "
    )
    figures += "instance-auc scenario-beach scenario-poison scenario-witness-rate"
    names = {f"{name}.{kind}" for name in figures.split() for kind in ("png", "pdf")}
    assert {path.name for path in (full / "figures").iterdir()} == names
    assert sum(tag == "img" for tag, _ in page_of(full).tags) == len(names) / 2
    links = re.findall(r"\]\((.+?)\)", (full / "report.md").read_text(encoding="utf-8"))
    assert links and all((full / link).is_file() for link in links)


@pytest.mark.parametrize(
    "words",
    [
        "auto has the best mean rank over 5 datasets",
        "too few datasets to prove a winner",
        "corel-1000 overlaps corel-2000, so it does not count",
        "Not ranked, for want of a result on every dataset: mifv and miles",
        *("Needs 12 GB.", "ValueError: no mixture", "4,000 of 9,100", "fox (1 of 10 folds)"),
        *("tiger: The download failed.", "Fewer restarts.", "Text1, Text2, Speaker and Corel2"),
        *("did not learn (50.0)", "numpy 2.0", "seed 0", "Made up."),
    ],
)
def test_the_page_says(full, words):
    assert words in page_of(full).text


def test_the_latex_table_is_rectangular_and_balanced(full, private):
    for folder, methods in ((full, 26), (private, 2)):
        latex = (folder / "table.tex").read_text(encoding="utf-8")
        columns = len(re.search(r"begin\{tabular\}\{(\w+)\}", latex)[1])
        rows = [line for line in latex.splitlines() if line.endswith(r"\\")]
        assert [row.count(" & ") for row in rows] == [columns - 1] * (methods + 1)
        assert latex.count("{") == latex.count("}")


def test_one_private_dataset_gets_a_closer_look_and_no_paper(private):
    page = page_of(private)
    assert "mistakes" in page.sections and not {"ranks", "claims", "paper"} & set(page.sections)
    assert {"roc.png", "confusion.png"} <= {path.name for path in (private / "figures").iterdir()}
    assert f"positive: {SCRIPT}" in page.text
    predictions = read_csv(private / "predictions.csv.gz")
    ever_right = (predictions["label"] == predictions["predicted"]).groupby(predictions["bag_id"]).any()
    hard = read_csv(private / "always_wrong.csv")["bag_id"].tolist()
    assert hard == ever_right.index[~ever_right].tolist() and f"{FORMULA}0" in hard


def test_users_text_stays_text(private):
    page = page_of(private)
    assert [tag for tag, _ in page.tags].count("script") == 1
    assert all(text in page.text for text in (SCRIPT, FORMULA, MATH))

    summary = (private / "report.md").read_text(encoding="utf-8")
    rendered = Page(MarkdownIt("commonmark").enable("table").render(summary))
    assert "script" not in dict(rendered.tags) and not re.search(r"(?<!\\)\$", summary)
    assert all(text in rendered.text for text in (SCRIPT, FORMULA, MATH))

    latex = (private / "table.tex").read_text(encoding="utf-8")
    assert r"\$x\$ \$\textbackslash{}nosuch\$ a\textbar{}b\_" in latex and "<" not in latex
    assert f"\n'{FORMULA}0," in (private / "always_wrong.csv").read_text(encoding="utf-8")


def test_a_folder_that_grows_loses_its_outdated_outputs_and_no_file_of_the_users(private, made_up, tmp_path):
    shutil.copytree(private, tmp_path, dirs_exist_ok=True)
    outdated = [tmp_path / name for name in ("always_wrong.csv", "figures/roc.png", "figures/confusion.pdf")]
    own = shutil.copy(outdated[1], tmp_path / "figures" / "roc-annotated.png")
    assert all(path.exists() for path in outdated)
    write_report(made_up().study(lambda *_: 0.8, ["a", "b"], ["auto", "mind"]).write(tmp_path))
    assert own.exists() and not any(path.exists() for path in outdated)


def test_figures_come_back_the_same_with_no_data_or_methods_loaded(private, tmp_path):
    copy = shutil.copytree(private, tmp_path / "copy", ignore=shutil.ignore_patterns(*OUTPUTS))
    (tmp_path / "matplotlibrc").write_text("font.size: 30\ntext.usetex: True\n")
    program = "import sys, milbench.report as r; r.write_report(sys.argv[1]); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", program, copy], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert not re.search(
        r"\b(milbench\.(datasets|methods|synthetic|benchmarks)|sklearn|torch)\b", done.stdout
    )
    for path in private.rglob("*.*"):
        assert (copy / path.relative_to(private)).read_bytes() == path.read_bytes(), path.name


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"status": "failed", "accuracy": None}, "8 fits failed"),
        ({"fit_seconds": None, "family": "baseline"}, "is the most accurate"),
    ],
)
def test_a_run_with_little_to_show_still_gets_a_report(made_up, tmp_path, change, words):
    run = made_up().predicted("d", {"a": 3, "b": 0})
    run.fits, run.predictions = [fit | change for fit in run.fits], []
    assert words in page_of(write_report(run.write(tmp_path)).parent).text


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("run.json", lambda text: text.replace('"format": 1', '"format": 2'), "format 2.*Upgrade"),
        ("run.json", lambda text: "[]", "no format version"),
        ("run.json", lambda text: text[:20], "Cannot read"),
        ("folds.csv", lambda text: text.replace("status", "state"), "lacks these columns: status"),
        ("folds.csv", lambda text: text + text.splitlines()[1], "twice"),
        ("folds.csv", lambda text: text.replace(",ES,", ",XX,"), "family 'XX'"),
        ("folds.csv", lambda text: text.replace(",90,", ",many,"), "n_train"),
    ],
)
def test_a_damaged_folder_gets_one_message_and_no_report(made_up, tmp_path, name, damage, message):
    path = made_up().predicted("d", {"a": 1}).write(tmp_path) / name
    path.write_text(damage(path.read_text()))
    with pytest.raises(ReportError, match=message):
        write_report(tmp_path)
    assert not any((tmp_path / output).exists() for output in OUTPUTS)


def test_a_folder_without_a_run_is_refused(tmp_path):
    with pytest.raises(ReportError, match=r"no run\.json"):
        write_report(tmp_path)


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("needs Chromium or Chrome on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=OFFLINE)


def test_in_a_browser_the_leaderboard_sorts_and_switches_offline(browser, full):
    tab, requests, problems = browser.new_page(), [], []
    tab.on("request", lambda request: requests.append(request.url))
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("console", lambda message: problems.append(message.text))
    tab.goto((full / "report.html").as_uri())
    board = tab.locator(".board:visible")

    def column(number):
        return board.locator(f"td:nth-child({number})").all_inner_texts()

    for descending in (True, False):
        board.get_by_role("button", name="birds").click()
        *scores, last = column(7)
        assert last == "skipped" and scores == sorted(scores, key=float, reverse=descending)
    board.get_by_role("button", name="Method").click()
    assert column(1)[0].startswith("abmil")

    folds = read_csv(full / "folds.csv")
    tab.get_by_label("AUC", exact=True).check()
    board.get_by_role("button", name="musk1").click()
    expected = folds[folds["dataset"] == "musk1"].groupby("method")["auc"].mean().sort_values(ascending=False)
    assert column(4) == [f"{100 * mean:.1f}" for mean in expected]
    tab.get_by_label("95% intervals").check()
    assert re.fullmatch(r"[\d.]+\n\d+–\d+", column(4)[0])

    assert [url for url in requests if not url.startswith("data:")] == [(full / "report.html").as_uri()]
    assert problems == []


def test_on_a_phone_the_page_does_not_scroll_sideways(browser, full, private):
    tab = browser.new_page(viewport={"width": 360, "height": 700})
    for folder in (full, private):
        tab.goto((folder / "report.html").as_uri())
        assert tab.evaluate("document.documentElement.scrollWidth") == 360
        assert tab.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
