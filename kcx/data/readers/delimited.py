"""Delimited text: find its separator, header and decimal mark."""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress

from kcx.common.errors import InputError
from kcx.data import limits
from kcx.data.numerals import decimal_mark, is_number
from kcx.data.readers.delimited_rows import SPACES, Body, cell_reader
from kcx.data.readers.header import Record, find_heading, is_blank, is_comment, usual_length
from kcx.data.readers.table import Table
from kcx.data.readers.text import TextFile
from kcx.data.source import Source

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": SPACES, "whitespace": SPACES, "comma": ","}


def read_delimited(file: TextFile, source: Source, expected: Sequence[str], whole: bool) -> Table:
    place = str(file.path)
    head = _first_lines(file)
    separator = _given_separator(source.separator, place)
    if head and (declared := re.fullmatch(r'"?sep=(.)"?\W*', head[0], re.IGNORECASE)):
        separator, head[0] = separator or declared[1], "\n"
    separator = separator or _find_separator(head)
    limits.require_within(
        limits.COLUMNS, max((len(_split(line, separator)) for line in head), default=0), "columns", place
    )
    records = _head_records(head, separator)
    _mend_header(records, head, separator)
    heading = find_heading(records, source.header, expected, place)
    cells = [cell for record in heading.body for cell in record.cells[:256]]
    decimal, remarks = decimal_mark(cells), heading.remarks
    if decimal is None and separator == ";":
        # Every number is whole or has three digits after its mark. Semicolons go with decimal commas.
        marks = {mark for cell in cells if is_number(cell) for mark in ".," if mark in cell}
        if marks:
            decimal = "," if "," in marks else "."
            remarks += (f"read {decimal!r} as the decimal mark",)
    first_line, length = heading.body[0].line, usual_length(heading.body)
    body = Body(file, separator, decimal, heading.names, first_line, length, at_once=whole)
    return Table(place, heading.names, body.blocks, heading.numeric, decimal=decimal, remarks=remarks)


def _first_lines(file: TextFile) -> list[str]:
    lines: list[str] = []
    size = 0
    with file.open() as text:
        while (len(lines) < 200 and size < 2**16) or len(lines) < 16:
            if not (line := text.readline(limits.LINE_LENGTH + 1)):
                break
            limits.require_within(limits.LINE_LENGTH, len(line), "characters in a line", file.path)
            lines.append(line)
            size += len(line)
    start = "".join(lines)[:4096].lstrip().lower()
    if start.startswith(("<!doctype", "<html", "<?xml", '{"', "[{", "{\n", "[\n")):
        raise InputError(f"{file.path}: holds HTML, XML or JSON, not a table; save it as CSV")
    if start.count("\0") > len(start) / 8:
        raise InputError(f'{file.path}: holds NUL bytes, not text; save it as "CSV UTF-8"')
    return lines


def _given_separator(given: str | None, place: str) -> str | None:
    if given is None:
        return None
    separator = _SEPARATOR_NAMES.get(given.lower(), given)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"{place}: `separator` must be one character, `tab` or `whitespace`, not {given!r}")
    return separator


def _split(line: str, separator: str) -> list[str]:
    return line.split(None if separator == SPACES else separator, limits.COLUMNS)


def _head_records(head: list[str], separator: str) -> list[Record]:
    records, line = [], 1
    reader = cell_reader(head, separator)
    with suppress(csv.Error):  # reading the body reports it
        for cells in reader:
            if not is_blank(cells):
                records.append(Record(line, cells))
            line = reader.line_num + 1
    return records


def _find_separator(head: list[str]) -> str:
    """The separator that gives the most rows of one length, and the most cells that are numbers."""
    scores = {}
    for separator in ("\t", ";", "|", ",", "，", SPACES):
        if separator != SPACES and not any(separator in line for line in head):
            continue
        records = [record for record in _head_records(head, separator) if not is_comment(record.cells)]
        if records and (length := usual_length(records)) > 1:
            regular = [record.cells for record in records if len(record.cells) == length]
            cells = [cell for row in regular[-20:] for cell in row[:50] if cell.strip()]
            scores[separator] = (len(regular) / len(records), sum(map(is_number, cells)) / max(len(cells), 1))
    spaces = scores.pop(SPACES, (0.0, 0.0))
    if not scores:
        return SPACES if spaces[0] else ","
    best = max(scores, key=lambda separator: sum(scores[separator]))
    # Text has spaces in it too, so they must do better on one count and no worse on the other.
    regularity, numbers = scores[best]
    better = spaces[0] > regularity or (spaces[0] == regularity and spaces[1] > max(numbers, 0.5))
    return SPACES if better and spaces[1] >= numbers else best


def _mend_header(records: list[Record], head: list[str], separator: str) -> None:
    """R's `write.table` has no name for its row names, and NumPy's `savetxt` puts `#` before the names."""
    if len(records) < 2:
        return
    (line, cells), length = records[0], usual_length(records[1:])
    if separator == SPACES and cells[0] == "#" and len(cells) == length + 1:
        del cells[0]
    elif len(cells) == length - 1 and head[line - 1].startswith('"') and head[line].startswith('"'):
        cells.insert(0, "")
