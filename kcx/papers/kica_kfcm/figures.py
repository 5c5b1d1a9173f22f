"""Error against the number of clusters, and a map of the pool."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from kcx.papers.presentation import Plot
from kcx.papers.results import Cell, Results
from kcx.papers.summaries import dataset_label, protocol_label

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PANELS_ACROSS = 3
_TRAINER_MARKERS = {"bfgs": "o", "br": "s", "gdx": "^", "lm": "D", "cgf": "v"}


def plots(results: Results) -> Iterator[Plot]:
    sweep = [c for c in results.where(experiment="clusters") if c.finished and "n_clusters" in c.params]
    if sweep:
        caption = (
            "Test error rate against the number of clusters: the mean over seeds, with its standard error."
        )
        yield Plot("clusters", caption, partial(_draw_sweep, results, sweep), _size(sweep))
    mapped = [c for c in results.where(experiment="main") if c.finished and "pool" in c.finished[0].traces]
    # One cell a dataset: the paper's own method without the leak, if it ran.
    shown = [
        min(
            (cell for cell in mapped if cell.dataset == dataset),
            key=lambda cell: (cell.method != "kica_kfcmnne", cell.protocol != "clean"),
        )
        for dataset in dict.fromkeys(cell.dataset for cell in mapped)
    ]
    if shown:
        caption = (
            "The pool, on the first two principal axes of the networks' validation outputs. "
            "The ringed networks were selected to vote."
        )
        yield Plot("pool", caption, partial(_draw_pools, results, shown), _size(shown))


def _grid(cells: list[Cell]) -> tuple[int, int]:
    """Rows and columns for a panel a dataset, and one more for the legend."""
    panels = len({cell.dataset for cell in cells}) + 1
    return -(-panels // _PANELS_ACROSS), min(panels, _PANELS_ACROSS)


def _size(cells: list[Cell]) -> tuple[float, float]:
    rows, columns = _grid(cells)
    return 3.2 * columns, 2.8 * rows


def _panels(figure: "Figure", cells: list[Cell]) -> Iterator[tuple[str, Any]]:
    """Yield each dataset with its axes, and afterwards add one legend for them all."""
    datasets, handles = list(dict.fromkeys(cell.dataset for cell in cells)), {}
    for place, dataset in enumerate(datasets, start=1):
        axes = figure.add_subplot(*_grid(cells), place)
        yield dataset, axes
        handles.update(
            {label: handle for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)}
        )
    legend = figure.add_subplot(*_grid(cells), len(datasets) + 1)
    legend.axis("off")
    legend.legend(list(handles.values()), list(handles), loc="center", frameon=False, fontsize="small")


def _draw_sweep(results: Results, cells: list[Cell], figure: "Figure") -> None:
    curves: dict[str, list[Cell]] = {}
    for cell in cells:
        settings = [f"{name}={value}" for name, value in cell.variant.items() if name != "n_clusters"]
        name = f"{cell.label}, {protocol_label(results, cell)}"
        curves.setdefault("\n".join([name, *settings]), []).append(cell)
    counts = sorted({cell.params["n_clusters"] for cell in cells})
    for dataset, axes in _panels(figure, cells):
        for index, (name, curve) in enumerate(curves.items()):
            points = sorted(
                (c.params["n_clusters"], *_mean_and_error(c)) for c in curve if c.dataset == dataset
            )
            if points:
                x, means, errors = zip(*points, strict=True)
                axes.errorbar(
                    x, means, errors, color=f"C{index}", marker="o", markersize=3, capsize=2, label=name
                )
        axes.set_xscale("log")
        axes.set_xticks(counts, map(str, counts))
        axes.minorticks_off()
        axes.set(title=dataset_label(results, dataset), xlabel="Clusters", ylabel="Error rate")


def _mean_and_error(cell: Cell) -> tuple[float, float]:
    errors = np.array(list(cell.values("error_rate").values()))
    return float(errors.mean()), float(errors.std() / np.sqrt(max(len(errors) - 1, 1)))


def _draw_pools(results: Results, cells: list[Cell], figure: "Figure") -> None:
    by_dataset = {cell.dataset: cell for cell in cells}
    for dataset, axes in _panels(figure, cells):
        cell = by_dataset[dataset]
        trial = cell.finished[0]
        pool = trial.traces["pool"]
        places, trainers = np.array(pool["places"]), np.array(pool["trainers"])
        for index, (trainer, marker) in enumerate(_TRAINER_MARKERS.items()):
            if (own := trainers == trainer).any():
                axes.scatter(*places[:, own], s=16, marker=marker, color=f"C{index}", label=trainer)
        axes.scatter(
            *places[:, pool["selected"]], s=110, facecolors="none", edgecolors="black", label="selected"
        )
        source = f"{cell.title}, {protocol_label(results, cell)}, seed {trial.seed}"
        axes.set_title(f"{dataset_label(results, dataset)}\n{source}", fontsize="small")
        axes.set(xlabel="First axis", ylabel="Second axis")
        axes.margins(0.1)
