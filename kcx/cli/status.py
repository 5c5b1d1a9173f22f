"""`kcx status`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from kcx.common.names import printable

_MOST_REASONS = 10


def status(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")],
    prune: Annotated[bool, typer.Option("--prune", help="Delete the stale and damaged trials.")] = False,
) -> None:
    """Count the trials that are done, failed, stale or missing, and say why any are stale."""
    from kcx.cli.grid import print_grid
    from kcx.runner.status import survey
    from kcx.runner.store import ResultsFolder

    found = survey(ResultsFolder(folder))
    states = ("done", "failed", "stale", "missing")
    rows: dict[tuple[str, ...], Counter[str]] = {}
    errors: Counter[str] = Counter()
    for each in found.cells:
        counts = rows.setdefault((each.cell.experiment, each.cell.dataset, each.cell.method), Counter())
        counts.update({state: len(getattr(each, state)) for state in states})
        errors.update(f"{each.cell.method} on {each.cell.dataset}: {error}" for error in each.failed.values())
    shown = [[*row, *(counts[state] for state in states)] for row, counts in rows.items() if counts.total()]
    print_grid(["Experiment", "Dataset", "Method", *map(str.title, states)], shown)

    total = sum(rows.values(), Counter())
    lines = [", ".join(f"{total[state]} {state}" for state in states)]
    for heading, reasons in (("Failed", errors), ("Stored but stale", found.reasons)):
        lines += [f"{heading}, {count}: {why}" for why, count in reasons.most_common(_MOST_REASONS)]
    lines += [f"Damaged: {path}" for path in found.damaged_files[:_MOST_REASONS]]
    if found.n_others:
        lines.append(f"{found.n_others} more trials are not this config's; they stay stored.")
    useless = [*found.stale_files, *found.damaged_files]
    if prune:
        for path in useless:
            path.unlink(missing_ok=True)
        lines.append(f"Deleted {len(useless)} stale or damaged trials.")
    elif useless:
        lines.append(f"--prune deletes the {len(useless)} stale or damaged trials.")
    print(printable("\n".join(lines)))
