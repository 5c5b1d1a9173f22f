"""A table as data. `kcx.report` writes it for the terminal, CSV, Markdown, LaTeX and HTML."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Number:
    value: float
    format: str = ".4f"


@dataclass(frozen=True)
class Spread:
    """Shown as mean ± sd. The sd is None for a single value."""

    mean: float
    sd: float | None
    format: str = ".4f"


# None is an empty entry. Text is never markup.
Entry = str | int | Number | Spread | None


@dataclass(frozen=True)
class Table:
    name: str  # its file name, without an ending
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Entry]]
    key_columns: int = 1  # the leading columns that name a row, repeated when a wide table is split
    notes: Sequence[str] = ()
    in_terminal: bool = True  # False for long sweeps that only the files and the page carry
