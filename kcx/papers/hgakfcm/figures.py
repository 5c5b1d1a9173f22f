"""Figures 1 and 2: the objective against the iteration."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from kcx.papers.presentation import Plot
from kcx.papers.results import Cell, Results
from kcx.papers.summaries import dataset_label

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NUMBERS = {"iris": 1, "page-blocks": 2}
# Methods that share an objective end on one line, so their dashes differ too.
_DASHES = ("-", "-", "--", "-", "--", ":")
_LEAST_EXCESS = 1e-8


def plots(results: Results) -> Iterator[Plot]:
    for dataset, group in results.where(experiment="main").by("dataset").items():
        cells = [cell for cell in group if _histories(cell)]
        if not cells:
            continue
        number = _NUMBERS.get(dataset) if results.datasets[dataset].origin == "real" else None
        caption = (
            f"{f'Figure {number}. ' if number else ''}Convergence on {dataset_label(results, dataset)}: "
            "medians over seeds, for up to 200 iterations after any genetic search. The objectives on the "
            "left are on different scales; the right shows how far each run is from its own final value."
        )
        yield Plot(f"convergence-{dataset}", caption, partial(_draw, cells), (8.0, 3.8))


def _histories(cell: Cell) -> list[tuple[Sequence[float], float]]:
    """Each trial's stored objectives with its final one, where a logarithmic axis can show them."""
    return [
        (trial.traces["objective"], trial.metrics["objective"])
        for trial in cell.finished
        if trial.traces.get("objective") and 0 < trial.metrics.get("objective", 0) < np.inf
    ]


def _draw(cells: Sequence[Cell], figure: "Figure") -> None:
    left, right = figure.subplots(1, 2)
    for index, cell in enumerate(cells):
        histories, finals = zip(*_histories(cell), strict=True)
        length = max(map(len, histories))
        curves = np.array([np.pad(history, (0, length - len(history)), mode="edge") for history in histories])
        excess = np.median(curves / np.array(finals)[:, None] - 1, axis=0)
        dashes = _DASHES[index % len(_DASHES)]
        left.semilogy(np.median(curves, axis=0), linestyle=dashes, label=cell.title)
        right.semilogy(np.where(excess > _LEAST_EXCESS, excess, np.nan), linestyle=dashes)
    left.set(xlabel="Iteration", ylabel="Objective")
    right.set(xlabel="Iteration", ylabel="Objective / final objective − 1", ylim=(_LEAST_EXCESS, 10))
    figure.legend(loc="outside lower center", ncols=min(len(cells), 6), frameon=False)
