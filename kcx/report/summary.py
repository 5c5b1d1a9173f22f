"""The short account of the verdicts that ends a run."""

from collections.abc import Sequence

from kcx.papers.tables import Table
from kcx.report.contents import Contents
from kcx.report.verdicts import Judgement, Verdict, tally


def qualifiers(judgement: Judgement) -> list[str]:
    """What a reader must know to take a verdict rightly, in a few words each."""
    found = [f"on {' and '.join(judgement.substitute_data)} data"] * bool(judgement.substitute_data)
    if judgement.protocols:
        found.append("with the paper's leak" if judgement.protocol == "paper" else "without the paper's leak")
    for protocol, verdict in judgement.changes(judgement.protocols).items():
        found.append(f"{verdict} {'with' if protocol == 'paper' else 'without'} it")
    return found + ["depends on the reading"] * bool(judgement.changes(judgement.readings))


def verdict_title(contents: Contents) -> str:
    return f"Claims of {contents.results.paper.name}: {tally(each.verdict for each in contents.judgements)}"


def verdict_lines(contents: Contents) -> list[tuple[Verdict, str]]:
    """Each claim that was run, with its qualifiers."""
    lines = []
    for judgement in contents.judgements:
        if judgement.verdict != Verdict.NOT_RUN:
            notes = "; ".join(qualifiers(judgement))
            lines.append((judgement.verdict, judgement.claim.text + f" ({notes})" * bool(notes)))
    return lines


def overview_table(reports: Sequence[Contents]) -> Table:
    rows = [
        [
            contents.results.paper.name,
            *(sum(each.verdict == v for each in contents.judgements) for v in Verdict),
        ]
        for contents in reports
    ]
    return Table("overview", "Claims by paper", ["Paper", *(v.capitalize() for v in Verdict)], rows)
