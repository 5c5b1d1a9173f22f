"""Group the cells that differ only in their number of centres."""

from dataclasses import dataclass, replace

from kcx.papers.results import Cell, Results

HEADLINE_CENTERS = 50  # the middle of the paper's range


@dataclass(frozen=True)
class Sweep:
    title: str
    cells: dict[int, Cell]  # by centre count, rising

    @property
    def headline(self) -> Cell:
        return self.cells[min(self.cells, key=lambda count: abs(count - HEADLINE_CENTERS))]


def main_reading_unmarked(results: Results) -> Results:
    """Name each cell by what departs from its preset, so that plain "KV-RBF" is the main reading."""

    def renamed(cell: Cell) -> Cell:
        method = results.paper.method(cell.method)
        preset = {k: v for k, v in method.params.items() if k != "n_centers"} if method else {}
        return replace(cell, variant={k: v for k, v in cell.variant.items() if (k, v) not in preset.items()})

    return replace(results, cells=tuple(map(renamed, results)))


def title_without_count(cell: Cell) -> str:
    return replace(cell, variant={k: v for k, v in cell.variant.items() if k != "n_centers"}).title


def split_sweeps(results: Results) -> tuple[list[Sweep], list[Cell]]:
    """The sweeps over two or more centre counts, and the cells that are in none."""
    groups: dict[str, dict[int, Cell]] = {}
    for cell in results:
        if isinstance(count := cell.params.get("n_centers"), int):
            others = sorted((k, v) for k, v in cell.params.items() if k != "n_centers")
            key = repr((cell.dataset, cell.method, cell.estimator, cell.protocol, cell.options, others))
            groups.setdefault(key, {})[count] = cell
    sweeps = [
        Sweep(title_without_count(cells[min(cells)]), dict(sorted(cells.items())))
        for cells in groups.values()
        if len(cells) > 1
    ]
    swept = {id(cell) for sweep in sweeps for cell in sweep.cells.values()}
    return sweeps, [cell for cell in results if id(cell) not in swept]
