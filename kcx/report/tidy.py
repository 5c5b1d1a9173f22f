"""`trials.csv`: a row for each trial, whatever the paper."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from kcx.papers.results import Cell, Results
from kcx.report.escaping import csv_text

if TYPE_CHECKING:
    from pandas import DataFrame


class CellName(NamedTuple):
    experiment: str
    dataset: str
    method: str
    params: str
    protocol: str


FIXED_COLUMNS = (*CellName._fields, "seed", "status", "seconds")


def compact_json(params: Mapping[str, Any]) -> str:
    return json.dumps(params, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def cell_name(cell: Cell) -> CellName:
    return CellName(cell.experiment, cell.dataset, cell.method, compact_json(cell.params), cell.protocol)


def _tidy(runs: Sequence[Results]) -> tuple[list[str], Iterator[list[Any]]]:
    """The header and the rows. A last column names the paper if there are several."""
    cells = [(results.paper.name, cell) for results in runs for cell in results]
    metrics = list(dict.fromkeys(name for _, cell in cells for t in cell.trials for name in t.metrics))
    several = len({results.paper.name for results in runs}) > 1

    def rows() -> Iterator[list[Any]]:
        for paper, cell in cells:
            name, last = cell_name(cell), [paper] * several
            for t in cell.trials:
                yield [*name, t.seed, t.status, t.seconds, *map(t.metrics.get, metrics), *last]

    return [*FIXED_COLUMNS, *metrics, *["paper"] * several], rows()


def trials_csv(runs: Sequence[Results]) -> str:
    header, rows = _tidy(runs)
    return csv_text([header]) + csv_text(rows)


def json_number(value: Any) -> Any:
    """JSON has no infinity, so it is written as the text "inf" or "-inf"."""
    return str(value) if isinstance(value, float) and math.isinf(value) else value


def trials_json(runs: Sequence[Results]) -> str:
    header, rows = _tidy(runs)
    records = (dict(zip(header, map(json_number, row), strict=True)) for row in rows)
    return "[" + ",\n ".join(map(json.JSONEncoder(ensure_ascii=False).encode, records)) + "]\n"


def trials_frame(results: Results) -> "DataFrame":
    """The rows and columns of `trials.csv`."""
    from pandas import DataFrame

    header, rows = _tidy([results])
    return DataFrame(list(rows), columns=header)
