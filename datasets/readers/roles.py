"""Which column is the bag, the label or the patient. A doubt ends in a message, not a guess."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import InputError, listing
from ..options import Options
from . import names
from .identifiers import is_row_number
from .numbers import is_text
from .table import Column, Table
from .text import as_number, parse_labels

# (bag, label) among the columns of a table without a header.
LAYOUTS = ((1, 0), (0, 1), (0, -1), (-2, -1), (-1, -2))


@dataclass
class Roles:
    """The columns that have a role so far, and those that are still `free`."""

    free: list[Column]
    dropped: list[Column]
    bag: Column | None = None
    label: Column | None = None
    group: Column | None = None
    instance_label: Column | None = None

    def take(self, column: Column | None) -> Column | None:
        if column in self.free:
            self.free.remove(column)
        return column

    def named(self, *patterns: re.Pattern[str]) -> list[Column]:
        """The free columns that match the first pattern to match any."""
        matches = ([each for each in self.free if pattern.fullmatch(each.key)] for pattern in patterns)
        return next(filter(None, matches), [])

    def patients(self) -> list[Column]:
        perhaps = [column for column in self.named(names.PERHAPS_PATIENT) if len(column.distinct) > 2]
        return [column for column in self.named(*names.PATIENT) or perhaps if not column.is_blank]

    def titles(self) -> dict[str, str | None]:
        columns = {role: getattr(self, role) for role in ("bag", "label", "group", "instance_label")}
        return {role: column and column.title for role, column in columns.items()}


def given_roles(table: Table, options: Options) -> Roles:
    """The roles that the user gave out."""

    def find(wanted: str | int | None, optional: bool = options.may_lack_columns) -> Column | None:
        if wanted is None or (optional and table.lacks(wanted)):
            return None
        return table.find(wanted)

    dropped = list(filter(None, map(find, options.drop_columns)))
    roles = Roles([column for column in table.columns if column not in dropped], dropped)
    roles.bag = None if options.bag_column is None else roles.take(table.find(options.bag_column))
    roles.label = roles.take(find(options.label_column))
    # Where the labels come from another table, the patients may too.
    roles.group = roles.take(find(options.group_column, optional=not options.require_labels))
    roles.instance_label = roles.take(find(options.instance_label_column))
    if roles.bag is not None and roles.bag is roles.label:
        raise InputError(f"Column {roles.bag} cannot be both the bag and the label.")
    return roles


def only(candidates: Sequence[Column], role: str) -> Column | None:
    if len(candidates) > 1:
        raise undecided(role, candidates)
    return candidates[0] if candidates else None


def undecided(role: str, candidates: Iterable[Column]) -> InputError:
    listed = listing(dict.fromkeys(candidates), 8) or "none"
    flag = f"--{role.replace(' ', '-')}-column"
    return InputError(f"Cannot tell which column is the {role}. Candidates: {listed}. Name it with {flag}.")


def find_roles(table: Table, options: Options, bag_first_label_last: bool = False) -> Roles:
    """The roles in a table of instances: as given, else by name, else by layout, else by content."""
    roles = given_roles(table, options)
    roles.instance_label = roles.instance_label or roles.take(
        only(roles.named(names.INSTANCE_LABEL), "instance label")
    )
    roles.bag = roles.bag or roles.take(only(roles.named(names.BAG[0]), "bag"))
    roles.label = roles.label or roles.take(only(roles.named(*names.LABEL[:2]), "label"))
    if roles.label and names.LABEL[0].fullmatch(roles.label.key) and roles.instance_label is None:
        # Beside `bag_label`, a plain `label` is the instance's.
        roles.instance_label = roles.take(only(roles.named(names.LABEL[1]), "instance label"))
    if bag_first_label_last:
        _by_convention(table, roles)
    roles.bag = roles.bag or roles.take(_bag_by_name(table, roles))
    roles.group = roles.group or roles.take(only(roles.patients(), "group"))
    if roles.label is None and roles.bag is not None:
        likely = [each for each in roles.named(names.LABEL[2]) if could_label(each, roles.bag)]
        roles.label = roles.take(only(likely, "label"))
    needs_label = options.require_labels and roles.instance_label is None
    if roles.bag is None or (roles.label is None and (needs_label or not table.named)):
        _by_content(table, roles, needs_label)
    return roles


def _by_convention(table: Table, roles: Roles) -> None:
    first, last = table.columns[0], table.columns[-1]
    if roles.bag is None and first in roles.free and first.is_discrete:
        roles.bag = roles.take(first)
    if roles.label is None and last in roles.free and last.is_discrete:
        roles.label = roles.take(last)


def _bag_by_name(table: Table, roles: Roles) -> Column | None:
    likely = [
        column for column in roles.named(names.BAG[1]) if column.is_discrete or column.key.endswith("id")
    ]
    repeated = [column for column in likely if len(column.distinct) < len(table)]
    if repeated:
        return only(repeated, "bag")
    others = [column for column in roles.free if is_text(column) and repeats(column)]
    patient = only(roles.patients(), "bag")
    if patient is not None:
        finer = [each for each in others if each is not patient and could_label(patient, each)]
        return only([patient, *finer], "bag")
    return None if others else only(likely, "bag")


def _by_content(table: Table, roles: Roles, needs_label: bool) -> None:
    """Take the one pair of columns in which a repeated id fixes a label."""
    bags, pairs = _candidates(table, roles)
    fitting = [(bag, label) for bag, label in pairs if could_label(label, bag)]
    if not fitting and needs_label and not table.named:
        # Two classes that vary within a bag: going on leads to the message that names the bag.
        fitting = [(bag, label) for bag, label in pairs if _classes(label).max() == 1 < len(bag.distinct) - 1]
    if len(fitting) == 1 and (roles.label or _few_classes(*fitting[0])):
        bag, label = fitting[0]
        roles.bag = roles.take(bag)
        if needs_label or not table.named:
            roles.label = roles.take(label)
    elif not fitting and not needs_label and _one_plain_choice(table, bags):
        roles.bag = roles.take(bags[0])
    elif roles.bag is None and len({bag for bag, _ in fitting}) != 1:
        error = undecided("bag", [bag for bag, _ in fitting] or bags)
        raise error if roles.label else InputError(f"{error} Name the label with --label-column.")
    else:
        raise undecided("label", [label for _, label in fitting or pairs if label.is_discrete])


def _candidates(table: Table, roles: Roles) -> tuple[list[Column], list[tuple[Column, Column]]]:
    """The columns that could be the bag, and the (bag, label) pairs worth a look."""
    # A feature of whole numbers can look like an id, so numbers count only near the edges.
    edges = [*roles.free[:3], *roles.free[-2:]]
    row_numbers = [each for each in edges if is_row_number(_whole_numbers(each))]
    usable = [each for each in roles.free if each not in row_numbers and not each.is_blank]
    ids = [each for each in usable if (each in edges or is_text(each)) and each.is_discrete]
    bags = [roles.bag] if roles.bag else [each for each in ids if repeats(each)]
    labels = [roles.label] if roles.label else usable if roles.bag and table.named else ids
    pairs = [(bag, label) for bag in bags for label in labels if bag is not label]
    if table.named:
        return bags, pairs
    return bags, _in_a_layout(table, pairs, [*usable, *filter(None, (roles.bag, roles.label))])


def _one_plain_choice(table: Table, bags: list[Column]) -> bool:
    return len(bags) == 1 or (not table.named and bags[:1] == table.columns[:1])


def _in_a_layout(
    table: Table, pairs: list[tuple[Column, Column]], columns: list[Column]
) -> list[tuple[Column, Column]]:
    ordered = [column for column in table.columns if column in columns]
    usual = [(ordered[bag], ordered[label]) for bag, label in LAYOUTS] if len(ordered) > 2 else []
    return [pair for pair in pairs if pair in usual]


def _whole_numbers(column: Column) -> np.ndarray:
    if not column.is_discrete or len(column.distinct) < len(column.codes):
        return np.empty(0)
    return np.array([as_number(text) for text in column.distinct], dtype=float)


def repeats(column: Column) -> bool:
    """Often enough that labels are unlikely to agree within its values by chance."""
    return 1 < len(column.distinct) <= 0.75 * len(column.codes)


def _classes(label: Column) -> np.ndarray:
    return np.unique(parse_labels(label.distinct), return_inverse=True)[1][label.codes]


def could_label(label: Column, bag: Column) -> bool:
    """Whether each bag has one class, and there are several classes but fewer than bags."""
    if not label.is_discrete:
        return False
    classes = _classes(label)
    of_bag = np.empty(len(bag.distinct), dtype=np.int64)
    of_bag[bag.codes] = classes
    return bool((of_bag[bag.codes] == classes).all()) and 1 <= classes.max() < len(bag.distinct) - 1


def _few_classes(bag: Column, label: Column) -> bool:
    return _classes(label).max() < max(3, len(bag.distinct) / 2)
