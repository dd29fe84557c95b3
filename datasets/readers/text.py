"""Ids, names and labels as people type them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"
# Excel writes these in the user's language.
TRUE = ("true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar")
FALSE = ("false", "falsch", "faux", "falso", "onwaar")

_NUMBER = re.compile(NUMBER, re.ASCII)
# As R, pandas, a failed formula and TCGA's clinical tables leave a gap.
_MISSING = re.compile(r"\??|n/?a|nan|<na>|null|#(n/?[adv]|.+[!?])|\[(not .+|unknown|discrepancy)\]")
# Apostrophes already in front are part of the match, so that the escape can always be undone.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")


def escape(text: str) -> str:
    """`text` behind an apostrophe if a spreadsheet would run it. Numbers such as -1 stay."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def clean(cell: str) -> str:
    """A cell as it was typed: without padding or `escape`'s apostrophe, accents in one form."""
    cell = unicodedata.normalize("NFC", cell.strip())
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def fold(text: str) -> str:
    """What is left of a word once case, spacing, character width and a closing full stop are ignored."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")


def name_key(name: str) -> str:
    """Equal for `bag_id`, `Bag ID` and `bagId`."""
    return "".join(filter(str.isalnum, fold(name)))


def as_number(text: str) -> float | None:
    plain = fold(text).replace(",", ".").replace("−", "-")
    return float(plain) if _NUMBER.fullmatch(plain) and np.isfinite(float(plain)) else None


def is_missing_label(text: str) -> bool:
    return bool(_MISSING.fullmatch(fold(text)))


def merge_spellings(texts: Sequence[str]) -> np.ndarray:
    """Each text in the commonest of its spellings.

    >>> merge_spellings(["TUMOR", "Tumor", "Tumor", "normal"]).tolist()
    ['Tumor', 'Tumor', 'Tumor', 'normal']
    """
    usual: dict[str, str] = {}
    spelling = {text: usual.setdefault(fold(text), text) for text, _ in Counter(texts).most_common()}
    return np.array([spelling[text] for text in texts], dtype=str)


def parse_labels(texts: Sequence[str]) -> np.ndarray:
    """Numbers if all are numbers, booleans if all are booleans, else words.

    >>> parse_labels(["+1", "-1.0"]).tolist(), parse_labels(["TRUE", "false"]).tolist()
    ([1, -1], [True, False])
    """
    distinct = set(texts)
    numbers = {text: number for text in distinct if (number := as_number(text)) is not None}
    if len(numbers) == len(distinct):
        whole = all(number.is_integer() and abs(number) < 2**53 for number in numbers.values())
        return np.array([numbers[text] for text in texts], dtype=np.int64 if whole else np.float64)
    truth = {text: fold(text) for text in distinct}
    if set(truth.values()) <= {*TRUE, *FALSE}:
        return np.array([truth[text] in TRUE for text in texts])
    return merge_spellings(texts)
