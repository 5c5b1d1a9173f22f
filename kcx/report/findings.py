"""What the trials say about one check of a claim, before any correction for the other checks."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from statistics import median

from kcx.papers.claims import AboutEqual, Below, Check, Matches, NotAbove, Series, Steadier, Widens, Within
from kcx.papers.results import Cell, Results
from kcx.papers.summaries import dataset_label
from kcx.report import statistics as stats
from kcx.report.statistics import FEWEST_SEEDS, Estimate, Paired

# Shares of a figure: within the first it is the same figure, within the second about equal.
SAME = 0.01
ABOUT_EQUAL = 0.05
# Seed noise beyond this share of a figure would let almost any mean match it.
_MOST_NOISE = 0.25

_ABBREVIATIONS = {"ari", "auc", "mse", "nmi", "r", "sse"}


@dataclass(frozen=True)
class Finding:
    """`holds` is the way the evidence points, and `p` how surely. It is None if no test applies."""

    measured: str
    n: int = 0
    holds: bool | None = None
    p: float = 1.0
    test: str = ""
    effect: float | None = None
    effect_is: str = ""
    interval: tuple[float, float] | None = None
    tolerance: float | None = None


def figure(value: float) -> str:
    return f"{value:.0f}" if 1e4 <= abs(value) < 1e6 else f"{value:z.4g}"


def series_of(check: Check) -> tuple[Series, ...]:
    match check:
        case Matches() | Within():
            return (check.series,)
        case Below():
            return check.lower, check.higher
        case NotAbove() | AboutEqual():
            return check.first, check.second
        case Steadier():
            return *check.first, *check.second
        case Widens():
            return *series_of(check.small), *series_of(check.large)


def is_published_figure(check: Check) -> bool:
    return isinstance(check, Matches | Within) or (isinstance(check, Below) and check.by is not None)


def tolerance(published: str, deviation: float, runs: int) -> float:
    """The largest of the figure's rounding, 1% of it, and the noise in a mean of the paper's `runs`.

    >>> tolerance("0.8", 0.0, 20), tolerance("200.0", 0.0, 20), tolerance("200.0", 10.0, 25)
    (0.05, 2.0, 4.0)
    """
    rounding = 10.0 ** int(Decimal(published).as_tuple().exponent) / 2
    return max(rounding, SAME * abs(float(published)), 2 * deviation / math.sqrt(runs))


def _decide(finding: Finding, p_holds: float, p_fails: float) -> Finding:
    # A gap can be both sure and negligible. It is then still a gap.
    holds = p_holds < stats.LEVEL or p_holds < p_fails
    return replace(finding, holds=holds, p=p_holds if holds else p_fails)


def _with_effect(finding: Finding, found: Estimate, effect_is: str, *, logarithmic: bool = False) -> Finding:
    values = found.mean, *found.interval
    effect, low, high = (math.exp(min(value, 700)) for value in values) if logarithmic else values
    return replace(finding, effect=effect, effect_is=effect_is, interval=(low, high))


def _too_few(measured: str, n: int) -> Finding:
    seeds = "no seed gives" if n == 0 else "one seed gives" if n == 1 else f"{n} seeds give"
    return Finding(f"{measured}; {seeds} a value, and a verdict needs {FEWEST_SEEDS}", n)


class Examiner:
    """Examines checks on the cells that `cell_of` picks."""

    def __init__(self, results: Results, cell_of: Callable[[Series], Cell]) -> None:
        self.results, self.cell_of = results, cell_of

    def examine(self, check: Check) -> Finding:
        match check:
            case Matches() | Within():
                return self._single(check)
            case Steadier():
                return self._steadier(check)
            case Widens():
                return self._widens(check)
            case _:
                return self._pair(check)

    def _aligned(self, series: Sequence[Series]) -> list[list[float]]:
        """Each series' values on the seeds that all of them have."""
        by_seed = [self.cell_of(each).values(each.metric) for each in series]
        seeds = [seed for seed in by_seed[0] if all(seed in values for values in by_seed)]
        return [[values[seed] for seed in seeds] for values in by_seed]

    def _overlap(self, series: Sequence[Series]) -> float:
        return stats.split_overlap(map(self.cell_of, series))

    def _means(self, series: Sequence[Series], columns: Sequence[Sequence[float]]) -> str:
        """Such as "accuracy on iris (m=2): FCM 0.89 against KFCM 0.9". What all share is said once."""
        metrics = {each.metric for each in series}
        datasets = {each.dataset for each in series}
        common = {k: v for k, v in series[0].params.items() if all(s.params.get(k) == v for s in series)}
        parts = []
        for each, values in zip(series, columns, strict=True):
            own = {name: value for name, value in each.params.items() if name not in common}
            words = [replace(self.cell_of(each), variant=own).title]
            words += [metric_words(each.metric)] * (len(metrics) > 1)
            words += [f"on {dataset_label(self.results, each.dataset)}"] * (len(datasets) > 1)
            parts.append(" ".join(words + ([figure(stats.mean(values))] if values else [])))
        head = [metric_words(series[0].metric)] * (len(metrics) == 1)
        head += [f"on {dataset_label(self.results, series[0].dataset)}"] * (len(datasets) == 1)
        head += ["with " + ", ".join(f"{name}={value}" for name, value in common.items())] * bool(common)
        return f"{' '.join(head)}: {' against '.join(parts)}".removeprefix(": ")

    def _against_published(
        self, finding: Finding, series: Series, values: Sequence[float], published: str
    ) -> Finding:
        experiment = self.results.paper.experiment(series.experiment)
        runs = experiment.n_seeds if experiment else len(values)
        allowed = tolerance(published, stats.deviation(values), runs)
        low, high = float(published) - allowed, float(published) + allowed
        found = stats.estimate(values, self._overlap([series]))
        finding = replace(
            finding, measured=f"{finding.measured} (tolerance {allowed:.2g})", tolerance=allowed
        )
        inside = low <= found.mean <= high
        if inside and allowed > max(tolerance(published, 0.0, runs), _MOST_NOISE * abs(float(published))):
            return replace(finding, measured=f"{finding.measured}; the seeds vary too much to confirm it")
        return _decide(finding, float(not inside), found.p_outside(low, high))

    def _single(self, check: Matches | Within) -> Finding:
        series = [check.series]
        (values,) = self._aligned(series)
        stated = check.published if isinstance(check, Matches) else _range(check)
        finding = Finding(f"{self._means(series, [values])}, published {stated}", len(values))
        if len(values) < FEWEST_SEEDS:
            return _too_few(finding.measured, len(values))
        if not all(map(math.isfinite, values)):
            holds = isinstance(check, Within) and check.low <= min(values) <= max(values) <= check.high
            return replace(finding, holds=holds, p=0.0, test="infinite mean")
        overlap = self._overlap(series)
        found = stats.estimate(values, overlap)
        test = "corrected resampled t-test" if overlap else "t-test"
        finding = _with_effect(replace(finding, test=test), found, "mean")
        if isinstance(check, Matches):
            return self._against_published(finding, check.series, values, check.published)
        return _decide(finding, found.p_inside(check.low, check.high), found.p_outside(check.low, check.high))

    def _pair(self, check: Below | NotAbove | AboutEqual) -> Finding:
        series = series_of(check)
        first, second = self._aligned(series)
        by = check.by if isinstance(check, Below) else None
        measured = self._means(series, [first, second]) + (f", published difference -{by}" if by else "")
        if len(first) < FEWEST_SEEDS:
            return _too_few(measured, len(first))
        paired = stats.compare(first, second, self._overlap(series), ratios=by is None)
        finding = _described(measured, len(first), paired, count=by is None)
        if by is not None:
            gaps = list(map(stats.gap, second, first))
            return self._against_published(finding, series[0], gaps, by) if paired.shift else finding
        if isinstance(check, Below):
            return _lower(finding, paired)
        if paired.shift is None:
            p_holds = paired.p_lower if isinstance(check, NotAbove) else 1.0
            p_fails = min(paired.p_higher, 1.0 if isinstance(check, NotAbove) else paired.p_lower)
            return _decide(finding, 0.0 if paired.tied else p_holds, p_fails)
        high = ABOUT_EQUAL * paired.size
        low = -high if isinstance(check, AboutEqual) else -math.inf
        finding = replace(finding, tolerance=high)
        return _decide(finding, paired.shift.p_inside(low, high), paired.shift.p_outside(low, high))

    def _side(self, series: Sequence[Series]) -> str:
        first, *more = dict.fromkeys(each.dataset for each in series)
        place = f"{len(more) + 1} datasets" if more else dataset_label(self.results, first)
        return f"{self.cell_of(series[0]).label} on {place}"

    def _steadier(self, check: Steadier) -> Finding:
        """Brown and Forsythe's test, paired: each seed's distance from the median, averaged over series."""
        series = series_of(check)
        columns = self._aligned(series)
        n, n_first = len(columns[0]), len(check.first)
        names = [self._side(side) for side in (check.first, check.second)]
        subject = f"mean distance of {metric_words(series[0].metric)} from its median"
        if n < FEWEST_SEEDS:
            return _too_few(f"{subject}: {' against '.join(names)}", n)
        centres = map(median, columns)
        distances = [[abs(stats.gap(v, c)) for v in vs] for vs, c in zip(columns, centres, strict=True)]
        first, second = (
            [stats.mean(seed) for seed in zip(*side, strict=True)]
            for side in (distances[:n_first], distances[n_first:])
        )
        paired = stats.compare(first, second, self._overlap(series), ratios=False)
        means = (
            f"{figure(stats.mean(first))} for {names[0]} against {figure(stats.mean(second))} for {names[1]}"
        )
        return _lower(_described(f"{subject}: {means}", n, paired, count=False), paired)

    def _widens(self, check: Widens) -> Finding:
        """The two pairs need not have values on the same seeds, so each is estimated on its own."""
        texts, logs, overlaps = [], [], []
        for pair in (check.small, check.large):
            series = series_of(pair)
            lower, higher = self._aligned(series)
            texts.append(self._means(series, [lower, higher]))
            usable = [
                (a, b) for a, b in zip(lower, higher, strict=True) if 0 < min(a, b) <= max(a, b) < math.inf
            ]
            logs.append([stats.gap(a, b) and math.log(b) - math.log(a) for a, b in usable])
            overlaps.append(self._overlap(series))
        measured, n = "; ".join(texts), min(map(len, logs))
        if n < FEWEST_SEEDS:
            return _too_few(measured, n)
        small, large = map(stats.estimate, logs, overlaps)
        growth = stats.difference(large, small)
        finding = Finding(measured, n, test="Welch's t-test on logarithms")
        finding = _with_effect(finding, growth, "growth of the ratio", logarithmic=True)
        return _decide(finding, growth.p_above(stats.TIE), growth.p_below(SAME))


def _described(measured: str, n: int, paired: Paired, *, count: bool) -> Finding:
    if paired.tied:
        measured += "; tied on every seed"
    elif count:
        side, seeds = ("lower", paired.below) if paired.below >= paired.above else ("higher", paired.above)
        measured += f"; the first is {side} on {seeds} of {n} seeds"
    finding = Finding(measured, n, test=paired.test)
    if paired.shift is None:
        return finding
    effect_is = "ratio" if paired.logarithmic else "difference"
    return _with_effect(finding, paired.shift, effect_is, logarithmic=paired.logarithmic)


def _lower(finding: Finding, paired: Paired) -> Finding:
    """Being lower fails when the first is higher, tied, or surely not lower by as much as 1%."""
    p_fails = paired.shift.p_above(-SAME * paired.size) if paired.shift else paired.p_higher
    return _decide(finding, paired.p_lower, 0.0 if paired.tied else p_fails)


def _range(check: Within) -> str:
    if math.isinf(check.low):
        return f"at most {figure(check.high)}"
    return f"at least {figure(check.low)}" if math.isinf(check.high) else f"{check.low:g} to {check.high:g}"


def metric_words(metric: str) -> str:
    return " ".join(word.upper() if word in _ABBREVIATIONS else word for word in metric.split("_"))
