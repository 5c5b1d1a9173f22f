"""Self-contained HTML pages: one paper's report, and an overview of several."""

from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined

from kcx.papers.tables import Table
from kcx.report.contents import Contents
from kcx.report.layout import text_columns
from kcx.report.summary import qualifiers
from kcx.report.verdicts import Verdict
from kcx.runner.manifest import Manifest

if TYPE_CHECKING:
    from kcx.report.figures import Drawing

_MOST_OPEN_ROWS = 40


def _starts_open(table: Table) -> bool:
    return table.in_terminal or len(table.rows) <= _MOST_OPEN_ROWS


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("kcx.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["base64"] = lambda content: b64encode(content).decode()
    templates.globals.update(
        Verdict=Verdict,
        text_columns=text_columns,
        qualifiers=qualifiers,
        starts_open=_starts_open,
        count_verdicts=lambda judgements: Counter(each.verdict for each in judgements),
    )
    return templates


def report_page(contents: Contents, drawings: Sequence["Drawing"], manifest: Manifest) -> str:
    trials = [trial for cell in contents.results for trial in cell.trials]
    return (
        _templates()
        .get_template("report.html")
        .render(
            contents=contents,
            paper=contents.results.paper,
            drawings=drawings,
            manifest=manifest,
            n_trials=len(trials),
            n_failed=sum(trial.status != "ok" for trial in trials),
            n_seeds=len({trial.seed for trial in trials}),
        )
    )


def overview_page(reports: Sequence[tuple[Contents, str]]) -> str:
    """Every paper's verdicts, each with the address of its own report."""
    return _templates().get_template("overview.html").render(reports=reports)
