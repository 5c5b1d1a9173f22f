"""The paper's two tables, and the controls that explain them."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from kcx.papers.results import Cell, Results
from kcx.papers.summaries import (
    Column,
    count,
    dataset_label,
    leak_notes,
    protocol_label,
    summarise,
    summary_table,
)
from kcx.papers.tables import Entry, Table

# Table 1: examples, attributes, classes.
_PUBLISHED = {
    "breast-cancer": (286, 48, 2),
    "credit-g": (1000, 61, 2),
    "lung-cancer": (32, 56, 3),
    "sonar": (208, 60, 2),
    "vehicle": (846, 18, 4),
}
_COLUMNS = (
    Column("Error rate", "error_rate", ".3f"),
    Column("Voters", "selected", ".1f", "mean"),
    Column("Partition coefficient", "partition_coefficient", ".3f", "mean"),
)
_COLLAPSE = "A partition coefficient of 1 / clusters (0.125 for 8) means that all memberships are equal."
_LOST = "The paper's own figures are lost."


def tables(results: Results) -> Iterator[Table]:
    main = results.where(experiment="main")
    if any(description.rows for description in results.datasets.values()):
        yield _datasets(results)
    if main:
        lost = (
            [_LOST] if any(cell.dataset in _PUBLISHED and main.is_papers_own(cell) for cell in main) else []
        )
        yield _by_dataset(main, "table2-error", "Table 2: test error rate", lost + _merged_clusters(main))
        yield _stability(main)
        yield replace(
            summary_table(main, "main", "Each ensemble's voters", _COLUMNS, [_COLLAPSE]), in_terminal=False
        )
        yield from _trainers(main)
    if controls := results.where(experiment="selection"):
        yield _by_dataset(controls, "selection", "Test error rate, by the way the voters are picked", [])
        table = summary_table(controls, "selection-voters", "The voters picked", _COLUMNS, [_COLLAPSE])
        yield replace(table, in_terminal=False)
    if readings := results.where(experiment="components"):
        yield _by_dataset(readings, "components", "Test error rate, by the number of KICA components", [])
    if sweep := results.where(experiment="clusters"):
        table = summary_table(
            sweep, "clusters", "Error against the number of clusters", _COLUMNS, [_COLLAPSE]
        )
        yield replace(table, in_terminal=False)


def _merged_clusters(results: Results) -> list[str]:
    """A note on how many clusterings came within a tenth of having no clusters at all."""
    merged = [
        coefficient * cell.params["n_clusters"] < 1.1
        for cell in results
        for coefficient in cell.values("partition_coefficient").values()
        if cell.params.get("n_clusters", 0) > 1
    ]
    note = (
        f"In {sum(merged)} of {len(merged)} trials that cluster, all memberships are nearly equal, so the "
        "clusters mean little. m: auto with gamma: auto keeps them apart."
    )
    return [note] if any(merged) else []


def _datasets(results: Results) -> Table:
    rows: list[list[Entry]] = []
    for name, data in results.datasets.items():
        if data.rows:
            published = _PUBLISHED.get(name) if data.origin == "real" else None
            sizes = [data.rows, data.encoded_columns, len(data.class_counts)]
            rows.append([dataset_label(results, name), *sizes, published and " / ".join(map(str, published))])
    header = ["Dataset", "Examples", "Attributes", "Classes", "Published"]
    width = len(header) - all(row[-1] is None for row in rows)
    note = "Attributes are counted after categories are encoded."
    return Table(
        "table1-datasets", "Table 1: the datasets", header[:width], [r[:width] for r in rows], notes=[note]
    )


def _by_method(
    results: Results, name: str, title: str, header: list[str], entries: Callable[[list[Cell]], list[Entry]]
) -> Table:
    """A row for each method and protocol, made from its cells on the datasets."""
    leaky = any(cell.protocol != "clean" for cell in results)
    groups: dict[tuple[str, ...], list[Cell]] = {}
    for cells in results.by("protocol").values():
        for cell in cells:
            names = (protocol_label(results, cell), cell.title) if leaky else (cell.title,)
            groups.setdefault(names, []).append(cell)
    keys = ["Protocol", "Method"] if leaky else ["Method"]
    rows = [[*names, *entries(cells)] for names, cells in groups.items()]
    return Table(name, title, [*keys, *header], rows, len(keys), leak_notes(results))


def _seeds(cells: list[Cell]) -> Entry:
    """How many trials each dataset has, or each one's count where they differ."""
    counts = [count(cell) for cell in cells if cell.trials] or ["not run"]
    return counts[0] if len(set(counts)) == 1 else " / ".join(map(str, counts))


def _by_dataset(results: Results, name: str, title: str, notes: list[str]) -> Table:
    datasets = list(results.by("dataset"))

    def entries(cells: list[Cell]) -> list[Entry]:
        errors = {cell.dataset: summarise(cell.values("error_rate").values(), ".3f") for cell in cells}
        return [_seeds(cells), *map(errors.get, datasets)]

    table = _by_method(
        results, name, title, ["n", *(dataset_label(results, each) for each in datasets)], entries
    )
    return replace(table, notes=[*notes, *table.notes])


def _stability(results: Results) -> Table:
    """Means over datasets compare only if they cover the same ones, so a method that lacks one has none."""
    datasets = list(dict.fromkeys(cell.dataset for cell in results if cell.finished))

    def entries(cells: list[Cell]) -> list[Entry]:
        runs = [list(cell.values("error_rate").values()) for cell in cells if cell.finished]
        if len(runs) < len(datasets):
            return [_seeds(cells), None, None]
        means = [sum(errors) / len(errors) for errors in runs]
        ranges = [max(errors) - min(errors) for errors in runs] if all(len(e) > 1 for e in runs) else []
        return [_seeds(cells), summarise(means, ".3f", "mean"), summarise(ranges, ".3f", "mean")]

    table = _by_method(
        results, "table2-stability", "Table 2: stability", ["n", "Mean error rate", "ε"], entries
    )
    covered = ", ".join(dataset_label(results, name) for name in datasets) or "no dataset"
    note = f"ε is the highest error rate less the lowest, and grows with n. Means are over {covered}."
    return replace(table, notes=[note, *table.notes])


def _trainers(results: Results) -> Iterator[Table]:
    rows: list[list[Entry]] = []
    for cell in results:
        pools = [trial.traces["trainers"] for trial in cell.finished if "trainers" in trial.traces]
        for trainer in pools[0] if pools else ():
            runs = [pool[trainer] for pool in pools if trainer in pool]
            names = [dataset_label(results, cell.dataset), cell.title, protocol_label(results, cell), trainer]
            error = summarise([run["validation_error"] for run in runs], ".3f")
            rows.append([*names, len(runs), error, summarise([run["epochs"] for run in runs], ".0f", "mean")])
    if rows:
        header = ["Dataset", "Pool", "Protocol", "Trainer", "n", "Validation error rate", "Epochs"]
        yield Table("trainers", "The pool's networks, by trainer", header, rows, 4, in_terminal=False)
