"""A table as the page, the Markdown summary and LaTeX all receive it."""

from dataclasses import dataclass
from math import nan

from .study import Study


@dataclass(frozen=True)
class Cell:
    """`value` is what a numeric cell sorts by, `detail` its interval or reason, and `look` a CSS class."""

    text: str
    value: float = nan
    detail: str = ""
    look: str = ""
    mark: str = ""
    family: str = ""


@dataclass(frozen=True)
class Column:
    """`best` is the end that comes first when sorting: "high", "low", or "text" for the alphabet."""

    title: str
    best: str = "high"
    mark: str = ""


@dataclass(frozen=True)
class Grid:
    columns: list[Column]
    rows: list[list[Cell]]

    def __bool__(self) -> bool:
        return bool(self.rows)

    @property
    def has_gap(self) -> bool:
        return any(cell.look == "gap" for row in self.rows for cell in row)

    def has_mark(self, mark: str) -> bool:
        return any(cell.mark == mark for row in self.rows for cell in row)


def method_cell(study: Study, method: str) -> Cell:
    return Cell(method, family=study.family[method])


def text_grid(titles: list[str], rows: list[list[str | Cell]]) -> Grid:
    cells = [[item if isinstance(item, Cell) else Cell(item) for item in row] for row in rows]
    return Grid([Column(title, "text") for title in titles], cells)
