"""Tables 1 to 3, with the other detectors and the other readings beside them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from kcx.papers.results import Cell, Results
from kcx.papers.summaries import Column, dataset_label, summary_table
from kcx.papers.tables import Table

ROTOR_EXPERIMENTS = ("unbalance", "misalignment", "rub", "oil-whirl")
_GROUPS = {
    "main": ("One class as normal", ("main",)),
    "table1": ("Table 1: three clusters", ("clusters",)),
    "table2": ("Table 2: sonar", ("sonar1", "sonar2")),
    "table3": ("Table 3: rotor faults", ROTOR_EXPERIMENTS),
}
_COUNTS = [Column(metric.upper(), metric, ".0f", "mean") for metric in ("t", "t1", "t2")]
_SUPPORT = Column("N", "support_vectors", ".1f", "mean")
_RATES = [Column(metric.upper(), metric, ".3f") for metric in ("r1", "r2", "r", "auc")]
_TUNING = [
    Column("Spheres", "spheres", ".1f", "mean"),
    Column("Largest's share", "largest_share", ".2f", "mean"),
    Column("λ", "lambda", ".2f"),
    Column("C", "C", ".3g", "mean"),
    Column("σ", "sigma", ".3g", "mean"),
    Column("Swarm's R", "objective", ".3f", "mean"),
]
_KEY = "T, T1 and T2 count the training, normal test and negative test rows, and N the support vectors."
_RATE_KEY = "R1 and R2 are the shares of normal rows accepted and of negatives rejected; R is their mean."
_LOST = "The paper's own figures for this table are lost; the claims hold what its text says of them."


def problems(results: Results) -> list[Results]:
    """The cells of each experiment and dataset, which share a normal class."""
    return [
        problem for study in results.by("experiment").values() for problem in study.by("dataset").values()
    ]


def subject(problem: Results) -> str:
    """The dataset with its normal class, such as "sonar, rock"."""
    first, found = (
        problem.cells[0],
        (trial.traces.get("normal") for cell in problem for trial in cell.finished),
    )
    normal = next(found, first.options.get("normal"))
    return dataset_label(problem, first.dataset) + (f", {normal}" if normal is not None else "")


def _keep(results: Results, wanted: Callable[[Cell], bool]) -> Results:
    return replace(results, cells=tuple(filter(wanted, results)))


def _table(results: Results, name: str, title: str, columns: Sequence[Column], notes: list[str]) -> Table:
    """The usual table, with the normal class named and its rows grouped by that and by protocol."""
    cells: list[Cell] = []
    names: list[str] = []
    for problem in problems(results):
        cells += sorted(problem, key=lambda cell: cell.protocol)
        names += [subject(problem)] * len(problem)
    table = summary_table(replace(results, cells=tuple(cells)), name, title, columns, notes, method_title)
    rows = [(about, *row[1:]) for about, row in zip(names, table.rows, strict=True)]
    return replace(table, header=["Dataset and normal class", *table.header[1:]], rows=rows)


def _is_papers_method(cell: Cell) -> bool:
    return cell.method in ("svdd", "multisphere")


def _is_other_reading(cell: Cell) -> bool:
    params = cell.params
    return cell.method == "multisphere" and ("threshold" in params or params.get("min_cluster_size") != 1)


def method_title(cell: Cell) -> str:
    """The cell's title, without the preset's own value, which only its namesakes change."""
    variant = {
        name: value for name, value in cell.variant.items() if (name, value) != ("min_cluster_size", 1)
    }
    return replace(cell, variant=variant).title


def tables(results: Results) -> Iterator[Table]:
    for name, (title, experiments) in _GROUPS.items():
        group = replace(results, cells=tuple(cell for cell in results if cell.experiment in experiments))
        own = (
            group
            if name == "main"
            else _keep(group, lambda c: _is_papers_method(c) and not _is_other_reading(c))
        )
        if own:
            notes = [_KEY, _RATE_KEY] + [_LOST] * (name != "main")
            yield _table(own, name, title, [*_COUNTS, _SUPPORT, *_RATES], notes)
        if name != "main" and (others := _keep(group, lambda cell: not _is_papers_method(cell))):
            yield _table(
                others, f"{name}-detectors", f"{title}, by detectors that see no negatives", _RATES, []
            )
    if readings := _keep(results, lambda cell: _is_other_reading(cell) and cell.experiment != "main"):
        table = _table(readings, "readings", "Other readings of the cut", [_TUNING[0], *_RATES], [])
        yield replace(table, in_terminal=False)
    if tuned := _keep(results, _is_papers_method):
        table = _table(tuned, "tuning", "The cut and the swarm's choices, as means", _TUNING, [])
        yield replace(table, in_terminal=False)
