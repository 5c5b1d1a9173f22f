"""A sheet of an xlsx, xls or ods workbook."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence, Set
from functools import reduce
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from kcx.common.errors import InputError
from kcx.common.names import match_name, unknown_name
from kcx.data import limits
from kcx.data.readers.header import Record, find_heading, is_blank
from kcx.data.readers.table import Block, Table, rows_in_block
from kcx.data.source import Source


def read_workbook(path: Path, source: Source, expected: Sequence[str]) -> Table:
    try:
        if zipfile.is_zipfile(path):
            _require_small(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            name, records = _chosen_sheet(book, source.sheet, path)
            n_sheets = len(book.sheet_names)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(
            f"{path}: not a workbook that kcx can read ({error}); unpack an archive, and remove a password"
        ) from error
    place = f"{path}, sheet {name!r}"
    heading = find_heading(records[:200], source.header, expected, place)
    body = [record for record in records if record.line >= heading.body[0].line]
    width = len(heading.names)

    def blocks(numeric: Set[str]) -> Iterator[Block]:
        for start in range(0, len(body), step := rows_in_block(width)):
            part = body[start : start + step]
            if beyond := next((line for line, cells in part if not is_blank(cells[width:])), None):
                raise InputError(f"{place}, row {beyond}: a cell lies to the right of the table")
            yield Block.of_rows([cells[:width] for _, cells in part], [line for line, _ in part], width)

    remarks = (f"sheet {name!r} of {n_sheets}",) if n_sheets > 1 and source.sheet is None else ()
    return Table(
        place, heading.names, blocks, heading.numeric, remarks=remarks + heading.remarks, line_word="row"
    )


def _require_small(path: Path) -> None:
    """The library holds a sheet as one rectangle, so a stray cell far away costs as much as a full one."""
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.require_within(limits.UNPACKED_BYTES, size, "bytes unpacked", path)
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                with archive.open(name) as sheet:
                    corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096))
                if corner:
                    columns = reduce(lambda total, letter: 26 * total + letter - ord("A") + 1, corner[1], 0)
                    what = f"cells in a sheet; one reaches to {(corner[1] + corner[2]).decode()}"
                    limits.require_within(limits.SHEET_CELLS, columns * int(corner[2]), what, path)


def _chosen_sheet(book: CalamineWorkbook, wanted: str | None, path: Path) -> tuple[str, list[Record]]:
    """The sheet asked for, by name or position from 1, or else the first visible one that holds a table."""
    names = book.sheet_names
    if wanted is not None:
        name = match_name(wanted, names) or {str(n): name for n, name in enumerate(names, 1)}.get(wanted)
        if name is None:
            raise InputError(f"{path}: {unknown_name('sheet', wanted, names)}")
        return name, _records(book, name)
    notes: tuple[str, list[Record]] | None = None
    for sheet in book.sheets_metadata:
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
            records = _records(book, sheet.name)
            if len(records) > 2 and len(records[0].cells) > 1:
                return sheet.name, records
            if records and (notes is None or len(records) > len(notes[1])):
                notes = sheet.name, records
    if notes is None:
        raise InputError(f"{path}: there is no data in it")
    return notes


def _records(book: CalamineWorkbook, name: str) -> list[Record]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # ods
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    rows = [list(map(_cell_text, row)) for row in sheet.to_python()]
    top, left = sheet.start or (0, 0)
    for (first, column), (last, _) in merged:
        # A cell that is merged down a column holds for each of its rows.
        if first >= top and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return [Record(line, cells) for line, cells in enumerate(rows, top + 1) if not is_blank(cells)]


def _cell_text(cell: object) -> str:
    """A cell as a CSV file would hold it, with every digit.

    >>> _cell_text(2.0), _cell_text(0.1), _cell_text(True)
    ('2', '0.1', 'TRUE')
    """
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return str(cell).upper() if isinstance(cell, bool) else str(cell)
