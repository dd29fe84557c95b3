from pathlib import Path

from typer.testing import CliRunner

from milbench.benchmarks.cli import app

PAGE = Path(__file__).resolve().parents[2] / "docs" / "methods.md"


def test_the_table_of_methods_is_the_registrys():
    """A method that was only dropped in is not yet on the page, and need not be."""
    table = (
        PAGE.read_text()
        .partition("<!-- milbench list methods --markdown -->")[2]
        .strip()
        .partition("\n\n")[0]
    )
    rows = table.splitlines()
    assert len(rows) >= 2 + 27
    assert set(rows) <= set(CliRunner().invoke(app, ["list", "methods", "--markdown"]).output.splitlines())
