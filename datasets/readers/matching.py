"""Ids in a table matched to the ids of bags: exactly if possible, else only where the match is unique."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

_SUFFIX = re.compile(
    r"(\.(svs|ome|tiff?|ndpi|mrxs|scn|vms|vmu|bif|czi|isyntax|qptiff|dcm|png|jpe?g|h5|hdf5|pth?|npy))+$", re.I
)


def match_ids(typed: Iterable[str], ids: Sequence[str]) -> dict[str, int]:
    """The position in `ids` of each typed id that has one. No two typed ids share a position.

    >>> match_ids(["01", "12.0", "a.svs", "7"], ["1", "01", "12", "a", "07", "007"])
    {'01': 1, 'a.svs': 3, '12.0': 2}
    """
    matched: dict[str, int] = {}
    waiting, free = list(dict.fromkeys(typed)), dict(enumerate(ids))
    for key in (str, _stem, _loose):
        bags = _grouped(free, lambda position, key=key: key(free[position]))
        for name, texts in _grouped(waiting, key).items():
            if len(texts) == len(bags.get(name, ())) == 1:
                matched[texts[0]] = bags[name][0]
                del free[bags[name][0]]
        waiting = [text for text in waiting if text not in matched]
    return matched


def _grouped(items: Iterable, key: Callable) -> dict[str, list]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def _stem(text: str) -> str:
    return _SUFFIX.sub("", re.split(r"[/\\]", text)[-1])


def _loose(text: str) -> str:
    """As a spreadsheet may have changed it: in case, or from 012 to 12 or 12.0."""
    number = re.fullmatch(r"0*(\d+)([.,]0*)?", _stem(text))
    return number[1] if number else _stem(text).casefold()
