"""The usual table: a row for each cell, a column for each summary of a metric."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from kcx.papers.results import Cell, Results
from kcx.papers.tables import Entry, Number, Spread, Table

Statistic = Literal["spread", "mean", "min", "max"]


def summarise(values: Collection[float], format: str = ".4f", statistic: Statistic = "spread") -> Entry:
    """One entry for a metric's values over seeds.

    >>> summarise([1.0, 2.0, 3.0], ".1f")
    Spread(mean=2.0, sd=1.0, format='.1f')
    """
    if not values:
        return None
    if statistic in ("min", "max"):
        return Number(min(values) if statistic == "min" else max(values), format)
    mean = min(values) if min(values) == max(values) else sum(values) / len(values)
    if statistic == "mean":
        return Number(mean, format)
    if len(values) == 1 or not math.isfinite(mean):
        return Spread(mean, None, format)
    return Spread(mean, math.hypot(*(value - mean for value in values)) / math.sqrt(len(values) - 1), format)


def count(cell: Cell) -> Entry:
    """The entry under "n": how many trials finished, and whether any failed."""
    finished, failed = len(cell.finished), len(cell.trials) - len(cell.finished)
    return f"{finished} ({failed} failed)" if failed else finished or "not run"


def dataset_label(results: Results, name: str) -> str:
    """A dataset's name, marked where it is not the paper's real data."""
    origin = results.datasets[name].origin
    return name if origin in ("real", "user") else f"{name} ({origin})"


def protocol_label(results: Results, cell: Cell) -> str:
    experiment = results.paper.experiment(cell.experiment)
    return "paper (leaks)" if cell.protocol == "paper" and experiment and experiment.leak else cell.protocol


def leak_notes(results: Results) -> list[str]:
    """What the rows under `protocol: paper` leak."""
    experiments = map(results.paper.experiment, results.where(protocol="paper").by("experiment"))
    return list(dict.fromkeys(f"Protocol paper leaks: {e.leak}" for e in experiments if e and e.leak))


@dataclass(frozen=True)
class Column:
    label: str
    metric: str
    format: str = ".4f"
    statistic: Statistic = "spread"
    # Published figures as printed, by (dataset, method). They get a column beside this one.
    published: Mapping[tuple[str, str], str] = field(default_factory=dict)

    def published_for(self, results: Results, cell: Cell) -> str | None:
        return self.published.get((cell.dataset, cell.method)) if results.is_papers_own(cell) else None


def summary_table(
    results: Results,
    name: str,
    title: str,
    columns: Sequence[Column],
    notes: Sequence[str] = (),
    row_title: Callable[[Cell], str] = lambda cell: cell.title,
) -> Table:
    """A row for each cell. Columns with nothing in them are left out."""
    cells = results.cells
    content: list[tuple[str, list[Entry]]] = [
        ("Dataset", [dataset_label(results, cell.dataset) for cell in cells]),
        ("Method", [row_title(cell) for cell in cells]),
    ]
    if any(cell.protocol != "clean" for cell in cells):
        content.append(("Protocol", [protocol_label(results, cell) for cell in cells]))
    key_columns = len(content)
    content.append(("n", [count(cell) for cell in cells]))
    for column in columns:
        ours = [summarise(c.values(column.metric).values(), column.format, column.statistic) for c in cells]
        published: list[Entry] = [column.published_for(results, cell) for cell in cells]
        for label, entries in ((column.label, ours), (f"{column.label}, published", published)):
            if any(entry is not None for entry in entries):
                content.append((label, entries))
    rows = list(zip(*(entries for _, entries in content), strict=True))
    return Table(
        name, title, [label for label, _ in content], rows, key_columns, [*notes, *leak_notes(results)]
    )
