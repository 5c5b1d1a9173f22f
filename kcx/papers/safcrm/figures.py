"""Figures 1 to 4, the same for a user's data, and alpha by iteration."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from kcx.papers.presentation import Plot
from kcx.papers.results import Cell, Results, StoredTrial
from kcx.papers.safcrm import CROSSED, FOUR, OUTLIER, PARALLEL
from kcx.papers.safcrm.tables import shown_cell
from kcx.papers.summaries import dataset_label

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_NUMBERS = {PARALLEL: 1, CROSSED: 2, FOUR: 3, OUTLIER: 4}
_MOST_ALPHA_PANELS = 6


def plots(results: Results) -> Iterator[Plot]:
    adaptive: dict[str, list[Cell]] = {}
    for dataset, group in results.by("dataset").items():
        label = dataset_label(results, dataset)
        if cells := [cell for cell in group if cell.finished and "alphas" in cell.finished[0].traces]:
            adaptive[label] = cells
        own = next((cell for cell in cells if results.is_papers_own(cell)), None)
        if own and dataset in _NUMBERS:
            number = _NUMBERS[dataset]
            yield _fits(f"figure-{number}", f"Figure {number}. {own.title} on {label}.", own)
        elif cell := shown_cell(group, "y"):
            yield _fits(f"fit-{dataset}", f"{cell.title} on {label}.", cell)
    if adaptive:
        panels = dict(list(adaptive.items())[:_MOST_ALPHA_PANELS])
        caption = "The adaptive α at each iteration, in the first run of each dataset. A dot marks the last."
        size = (7.2, 1.0 + 2.2 * ((len(panels) + 1) // 2))
        yield Plot("alpha", caption, partial(_draw_alphas, panels), size)


def _fits(name: str, caption: str, cell: Cell) -> Plot:
    """Where the lines are known, the first run that found them and the first that did not."""
    recovered = cell.values("recovered")
    panels: dict[str, StoredTrial] = {}
    if recovered:
        for outcome, words in ((1, "recovered"), (0, "not recovered")):
            if alike := [trial for trial in cell.finished if recovered[trial.seed] == outcome]:
                panels[f"Seed {alike[0].seed}: {words}, as {len(alike)} of {len(recovered)} runs"] = alike[0]
        caption += " The first run of each outcome; a row has the colour of its nearest line."
    else:
        panels[f"Seed {cell.finished[0].seed}"] = cell.finished[0]
        caption += f" {len(cell.finished[0].traces['y'])} training rows, in the colour of their nearest line."
    return Plot(name, caption, partial(_draw_fits, panels), (7.2, 3.4) if len(panels) > 1 else (5.0, 3.6))


def _draw_fits(panels: Mapping[str, StoredTrial], figure: "Figure") -> None:
    all_axes = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (title, trial) in zip(all_axes, panels.items(), strict=True):
        _draw_fit(axes, trial.traces)
        axes.set_title(title)
        axes.label_outer()


def _draw_fit(axes: "Axes", traces: Mapping[str, Any]) -> None:
    x = traces.get("x") or traces["fitted"]
    axes.scatter(x, traces["y"], s=9, c=[f"C{line}" for line in traces["nearest"]], alpha=0.7, linewidths=0)
    ends = [min(x), max(x)]
    if "x" in traces:
        for number, (intercept, slope) in enumerate(traces["lines"]):
            axes.plot(ends, [intercept + slope * end for end in ends], color=f"C{number}", linewidth=1.2)
    else:
        axes.plot(ends, ends, color="0.5", linewidth=0.8)
    axes.set_xlabel(traces["names"][0] if "x" in traces else "prediction of the nearest line")
    axes.set_ylabel(traces["target"])


def _draw_alphas(panels: Mapping[str, Sequence[Cell]], figure: "Figure") -> None:
    cells = [cell for group in panels.values() for cell in group]
    similarities = list(dict.fromkeys(cell.params.get("similarity") for cell in cells))
    fuzzifiers = list(dict.fromkeys(cell.params.get("m") for cell in cells))
    curves = {}
    for number, (title, group) in enumerate(panels.items()):
        axes = figure.add_subplot((len(panels) + 1) // 2, min(len(panels), 2), number + 1)
        for cell in group:
            alphas = cell.finished[0].traces["alphas"]
            (curves[cell.title],) = axes.plot(
                range(1, len(alphas) + 1),
                alphas,
                color=f"C{similarities.index(cell.params.get('similarity'))}",
                linestyle=("-", "--", ":", "-.")[fuzzifiers.index(cell.params.get("m")) % 4],
                marker="o",
                markersize=3,
                markevery=[-1],
            )
        axes.axhline(0.5, color="0.85", linewidth=0.8, zorder=0)
        axes.set(title=title, xlabel="iteration", ylabel="α", ylim=(-0.04, 1.04))
        axes.locator_params(axis="x", integer=True)
    figure.legend(curves.values(), curves, loc="outside lower center", ncols=2, frameon=False)
