"""Read a reference `trials.csv` back, also after a spreadsheet has saved it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from kcx.common.errors import InputError
from kcx.data.levels import tidy
from kcx.data.numerals import to_number
from kcx.data.readers import open_table
from kcx.data.readers.table import Table
from kcx.data.source import Source
from kcx.papers.results import StoredTrial
from kcx.report.escaping import unguard_cell
from kcx.report.tidy import FIXED_COLUMNS, CellName
from kcx.runner.store import ResultsFolder

Reference = Mapping[CellName, Sequence[StoredTrial]]


def reference_key(names: Iterable[str]) -> CellName:
    """A cell's name less the spaces and line ends that saving a file may change."""
    return CellName(*map(tidy, names))


def read_reference(path: Path, paper: str) -> Reference:
    """The trials of a `trials.csv`, or of the one in a folder."""
    file = path / "trials.csv" if path.is_dir() else path
    if not file.is_file():
        raise InputError(f"there is no reference: {file} does not exist")
    if (path / "run.json").is_file() and (other := ResultsFolder(path).manifest().paper) != paper:
        raise InputError(f"{path} holds results of the paper {other}, not {paper}")
    return read_trials(file)


def read_trials(path: Path) -> Reference:
    """Each cell's trials. They have no traces."""
    table = open_table(path, Source(path=str(path)), FIXED_COLUMNS)
    fixed = {name: table.named(name) or "" for name in FIXED_COLUMNS}
    if absent := [name for name, found in fixed.items() if not found]:
        raise InputError(f"{path}: not a trials.csv; it has no column {', '.join(absent)}")
    metric_names = {name: unguard_cell(name) for name in table.names if name not in fixed.values()}
    cells: dict[CellName, list[StoredTrial]] = {}
    for block in table.blocks(frozenset()):
        for line, *texts in zip(block.lines, *block.columns, strict=True):
            row = dict(zip(table.names, texts, strict=True))
            seed = _number(table, line, fixed["seed"], row)
            if not seed.is_integer():
                raise InputError(f"{table.at(line, fixed['seed'])}: a seed must be a whole number")
            values = {metric: _number(table, line, name, row) for name, metric in metric_names.items()}
            metrics = {metric: value for metric, value in values.items() if not math.isnan(value)}
            name = reference_key(unguard_cell(row[fixed[field]]) for field in CellName._fields)
            seconds = _number(table, line, fixed["seconds"], row)
            cells.setdefault(name, []).append(
                StoredTrial(int(seed), row[fixed["status"]], seconds, metrics, {})
            )
    return cells


def _number(table: Table, line: int, name: str, row: Mapping[str, str]) -> float:
    """NaN for an empty cell. Unlike a dataset's cell, a metric may be infinite."""
    text = row[name]
    value = float(text) if text in ("inf", "-inf") else to_number(text, table.decimal)
    if value is None:
        raise InputError(f"{table.at(line, name)}: {text[:60]!r} is not a number")
    return value
