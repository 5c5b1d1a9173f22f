"""The paper's two tables, and those that put its figures in proportion."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from kcx.papers.hgakfcm import published
from kcx.papers.results import Cell, Results
from kcx.papers.summaries import Column, dataset_label, summary_table
from kcx.papers.tables import Entry, Number, Table

_OBJECTIVE_PARAMETERS = ("n_clusters", "m", "gamma", "relative_width", "tau", "smoothing")
_SAME_OPTIMUM = 1e-6
_FOR_80_COLUMNS = {"Mean, published": "Paper's mean", "Accuracy, published": "Paper's accuracy"}


def tables(results: Results) -> Iterator[Table]:
    main, widths = results.where(experiment="main"), results.where(experiment="widths")
    yield _datasets(results)
    if main:
        yield _iterations_and_accuracy(main)
        yield from _agreement(_having(main, "accuracy"))
        yield from _separation(_having(main, "silhouette"))
        yield _objectives(main)
        yield _costs(main)
    if widths:
        yield _widths(widths)


def _having(results: Results, metric: str) -> Results:
    return replace(results, cells=tuple(cell for cell in results if cell.values(metric)))


def _datasets(results: Results) -> Table:
    rows: list[list[Entry]] = []
    for name in results.by("dataset"):
        data = results.datasets[name]
        if data.rows:
            share = Number(max(data.class_counts.values()) / data.rows) if data.class_counts else None
            rows.append(
                [dataset_label(results, name), data.rows, data.columns, len(data.class_counts) or None, share]
            )
    header = ["Dataset", "Rows", "Attributes", "Classes", "Largest class's share"]
    return Table("table1-datasets", "Table 1. Datasets", header, rows, in_terminal=False)


def _iterations_and_accuracy(results: Results) -> Table:
    columns = [
        Column("Max", "iterations", ".0f", "max"),
        Column("Min", "iterations", ".0f", "min"),
        Column("Mean", "iterations", ".1f", "mean", published.ITERATIONS),
        Column("Accuracy", "accuracy", published=published.ACCURACY),
    ]
    title = "Table 2. Iterations (max, min, mean) and accuracy"
    table = summary_table(results, "table2-accuracy", title, columns)
    return replace(table, header=[_FOR_80_COLUMNS.get(label, label) for label in table.header])


def _agreement(results: Results) -> Iterator[Table]:
    """The terminal shows it where accuracy misleads: where one class holds most of the rows."""
    columns = [
        Column("Accuracy", "accuracy", ".3f", "mean"),
        Column("As one cluster", "one_cluster_accuracy", ".3f", "mean"),
        Column("Purity", "purity", ".3f", "mean"),
        Column("ARI", "ari", ".3f"),
        Column("NMI", "nmi", ".3f", "mean"),
        Column("Largest share", "largest_share", ".3f", "mean"),
    ]
    note = (
        "As one cluster: the accuracy of putting every row together. ARI is 0 by chance. "
        "Largest share: of the rows, in one cluster."
    )
    if results:
        table = summary_table(
            results, "agreement", "Agreement with the classes, beyond accuracy", columns, [note]
        )
        baselines = [value for cell in results for value in cell.values("one_cluster_accuracy").values()]
        yield replace(table, in_terminal=max(baselines) > 0.5)


def _separation(results: Results) -> Iterator[Table]:
    columns = [
        Column("Clusters", "clusters", ".3g", "mean"),
        Column("Silhouette", "silhouette", ".3f"),
        Column("Partition coefficient", "partition_coefficient", ".3f", "mean"),
        Column("Largest share", "largest_share", ".3f", "mean"),
    ]
    note = (
        "The silhouette is that of at most 1,000 rows. Unless the option `clusters` sets their number, "
        "it is the one with the lowest Xie-Beni index under FCM."
    )
    if results:
        yield summary_table(
            results, "separation", "Separation of the clusters, with no classes", columns, [note]
        )


def _objectives(results: Results) -> Table:
    columns = [
        Column("Own objective", "objective", ".4f"),
        Column("Common objective", "common_objective", ".4f"),
    ]
    note = (
        "Plain, kernel and subspace objectives are on different scales. "
        "The common one is FCM's, at m = 2, for each method's centres."
    )
    return replace(
        summary_table(results, "objectives", "Final objectives", columns, [note]), in_terminal=False
    )


def _costs(results: Results) -> Table:
    columns = [
        Column("Iterations", "iterations", ".1f"),
        Column("Evaluations", "evaluations", ".0f", "mean"),
        Column("Seconds", "seconds", ".2g", "mean"),
    ]
    notes = [
        "An evaluation is a pass over the rows: one for an individual of a genetic search, two for an "
        "iteration. At best: seeds that end at the lowest value any method found for the same objective."
    ]
    if has_control := bool(results.where(method="kfcm_restarts")):
        notes.append("KFCM restarts spends HGAKFCM's evaluations on k-means++ starts.")
    table = summary_table(results, "costs", "Whole cost, with the genetic search", columns, notes)
    rows = [[*row, seeds_at_best(results, cell)] for row, cell in zip(table.rows, results, strict=True)]
    return replace(table, header=[*table.header, "At best"], rows=rows, in_terminal=has_control)


def seeds_at_best(results: Results, cell: Cell) -> int | None:
    """How many of a cell's seeds end at the lowest objective of all cells that minimise the same one."""
    if not (own := cell.values("objective").values()):
        return None
    alike = [other for other in results if _objective_of(results, other) == _objective_of(results, cell)]
    best = min(value for other in alike for value in other.values("objective").values())
    return sum(value <= best + _SAME_OPTIMUM * abs(best) for value in own)


def _objective_of(results: Results, cell: Cell) -> tuple[object, ...]:
    method = results.paper.method(cell.method)
    if method is None or method.estimator != cell.estimator:
        return (id(cell),)
    return cell.dataset, cell.options, *(cell.params.get(name) for name in _OBJECTIVE_PARAMETERS)


def changes(results: Results, cell: Cell) -> dict[str, Any]:
    """The parameters in which a cell differs from its method's preset."""
    method = results.paper.method(cell.method)
    preset = method.params if method else {}
    return {name: value for name, value in cell.params.items() if name not in preset or preset[name] != value}


def _widths(results: Results) -> Table:
    columns = [
        Column("Accuracy", "accuracy"),
        Column("ARI", "ari", ".3f", "mean"),
        Column("Largest share", "largest_share", ".3f", "mean"),
        Column("Mean iterations", "iterations", ".1f", "mean"),
    ]
    note = (
        "δ² is relative_width times the total variance (1 in Table 2), or 1 / gamma. "
        "init=uniform draws the starts from the bounding box, not from the rows."
    )

    def row_title(cell: Cell) -> str:
        return replace(cell, variant=changes(results, cell)).title

    table = summary_table(
        results, "widths", "Other readings of the kernel's width", columns, [note], row_title
    )
    return replace(table, in_terminal=False)
