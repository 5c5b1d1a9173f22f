"""Tables 1 to 3 in the paper's layout, and what the same methods do on data whose lines are unknown."""

from collections.abc import Iterator

from kcx.papers.results import Cell, Results
from kcx.papers.safcrm import CROSSED, FOUR, OUTLIER, PARALLEL
from kcx.papers.safcrm.published import MISSED, TABLE_2
from kcx.papers.summaries import Column, Statistic, count, dataset_label, summarise, summary_table
from kcx.papers.tables import Entry, Number, Table

_PAPERS_TABLES = {
    "table-1": ("Table 1. Two lines", (PARALLEL, CROSSED)),
    "table-2": ("Table 2. Four lines", (FOUR,)),
    "table-3": ("Table 3. Four lines and an outlier", (OUTLIER,)),
}
# In the order of the published figures.
_QUANTITIES = (("iterations", "iterations", ".1f"), ("ms", "seconds", ".2f"), ("MSE", "mse", ".4f"))
_RECOVERED = (
    "A run recovers the lines if every coefficient is within 0.5. Iterations and MSE (to the nearest line) "
    "are over those runs."
)
# Cells by (dataset, m), and then by alpha.
_Grid = dict[tuple[str, float], dict[float | str, Cell]]


def tables(results: Results) -> Iterator[Table]:
    grid = _papers_grid(results)
    for name, (title, datasets) in _PAPERS_TABLES.items():
        part = {key: grid[key] for dataset in datasets for key in sorted(grid) if key[0] == dataset}
        if part:
            # With its deviations the paper's layout is too wide for a terminal.
            yield _papers_table(results, name, title, part, "mean")
            yield _papers_table(results, name, title, part, "spread")

    placed = {id(cell) for by_alpha in grid.values() for cell in by_alpha.values()}
    for dataset, group in results.by("dataset").items():
        rest = tuple(cell for cell in group if id(cell) not in placed)
        if any(cell.values("test_perplexity") for cell in group):
            yield _held_out_table(Results(results.paper, rest, results.datasets), dataset)
            yield from _lines_table(group, dataset)
            placed |= set(map(id, rest))
    if rest := tuple(cell for cell in results if id(cell) not in placed):
        columns = [
            Column("Recovered", "recovered", ".0%", "mean"),
            Column("Iterations", "iterations_if_recovered", ".1f", "mean"),
            Column("MSE", "mse_if_recovered", statistic="mean"),
        ]
        others = Results(results.paper, rest, results.datasets)
        yield summary_table(others, "other-methods", "Other readings and methods", columns, [_RECOVERED])


def _papers_grid(results: Results) -> _Grid:
    """The cells that differ from the paper's presets in nothing but m and alpha."""
    grid: _Grid = {}
    for cell in results:
        if (
            cell.method in ("fcrm", "fcrm_alpha", "safcrm")
            and cell.dataset in (PARALLEL, CROSSED, FOUR, OUTLIER)
            and results.is_papers_own(cell, {name: cell.params.get(name) for name in ("m", "alpha")})
            and isinstance(cell.params["m"], int | float)
            and (isinstance(cell.params["alpha"], int | float) or cell.params["alpha"] == "adaptive")
        ):
            grid.setdefault((cell.dataset, cell.params["m"]), {}).setdefault(cell.params["alpha"], cell)
    return grid


def _papers_table(results: Results, name: str, title: str, grid: _Grid, statistic: Statistic) -> Table:
    present = {alpha for by_alpha in grid.values() for alpha in by_alpha}
    alphas = sorted(present, key=lambda alpha: 2 if isinstance(alpha, str) else alpha)
    datasets = list(dict.fromkeys(dataset for dataset, _ in grid))
    rows: list[list[Entry]] = []
    for (dataset, m), by_alpha in grid.items():
        cells = [by_alpha.get(alpha) for alpha in alphas]
        block: dict[str, list[Entry]] = {
            "n": [count(cell) if cell else None for cell in cells],
            "recovered": [
                summarise(c.values("recovered").values(), ".0%", "mean") if c else None for c in cells
            ],
        }
        printed = [TABLE_2.get((m, alpha)) if alpha in by_alpha else None for alpha in alphas]
        for at, (label, metric, format) in enumerate(_QUANTITIES):
            block[label] = [_over_recovered(c, metric, format, statistic) if c else None for c in cells]
            if dataset == FOUR and any(printed):
                block[f"{label}, published"] = [figures[at] if figures else None for figures in printed]
        group = f"{m:g}, {dataset_label(results, dataset)}" if len(datasets) > 1 else f"{m:g}"
        rows += [[group, label, *entries] for label, entries in block.items()]

    header = ["m", "Quantity", *("SAFCRM" if isinstance(alpha, str) else f"α={alpha:g}" for alpha in alphas)]
    notes = [f"{_RECOVERED} So is the time, less compilation. {MISSED}: no run did. α=1 is FCRM."]
    if FOUR in datasets:
        notes.append("The published figures are one run on the paper's own data, which is not given.")
    if len(datasets) == 1:
        title += f": {dataset_label(results, datasets[0])}"
    if statistic == "mean":
        return Table(name, f"{title}, means", header, rows, 2, notes)
    return Table(f"{name}-spread", f"{title}, mean ± sd", header, rows, 2, notes, in_terminal=False)


def _over_recovered(cell: Cell, metric: str, format: str, statistic: Statistic) -> Entry:
    recovered, values, unit = (
        cell.values("recovered"),
        cell.values(metric),
        1000 if metric == "seconds" else 1,
    )
    kept = [value * unit for seed, value in values.items() if recovered.get(seed)]
    return MISSED if values and not kept else summarise(kept, format, statistic)


def _held_out_table(results: Results, dataset: str) -> Table:
    columns = [
        Column("Regimes", "regimes", ".1f", "mean"),
        Column("Iterations", "iterations", ".1f", "mean"),
        Column("Test perplexity", "test_perplexity", "#.4g"),
        Column("Test MSE", "test_mse", "#.4g"),
    ]
    notes = [
        "The true lines are unknown, so methods are scored on held-out rows. A method with no n_components "
        "of its own gets the number of regimes that kcx's defaults choose on the seed's training rows.",
        "Perplexity is the width of the range of y that a method's lines leave open, which does not "
        "reward spare lines. Test MSE is for one prediction from the inputs alone. The paper's MSE, to the "
        "nearest line, falls with every added line, so only trials.csv has it.",
    ]
    title = f"Held-out rows of {dataset_label(results, dataset)}"
    return summary_table(results, f"held-out-{dataset}", title, columns, notes)


def shown_cell(results: Results, trace: str) -> Cell | None:
    """The cell whose lines stand for a user's dataset: kcx's defaults, or else the first with any."""
    cells = [cell for cell in results if cell.finished and trace in cell.finished[0].traces]
    return min(cells, key=lambda cell: cell.method != "fcrm_tuned", default=None)


def _lines_table(results: Results, dataset: str) -> Iterator[Table]:
    if not (cell := shown_cell(results, "lines")):
        return
    trial = cell.finished[0]
    lines, terms = trial.traces["lines"], ["intercept", *trial.traces["names"]]
    rows: list[list[Entry]] = [["share of rows", *(Number(share, ".0%") for share in trial.traces["shares"])]]
    rows += [[term, *(Number(line[at], "#.5g") for line in lines)] for at, term in enumerate(terms)]
    yield Table(
        f"lines-{dataset}",
        f"Lines for {trial.traces['target']} in {dataset_label(results, dataset)}: {cell.title}",
        ["Term", *(f"Regime {number}" for number in range(len(lines)))],
        rows,
        notes=[f"Fitted to the training rows of seed {trial.seed}. kcx fit uses every row."],
    )
