"""The boundaries in the plane, the principal-component view, and the λ and Je curves."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from kcx.common.names import file_stem
from kcx.papers.multisphere.tables import method_title, problems, subject
from kcx.papers.presentation import Plot
from kcx.papers.results import Cell, Results

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_PANELS = 3


def plots(results: Results) -> Iterator[Plot]:
    for problem in problems(results):
        finished = [cell for cell in problem if cell.finished]
        if not finished:
            continue
        cells = [cell for cell in finished if cell.protocol == finished[0].protocol]
        stem = file_stem(f"{cells[0].experiment}-{cells[0].dataset}")
        about = f"{subject(problem)}, protocol {cells[0].protocol}"
        if flat := _having(cells, "region")[:_MOST_PANELS]:
            caption = f"What each detector accepts ({about}, seed {flat[0].finished[0].seed})."
            yield Plot(f"boundary-{stem}", caption, partial(_boundaries, flat), (3.3 * len(flat) + 0.3, 3.9))
        for cell in _having(cells, "lambda_curve")[:1]:
            first = cell.finished[0]
            if len(first.traces["train"][0]) == 3:
                caption = (
                    f"The training rows' first three components, by cluster ({about}, seed {first.seed})."
                )
                yield Plot(f"components-{stem}", caption, partial(_components, cell), (5.2, 4.4))
            caption = (
                f"λ and Je against the number of clusters ({about}). A line is a seed; the first is dark."
            )
            yield Plot(f"curves-{stem}", caption, partial(_curves, cell), (7.2, 2.9))


def _having(cells: Sequence[Cell], trace: str) -> list[Cell]:
    return [cell for cell in cells if trace in cell.finished[0].traces]


def _scatter_clusters(axes: "Axes", traces: Mapping[str, Any]) -> None:
    points, labels = np.array(traces["train"]), np.array(traces["labels"])
    for label in np.unique(labels):
        colour = f"C{label % 10}" if label >= 0 else "grey"
        axes.plot(*points[labels == label].T, "o", color=colour, markersize=4, markerfacecolor="none")


def _boundaries(cells: Sequence[Cell], figure: "Figure") -> None:
    for axes, cell in zip(figure.subplots(1, len(cells), sharey=True, squeeze=False)[0], cells, strict=True):
        traces = cell.finished[0].traces
        region, size = traces["region"], traces["region"]["size"]
        accepted = (np.searchsorted(region["flips"], np.arange(size * size), "right") % 2).reshape(size, size)
        x, y = np.linspace(region["low"], region["high"], size).T
        axes.contourf(x, y, accepted, levels=[0.5, 1.5], colors=["#e4ecf5"])
        if 0 < accepted.mean() < 1:
            axes.contour(x, y, accepted, levels=[0.5], colors=["#33506e"], linewidths=1)
        _scatter_clusters(axes, traces)
        axes.plot(*np.reshape(traces["negatives"], (-1, 2)).T, "*", color="#555555", markersize=4)
        axes.set(title=method_title(cell), xlabel="First feature")
    figure.axes[0].set_ylabel("Second feature")
    figure.supxlabel("Circles are training rows, coloured by sphere; stars are test negatives.", size="small")


def _components(cell: Cell, figure: "Figure") -> None:
    axes: Any = figure.add_subplot(projection="3d")
    _scatter_clusters(axes, cell.finished[0].traces)
    name = "Component" if cell.options["variance"] < 1 else "Feature"
    axes.set(xlabel=f"{name} 1", ylabel=f"{name} 2", zlabel=f"{name} 3")
    axes.locator_params(nbins=4)
    axes.set_box_aspect(None, zoom=0.85)


def _curves(cell: Cell, figure: "Figure") -> None:
    for axes, trace, label in zip(
        figure.subplots(1, 2), ("lambda_curve", "je_curve"), ("λ", "Je"), strict=True
    ):
        for index, trial in enumerate(cell.finished[:20]):
            curve = trial.traces[trace]
            style = {"color": "#c5cfda", "linewidth": 0.8} if index else {"marker": "o", "zorder": 3}
            axes.plot(range(1, len(curve) + 1), curve, **style)
        axes.set(xlabel="Clusters, c", ylabel=label, xticks=range(1, 11))
