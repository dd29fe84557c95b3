"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from ... import datasets

Plugins = Annotated[
    list[Path] | None,
    typer.Option(
        "--plugin", metavar="FILE", help="A Python file that registers methods, datasets or scenarios."
    ),
]
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="Seeds everything that is random.")]
Protocol = Annotated[
    Literal["standard", "paper"], typer.Option(help="Sizes for a laptop, or those of the papers.")
]
Device = Annotated[
    str | None,
    typer.Option(help="Where networks run, such as cpu or cuda. By default, a GPU if there is one."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def _data_option(flag: str, metavar: str | None, description: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=description, rich_help_panel="Reading data")


@dataclass(frozen=True)
class Reading:
    """How to read data: the keywords of `datasets.load`, each with its flag."""

    labels: Annotated[Path | None, _data_option("--labels", "TABLE", "A table of bag labels.")] = None
    bag_column: Annotated[str | None, _data_option("--bag-column", "NAME", "The bag ids.")] = None
    label_column: Annotated[str | None, _data_option("--label-column", "NAME", "The bag labels.")] = None
    group_column: Annotated[
        str | None, _data_option("--group-column", "NAME", "The patients. No split separates one.")
    ] = None
    instance_label_column: Annotated[
        str | None, _data_option("--instance-label-column", "NAME", "The instance labels.")
    ] = None
    drop_columns: Annotated[
        list[str] | None, _data_option("--drop-column", "NAME", "A column that is not a feature. Repeats.")
    ] = None
    positive: Annotated[
        str | None, _data_option("--positive", "LABEL", "The positive one of two classes.")
    ] = None
    merge_patients: Annotated[
        bool, _data_option("--merge-patients", None, "Merge each patient's slides into one bag.")
    ] = False
    skip_unusable: Annotated[
        bool, _data_option("--skip-unusable", None, "Go on without unmatched or damaged feature files.")
    ] = False
    offline: Annotated[bool, _data_option("--offline", None, "Download nothing.")] = False

    def keywords(self) -> dict[str, Any]:
        """The options that were given."""
        return {name: value for name, value in vars(self).items() if value is not None and value is not False}

    def load(self, source: Any, **overrides: Any) -> datasets.Dataset:
        return datasets.load(source, **self.keywords() | overrides)


def reads_data(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the flags of `Reading`, which it receives as its keyword argument `reading`."""

    @functools.wraps(command)
    def with_flags(**arguments: Any) -> None:
        reading = Reading(**{field.name: arguments.pop(field.name) for field in fields(Reading)})
        command(**arguments, reading=reading)

    own = [item for item in inspect.signature(command).parameters.values() if item.name != "reading"]
    flags = [item.replace(kind=item.KEYWORD_ONLY) for item in inspect.signature(Reading).parameters.values()]
    vars(with_flags)["__signature__"] = inspect.Signature([*own, *flags])
    with_flags.__annotations__ = {item.name: item.annotation for item in (*own, *flags)}
    return with_flags
