"""`kcx check`: hold a results folder against a reference, and say what fails in Markdown."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from kcx.papers.results import Cell, Results, StoredTrial
from kcx.papers.summaries import summarise
from kcx.papers.tables import Entry, Table
from kcx.report.drift import FALSE_ALARMS, BySeed, has_moved, repeats, same
from kcx.report.escaping import markdown
from kcx.report.formats import table_markdown
from kcx.report.reference import Reference, reference_key
from kcx.report.statistics import FEWEST_SEEDS
from kcx.report.tidy import cell_name, compact_json

_MOST_ROWS = 50
# A metric that only some seeds give needs this many values in the reference before they are compared.
_FEWEST_PARTIAL = 8
# One new seed lands where 20 reference seeds never did up to one time in 50: the most of q(1 - q)^20.
_CELLS_PER_ODD_SEED = 50


class Metric(NamedTuple):
    cell: Cell
    name: str
    new: BySeed
    reference: BySeed


@dataclass
class Outcome:
    n_cells: int = 0
    metrics: list[Metric] = field(default_factory=list)
    moved: list[Metric] = field(default_factory=list)
    unconfirmed: list[Metric] = field(default_factory=list)  # stand out, but no more than luck allows
    faults: list[tuple[Cell, str]] = field(default_factory=list)
    damaged: Sequence[Path] = ()
    skipped: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return self.n_cells > 0 and not (self.moved or self.faults or self.damaged)


def hold_against(results: Results, reference: Reference) -> Outcome:
    outcome = Outcome()
    for cell in results:
        absence = results.datasets[cell.dataset].absence
        if not cell.requested:
            continue
        if absence == "offline":
            outcome.skipped += [cell.dataset] * (cell.dataset not in outcome.skipped)
            continue
        old = [trial for trial in reference.get(reference_key(cell_name(cell)), ()) if trial.status == "ok"]
        if failed := Counter(trial.error for trial in cell.trials if trial.status != "ok"):
            error = failed.most_common(1)[0][0]
            outcome.faults.append((cell, f"{failed.total()} of {len(cell.trials)} trials failed: {error}"))
        elif not cell.trials:
            outcome.faults.append((cell, "no trials" + ": the data could not be had" * bool(absence)))
        if not old:
            shown = len(outcome.faults) < _MOST_ROWS  # each explanation reads the whole reference
            outcome.faults.append((cell, _no_reference(cell, reference) if shown else "no reference"))
        elif cell.finished:
            outcome.n_cells += 1
            metrics = list(_metrics(cell, old))
            outcome.metrics += metrics
            if any(map(_cannot_tell, metrics)):
                problem = f"the reference needs these seeds, or at least {FEWEST_SEEDS} others"
                outcome.faults.append((cell, problem))
    level = FALSE_ALARMS / max(1, sum(not repeats(each.new, each.reference) for each in outcome.metrics))
    outcome.moved = [metric for metric in outcome.metrics if _moved(metric, level)]
    odd = list(filter(_on_few_new_seeds, outcome.moved))
    if len({id(metric.cell) for metric in odd}) <= outcome.n_cells // _CELLS_PER_ODD_SEED:
        outcome.moved, outcome.unconfirmed = list(filterfalse(_on_few_new_seeds, outcome.moved)), odd
    return outcome


def _on_few_new_seeds(metric: Metric) -> bool:
    return len(metric.new) < FEWEST_SEEDS and not any(seed in metric.reference for seed in metric.new)


def _no_reference(cell: Cell, reference: Reference) -> str:
    name = reference_key(cell_name(cell))
    others = [other.params for other in reference if other._replace(params=name.params) == name]
    if not others or name.params in others:
        return "no reference"
    try:
        nearest = min((_differing(cell, json.loads(params)) for params in others), key=len)
    except (ValueError, TypeError, AttributeError):
        return "no reference"
    return f"no reference with these parameters; the nearest has {compact_json(nearest)}"


def _differing(cell: Cell, params: dict[str, object]) -> dict[str, object]:
    return {k: params.get(k) for k in {*params, *cell.params} if params.get(k) != cell.params.get(k)}


def _metrics(cell: Cell, old: Sequence[StoredTrial]) -> Iterator[Metric]:
    """The reference's metrics. Where only some seeds give one, how many do is compared as well."""
    for name in dict.fromkeys(name for trial in old for name in trial.metrics):
        new = cell.values(name)
        reference = {trial.seed: trial.metrics[name] for trial in old if name in trial.metrics}
        if len(new) < len(cell.finished) or len(reference) < len(old):
            given = ({t.seed: float(name in t.metrics) for t in trials} for trials in (cell.finished, old))
            yield Metric(cell, f"share of seeds that give {name}", *given)
            if len(new) < FEWEST_SEEDS or len(reference) < _FEWEST_PARTIAL:
                continue
        yield Metric(cell, name, new, reference)


def _cannot_tell(metric: Metric) -> bool:
    """Whether the reference has too few seeds to show their noise, and none to compare directly."""
    return (
        len(metric.reference) < FEWEST_SEEDS
        and not any(seed in metric.new for seed in metric.reference)
        and not all(same(new, old) for new in metric.new.values() for old in metric.reference.values())
    )


def _moved(metric: Metric, level: float) -> bool:
    if len(metric.reference) >= FEWEST_SEEDS:
        return has_moved(metric.new, metric.reference, level)
    return not repeats({s: v for s, v in metric.new.items() if s in metric.reference}, metric.reference)


def _keys(cell: Cell) -> list[Entry]:
    return [cell.experiment, cell.dataset, cell.title + f", {cell.protocol}" * (cell.protocol != "clean")]


def _listed(title: str, header: list[str], rows: list[list[Entry]]) -> list[str]:
    more = [f"And {len(rows) - _MOST_ROWS} more."] * (len(rows) > _MOST_ROWS)
    table = Table("", title, ["Experiment", "Dataset", "Method", *header], rows[:_MOST_ROWS], notes=more)
    return [table_markdown(table).rstrip()] if rows else []


def _sample(values: BySeed) -> list[Entry]:
    return [summarise(values.values(), ".5g"), len(values)]


def summary(outcome: Outcome, name: str) -> str:
    """Markdown for a CI page."""
    n_repeated = sum(repeats(metric.new, metric.reference) for metric in outcome.metrics)
    parts = [
        f"## kcx check {'passed' if outcome.passed else 'failed'}: {markdown(name)}",
        f"Compared {len(outcome.metrics)} metrics in {outcome.n_cells} cells (a method's settings on a "
        f"dataset): {len(outcome.moved)} moved beyond seed noise, and {n_repeated} repeat the reference "
        "seed for seed."
        if outcome.n_cells
        else "Nothing could be compared.",
    ]
    for title, metrics in (("Moved", outcome.moved), ("Standing out, perhaps by luck", outcome.unconfirmed)):
        rows = [[*_keys(m.cell), m.name, *_sample(m.reference), *_sample(m.new)] for m in metrics]
        parts += _listed(title, ["Metric", "Reference", "n", "This run", "n"], rows)
    if any(map(_on_few_new_seeds, outcome.moved + outcome.unconfirmed)):
        parts.append(f"A rare seed can look like a change. To be sure, run {FEWEST_SEEDS} seeds or more.")
    parts += _listed("Failed or missing", ["Problem"], [[*_keys(c), fault] for c, fault in outcome.faults])
    if outcome.damaged:
        parts.append(
            f"Damaged trial files: {len(outcome.damaged)}, such as {markdown(str(outcome.damaged[0]))}"
        )
    if outcome.skipped:
        parts.append(f"Skipped by `--offline`, and not checked: {markdown(', '.join(outcome.skipped))}")
    return "\n\n".join(parts)
