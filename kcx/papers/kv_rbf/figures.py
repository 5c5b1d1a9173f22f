"""Figures 2 to 8."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from kcx.common.names import file_stem
from kcx.data.generators.functions import curve, surface
from kcx.papers.kv_rbf.sweeps import Sweep, main_reading_unmarked, split_sweeps, title_without_count
from kcx.papers.presentation import Plot
from kcx.papers.results import Cell, Results, StoredTrial
from kcx.papers.summaries import dataset_label

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MARKERS = "os^vDPX<>"
_HEADROOM = 12  # a line more than this many times above the typical error leaves the top of the axes


def plots(results: Results) -> Iterator[Plot]:
    for experiment, part in main_reading_unmarked(results).by("experiment").items():
        for dataset, own in part.by("dataset").items():
            label = dataset_label(results, dataset)
            if experiment == "sse" and (cells := [cell for cell in own if cell.finished]):
                caption = f"Figure 2. The SSE of each run on {label}."
                yield Plot(f"figure-2-{file_stem(dataset)}", caption, partial(_draw_sse, cells), (7.2, 3.6))
            if (experiment, dataset) == ("curve", "rbf-curve"):
                yield from _curve_plots(own, label)
            if (experiment, dataset) == ("surface", "rbf-surface"):
                yield from _surface_plots(own, label)
            if experiment in ("curve", "regression"):
                yield from _error_plots(own, 4 if experiment == "curve" else 8, dataset, label)


def _first_fit(cell: Cell) -> StoredTrial | None:
    return next((trial for trial in cell.finished if "errors" in trial.traces), None)


def _grid(trial: StoredTrial) -> tuple[tuple[np.ndarray, ...], np.ndarray]:
    """A stored fit's coordinates, and its errors there."""
    errors = np.asarray(trial.traces["errors"], dtype=float)
    ranges = zip(trial.traces["ranges"], errors.shape, strict=True)
    axes = [np.linspace(low, high, n) for (low, high), n in ranges]
    return np.meshgrid(*axes, indexing="ij"), errors


def _draw_sse(cells: list[Cell], figure: "Figure") -> None:
    axes = figure.subplots()
    for i, cell in enumerate(cells):
        sse = cell.values("sse")
        axes.plot(list(sse), list(sse.values()), marker=_MARKERS[i % 9], mfc="none", lw=1, label=cell.title)
    axes.locator_params(axis="x", integer=True)
    axes.set(xlabel="Seed", ylabel="SSE")
    figure.legend(loc="outside right upper", frameon=False)


def _curve_plots(results: Results, label: str) -> Iterator[Plot]:
    fits: dict[str, tuple[Cell, StoredTrial]] = {}
    for cell in results:
        if cell.method not in ("centers_only", "widths_only") and (trial := _first_fit(cell)):
            fits.setdefault(cell.method, (cell, trial))
    if fits:
        caption = f"Figure 3. Each network's fit (colour) of {label} (grey), on the first seed."
        yield Plot(
            "figure-3", caption, partial(_draw_curves, list(fits.values())), (6.4, 0.4 + 1.8 * len(fits))
        )


def _draw_curves(fits: list[tuple[Cell, StoredTrial]], figure: "Figure") -> None:
    panels = figure.subplots(len(fits), sharex=True, squeeze=False)[:, 0]
    for i, (axes, (cell, trial)) in enumerate(zip(panels, fits, strict=True)):
        (x,), errors = _grid(trial)
        axes.plot(x, curve(x), color="0.75", lw=3)
        axes.plot(x, curve(x) + errors, color=f"C{i}", lw=1)
        axes.set(title=f"{cell.title}: MSE {trial.metrics['mse']:.3g}", ylabel="y", ylim=(-110, 110))
    panels[-1].set_xlabel("x")


def _surface_plots(results: Results, label: str) -> Iterator[Plot]:
    fits = [(cell, trial) for cell in results if (trial := _first_fit(cell))]
    if not fits:
        return
    cell, trial = fits[0]
    subject = f"{label} by {cell.title}, on seed {trial.seed}"
    yield Plot("figure-5", f"Figure 5. The fit of {subject}.", partial(_draw_surfaces, trial), (7.2, 3.6))
    yield Plot("figure-6", f"Figure 6. The error in the fit of {subject}.", partial(_draw_error, trial))
    if grown := [(cell, trial) for cell, trial in fits if len(trial.traces.get("growth", ())) > 1]:
        caption = f"Figure 7. Growth of the hidden layer on {label}, first seed. A star marks the size kept."
        yield Plot("figure-7", caption, partial(_draw_growth, grown), (7.2, 4.2))


def _add_surface(axes: Any, grid: tuple[np.ndarray, ...], values: np.ndarray, title: str) -> None:
    axes.plot_surface(*grid, values, cmap="viridis", linewidth=0.2, edgecolor="0.3")
    axes.set(xlabel="x1", ylabel="x2", title=title)
    axes.locator_params(nbins=4)
    axes.set_box_aspect(None, zoom=0.85)


def _draw_surfaces(trial: StoredTrial, figure: "Figure") -> None:
    grid, errors = _grid(trial)
    left, right = figure.subplots(1, 2, subplot_kw={"projection": "3d"})
    _add_surface(left, grid, surface(*grid), "The function")
    _add_surface(right, grid, surface(*grid) + errors, "The network")


def _draw_error(trial: StoredTrial, figure: "Figure") -> None:
    title = f"Network less function; largest error {trial.metrics['max_error']:.2g}"
    _add_surface(figure.add_subplot(projection="3d"), *_grid(trial), title)


def _draw_growth(fits: list[tuple[Cell, StoredTrial]], figure: "Figure") -> None:
    left, right = figure.subplots(1, 2)
    for i, (cell, trial) in enumerate(fits):
        sizes, errors = np.asarray(trial.traces["growth"], dtype=float).T
        kept = int(np.abs(sizes - trial.metrics["centers"]).argmin())
        right.loglog(
            sizes, errors, marker="*", markevery=[kept], ms=10, lw=1, label=title_without_count(cell)
        )
        if i == 0:
            left.step(np.arange(kept + 1) + 1, sizes[: kept + 1], "*-", where="post", markevery=[kept], ms=10)
    left.locator_params(axis="x", integer=True)
    left.set(xlabel="Step of growth", ylabel="Hidden units", title=title_without_count(fits[0][0]))
    right.set(xlabel="Hidden units", ylabel="Cross-validation error / variance")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)


def _error_plots(results: Results, number: int, dataset: str, label: str) -> Iterator[Plot]:
    sweeps, lone = split_sweeps(results)
    if sweeps := [sweep for sweep in sweeps if any(cell.finished for cell in sweep.cells.values())]:
        caption = (
            f"Figure {number}. Test MSE on {label} against the number of centres: the median over seeds, "
            "and the middle half of them. Dashed lines have no count to vary. Diverging lines leave the top."
        )
        draw = partial(_draw_errors, sweeps, [cell for cell in lone if cell.finished])
        yield Plot(f"figure-{number}-{file_stem(dataset)}", caption, draw, (8.0, 4.2))


def _quartiles(cell: Cell) -> np.ndarray:
    errors = np.clip(list(cell.values("mse").values()), 1e-100, 1e100)
    return np.quantile(errors, [0.25, 0.5, 0.75])


def _draw_errors(sweeps: list[Sweep], lone: list[Cell], figure: "Figure") -> None:
    axes, bands = figure.subplots(), []
    axes.set(xlabel="Centres", ylabel="Test MSE", yscale="log")
    for i, sweep in enumerate(sweeps):
        cells = {count: cell for count, cell in sweep.cells.items() if cell.finished}
        low, middle, high = band = np.array([_quartiles(cell) for cell in cells.values()]).T
        axes.plot(list(cells), middle, color=f"C{i}", marker=_MARKERS[i % 9], ms=4, lw=1.2, label=sweep.title)
        axes.fill_between(list(cells), low, high, color=f"C{i}", alpha=0.1, lw=0)
        bands.append(band)
    levels = [_quartiles(cell)[1] for cell in lone]
    for i, (cell, level) in enumerate(zip(lone, levels, strict=True)):
        axes.axhline(level, color=f"C{len(sweeps) + i}", ls="--", lw=1, label=cell.title)
    ceiling = _HEADROOM * max([np.median([np.median(band[1]) for band in bands]), *levels])
    shown = np.hstack([band.ravel() for band in bands if np.median(band[1]) <= ceiling] + [levels])
    axes.set_ylim(shown.min() / 1.1, min(shown.max(), ceiling) * 1.1)
    axes.locator_params(axis="x", integer=True)
    figure.legend(loc="outside right upper", frameon=False)
