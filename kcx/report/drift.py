"""Has a metric moved beyond seed noise? docs/ci.md gives the rules."""

import math
from collections.abc import Mapping, Sequence
from statistics import median

from scipy.special import comb

from kcx.report import statistics as stats
from kcx.report.statistics import FEWEST_SEEDS, Estimate

# The chance of a false alarm, shared out over all the metrics of one check.
FALSE_ALARMS = 0.01
# A smaller share of the value is put down to another machine's rounding, amplified by a stopping rule.
SMALLEST_MOVE = 1e-3
# The rank test that must back the t-test up, since few metrics are normal.
_RANK_LEVEL = 0.002
# Differences on shared seeds are taken to vary by at least this share of the seed noise.
_PAIRED_NOISE = 0.25
_MOST_EXACT_PAIRS = 2500

BySeed = Mapping[int, float]


def same(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=SMALLEST_MOVE, abs_tol=stats.ROUNDING)


def repeats(new: BySeed, reference: BySeed) -> bool:
    """Whether every new seed is in the reference, with the same value."""
    return all(seed in reference and same(value, reference[seed]) for seed, value in new.items())


def has_moved(new: BySeed, reference: BySeed, level: float) -> bool:
    """Whether `new` differs from a reference of three or more seeds by more than seeds differ."""
    if repeats(new, reference) or same(*(stats.mean(list(each.values())) for each in (new, reference))):
        return False
    scales = _scales(new, reference)
    if _p_paired(*scales[0]) <= level:
        return True
    p_ranks = _p_ranks(list(new.values()), list(reference.values()))
    # Few seeds cannot reach a small p by ranks. They must then all lie beyond the reference's range.
    clear_by_ranks = p_ranks <= max(_RANK_LEVEL, 2.001 / comb(len(new) + len(reference), len(new)))
    return p_ranks <= level or (clear_by_ranks and all(_p_location(*scale) <= level for scale in scales))


def _scales(new: BySeed, reference: BySeed) -> list[tuple[BySeed, BySeed]]:
    """The scales on which the noise may be normal. A positive metric often has a long upper tail."""
    if min(*new.values(), *reference.values()) <= 0:
        return [(new, reference)]
    first, second = ({seed: math.log(value) for seed, value in each.items()} for each in (new, reference))
    return [(new, reference)] * (not stats.spans_magnitudes(list(reference.values()))) + [(first, second)]


def _p_paired(new: BySeed, reference: BySeed) -> float:
    gaps = [value - reference[seed] for seed, value in new.items() if seed in reference]
    if len(gaps) < FEWEST_SEEDS or not all(map(math.isfinite, [*gaps, *reference.values()])):
        return 1.0
    noise = _PAIRED_NOISE * stats.deviation(list(reference.values()))
    error = max(stats.deviation(gaps), noise) / math.sqrt(len(gaps))
    unmoved = all(same(value, reference[seed]) for seed, value in new.items() if seed in reference)
    return 1.0 if unmoved else Estimate(stats.mean(gaps), error, len(gaps) - 1).p_outside(0, 0)


def _p_ranks(new: Sequence[float], reference: Sequence[float]) -> float:
    """Mann and Whitney's test. The exact form ignores ties, which errs towards passing."""
    from scipy.stats import mannwhitneyu

    # Values that differ only by rounding get one rank.
    ranked: dict[float, int] = {}
    rank, start = 0, math.nan
    for value in sorted({*new, *reference}):
        if not same(value, start):
            rank, start = rank + 1, value
        ranked[value] = rank
    method = "exact" if len(new) * len(reference) <= _MOST_EXACT_PAIRS else "asymptotic"
    return float(mannwhitneyu([ranked[v] for v in new], [ranked[v] for v in reference], method=method).pvalue)


def _p_location(new: BySeed, reference: BySeed) -> float:
    """A t-test with the reference's noise alone, which a run that blows up cannot inflate."""
    finite = [value for value in reference.values() if math.isfinite(value)]
    if len(finite) < FEWEST_SEEDS:
        return 0.0  # there is no noise to measure, so the ranks decide
    error = stats.deviation(finite) * math.sqrt(1 / len(new) + 1 / len(finite))
    return Estimate(median(new.values()) - stats.mean(finite), error, len(finite) - 1).p_outside(0, 0)
