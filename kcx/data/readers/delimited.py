"""Delimited text. Regular stretches go through pandas' parser, and the others row by row."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd

from kcx.common.errors import InputError
from kcx.data import limits
from kcx.data.numerals import decimal_mark, is_number
from kcx.data.readers.header import Record, find_heading, is_blank, is_comment, usual_length
from kcx.data.readers.table import Block, Table
from kcx.data.readers.text import TextFile
from kcx.data.source import Source
from kcx.data.summary import counted

SPACES = " "  # as a separator: any run of spaces and tabs
BLOCK_CHARACTERS = 2**22
BLOCK_CHARACTERS_A_COLUMN = 2**13  # pandas has a cost for each column of each block
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": SPACES, "whitespace": SPACES, "comma": ","}
_USUAL_GAPS = ["", "?", "NA", "NaN", "nan"]


def read_delimited(file: TextFile, source: Source, expected: Sequence[str]) -> Table:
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
    body = _Body(file, separator, decimal, heading.names, heading.body[0].line, usual_length(heading.body))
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


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _head_records(head: list[str], separator: str) -> list[Record]:
    records, line = [], 1
    reader = _reader(head, separator)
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


@dataclass
class _Body:
    file: TextFile
    separator: str
    decimal: str | None
    names: list[str]
    first_line: int
    length: int  # of a usual row, which may end in empty cells that have no name
    has_gaps: bool = False  # pandas is quicker until it has to look for missing numbers

    def blocks(self, numeric: Set[str]) -> Iterator[Block]:
        line = self.first_line
        size = max(BLOCK_CHARACTERS, BLOCK_CHARACTERS_A_COLUMN * self.length)
        with self.file.open() as text:
            for _ in islice(text, line - 1):
                pass
            while stretch := text.read(min(size, 2**27)):
                stretch += text.readline()
                n_lines = stretch.count("\n") + (not stretch.endswith("\n"))
                # Blank lines at the end of a file are no reason to go row by row.
                blank_end = max(len(stretch[-9:]) - len(stretch[-9:].rstrip("\n")) - 1, 0)
                block = self._regular(stretch, line, n_lines - blank_end, numeric)
                if block is None:
                    block, n_lines = self._row_by_row(list(io.StringIO(stretch)), text, line)
                line += n_lines
                yield block

    def _regular(self, stretch: str, line: int, n_lines: int, numeric: Set[str]) -> Block | None:
        """The block, if each line is one whole row and each number is plain."""
        width = len(self.names)
        if self.length < width or not self.separator.isascii() or "\0" in stretch:
            return None
        numbers = {position for position, name in enumerate(self.names) if name in numeric}
        frame = self._parse(stretch, numbers)
        if frame is None and not self.has_gaps:
            self.has_gaps = True
            frame = self._parse(stretch, numbers)
        if frame is None or frame.shape != (n_lines, self.length):
            return None
        columns = [column.to_numpy() for _, column in frame.items()]
        if not all(_empty(column).all() for column in columns[width:]):
            return None
        # pandas pads a short row, and keeps a row of bare separators. Both end in an empty cell.
        suspects = np.flatnonzero(_empty(columns[width - 1]))
        if len(suspects):
            lines = stretch.split("\n")
            rows = _reader((lines[row] for row in suspects), self.separator)
            if any(len(cells) < width or is_blank(cells) for cells in rows):
                return None
        return Block(columns[:width], np.arange(line, line + n_lines))

    def _parse(self, stretch: str, numbers: set[int]) -> pd.DataFrame | None:
        number, text = np.dtype(np.float64), np.dtype(object)
        try:
            return pd.read_csv(
                io.BytesIO(stretch.encode()),
                sep=r"\s+" if self.separator == SPACES else self.separator,
                header=None,
                decimal=self.decimal or ".",
                dtype={j: number if j in numbers else text for j in range(self.length)},
                na_filter=self.has_gaps,
                na_values=dict.fromkeys(numbers, _USUAL_GAPS) if self.has_gaps else None,
                keep_default_na=False,
                skipinitialspace=True,
                low_memory=False,
            )
        except ValueError:
            return None

    def _row_by_row(self, lines: list[str], following: Iterator[str], first_line: int) -> tuple[Block, int]:
        """The block and the number of lines it took: a quoted cell may run on into `following`."""

        def run_on() -> Iterator[str]:
            for extra in following:
                lines.append(extra)
                yield extra

        width, n_lines, done = len(self.names), len(lines), 0
        rows, places = [], []
        reader = _reader(chain(lines[:], run_on()), self.separator)
        try:
            while done < n_lines:
                cells = next(reader)
                if reader.line_num > done + 1:
                    list(_reader(lines[done : reader.line_num], self.separator, strict=True))
                if len(cells) >= width and is_blank(cells[width:]):
                    if not is_blank(cells):
                        rows.append(cells[:width])
                        places.append(first_line + done)
                elif not is_blank(cells) and not is_comment(cells):
                    raise InputError(
                        f"{self.file.path}, line {first_line + done}: {counted(len(cells), 'cell')} where "
                        f"the table has {counted(width, 'column')}; correct the line, or set `separator` "
                        f"if it is not {self.separator!r}"
                    )
                done = reader.line_num
        except csv.Error as error:
            fault = f"a quote is not closed, or a cell is too long ({error})"
            raise InputError(f"{self.file.path}, line {first_line + done}: {fault}") from error
        return Block.of_rows(rows, places, width), done


def _empty(column: np.ndarray) -> np.ndarray:
    return column == "" if column.dtype == object else np.isnan(column)
