"""What counts as one level of a category, and how many columns a category becomes."""

import re
import unicodedata

_WITH_POINT = re.compile(r"-?\d{1,15}(\.\d+(e[+-]\d\d)?|,0)", re.IGNORECASE)
_INVISIBLE = dict.fromkeys([0x00, 0x1A, 0x200B, 0xFEFF])


def tidy(text: str) -> str:
    """A name or a level without the differences that nobody can see or means.

    >>> tidy(" New  York "), tidy("2.0"), tidy("02"), tidy("2.5")
    ('New York', '2', '02', '2.5')
    """
    text = " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())
    if _WITH_POINT.fullmatch(text) and (number := float(text.replace(",", "."))).is_integer():
        return str(int(number))
    return text


def spelling_key(text: str) -> str:
    """What the spellings of one name or level have in common.

    >>> spelling_key("Yes. ") == spelling_key("ｙｅｓ")
    True
    """
    return unicodedata.normalize("NFKC", tidy(text)).casefold().removesuffix(".")


def encoded_width(n_levels: int) -> int:
    """A category becomes a column for each level, but two levels need only one."""
    return 1 if n_levels <= 2 else n_levels
