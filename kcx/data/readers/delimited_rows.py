"""The rows of delimited text. Regular stretches go through pandas' parser, and the others row by row."""

import csv
import io
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Set
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, compress, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import pandas as pd

from kcx.common.errors import InputError
from kcx.data import limits
from kcx.data.readers.header import is_blank, is_comment
from kcx.data.readers.table import Block
from kcx.data.readers.text import TextFile
from kcx.data.summary import counted

SPACES = " "  # as a separator: any run of spaces and tabs
BLOCK_CHARACTERS = 2**22
BLOCK_CHARACTERS_A_COLUMN = 2**13  # pandas has a cost for each column of each block
_USUAL_GAPS = ["", "?", "NA", "NaN", "nan"]
_THREADS = min(os.cpu_count() or 1, 4)


class Parsed(NamedTuple):
    columns: list[np.ndarray]
    n_lines: int

    def block(self, first_line: int) -> Block:
        return Block(self.columns, np.arange(first_line, first_line + len(self.columns[0])))


def cell_reader(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


@dataclass(frozen=True)
class Body:
    file: TextFile
    separator: str
    decimal: str | None
    names: list[str]
    first_line: int
    length: int  # of a usual row, which may end in empty cells that have no name
    at_once: bool  # whether the caller holds all rows anyway

    def blocks(self, numeric: Set[str]) -> Iterator[Block]:
        numbers = {position for position, name in enumerate(self.names) if name in numeric}
        line = self.first_line
        if whole := self._regular_file(numbers):
            yield whole.block(line)
            return
        attempts = _parse_ahead(self._stretches(), partial(self._regular_stretch, numbers=numbers))
        for stretch, parsed in attempts:
            if parsed is None:
                block, n_lines = self._row_by_row(stretch, (later for later, _ in attempts), line)
            else:
                block, n_lines = parsed.block(line), parsed.n_lines
            line += n_lines
            yield block

    @contextmanager
    def _text(self) -> Iterator[IO[str]]:
        with self.file.open() as text:
            for _ in islice(text, self.first_line - 1):
                pass
            yield text

    def _stretches(self) -> Iterator[str]:
        size = min(max(BLOCK_CHARACTERS, BLOCK_CHARACTERS_A_COLUMN * self.length), 2**26)
        with self._text() as text:
            while stretch := text.read(size):
                yield stretch + text.readline()

    def _regular_file(self, numbers: set[int]) -> Parsed | None:
        """Given a large UTF-8 file by its path, pandas spreads it over threads and copies nothing."""
        file = self.file
        plain = not file.gzipped and file.encoding in ("ascii", "utf-8", "utf-8-sig")
        if not (self.at_once and plain and file.path.stat().st_size > BLOCK_CHARACTERS):
            return None
        with file.path.open("rb") as raw, self._text() as text:
            return self._regular(raw, file.path.absolute(), self.first_line - 1, text, numbers)

    def _regular_stretch(self, stretch: str, numbers: set[int]) -> Parsed | None:
        content = stretch.encode()
        lines = (line.decode() for line in io.BytesIO(content))
        return self._regular(io.BytesIO(content), io.BytesIO(content), 0, lines, numbers)

    def _regular(
        self, raw: IO[bytes], source: Path | IO[bytes], skipped: int, lines: Iterable[str], numbers: set[int]
    ) -> Parsed | None:
        """None unless each line after the `skipped` is one whole row, and each number is plain."""
        width = len(self.names)
        if self.length < width or not self.separator.isascii():
            return None
        survey = _survey(raw, skipped)
        n_rows = survey.n_lines - survey.blank_end
        limits.require_within(limits.CELLS, n_rows * width, "cells", self.file.path)
        if survey.has_nul:
            return None
        number, text = np.dtype(np.float64), np.dtype(object)
        try:
            frame = pd.read_csv(
                source,
                sep=r"\s+" if self.separator == SPACES else self.separator,
                header=None,
                skiprows=skipped,
                compression=None,
                decimal=self.decimal or ".",
                dtype={j: number if j in numbers else text for j in range(self.length)},
                na_values=dict.fromkeys(numbers, _USUAL_GAPS),
                keep_default_na=False,
                skipinitialspace=survey.has_space,  # it slows the parser by a quarter
                low_memory=isinstance(source, Path),
            )
        except ValueError:
            return None
        if frame.shape != (n_rows, self.length):
            return None
        columns = [column.to_numpy() for _, column in frame.items()]
        if not all(_empty(column).all() for column in columns[width:]):
            return None
        # pandas pads a short row, and keeps a row of bare separators. Both end in an empty cell.
        suspects = _empty(columns[width - 1])
        if suspects.any():
            rows = cell_reader(compress(lines, suspects.tolist()), self.separator)
            if any(len(cells) < width or is_blank(cells) for cells in rows):
                return None
        return Parsed(columns[:width], survey.n_lines)

    def _row_by_row(self, stretch: str, following: Iterator[str], first_line: int) -> tuple[Block, int]:
        """The block and the number of lines it took: a quoted cell may draw in the `following` stretches."""
        lines = list(io.StringIO(stretch))

        def run_on() -> Iterator[str]:
            for later in following:
                lines.extend(extra := list(io.StringIO(later)))
                yield from extra

        width, done = len(self.names), 0
        rows, places = [], []
        reader = cell_reader(chain(lines[:], run_on()), self.separator)
        try:
            while done < len(lines):
                cells = next(reader)
                if reader.line_num > done + 1:
                    list(cell_reader(lines[done : reader.line_num], self.separator, strict=True))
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


class _Survey(NamedTuple):
    n_lines: int
    blank_end: int  # blank lines at the end of a file are no reason to go row by row
    has_space: bool
    has_nul: bool


def _survey(raw: IO[bytes], skipped: int) -> _Survey:
    for _ in islice(raw, skipped):
        pass
    n_ends, has_space, has_nul, tail = 0, False, False, b""
    while chunk := raw.read(2**18):
        n_ends += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n")))
        has_space, has_nul = has_space or b" " in chunk, has_nul or b"\0" in chunk
        tail = (tail + chunk[-16:])[-16:]
    blank_end = max(tail[len(tail.rstrip(b"\r\n")) :].count(b"\n") - 1, 0)
    return _Survey(n_ends + (not tail.endswith(b"\n")), blank_end, has_space, has_nul)


def _parse_ahead(
    stretches: Iterator[str], parse: Callable[[str], Parsed | None]
) -> Iterator[tuple[str, Parsed | None]]:
    """Each stretch with its result, in order, while threads work on the next few."""
    waiting: deque[tuple[str, Future[Parsed | None]]] = deque()
    with ThreadPoolExecutor(_THREADS) as pool:
        while True:
            more = islice(stretches, _THREADS + 1 - len(waiting))
            waiting.extend((stretch, pool.submit(parse, stretch)) for stretch in more)
            if not waiting:
                return
            stretch, result = waiting.popleft()
            yield stretch, result.result()


def _empty(column: np.ndarray) -> np.ndarray:
    return column == "" if column.dtype == object else np.isnan(column)
