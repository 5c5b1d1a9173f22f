"""Numbers as people write them: decimal commas, grouped thousands, percentages and marks for a gap."""

import math
import re
import unicodedata
from collections.abc import Iterable

# Among numbers, in any letter case.
MISSING = frozenset(
    {"", "?", "-", "--", "---", ".", "na", "n/a", "n.a.", "nan", "-nan", "null", "none", "<na>", "<null>"}
    | {"#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
)
_DASHES = str.maketrans("−–—’", "---'", "\0\x1a\u200b\ufeff")
_EXPONENT = r"(?:e[+-]?\d+| ?%)?"
_SIMPLE = re.compile(r"-?[0-9]+(?:\.[0-9]*)?")
_NUMBER = {
    ".": re.compile(r"[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:[, ']\d{3})+)(?:\.\d*)?|\.\d+)" + _EXPONENT),
    ",": re.compile(r"[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:[. ']\d{3})+)(?:,\d+)?|,\d+)" + _EXPONENT),
}


def _plain(cell: str) -> str:
    if not (cell.isascii() and cell.isprintable()):
        cell = unicodedata.normalize("NFKC", cell).translate(_DASHES)
    return cell.strip().lower()


def is_missing(cell: str) -> bool:
    return _plain(cell) in MISSING


def is_number(cell: str) -> bool:
    """Whether a cell is a number under either decimal mark."""
    if _SIMPLE.fullmatch(cell):
        return True
    text = _plain(cell)
    return bool(_NUMBER["."].fullmatch(text) or _NUMBER[","].fullmatch(text))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most of the telling cells use; None if no cell tells.

    >>> decimal_mark(["1,234", "2,5"]), decimal_mark(["1,234", "2.5"]), decimal_mark(["1,234", "7"])
    (',', '.', None)
    """
    lead = 0
    for text in map(_plain, cells):
        lead += bool(_NUMBER["."].fullmatch(text)) - bool(_NUMBER[","].fullmatch(text))
    return None if lead == 0 else "." if lead > 0 else ","


def to_number(cell: str, decimal: str | None) -> float | None:
    """A cell's value: NaN if it is missing, None if it is no number. With no known mark, `1,234` is none.

    >>> to_number("1.234,5", ","), to_number("−12 %", "."), to_number("NA", "."), to_number("1,234", None)
    (1234.5, -0.12, nan, None)
    """
    text = _plain(cell)
    if text in MISSING:
        return math.nan
    if not _NUMBER[decimal or "."].fullmatch(text) or (decimal is None and "," in text):
        return None
    text = text.replace(".", "").replace(",", ".") if decimal == "," else text.replace(",", "")
    return float(text.replace(" ", "").replace("'", "").replace("%", "e-2"))
