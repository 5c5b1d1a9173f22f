"""Means, intervals and tests over seeds."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from kcx.papers.results import Cell

LEVEL = 0.05
# With two seeds, two equal methods with two outcomes each look constant and apart one time in eight.
FEWEST_SEEDS = 3
# Values that agree to four digits, the most that the papers print, differ by stopping rules and rounding.
TIE = 1e-4
ROUNDING = 1e-12
# Values of one series this far apart have an error that grows with their size, so ratios are compared.
WIDE = 10.0


@dataclass(frozen=True)
class Estimate:
    """A mean with its standard error, which is 0 if all values were the same."""

    mean: float
    error: float
    df: float

    @property
    def interval(self) -> tuple[float, float]:
        from scipy.special import stdtrit

        reach = self.error * float(stdtrit(self.df, 1 - LEVEL / 2)) if self.error else 0.0
        return self.mean - reach, self.mean + reach

    def p_above(self, bound: float) -> float:
        """The two-sided p-value if the mean is above `bound`, and 1 if it is not."""
        from scipy.special import stdtr

        if not self.mean > bound:
            return 1.0
        return 2 * float(stdtr(self.df, (bound - self.mean) / self.error)) if self.error else 0.0

    def p_below(self, bound: float) -> float:
        return Estimate(-self.mean, self.error, self.df).p_above(-bound)

    def p_inside(self, low: float, high: float) -> float:
        """Two one-sided tests. An exact mean on a bound is inside."""
        if not self.error:
            return float(not low <= self.mean <= high)
        return max(self.p_above(low), self.p_below(high))

    def p_outside(self, low: float, high: float) -> float:
        return min(self.p_below(low), self.p_above(high))


def mean(values: Sequence[float]) -> float:
    """The mean, exact for equal values and NaN only if both infinities occur."""
    return values[0] if min(values) == max(values) else sum(value / len(values) for value in values)


def deviation(values: Sequence[float]) -> float:
    """The sample standard deviation of two or more finite values."""
    centre = mean(values)
    return math.hypot(*(value - centre for value in values)) / math.sqrt(len(values) - 1)


def estimate(values: Sequence[float], overlap: float = 0.0) -> Estimate:
    """The mean of finite values. `overlap` is n_test / n_train in Nadeau and Bengio's corrected t-test."""
    return Estimate(mean(values), deviation(values) * math.sqrt(1 / len(values) + overlap), len(values) - 1)


def difference(first: Estimate, second: Estimate) -> Estimate:
    """`first` less `second`, for independent estimates, with Welch's degrees of freedom."""
    error = math.hypot(first.error, second.error)
    df = 1 / sum((each.error / error) ** 4 / each.df for each in (first, second)) if error else math.inf
    return Estimate(first.mean - second.mean, error, df)


def split_overlap(cells: Iterable[Cell]) -> float:
    """n_test / n_train where seeds split one dataset anew, and 0 where they do not."""
    sizes = [trial.metrics for cell in cells for trial in cell.finished]
    ratios = [size["n_test"] / size["n_train"] for size in sizes if size.get("n_train") and "n_test" in size]
    return fmean(ratios) if ratios else 0.0


def gap(first: float, second: float) -> float:
    """`first - second`, and 0 for a tie.

    >>> gap(1 + 1e-12, 1), gap(1e-17, 0), gap(math.inf, math.inf), gap(3e-16, 1e-16) > 0
    (0.0, 0.0, 0.0, True)
    """
    floor = ROUNDING if 0 in (first, second) else 0.0
    return 0.0 if math.isclose(first, second, rel_tol=TIE, abs_tol=floor) else first - second


def spans_magnitudes(*series: Sequence[float]) -> bool:
    return all(min(each) > 0 for each in series) and any(max(each) > WIDE * min(each) for each in series)


def sign_test(above: int, below: int) -> float:
    """The exact two-sided p-value of a count of wins and losses."""
    from scipy.special import bdtr

    return min(1.0, 2 * float(bdtr(min(above, below), above + below, 0.5))) if above + below else 1.0


@dataclass(frozen=True)
class Paired:
    """How one series differs from another on the same seeds."""

    test: str
    above: int  # seeds on which the first is higher
    below: int
    shift: Estimate | None = None  # None where a value is infinite, and only the signs count
    size: float = 1.0  # what a share of the values amounts to, on the shift's scale
    logarithmic: bool = False

    @property
    def p_higher(self) -> float:
        if self.shift:
            return self.shift.p_above(0)
        return sign_test(self.above, self.below) if self.above > self.below else 1.0

    @property
    def p_lower(self) -> float:
        if self.shift:
            return self.shift.p_below(0)
        return sign_test(self.above, self.below) if self.below > self.above else 1.0

    @property
    def tied(self) -> bool:
        return self.above == self.below == 0


def compare(
    first: Sequence[float], second: Sequence[float], overlap: float = 0.0, *, ratios: bool = True
) -> Paired:
    """Compare values that are paired by position. Without `ratios`, the shift is always a difference."""
    gaps = list(map(gap, first, second))
    above, below = sum(each > 0 for each in gaps), sum(each < 0 for each in gaps)
    if not all(map(math.isfinite, [*first, *second, *gaps])):
        return Paired("sign test", above, below)
    test = "corrected resampled t-test" if overlap else "paired t-test"
    if ratios and spans_magnitudes(first, second):
        logs = [each and math.log(a) - math.log(b) for each, a, b in zip(gaps, first, second, strict=True)]
        return Paired(f"{test} on logarithms", above, below, estimate(logs, overlap), logarithmic=True)
    return Paired(test, above, below, estimate(gaps, overlap), max(abs(mean(first)), abs(mean(second))))


def holm(p_values: Sequence[float], family: int | None = None) -> list[float]:
    """Holm's adjusted p-values. `family` also counts tests that are not listed, as if their p were 1.

    >>> holm([0.01, 0.04, 0.03])
    [0.03, 0.06, 0.06]
    """
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, i in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, ((family or len(p_values)) - rank) * p_values[i]))
        adjusted[i] = highest
    return adjusted
