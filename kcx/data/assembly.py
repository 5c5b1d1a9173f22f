"""From a table of cells to a dataset: choose the target, settle each column's kind, leave out ids."""

import re
from collections.abc import Iterator, Sequence, Set
from operator import itemgetter

import numpy as np
import pandas as pd

from kcx.common.errors import InputError
from kcx.data import limits
from kcx.data.columns import NO_LEVEL, Column
from kcx.data.dataset import Dataset
from kcx.data.levels import spelling_key, tidy
from kcx.data.numerals import is_number, to_number
from kcx.data.readers.header import UNNAMED_FIRST
from kcx.data.readers.table import Table
from kcx.data.source import Source, TargetKind
from kcx.data.summary import counted

_INDEX_NAME = re.compile(rf"{re.escape(UNNAMED_FIRST)}|Unnamed: \d+(\.\d+)?|__index_level_\d+__")
_ID_NAME = re.compile(
    r"(?i:(.*[ _.-])?id|id[ _.-].*|idx|index|row|rownames?|#|(row|sample|case|record|serial)[ _.-]?"
    r"(id|no\.?|number|code number))|.*[a-z]I[Dd]|No\.?|Nr\.?|.*[编序]号"
)
_TOTALS = {"total", "totals", "grand total", "sum", "average", "mean", "summe", "gesamt", "合计", "总计"}
_STRAY = "correct the cell, or name the column under `categorical` or `drop`"


def assemble(table: Table, source: Source, target_kind: TargetKind, credit: str = "") -> Dataset:
    """Read a whole table with a source's options."""
    target_name = None if source.target is None else table.find(source.target, "target")
    dropped = {table.find(name, "drop") for name in source.drop}
    categorical = {table.find(name, "categorical") for name in source.categorical}
    if target_name in dropped:
        raise InputError(f"{table.place}: {target_name!r} is both the target and under `drop`")
    as_text = categorical | ({target_name} if target_kind == "labels" else set())
    columns = _read(table, [name for name in table.names if name not in dropped], table.numeric - as_text)
    remarks = list(table.remarks)
    columns = _without_totals(columns, remarks)
    target = None
    if target_name is not None:
        read = columns.pop(target_name)
        values = _labels(read, target_name in categorical, remarks) if target_kind == "labels" else None
        if values is None:
            values = read.numbers("this task needs a numeric target")
        target = pd.Series(values, name=target_name)
    features = _features(columns, categorical, target_kind, remarks)
    if not features:
        raise InputError("; ".join([f"{table.place}: no column is left to learn from", *remarks]))
    # One block makes picking rows quick, but a large table is not worth holding twice.
    frame = pd.DataFrame(features, copy=sum(map(len, features.values())) < 2**22)
    if target is not None and (absent := target.isna().to_numpy()).any():
        if absent.all():
            raise InputError(f"{table.place}: the target {target_name!r} has no values")
        frame, target = frame[~absent].reset_index(drop=True), target[~absent].reset_index(drop=True)
        remarks.append(f"left out {counted(int(absent.sum()), 'row')} with no target")
    return Dataset(source.label, frame, target, "user", credit, tuple(remarks))


def stream(table: Table, numeric: Sequence[str], categorical: Sequence[str]) -> Iterator[pd.DataFrame]:
    """The named columns with the kinds given, a block of rows at a time."""
    found = {wanted: table.named(wanted) or "" for wanted in (*numeric, *categorical)}
    if absent := [repr(wanted) for wanted, name in found.items() if not name]:
        raise InputError(f"{table.place}: no column {_some(absent)}; it has {_some(table.names)}")
    as_text = {found[wanted] for wanted in categorical}
    done = 0
    for block in table.blocks((table.numeric | {found[wanted] for wanted in numeric}) - as_text):
        rows = {}
        for wanted, name in found.items():
            column = Column(table, name, block.columns[table.positions[name]], block.lines)
            rows[wanted] = column.category(merge=False)[0] if name in as_text else column.numbers()
        if len(block.lines):
            yield pd.DataFrame(rows, index=range(done, done := done + len(block.lines)))
    if not done:
        raise InputError(f"{table.place}: there are no rows in it")


def _some(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def _read(table: Table, names: list[str], numeric: Set[str]) -> dict[str, Column]:
    parts: dict[str, list[np.ndarray]] = {name: [] for name in names}
    line_parts, rows = [], 0
    for block in table.blocks(numeric):
        rows += len(block.lines)
        limits.require_within(limits.CELLS, rows * len(table.names), "cells", table.place)
        line_parts.append(block.lines)
        for name in names:
            column = Column(table, name, block.columns[table.positions[name]], block.lines)
            # A copy of the text lets go of the rest of the block.
            parts[name].append(column.numbers(_STRAY) if name in numeric else column.cells.copy())
    if not rows:
        raise InputError(f"{table.place}: there are no rows in it")
    lines = np.concatenate(line_parts)
    join = np.concatenate if len(line_parts) > 1 else itemgetter(0)
    return {name: Column(table, name, join(parts.pop(name)), lines) for name in names}


def _without_totals(columns: dict[str, Column], remarks: list[str]) -> dict[str, Column]:
    """A spreadsheet's last row may sum up the others."""
    first = next(iter(columns.values()), None)
    if first is None or first.cells.dtype != object or len(first.cells) < 3:
        return columns
    label = first.cells[-1]
    if spelling_key(label).rstrip(":") not in _TOTALS or label in first.cells[:-1]:
        return columns
    remarks.append(f"left out the last row, {tidy(label)!r}")
    return {
        name: Column(each.table, name, each.cells[:-1], each.lines[:-1]) for name, each in columns.items()
    }


def _labels(column: Column, as_written: bool, remarks: list[str]) -> pd.Categorical:
    advice = "this task needs classes as its target"
    column.require_few_levels(advice)
    missing: tuple[str, ...] = NO_LEVEL
    if column.counts and all(map(is_number, column.counts)) and not as_written:
        missing += ("NA", "NaN", "nan", "#N/A")
        fractions = sum((to_number(text, column.table.decimal) or 0) % 1 != 0 for text in column.counts)
        if fractions > 20:
            raise InputError(
                f"{column.table.place}: the target {column.name!r} holds measurements, but {advice}; "
                "name it under `categorical` if they are classes"
            )
    labels, remark = column.category(merge=not as_written, missing=missing)
    remarks += filter(None, [remark])
    return labels.remove_unused_categories()


def _features(
    columns: dict[str, Column], categorical: Set[str], target_kind: TargetKind, remarks: list[str]
) -> dict[str, np.ndarray | pd.Categorical]:
    features: dict[str, np.ndarray | pd.Categorical] = {}
    left_out: dict[str, list[str]] = {}
    for name, column in columns.items():
        kind = "category" if name in categorical or name in column.table.levels else _kind(column)
        if kind == "numbers":
            values = column.cells if column.cells.dtype != object else column.numbers(_STRAY)
            kind = _numeric_kind(column, values, target_kind == "labels" and len(columns) > 1)
            if kind == "counter":
                remarks.append(f"{name} counts the rows, so name it under `drop` if it is an id")
            if kind in ("numbers", "counter"):
                features[name] = values
                continue
        if kind == "category":
            column.require_few_levels("name it under `drop`")
            features[name], remark = column.category(merge=name not in categorical)
            remarks += filter(None, [remark])
        else:
            left_out.setdefault(kind, []).append(name)
    remarks += [f"left out {_some(names, 5)} ({reason})" for reason, names in left_out.items()]
    return features


def _kind(column: Column) -> str:
    """`numbers`, `category`, or the reason to leave a column out."""
    if column.cells.dtype != object:
        return "numbers"
    if not column.counts:
        return "empty"
    if column.holds_dates():
        return "dates or times"
    is_id = _INDEX_NAME.fullmatch(column.name) or _ID_NAME.fullmatch(column.name)
    if column.name not in column.table.textual and column.holds_numbers():
        return (
            "row id"
            if is_id and column.holds_names() and not all(map(is_number, column.counts))
            else "numbers"
        )
    return "ids or free text" if column.holds_names() else "category"


def _numeric_kind(column: Column, values: np.ndarray, order_is_no_feature: bool) -> str:
    """`numbers`, `counter` for a row count that may be meant as a feature, or the reason to leave it out."""
    if np.isnan(values[0]) and np.isnan(values).all():
        return "empty"
    is_index, is_id = _INDEX_NAME.fullmatch(column.name), _ID_NAME.fullmatch(column.name)
    if (is_index or is_id) and not (values % 1 > 0).any():
        if is_index:
            return "row index"
        if 2 * len(pd.unique(values)) > len(values) or column.name.lower() == "id":
            return "row id"
        if column.name.lower().endswith("id"):
            return "id"
    if len(values) < 10 or values[1] - values[0] != 1 or (np.diff(values) != 1).any():
        return "numbers"
    leads = column.name == column.table.names[0] and not re.fullmatch(r"[xXt]\d?", column.name)
    return "row id" if leads and order_is_no_feature else "counter"
