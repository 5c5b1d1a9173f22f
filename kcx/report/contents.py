"""Gather what a report shows. A table, claim or figure that raises is reported, and the rest goes on."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pkgutil import resolve_name
from typing import TypeVar

from kcx.common.names import file_stem, printable
from kcx.papers.presentation import Plot, Presentation
from kcx.papers.results import Results
from kcx.papers.tables import Table
from kcx.report.comparison import comparison_tables, plain_tables, trouble_tables
from kcx.report.layout import text_columns
from kcx.report.verdicts import Judge, Judgement, Verdict

Named = TypeVar("Named", Table, Plot)


@cache
def _warn_once(message: str) -> None:
    logging.getLogger("kcx").warning("warning: %s", printable(message))


@dataclass
class Contents:
    results: Results
    presentation: Presentation = field(default_factory=lambda: Presentation(plain_tables))
    tables: list[Table] = field(default_factory=list)
    judgements: list[Judgement] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @contextmanager
    def attempt(self, what: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            problem = f"{self.results.paper.name}: {what} could not be made: {type(error).__name__}: {error}"
            self.problems.append(problem)
            _warn_once(problem)

    def collect(self, what: str, *makers: Callable[[Results], Iterable[Named]]) -> list[Named]:
        """All that the makers yield before they raise, under names that are safe and distinct as files."""
        found: dict[str, Named] = {}
        for make in makers:
            with self.attempt(what):
                for item in make(self.results):
                    name = file_stem(item.name)
                    if name.casefold() in found:
                        name += f"-{len(found) + 1}"
                    found[name.casefold()] = replace(item, name=name)
        return list(found.values())


def gather(results: Results) -> Contents:
    """A paper's tables and verdicts."""
    contents = Contents(results)
    if results.paper.presentation:
        with contents.attempt("the paper's presentation"):
            contents.presentation = resolve_name(results.paper.presentation)

    def fallback(results: Results) -> Iterable[Table]:
        return plain_tables(results) if contents.problems and papers_tables is not plain_tables else ()

    papers_tables = contents.presentation.tables
    for table in contents.collect("a table", papers_tables, fallback, comparison_tables, trouble_tables):
        with contents.attempt(f"table {table.name}"):
            if table.rows and text_columns(table, blank_repeats=False):
                contents.tables.append(table)

    judge = Judge(results)
    for claim in contents.presentation.claims:
        with contents.attempt(f"the verdict on {claim.id}"):
            judgement = judge.judge(claim)
            if claim.explain and judgement.verdict != Verdict.NOT_RUN:
                with contents.attempt(f"the explanation of {claim.id}"):
                    judgement = replace(judgement, explanation=claim.explain(results))
            contents.judgements.append(judgement)
    return contents
