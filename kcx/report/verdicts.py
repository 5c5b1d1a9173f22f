"""Judge a paper's claims from stored trials. docs/verdicts.md gives the rules."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any

from kcx.papers.claims import Check, Claim, Series
from kcx.papers.results import Cell, Results
from kcx.report.findings import Examiner, Finding, figure, is_published_figure, series_of
from kcx.report.statistics import LEVEL, holm
from kcx.report.tidy import json_number


class Verdict(StrEnum):
    REPRODUCED = "reproduced"
    NOT_REPRODUCED = "not reproduced"
    INCONCLUSIVE = "inconclusive"
    NOT_RUN = "not run"


@dataclass(frozen=True)
class JudgedCheck:
    verdict: Verdict
    finding: Finding  # its p has Holm's correction

    @property
    def effect(self) -> str:
        """Such as "difference 0.02, 95% interval 0.01 to 0.03"."""
        found = self.finding
        if found.effect is None or found.interval is None or found.interval == (0, 0):
            return ""
        low, high = map(figure, found.interval)
        interval = "no spread over seeds" if low == high else f"95% interval {low} to {high}"
        return (
            interval if found.effect_is == "mean" else f"{found.effect_is} {figure(found.effect)}, {interval}"
        )

    def __str__(self) -> str:
        found = self.finding
        text = "; ".join(filter(None, [found.measured, self.effect]))
        undecided = self.verdict == Verdict.INCONCLUSIVE and found.holds is not None
        return text + f" (n={found.n}{f', corrected p={found.p:.2g}' * undecided})" * bool(found.test)

    def as_json(self) -> dict[str, Any]:
        found = {name: json_number(value) for name, value in asdict(self.finding).items()}
        del found["holds"]
        found["interval"] = found["interval"] and list(map(json_number, found["interval"]))
        return {"verdict": self.verdict, **found, "p": found["p"] if found["test"] else None}


@dataclass(frozen=True)
class Judgement:
    claim: Claim
    verdict: Verdict
    checks: list[JudgedCheck]
    protocol: str | None = None
    data: list[str] = field(default_factory=list)  # the origins of the datasets that it rests on
    protocols: dict[str, Verdict] = field(default_factory=dict)  # empty if the experiment has no leak
    readings: dict[str, Verdict] = field(default_factory=dict)
    explanation: str = ""

    @property
    def deciding(self) -> JudgedCheck:
        """The check to quote: the surest that failed, or else the least sure that shares the verdict."""
        alike = [check for check in self.checks if check.verdict == self.verdict] or self.checks
        pick = min if self.verdict == Verdict.NOT_REPRODUCED else max
        return pick(alike, key=lambda check: check.finding.p)

    @property
    def evidence(self) -> str:
        if len(self.checks) == 1 or self.verdict == Verdict.NOT_RUN:
            return _sentence(str(self.deciding))
        counts = tally(check.verdict for check in self.checks)
        needed = f" ({_needed(self.claim, self.checks)} must hold)" * (self.claim.share < 1)
        return f"Of {len(self.checks)} checks{needed}: {counts}. For example, {self.deciding}."

    @property
    def substitute_data(self) -> list[str]:
        return [origin for origin in self.data if origin != "real"]

    def changes(self, others: dict[str, Verdict]) -> dict[str, Verdict]:
        return {name: each for name, each in others.items() if each not in (self.verdict, Verdict.NOT_RUN)}

    def as_json(self) -> dict[str, Any]:
        deciding = self.deciding.as_json()
        return {
            "id": self.claim.id,
            "claim": self.claim.text,
            "verdict": self.verdict,
            "evidence": " ".join(filter(None, [self.evidence, self.explanation])),
            **{name: deciding[name] for name in ("effect", "effect_is", "interval", "n")},
            "data": ", ".join(self.substitute_data or self.data) or None,
            "caveat": self.claim.caveat,
            "protocol": self.protocol,
            "protocols": self.protocols,
            "changes_with_protocol": bool(self.changes(self.protocols)),
            "readings": self.readings,
            "changes_with_reading": bool(self.changes(self.readings)),
            "checks": [check.as_json() for check in self.checks],
        }


def tally(verdicts: Iterable[Verdict]) -> str:
    counts = Counter(verdicts)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict])


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."


def _needed(claim: Claim, checks: Sequence[object]) -> int:
    return math.ceil(round(claim.share * len(checks), 9))


def _n_not_run(checks: Sequence[JudgedCheck]) -> int:
    return sum(check.verdict == Verdict.NOT_RUN for check in checks)


def _combine(claim: Claim, checks: Sequence[JudgedCheck]) -> Verdict:
    counts, needed = Counter(check.verdict for check in checks), _needed(claim, checks)
    if counts[Verdict.NOT_RUN] == len(checks):
        return Verdict.NOT_RUN
    if counts[Verdict.REPRODUCED] >= needed:
        return Verdict.REPRODUCED
    if counts[Verdict.NOT_REPRODUCED] > len(checks) - needed:
        return Verdict.NOT_REPRODUCED
    return Verdict.INCONCLUSIVE


class Judge:
    """Judges claims on the cells that have the paper's own data, options and presets."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.cells: dict[tuple[str, str, str], list[Cell]] = {}
        for cell in results:
            if cell.trials:
                self.cells.setdefault((cell.experiment, cell.dataset, cell.method), []).append(cell)

    def judge(self, claim: Claim) -> Judgement:
        series = [each for check in claim.checks for each in series_of(check)]
        leaks = any(map(self._leaks, series))
        judged = {name: self._checks(claim.checks, name) for name in (["paper"] * leaks + ["clean"])}
        # The paper's protocol wins, unless more of the claim was run under the other.
        protocol = min(judged, key=lambda name: _n_not_run(judged[name]))
        verdict = _combine(claim, judged[protocol])
        if verdict == Verdict.NOT_RUN:
            return Judgement(claim, verdict, judged[protocol])

        def alternative(checks: list[JudgedCheck]) -> Verdict:
            """Trials that only the alternative lacks are no evidence that it changes the verdict."""
            other = _combine(claim, checks)
            lacking = _n_not_run(checks) > _n_not_run(judged[protocol])
            return Verdict.NOT_RUN if lacking and other == Verdict.INCONCLUSIVE else other

        cells = [cell for each in series if (cell := self._cell(each, protocol))]
        return Judgement(
            claim,
            verdict,
            judged[protocol],
            protocol if leaks else cells[0].protocol,
            sorted({self.results.datasets[cell.dataset].origin for cell in cells}),
            {name: alternative(checks) for name, checks in judged.items() if leaks},
            {name: alternative(self._checks(each, protocol)) for name, each in claim.readings.items()},
        )

    def _leaks(self, series: Series) -> bool:
        experiment = self.results.paper.experiment(series.experiment)
        return bool(experiment and experiment.leak)

    def _cell(self, series: Series, protocol: str) -> Cell | None:
        """Where an experiment has no leak the two protocols are one, and either will do."""
        cells = [
            cell
            for cell in self.cells.get((series.experiment, series.dataset, series.method), ())
            if (cell.protocol == protocol or not self._leaks(series))
            and self.results.is_papers_own(cell, series.params)
        ]
        return max(cells, key=lambda cell: len(cell.trials), default=None)

    def _finding(self, check: Check, protocol: str) -> Finding | Series:
        """The check's finding, or a series that it needs and that has no trials."""
        cells: dict[int, Cell] = {}
        for series in series_of(check):
            if (cell := self._cell(series, protocol)) is None:
                return series
            cells[id(series)] = cell
        finding = Examiner(self.results, lambda series: cells[id(series)]).examine(check)
        if failed := sum(len(cell.trials) - len(cell.finished) for cell in cells.values()):
            finding = replace(finding, measured=f"{finding.measured}; failed trials left out: {failed}")
        origins = sorted({self.results.datasets[cell.dataset].origin for cell in cells.values()} - {"real"})
        if origins and is_published_figure(check):
            reason = f"{' and '.join(origins)} data can neither confirm nor refute a published figure"
            return replace(finding, measured=f"{finding.measured}; {reason}", holds=None, p=1.0)
        return finding

    def _checks(self, checks: Sequence[Check], protocol: str) -> list[JudgedCheck]:
        found = [self._finding(check, protocol) for check in checks]
        tests = [each.p for each in found if isinstance(each, Finding) and each.holds is not None]
        adjusted = iter(holm(tests))
        judged = []
        for each in found:
            if isinstance(each, Series):
                absent = f"no trials of {each.method} on {each.dataset} with the paper's settings"
                judged.append(JudgedCheck(Verdict.NOT_RUN, Finding(absent)))
            elif each.holds is None:
                judged.append(JudgedCheck(Verdict.INCONCLUSIVE, each))
            else:
                p = next(adjusted)
                sure = Verdict.REPRODUCED if each.holds else Verdict.NOT_REPRODUCED
                judged.append(JudgedCheck(sure if p < LEVEL else Verdict.INCONCLUSIVE, replace(each, p=p)))
        return judged
