"""Find where a table starts among a file's first rows, and what its columns are called."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from kcx.common.errors import InputError
from kcx.data.levels import spelling_key, tidy
from kcx.data.numerals import decimal_mark, is_missing, is_number, to_number
from kcx.data.summary import counted

UNNAMED_FIRST = "(unnamed)"


class Record(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Heading:
    names: list[str]
    body: list[Record]  # those of the records that are data; never empty
    numeric: frozenset[str]
    remarks: tuple[str, ...]


def is_blank(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip(" \t\n\0\x1a\xa0\u3000")


def is_comment(cells: Sequence[str]) -> bool:
    return cells[0].lstrip().startswith(("#", "%", "//", "```")) and not is_missing(cells[0])


def usual_length(records: Sequence[Record]) -> int:
    """The commonest number of cells; of two as common, the greater."""
    counts = Counter(len(record.cells) for record in records)
    return max(counts, key=lambda length: (counts[length], length))


def find_heading(records: list[Record], header: bool | None, expected: Sequence[str], place: str) -> Heading:
    """Split the first records that are not blank into title, header and data.

    `expected` holds names that the caller will ask for; a row that has them all is the header.
    """
    if not records:
        raise InputError(f"{place}: there is no data in it")
    start = _table_start(records)
    first, rest = records[start], records[start + 1 :]
    numeric = _mostly_numbers(rest[1:] or rest or [first])
    if header is None:
        header = _is_header(first, rest, numeric, expected, place)
        if not header and start:
            _refuse_misfit_header(records[start - 1], first, place)
    remarks = [f"skipped {counted(start, 'line')} above the table"] if start else []
    if not header:
        first, rest = Record(0, []), [first, *rest]
    elif len(rest) > 1 and _is_second_header(rest[0].cells, numeric):
        if _distinct(rest[0].cells) > _distinct(first.cells) < _used(first.cells):
            first, rest = rest[0], [first, *rest[1:]]
        remarks.append(f"skipped line {rest.pop(0).line}, a second header row")
    if not rest:
        raise InputError(f"{place}: there is a header but no rows; if that line is data, set `header: false`")
    names = _names(first.cells, rest)
    if not header:
        remarks.append(f"no header, so the columns are {' to '.join(dict.fromkeys([names[0], names[-1]]))}")
    elif 2 * sum(map(is_number, names)) > len(names):
        remarks.append(f"took the numbers in line {first.line} as the header")
    sure = _mostly_numbers(rest, share=1.0)
    return Heading(names, rest, frozenset(names[j] for j in sure if j < len(names)), tuple(remarks))


def _used(cells: Sequence[str]) -> int:
    """The number of cells up to the last that is filled."""
    return next((j for j in range(len(cells), 0, -1) if cells[j - 1].strip()), 0)


def _distinct(cells: Sequence[str]) -> int:
    return len({cell.strip() for cell in cells} - {""})


def _table_start(records: list[Record]) -> int:
    """The first record that is not a title, a comment or a `key: value` line."""
    length = usual_length(records)
    filled = [sum(bool(cell.strip()) for cell in record.cells) for record in records]
    typical = sorted(filled)[len(filled) // 2]
    for index, (_, cells) in enumerate(records[:-1]):
        following = records[index + 1].cells
        if is_comment(cells):
            # NumPy writes its header as a comment, and a column of row numbers is often called "#".
            if len(cells) == length and not is_comment(following) and any(map(is_number, following)):
                return index
        elif not cells[0].strip().endswith((":", "：")):
            has_index = not cells[0].strip() and filled[index] == len(cells) - 1
            fits = len(cells) >= typical and _used(cells) <= length
            if fits and filled[index] + has_index > typical / 2:
                return index
            if all(is_number(cell) or is_missing(cell) for cell in cells):
                return index
    return len(records) - 1


def _mostly_numbers(records: Sequence[Record], share: float = 0.5) -> list[int]:
    """The columns in which at least this share of the cells that are not missing are numbers."""
    length = usual_length(records)
    columns = zip(*(record.cells for record in records if len(record.cells) == length), strict=True)
    found = []
    for position, cells in enumerate(columns):
        others = [cell for cell in cells if not is_number(cell)]
        numbers = len(cells) - len(others)
        if numbers and numbers >= share * (numbers + sum(not is_missing(cell) for cell in others)):
            found.append(position)
    return found


def _numbers_and_words(cells: Sequence[str], numeric: Sequence[int]) -> tuple[list[str], list[str]]:
    chosen = [cells[j] for j in numeric if j < len(cells) and not is_missing(cells[j])]
    return [cell for cell in chosen if is_number(cell)], [cell for cell in chosen if not is_number(cell)]


def _is_header(
    first: Record, rest: list[Record], numeric: list[int], expected: Sequence[str], place: str
) -> bool:
    if expected and set(map(spelling_key, expected)) <= set(map(spelling_key, first.cells)):
        return True
    numbers, words = _numbers_and_words(first.cells, numeric)
    if words and len(words) >= len(numbers):
        return True
    recurs = _recurrences(first, rest, numeric)
    if not numbers:
        return sum(recurs) <= len(recurs) / 2 and not (numeric and any(recurs))
    positions = [j for j in numeric if j < len(first.cells) and is_number(first.cells[j])]
    below = _numbers_and_words(rest[0].cells, positions)[0] if rest else numbers
    steps, steps_below = _steps(numbers), _steps(below)
    rises = min(steps, default=0) > 0
    if words:
        if rises and (len(steps) > 1 or len(numbers[0].strip()) == 4):
            return True  # years or wavelengths, beside a name
        raise InputError(
            f"{place}, line {first.line}: {words[0]!r} stands among numbers, so the line may be a header "
            "or a faulty row; correct it, or set `header: true`"
        )
    has_name = (bool(recurs) and not any(recurs)) or not first.cells[0].strip()
    if numbers == [str(j) for j in range(max(len(numbers), 2))]:  # as pandas numbers its columns
        whole_below = any(cell.strip().lstrip("-").isdecimal() for cell in below)
        if has_name or not whole_below:
            return True
    # An instrument labels its columns with a scale.
    if rises and len(steps) >= 4:
        even, even_below = len(set(steps)) == 1, len(set(steps_below)) <= 1
        return (even and not even_below) or (has_name and min(steps_below, default=0) <= 0)
    return False


def _recurrences(first: Record, rest: list[Record], numeric: list[int]) -> list[bool]:
    """For each text column whose values repeat, whether it has the first row's value again."""
    recurs = []
    for position in set(range(len(first.cells))) - set(numeric):
        below = [tidy(record.cells[position]) for record in rest if position < len(record.cells)]
        if first.cells[position].strip() and 0 < len(set(below)) <= len(below) / 2:
            recurs.append(tidy(first.cells[position]) in below)
    return recurs


def _steps(numbers: Sequence[str]) -> list[float]:
    mark = decimal_mark(numbers) or "."
    values = [to_number(cell, mark) or 0.0 for cell in numbers]
    return [float(f"{after - before:.6g}") for before, after in pairwise(values)]


def _refuse_misfit_header(above: Record, first: Record, place: str) -> None:
    """A header with too few or too many names must not pass for a title."""
    one_column_of_commas = len(first.cells) == 2 and all(cell.strip("-").isdecimal() for cell in first.cells)
    if above.line + 1 != first.line or is_comment(above.cells) or len(above.cells) == len(first.cells):
        return
    if _distinct(above.cells) > 1 or one_column_of_commas:
        raise InputError(
            f"{place}: line {above.line} has {counted(len(above.cells), 'cell')} but the rows below have "
            f"{len(first.cells)}; correct it, or set `separator`, or `header: false` if it is a title"
        )


def _is_second_header(cells: list[str], numeric: list[int]) -> bool:
    """Whether a row holds units, or names below a row of group names."""
    numbers, words = _numbers_and_words(cells, numeric)
    dashes = {cell.strip() for cell in cells} - {""} == {"-"}
    return not numbers and (len(words) >= 2 or dashes or any(word.strip()[0] in "[(" for word in words))


def _names(header: list[str], body: list[Record]) -> list[str]:
    length = usual_length(body)
    width = max(_used(record.cells) for record in body if len(record.cells) == length)
    # Cells beyond the header's own are surplus, unless it was padded out to cover them.
    width = max(_used(header), min(width, len(header))) if header else width
    names = [tidy(cell) for cell in header[:width]] + [""] * (width - len(header))
    if header:
        names[0] = names[0].removeprefix("# ") or UNNAMED_FIRST
    return [name or f"c{position}" for position, name in enumerate(names, 1)]
