"""Stored trials, as a paper's tables, claims and figures see them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from kcx.data.description import Description
from kcx.papers.spec import Paper


@dataclass(frozen=True, slots=True)
class StoredTrial:
    seed: int
    status: str  # "ok" or "failed"
    seconds: float
    metrics: Mapping[str, float]  # may hold inf, never NaN
    traces: Mapping[str, Any]
    error: str = ""
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Cell:
    """The trials that differ only in their seed. A cell that was not run has none."""

    experiment: str
    dataset: str
    method: str
    label: str
    estimator: str
    params: Mapping[str, Any]  # the preset's, updated by the config's
    variant: Mapping[str, Any]  # those that set it apart from its preset or from its namesakes
    options: Mapping[str, Any]
    protocol: str
    requested: bool = True  # False where --dataset, --method or --experiment left it out of the run
    trials: tuple[StoredTrial, ...] = ()  # in seed order

    @property
    def title(self) -> str:
        """The method's label with its variant, such as "KFCM (m=1.5)"."""
        settings = ", ".join(f"{name}={value}" for name, value in self.variant.items())
        return f"{self.label} ({settings})" if settings else self.label

    @property
    def finished(self) -> list[StoredTrial]:
        return [trial for trial in self.trials if trial.status == "ok"]

    def values(self, metric: str) -> dict[int, float]:
        """A metric, or "seconds", by seed, over the finished trials that have it."""
        if metric == "seconds":
            return {trial.seed: trial.seconds for trial in self.finished}
        return {trial.seed: trial.metrics[metric] for trial in self.finished if metric in trial.metrics}


@dataclass(frozen=True)
class Results:
    """Cells in the config's order."""

    paper: Paper
    cells: tuple[Cell, ...]
    datasets: Mapping[str, Description] = field(default_factory=dict)

    def __iter__(self) -> Iterator[Cell]:
        return iter(self.cells)

    def __len__(self) -> int:
        return len(self.cells)

    def where(self, *, params: Mapping[str, Any] | None = None, **fields: str) -> "Results":
        """The cells with these fields (experiment, dataset, method, protocol) and these parameters."""
        wanted = (params or {}).items()
        kept = [
            cell
            for cell in self.cells
            if all(getattr(cell, name) == value for name, value in fields.items())
            and all(name in cell.params and cell.params[name] == value for name, value in wanted)
        ]
        return replace(self, cells=tuple(kept))

    def by(self, name: str) -> dict[str, "Results"]:
        """Group by a field, such as "dataset"."""
        groups: dict[str, list[Cell]] = {}
        for cell in self.cells:
            groups.setdefault(getattr(cell, name), []).append(cell)
        return {value: replace(self, cells=tuple(cells)) for value, cells in groups.items()}

    def is_papers_own(self, cell: Cell, params: Mapping[str, Any] | None = None) -> bool:
        """Whether a cell has the paper's data, options and preset, changed by exactly `params`."""
        method, experiment = self.paper.method(cell.method), self.paper.experiment(cell.experiment)
        return (
            method is not None
            and experiment is not None
            and cell.estimator == method.estimator
            and cell.params == {**method.params, **(params or {})}
            and cell.options == experiment.default_options
            and self.datasets[cell.dataset].origin != "user"
        )
