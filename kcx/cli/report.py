"""`kcx report`, and the printing of results that `kcx run` shares."""

import sys
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kcx.cli.console import console, say

if TYPE_CHECKING:
    from kcx.papers.results import Results
    from kcx.papers.tables import Table
    from kcx.report.contents import Contents

_COLOURS = {"reproduced": "green", "not reproduced": "red", "inconclusive": "yellow"}


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    markdown = "markdown"
    latex = "latex"


# In these the verdicts are part of the results. In the others they are a message.
_FOR_READING = (Format.table, Format.markdown)


def report(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Results folders.")],
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Where to write. Default: DIR itself, or under results/ for several."
        ),
    ] = None,
    format: Annotated[Format, typer.Option(help="What to print.")] = Format.table,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="No remarks.")] = False,
) -> None:
    """Rebuild tables and report from stored trials.

    Folders of one paper are merged. Folders of several papers get one overview.
    """
    from kcx.report.rebuild import rebuild

    snapshots, page = rebuild(folders, out)
    for path in (path for snapshot in snapshots for path in snapshot.damaged):
        say(f"warning: {path} is damaged and was left out; `kcx run` computes it again", "yellow")
    runs = [snapshot.results for snapshot in snapshots]
    if len(runs) > 1 and format in _FOR_READING:
        _show_overview(runs, format)
    else:
        show(runs, format, quiet=quiet)
    if not quiet:
        say(f"Report: {page}")


def show(results: list["Results"], format: Format, *, quiet: bool = False) -> None:
    """Print the tables, or one tidy table over all the results, and then the verdicts."""
    from kcx.report.contents import gather
    from kcx.report.tidy import trials_csv, trials_json

    tidy = {Format.csv: trials_csv, Format.json: trials_json}.get(format)
    if tidy:
        sys.stdout.write(tidy(results))
    reports = [] if tidy and quiet else [gather(each) for each in results]
    said: set[str] = set()
    for table in (table for contents in reports for table in contents.tables):
        if table.in_terminal and not tidy:
            _show_table(replace(table, notes=[note for note in table.notes if note not in said]), format)
            said.update(table.notes if format is Format.table else ())
    if format in _FOR_READING or not quiet:
        for contents in reports:
            _show_verdicts(contents, format)


def _show_overview(runs: list["Results"], format: Format) -> None:
    from kcx.report.contents import gather
    from kcx.report.summary import overview_table

    reports = [gather(results) for results in runs]
    _show_table(overview_table(reports), format)
    for contents in reports:
        _show_verdicts(contents, format)


def _show_table(table: "Table", format: Format) -> None:
    from kcx.report.escaping import one_line
    from kcx.report.formats import table_latex, table_markdown
    from kcx.report.layout import wrap
    from kcx.report.terminal import terminal_body

    if format is Format.table:
        out = console(stderr=False)
        out.print("\n".join(wrap(one_line(table.title), out.width)), style="bold", soft_wrap=True)
        print(terminal_body(table, out.width), end="\n\n")
    else:
        print(table_markdown(table) if format is Format.markdown else table_latex(table))


def _show_verdicts(contents: "Contents", format: Format) -> None:
    from kcx.report.escaping import markdown, one_line
    from kcx.report.layout import GAP, wrap
    from kcx.report.summary import verdict_summary

    if not contents.judgements:
        return
    title, lines = verdict_summary(contents)
    if format is Format.markdown:
        items = "".join(f"- **{verdict}:** {markdown(text)}\n" for verdict, text in lines)
        print(f"### {markdown(title)}\n\n{items}")
        return
    sys.stdout.flush()
    out = console(stderr=format is not Format.table)
    out.print("\n".join(wrap(title, out.width)), style="bold", soft_wrap=True)
    indent = GAP + max((len(verdict) for verdict, _ in lines), default=0)
    for verdict, text in lines:
        out.print(verdict.ljust(indent), style=_COLOURS[verdict], end="", soft_wrap=True)
        out.print(("\n" + " " * indent).join(wrap(one_line(text), out.width - indent)), soft_wrap=True)
    out.print()
