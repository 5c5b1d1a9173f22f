"""The short account of the verdicts that ends a run."""

from collections.abc import Sequence

from kcx.papers.tables import Entry, Table
from kcx.report.contents import Contents
from kcx.report.findings import is_published_figure
from kcx.report.statistics import FEWEST_SEEDS
from kcx.report.verdicts import Judgement, Verdict, tally


def qualifiers(judgement: Judgement) -> list[str]:
    """What a reader must know to take a verdict rightly, in a few words each."""
    found = _why_inconclusive(judgement) if judgement.verdict == Verdict.INCONCLUSIVE else []
    if judgement.substitute_data:
        found.append(
            "partly " * ("real" in judgement.data) + f"on {' and '.join(judgement.substitute_data)} data"
        )
    if judgement.protocols:
        found.append("with the paper's leak" if judgement.protocol == "paper" else "without the paper's leak")
    for protocol, verdict in judgement.changes(judgement.protocols).items():
        found.append(f"{verdict} {'with' if protocol == 'paper' else 'without'} the leak")
    # A reading that reverses the verdict matters more than one that only leaves it open.
    changed = set(judgement.changes(judgement.readings).values())
    if others := [verdict for verdict in Verdict if verdict in (changed - {Verdict.INCONCLUSIVE} or changed)]:
        found.append(f"{' or '.join(others)} under another reading")
    return found


def _why_inconclusive(judgement: Judgement) -> list[str]:
    run = [check for check in judgement.checks if check.verdict != Verdict.NOT_RUN]
    if all(check.finding.n < FEWEST_SEEDS for check in run):
        return [f"fewer than {FEWEST_SEEDS} seeds to go on"]
    if judgement.substitute_data and all(map(is_published_figure, judgement.claim.checks)):
        return ["a published figure needs the paper's own data"]
    held = sum(check.verdict == Verdict.REPRODUCED for check in run)
    found = [f"{held} of {len(judgement.checks)} checks reproduced"] * bool(held)
    return found + ["partly run"] * (len(run) < len(judgement.checks))


def verdict_summary(contents: Contents) -> tuple[str, list[tuple[Verdict, str]]]:
    """A heading, and a line for each claim that was run. What is true of all goes in the heading."""
    judged = [each for each in contents.judgements if each.verdict != Verdict.NOT_RUN]
    notes = list(map(qualifiers, judged))
    shared = [note for note in notes[0] if all(note in each for each in notes)] if len(notes) > 1 else []

    def noted(text: str, notes: list[str], lead: str = "") -> str:
        return text.removesuffix(".") + f" ({lead}{'; '.join(notes)})" * bool(notes)

    title = f"Claims of {contents.results.paper.name}: {tally(each.verdict for each in contents.judgements)}"
    return noted(title, shared, "each: "), [
        (each.verdict, noted(each.claim.text, [note for note in own if note not in shared]))
        for each, own in zip(judged, notes, strict=True)
    ]


def overview_table(reports: Sequence[Contents]) -> Table:
    rows: list[list[Entry]] = [
        [
            contents.results.paper.name,
            *(sum(each.verdict == v for each in contents.judgements) for v in Verdict),
        ]
        for contents in reports
    ]
    return Table("overview", "Claims by paper", ["Paper", *(v.capitalize() for v in Verdict)], rows)
