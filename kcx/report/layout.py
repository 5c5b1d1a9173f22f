"""Turn a table's entries into text, and fit its columns to a width."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len, chop_cells

from kcx.papers.tables import Entry, Number, Spread, Table
from kcx.report.escaping import one_line

GAP = 2
_LONGEST_FIXED_POINT = 1e9
_WIDEST_TEXT = 44
_NARROWEST_KEY = 8
_FIGURE = re.compile(r"[<>≈~]? ?[-+−]?[\d.]+(e[-+]?\d+)?%?")


def number_text(value: float, spec: str) -> str:
    """Format a number, but never as a long run of digits or as minus zero.

    >>> number_text(3e15, ".4f"), number_text(-1e-9, ".2f")
    ('3.00e+15', '0.00')
    """
    if not math.isfinite(value) or (abs(value) >= _LONGEST_FIXED_POINT and spec.endswith("f")):
        return f"{value:.2e}"
    text = format(value, spec)
    return text if _shows_a_digit(text) else text.lstrip("-")


def _shows_a_digit(text: str) -> bool:
    return any(digit in text for digit in "123456789")


def centre(entry: Number | Spread) -> float:
    return entry.mean if isinstance(entry, Spread) else entry.value


def _entry_text(entry: Entry, spec: str | None) -> str:
    if not isinstance(entry, Number | Spread):
        return "" if entry is None else one_line(str(entry))
    spec = spec or entry.format
    text = number_text(centre(entry), spec)
    if isinstance(entry, Spread) and entry.sd is not None:
        return f"{text} ± {number_text(entry.sd, spec.lstrip('+'))}"
    return text


@dataclass(frozen=True)
class TextColumn:
    header: str
    texts: list[str]
    numeric: bool  # set flush right, and never wrapped

    @property
    def width(self) -> int:
        """What the column needs with its header wrapped."""
        widest = max(map(cell_len, self.texts), default=0)
        words = max(map(cell_len, self.header.split()), default=1)
        return max(widest if self.numeric else min(widest, _WIDEST_TEXT), min(words, _WIDEST_TEXT))


def _text_column(header: str, entries: Sequence[Entry]) -> TextColumn:
    numbers = [entry for entry in entries if isinstance(entry, Number | Spread)]
    # Data in small units would otherwise give a column of zeros.
    vanishing = any(map(centre, numbers)) and not any(
        _shows_a_digit(number_text(centre(entry), entry.format)) for entry in numbers
    )
    texts = [_entry_text(entry, ".3g" if vanishing else None) for entry in entries]
    return TextColumn(one_line(header), texts, bool(numbers) or any(map(_FIGURE.fullmatch, texts)))


def text_columns(table: Table, *, blank_repeats: bool) -> list[TextColumn]:
    """The table by column. A blanked key is one that repeats the row above, as do all keys before it."""
    columns = [_text_column(name, [row[i] for row in table.rows]) for i, name in enumerate(table.header)]
    if blank_repeats:
        rows = list(range(1, len(table.rows)))
        for column in columns[: max(table.key_columns - 1, 0)]:
            rows = [row for row in rows if column.texts[row] == column.texts[row - 1]]
            for row in rows:
                column.texts[row] = ""
    return columns


def total_width(widths: Sequence[int]) -> int:
    return sum(widths) + GAP * (len(widths) - 1)


Panel = list[tuple[TextColumn, int]]


def panels(columns: Sequence[TextColumn], n_keys: int, width: int) -> list[Panel]:
    """Split columns into panels no wider than `width`. Each repeats the keys, wrapped if they are long."""
    keys, values = columns[:n_keys], columns[n_keys:]
    groups: list[Panel] = []
    for column in values:
        if not groups or "published" not in column.header.lower() or len(groups[-1]) > 1:
            groups.append([])
        groups[-1].append((column, column.width))

    def room(group: Panel) -> int:
        return sum(needed + GAP for _, needed in group)

    key_widths = [column.width for column in keys]
    spare = width - max(map(room, groups), default=0)
    wrappable = [i for i, column in enumerate(keys) if not column.numeric]
    while wrappable and total_width(key_widths) > spare:
        widest = max(wrappable, key=key_widths.__getitem__)
        if key_widths[widest] <= _NARROWEST_KEY:
            break
        key_widths[widest] -= 1

    found: list[Panel] = [[]]
    for group in groups:
        if found[-1] and total_width(key_widths) + room(found[-1] + group) > width:
            found.append([])
        found[-1] += group
    return [_with_spare_room([*zip(keys, key_widths, strict=True), *panel], width) for panel in found]


def _with_spare_room(panel: Panel, width: int) -> Panel:
    """Give what is left of the width to columns whose text or header would wrap."""
    spare = width - total_width([given for _, given in panel])
    widened = []
    for column, given in panel:
        wanted = max(map(cell_len, [column.header, *column.texts])) - given
        extra = wanted if 0 < wanted <= spare else 0
        spare -= extra
        widened.append((column, given + extra))
    return widened


def wrap(text: str, width: int) -> list[str]:
    """Break text at spaces into lines of `width` terminal cells. Only a longer word is cut."""
    if cell_len(text) <= width:
        return [text]
    lines: list[str] = []
    for word in text.split():
        if lines and cell_len(lines[-1]) + 1 + cell_len(word) <= width:
            lines[-1] += f" {word}"
        else:
            lines += chop_cells(word, max(width, 2))
    return lines
