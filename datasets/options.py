"""What the user said about how to read their data."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Options:
    """The arguments of `load` that readers see. A column is given by name, or by number from 1."""

    bag_column: str | int | None = None
    label_column: str | int | None = None
    group_column: str | int | None = None
    instance_label_column: str | int | None = None
    drop_columns: tuple[str | int, ...] = ()
    positive: Any = None
    skip_unusable: bool = False
    require_labels: bool = True
    # New data is read with the training data's options, and may lack a column that they name.
    may_lack_columns: bool = False
