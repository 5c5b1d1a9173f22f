"""Turn a table's entries into text, and fit its columns to a width."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from rich.cells import cell_len, chop_cells

from kcx.papers.tables import Entry, Number, Spread, Table
from kcx.report.escaping import one_line

GAP = 2
_LONGEST_FIXED_POINT = 1e9
_UNSEEN_SPREAD = 1e-7  # of the mean: far below its last digit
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
        sd = entry.sd if entry.sd > _UNSEEN_SPREAD * abs(entry.mean) else 0.0
        return f"{text} ± {number_text(sd, spec.lstrip('+'))}"
    return text


@dataclass(frozen=True)
class TextColumn:
    header: str
    texts: list[str]
    numeric: bool  # set flush right, and never wrapped

    @cached_property
    def longest_word(self) -> int:
        return max(
            (cell_len(word) for text in {self.header, *self.texts} for word in text.split()), default=1
        )

    @cached_property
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
    """The columns that hold anything. A key is blanked where it, and all before it, repeat the row above."""
    columns = [_text_column(name, [row[i] for row in table.rows]) for i, name in enumerate(table.header)]
    if blank_repeats:
        rows = list(range(1, len(table.rows)))
        for column in columns[: max(table.key_columns - 1, 0)]:
            rows = [row for row in rows if column.texts[row] == column.texts[row - 1]]
            for row in rows:
                column.texts[row] = ""
    return [column for i, column in enumerate(columns) if i < table.key_columns or any(column.texts)]


def total_width(widths: Sequence[int]) -> int:
    return sum(widths) + GAP * (len(widths) - 1)


Panel = list[tuple[TextColumn, int]]


def panels(columns: Sequence[TextColumn], n_keys: int, width: int) -> list[Panel]:
    """Split columns into panels no wider than `width`. Each repeats the keys, wrapped if they are long."""
    groups: list[Panel] = []  # a published figure stays beside its own column
    for column in columns[n_keys:]:
        if not groups or "published" not in column.header.lower() or len(groups[-1]) > 1:
            groups.append([])
        groups[-1].append((column, column.width))

    options = _narrowings(columns[:n_keys], width + GAP - max(map(_room, groups), default=0))
    keys = min(options, key=lambda option: len(_packed(groups, width + GAP - _room(option))))

    # The tightest packing that needs no more panels is the most even one.
    room = width + GAP - _room(keys)
    fewest = len(_packed(groups, room))
    packings = (_packed(groups, limit) for limit in range(min(room, 0), room + 1))
    packing = next(each for each in packings if len(each) == fewest)
    return [_with_spare_room(keys + panel, width) for panel in packing]


def _room(panel: Panel) -> int:
    return sum(given + GAP for _, given in panel)


def _narrowings(keys: Sequence[TextColumn], room: int) -> Iterator[Panel]:
    """Widths for the keys, widest first: cut as far as they must be to fit, then wrapped at a few spaces."""
    widths = [column.width for column in keys]

    def narrow(floor: Callable[[TextColumn], int]) -> bool:
        able = [i for i, column in enumerate(keys) if not column.numeric and widths[i] > floor(column)]
        if able:
            widths[max(able, key=widths.__getitem__)] -= 1
        return bool(able)

    while total_width(widths) + GAP > room and narrow(lambda column: _NARROWEST_KEY):
        pass
    yield list(zip(keys, widths, strict=True))
    while narrow(lambda column: max(column.longest_word, column.width * 2 // 3)):
        yield list(zip(keys, widths, strict=True))


def _packed(groups: Sequence[Panel], room: int) -> list[Panel]:
    found: list[Panel] = [[]]
    for group in groups:
        if found[-1] and _room(found[-1] + group) > room:
            found.append([])
        found[-1] += group
    return found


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
