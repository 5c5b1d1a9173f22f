"""What every reader returns: named columns of cells, a block of rows at a time."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from kcx.common.errors import InputError
from kcx.common.names import unknown_name
from kcx.data import limits
from kcx.data.levels import spelling_key

BLOCK_CELLS = 2**19


@dataclass(frozen=True)
class Block:
    columns: list[np.ndarray]  # each is float64, or objects that are the cells' text
    lines: np.ndarray  # where each row is in the file

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[str]], lines: Sequence[int], width: int) -> "Block":
        return cls(list(np.array(rows, dtype=object).reshape(len(rows), width).T), np.array(lines, dtype=int))


@dataclass(frozen=True)
class Table:
    place: str  # the file, as messages name it
    names: list[str]
    # Takes the names of the columns that may come as float64; the others come as text.
    blocks: Callable[[Set[str]], Iterator[Block]]
    numeric: Set[str] = frozenset()  # declared to be numbers, or seen to be in the first rows
    textual: Set[str] = frozenset()  # declared not to be numbers
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # where the file declares them
    decimal: str | None = None
    remarks: tuple[str, ...] = ()
    line_word: str = "line"

    def __post_init__(self) -> None:
        limits.require_within(limits.COLUMNS, len(self.names), "columns", self.place)
        for name, count in Counter(self.names).items():
            if count > 1:
                raise InputError(f"{self.place}: {count} columns are named {name!r}; give each its own name")

    def at(self, line: int, name: str) -> str:
        """The place of a cell, for a message."""
        return f"{self.place}, {self.line_word} {line}, column {name!r}"

    @cached_property
    def positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    @cached_property
    def _by_spelling(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for name in self.names:
            groups.setdefault(spelling_key(name), []).append(name)
        return groups

    def named(self, wanted: str) -> str | None:
        """The column with this name, or the only one that differs from it in case or spaces."""
        if wanted in self.positions:
            return wanted
        alike = self._by_spelling.get(spelling_key(wanted), [])
        return alike[0] if len(alike) == 1 else None

    def find(self, wanted: str, option: str) -> str:
        """The column that an option means: a name, a position from 1, `first` or `last`."""
        if name := self.named(wanted):
            return name
        position = {"first": "1", "last": str(len(self.names))}.get(wanted, wanted)
        if position.isdecimal() and 1 <= int(position) <= len(self.names):
            return self.names[int(position) - 1]
        raise InputError(f"{self.place}: `{option}`: {unknown_name('column', wanted, self.names)}")


def rows_in_block(width: int) -> int:
    return max(256, BLOCK_CELLS // max(width, 1))


def frame_block(frame: pd.DataFrame, numeric: Set[str], first_line: int = 1) -> Block:
    """A block from a frame whose columns have types already."""
    columns = []
    for name, column in frame.items():
        if name in numeric and column.dtype.kind in "fiu":
            columns.append(column.to_numpy(np.float64, na_value=np.nan))
        else:
            text = np.array(list(map(str, column.tolist())), dtype=object)
            text[column.isna().to_numpy()] = ""
            columns.append(text)
    return Block(columns, np.arange(first_line, first_line + len(frame)))
