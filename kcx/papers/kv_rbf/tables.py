"""The KV-RBF paper's tables."""

from collections.abc import Iterator
from dataclasses import replace

from kcx.papers.kv_rbf.sweeps import Sweep, main_reading_unmarked, split_sweeps, title_without_count
from kcx.papers.results import Cell, Results
from kcx.papers.summaries import Column, dataset_label, summarise, summary_table
from kcx.papers.tables import Table

_SSE = (
    Column(
        "SSE", "sse", ".4g", published={("s1", "kmeans_pp"): "order 1e13", ("s1", "mkmeans"): "order 1e12"}
    ),
    Column("Best", "sse", ".4g", "min"),
    Column("Worst", "sse", ".4g", "max"),
)
_INDICES = (
    Column("Jaccard", "jaccard"),
    Column("Fowlkes-Mallows", "fowlkes_mallows"),
    Column("Rand", "rand"),
    Column("Silhouette", "silhouette"),
)
_ERRORS = (
    Column("Centres", "centers", ".0f", "mean"),
    Column("Test MSE", "mse", ".4g"),
    Column("Worst seed", "mse", ".4g", "max"),
    Column("Training MSE", "train_mse", ".4g", "mean"),
)
_SURFACE = (
    Column("Centres", "centers", ".0f", "mean"),
    Column("Largest error", "max_error", ".3g"),
    Column("Test MSE", "mse", ".3g", "mean"),
    Column("Training MSE", "train_mse", ".3g", "mean"),
)
_ON_A_GRID = "A known function is tested on a dense grid inside the sampled range."


def tables(results: Results) -> Iterator[Table]:
    for name, part in main_reading_unmarked(results).by("experiment").items():
        if name == "sse":
            yield summary_table(part, "sse", "Sum of squared errors", _SSE)
        elif name == "indices":
            note = "The figures of the paper's Table 1 are lost; only its comparisons remain."
            yield summary_table(part, "table-1", "Table 1: agreement with the classes", _INDICES, [note])
        elif name == "surface":
            notes = [_ON_A_GRID, "Published for KV-RBF on its own sample: error within 0.03."]
            own = any(cell.dataset == "rbf-surface" for cell in part)
            yield summary_table(part, "surface", "The 2-D function", _SURFACE, notes * own)
        elif name == "curve":
            yield from _error_tables(part, name, "The 1-D function", [_ON_A_GRID])
        else:
            yield from _error_tables(part, name, "Regression", [])


def _error_tables(results: Results, name: str, title: str, notes: list[str]) -> Iterator[Table]:
    sweeps, lone = split_sweeps(results)
    shown = {id(cell) for cell in (*lone, *(sweep.headline for sweep in sweeps))}
    headline = replace(results, cells=tuple(cell for cell in results if id(cell) in shown))
    yield summary_table(headline, name, f"{title}: mean squared error", _ERRORS, notes, _row_title)
    if sweeps:
        yield _by_centers(results, sweeps, name, title)
        every = summary_table(results, f"{name}-all", f"{title}: every setting", _ERRORS, notes, _row_title)
        yield replace(every, in_terminal=False)


def _row_title(cell: Cell) -> str:
    """The count has a column of its own once a trial has reported it."""
    return title_without_count(cell) if cell.values("centers") else cell.title


def _by_centers(results: Results, sweeps: list[Sweep], name: str, title: str) -> Table:
    counts = sorted({count for sweep in sweeps for count in sweep.cells})
    rows = []
    for sweep in sweeps:
        means = {n: summarise(cell.values("mse").values(), ".3g", "mean") for n, cell in sweep.cells.items()}
        rows.append([dataset_label(results, sweep.headline.dataset), sweep.title, *map(means.get, counts)])
    header = ["Dataset", "Method", *map(str, counts)]
    note = f"Table {name}-all has each mean's n and spread."
    return Table(
        f"{name}-by-centres", f"{title}: mean test MSE by number of centres", header, rows, 2, [note]
    )
