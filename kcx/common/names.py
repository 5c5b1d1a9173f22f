"""Names that users type or choose: suggest the nearest, resolve a reference, make one safe for a path."""

import hashlib
import re
from collections.abc import Iterable
from difflib import get_close_matches

_MOST_LISTED = 24


def unknown_name(kind: str, name: object, valid: Iterable[str]) -> str:
    """Say that `name` is not a valid `kind`, and offer the nearest valid names.

    >>> unknown_name("method", "fmc", ["fcm", "kv_rbf"])
    "unknown method 'fmc'; did you mean 'fcm'? Valid: fcm, kv_rbf"
    """
    by_folded = {choice.casefold(): choice for choice in valid}
    nearest = get_close_matches(str(name).casefold(), by_folded, n=1, cutoff=0.5)
    hint = f"; did you mean {by_folded[nearest[0]]!r}?" if nearest else "."
    choices = list(by_folded.values())
    listed = ", ".join(choices[:_MOST_LISTED]) + (", ..." if len(choices) > _MOST_LISTED else "")
    return f"unknown {kind} {name!r}{hint} Valid: {listed or 'none'}"


def match_name(name: str, valid: Iterable[str]) -> str | None:
    """Find `name` among `valid`, ignoring letter case and punctuation.

    >>> match_name("KV-RBF", ["hgakfcm", "kv_rbf"])
    'kv_rbf'
    """
    choices = list(valid)
    if name in choices:
        return name
    return next((choice for choice in choices if _bare(choice) == _bare(name)), None)


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def file_stem(name: str) -> str:
    """Turn any name into one path component; names that had to change stay distinct.

    >>> file_stem("page-blocks"), file_stem("../x")
    ('page-blocks', 'x-d6b96a97')
    """
    stem = re.sub(r"[^\w-]+", "-", name).strip("-")[:60]
    return stem if stem == name else f"{stem}-{hashlib.sha256(name.encode()).hexdigest()[:8]}".lstrip("-")


def printable(text: str) -> str:
    r"""Spell out control characters, so that a user's text cannot drive the terminal.

    >>> printable("a\x1b[31m")
    'a\\x1b[31m'
    """
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)
