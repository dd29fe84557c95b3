"""New data brought into the column order of the training data."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from . import limits
from .bags import Bags
from .dataset import Dataset
from .errors import InputError, listing
from .readers.text import name_key


def align_features(test: Dataset, train: Dataset) -> Dataset:
    """`test` with the features of `train`. Named columns are matched by name, and others by position."""
    have, want = test.notes.get("feature_names"), train.notes.get("feature_names")
    if have and want and have != want:
        order = _order(have, want, train)
        return _mapped(test, lambda bag: bag[:, order], feature_names=want)
    if "first_index" in test.notes and "first_index" in train.notes:
        return _like_svmlight(test, train)
    if test.bags.n_features != train.bags.n_features:
        raise InputError(
            f"{test.name} has {test.bags.n_features} features, but {train.name} has {train.bags.n_features}."
        )
    return test


def _order(have: list[str], want: list[str], train: Dataset) -> list[int]:
    # Names match in any case and spacing, unless that would confuse two of them.
    key = name_key if all(len(set(map(name_key, names))) == len(names) for names in (have, want)) else str
    place = {key(name): position for position, name in enumerate(have)}
    if len(place) < len(have) or len(set(want)) < len(want):
        raise InputError("The feature columns differ from the training data's, and some names come twice.")
    unused = [*train.notes.get("ignored_columns", {}), *filter(None, train.notes.get("columns", {}).values())]
    known = set(map(key, [*want, *unused]))
    missing = [name for name in want if key(name) not in place]
    extra = [name for name in have if key(name) not in known]
    if missing or extra:
        parts = [
            f"{what}: {listing(names)}." for what, names in (("Missing", missing), ("New", extra)) if names
        ]
        raise InputError(" ".join([f"The feature columns differ from those of {train.name}.", *parts]))
    return [place[key(name)] for name in want]


def _like_svmlight(test: Dataset, train: Dataset) -> Dataset:
    """Such a file is only as wide as its highest index. An index that training never saw is dropped."""
    from scipy import sparse

    shift, width = test.notes["first_index"] - train.notes["first_index"], train.bags.n_features
    move = sparse.eye_array(test.bags.n_features, width, k=shift, format="csr")

    def moved(bag: Any) -> Any:
        bag = sparse.csr_array(bag) @ move
        return bag if width > limits.DENSE_FEATURES else bag.toarray()

    return _mapped(test, moved, first_index=train.notes["first_index"])


def _mapped(data: Dataset, change: Callable[[Any], Any], **notes: Any) -> Dataset:
    return replace(data, bags=Bags(map(change, data.bags)), notes=data.notes | notes)
