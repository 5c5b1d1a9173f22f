"""What counts as one level of a category, and how many columns a category becomes."""

import re
import unicodedata


def spelling_key(level: str) -> str:
    """What the spellings of one level have in common: case, spaces and a trailing `.0` do not count.

    >>> spelling_key(" New  York") == spelling_key("new york"), spelling_key("2.0"), spelling_key("02")
    (True, '2', '02')
    """
    words = unicodedata.normalize("NFC", level).casefold().split()
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", " ".join(words))


def encoded_width(n_levels: int) -> int:
    """A category becomes a column for each level, but two levels need only one."""
    return 1 if n_levels <= 2 else n_levels
