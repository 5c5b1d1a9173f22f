"""`kcx check`."""

from pathlib import Path
from typing import Annotated

import typer


def check(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")],
    against: Annotated[
        Path, typer.Option(metavar="REFERENCE", help="A trials.csv, or the folder that holds one.")
    ],
) -> None:
    """Fail if the results have moved beyond seed noise.

    Prints a Markdown summary. Exits with 1 when a metric has moved, a trial failed, or something that
    the config asked for has no trials or no reference. Timings are ignored.
    """
    from kcx.report.gate import hold_against, summary
    from kcx.report.reference import read_reference
    from kcx.runner.store import ResultsFolder

    snapshot = ResultsFolder(folder).snapshot()
    outcome = hold_against(snapshot.results, read_reference(against, snapshot.manifest.paper))
    outcome.damaged = snapshot.damaged
    print(summary(outcome, snapshot.manifest.name))
    if not outcome.passed:
        raise typer.Exit(1)
