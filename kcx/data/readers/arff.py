"""Weka's ARFF, dense or sparse, and KEEL's variant of it."""

import re
from collections.abc import Iterator, Set
from itertools import islice

from kcx.common.errors import InputError
from kcx.data import limits
from kcx.data.levels import tidy
from kcx.data.readers.table import Block, Table, rows_in_block
from kcx.data.readers.text import TextFile
from kcx.data.summary import counted

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_CELL = re.compile(rf"\s*(?:({_QUOTED})\s*(?=,|$)|([^,]*))(,?)")
_SPARSE_CELL = re.compile(rf"\s*(\d+)\s+({_QUOTED}|[^,]*)\s*(?:,|$)")
_WORD = re.compile(rf"{_QUOTED}|\S+")
_COMMENT = re.compile(rf"({_QUOTED})|(?:^|\s)%.*")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def is_arff(file: TextFile) -> bool:
    with file.open() as text:
        lines = (line.strip().lower() for line in text.read(2**18).splitlines())
    first = next((line for line in lines if line and not line.startswith("%")), "")
    return first.startswith(("@relation", "@attribute"))


def read_arff(file: TextFile) -> Table:
    names, numeric, levels = [], set(), {}
    for number, line in _lines(file):
        if line.lower().startswith("@data"):
            break
        if re.match(r"@(relation|inputs?|outputs?)\b", line, re.IGNORECASE):
            continue
        attribute = _ATTRIBUTE.fullmatch(line)
        kind = attribute[2] if attribute else ""
        names.append(name := tidy(_unquoted(attribute[1])) if attribute else "")
        if kind.startswith("{") and kind.endswith("}"):
            levels[name] = tuple(dict.fromkeys(tidy(level) for level in _cells(kind[1:-1]) if level))
        elif kind.lower().startswith(("numeric", "real", "integer")):
            numeric.add(name)
        elif not kind.lower().startswith(("string", "date")):
            raise InputError(
                f"{file.path}, line {number}: expected @data, or an @attribute that is numeric, nominal, "
                f"string or date, not {line[:60]!r}"
            )
    else:
        raise InputError(f"{file.path}: there is no @data line")
    # A sparse row leaves out zeros, and a nominal attribute's zero is its first level.
    zeros = [next(iter(levels.get(name, ())), "0") for name in names]

    def blocks(_: Set[str]) -> Iterator[Block]:
        lines = (each for each in _lines(file) if each[0] > number)
        while part := list(islice(lines, rows_in_block(len(names)))):
            rows = [_row(line, zeros, file, at) for at, line in part]
            yield Block.of_rows(rows, [at for at, _line in part], len(names))

    return Table(str(file.path), names, blocks, numeric, set(names) - numeric, levels, ".")


def _lines(file: TextFile) -> Iterator[tuple[int, str]]:
    with file.open() as text:
        for number, line in enumerate(text, 1):
            limits.require_within(limits.LINE_LENGTH, len(line), "characters in a line", file.path)
            if "%" in line:
                line = _COMMENT.sub(lambda found: found[1] or "", line)
            if line := line.strip():
                yield number, line


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    if len(cell) < 2 or cell[0] not in "'\"" or cell[-1] != cell[0]:
        return "?" if cell == "<null>" else cell
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), cell[1:-1])


def _cells(line: str) -> list[str]:
    r"""The cells of a dense row.

    >>> _cells(r"1, 'a, b', 'it\'s', ?")
    ['1', 'a, b', "it's", '?']
    """
    if "'" not in line and '"' not in line and "<" not in line:
        return line.split(",")
    cells = []
    for quoted, bare, comma in _CELL.findall(line):
        cells.append(_unquoted(quoted or bare))
        if not comma:
            break
    return cells


def _row(line: str, zeros: list[str], file: TextFile, number: int) -> list[str]:
    width = len(zeros)
    if line.startswith("{"):
        row, inside = zeros.copy(), line[1:-1]
        pairs = _SPARSE_CELL.findall(inside)
        if line[-1] != "}" or _SPARSE_CELL.sub("", inside).strip() or any(int(j) >= width for j, _ in pairs):
            raise InputError(
                f"{file.path}, line {number}: expected {{index value, ...}}, with indices below {width}"
            )
        for position, value in pairs:
            row[int(position)] = _unquoted(value)
        return row
    row = _cells(line)
    if len(row) == 1 < width:
        row = [_unquoted(word) for word in _WORD.findall(line)]
    elif len(row) == width + 1 and not row[-1].strip():
        row.pop()
    if len(row) != width:
        raise InputError(
            f"{file.path}, line {number}: {counted(len(row), 'cell')} where the header declares {width}"
        )
    return row
