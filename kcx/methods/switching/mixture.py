"""The model that judges a set of lines: each has its own share of the rows and its own noise.

FCRM's objective cannot do so. It falls more when a large regime is split in two than when a small one
is found, it falls with every added line, and one far row outweighs all the others.

Noise follows Student's t with 7 degrees of freedom, whose density needs no exponential. Outliers have one
constant density however far out they lie, so a line gains no more from them than from any other row.
A mixture is an array with a row for each line: its q coefficients, its squared scale and its share.
"""

import math

import numpy as np

from kcx.methods.core.arrays import Floats
from kcx.methods.core.compile import inlined, kernel
from kcx.methods.core.elementary import log
from kcx.methods.switching.least_squares import TILE, add_moments, fill_errors, solve_line

VARIANCE, SHARE = -2, -1
_FREEDOM = 7.0
_T_PEAK = math.gamma(4) / (math.gamma(3.5) * math.sqrt(_FREEDOM * math.pi))
# In scaled units, where the bulk of y spans 2.
_OUTLIER_DENSITY = 0.2
# No line's variance falls below this share of the typical one: a few rows that happen to align are no regime.
_NARROWEST = 0.01


@inlined
def _closeness(error: float, variance: float) -> float:
    """1 / (1 + z² / 7). The density of t is its fourth power."""
    return _FREEDOM * variance / (_FREEDOM * variance + error)


@kernel
def improve(
    mixture: Floats, columns: Floats, densities: Floats, trim: float, floor: float, steps: int, tol: float
) -> tuple[float, float]:
    """Take EM steps in place, until one gains less than `tol` in log-likelihood.

    Returns the log-likelihood, plain and classified. `densities` receives each row's density.
    Outliers' share is at most `trim`, and variances are at least `floor`.
    """
    n_lines, q, n_rows = len(mixture), len(columns) - 1, columns.shape[1]
    errors, closeness = np.empty((n_lines, TILE)), np.empty((n_lines, TILE))
    parts, inverses, weights = np.empty((n_lines, TILE)), np.empty(TILE), np.empty(TILE)
    before, step, last = -math.inf, 0, False
    while True:
        moments, sums = np.zeros((n_lines, q, q + 1)), np.zeros((n_lines, 2))
        outlying = 1.0
        for i in range(n_lines):
            outlying -= mixture[i, SHARE]
        background = min(max(outlying, 0.01 * trim), trim) * _OUTLIER_DENSITY + 1e-100
        likelihood = classified = 0.0
        for start in range(0, n_rows, TILE):
            total = densities[start : start + TILE]
            size = len(total)
            for k in range(size):
                total[k] = background
            for i in range(n_lines):
                fill_errors(errors[i, :size], columns, start, mixture[i, :q])
                variance = mixture[i, VARIANCE]
                height = _T_PEAK * mixture[i, SHARE] / math.sqrt(variance)
                for k in range(size):
                    close = _closeness(errors[i, k], variance)
                    part = height * (close * close) ** 2
                    closeness[i, k], parts[i, k] = close, part
                    total[k] += part
            for k in range(size):
                likelihood += log(total[k])
                inverses[k] = 1.0 / total[k]
            if last:
                classified += _classified_likelihood(parts, background, inverses[:size])
                continue
            for i in range(n_lines):
                rows = squares = 0.0
                for k in range(size):
                    belonging = parts[i, k] * inverses[k]
                    weights[k] = belonging * closeness[i, k]
                    rows += belonging
                    squares += weights[k] * min(errors[i, k], 1e300)
                sums[i, 0] += rows
                sums[i, 1] += squares
                add_moments(moments[i], columns, start, weights[:size])
        if last:
            return likelihood, classified
        _maximise(mixture, moments, sums, n_rows, trim, floor)
        step += 1
        before, last = likelihood, step >= steps or abs(likelihood - before) < tol


@kernel
def _classified_likelihood(parts: Floats, background: float, inverses: Floats) -> float:
    """The log-likelihood less the entropy of the rows' sources, which is large where lines overlap."""
    likelihood, outlying = 0.0, background * math.log(background)
    for k in range(len(inverses)):
        likelihood += outlying * inverses[k]
    for i in range(len(parts)):
        for k in range(len(inverses)):
            likelihood += parts[i, k] * inverses[k] * log(parts[i, k])
    return likelihood


@kernel
def _maximise(mixture: Floats, moments: Floats, sums: Floats, n_rows: int, trim: float, floor: float) -> None:
    """The M step. `sums` holds each line's rows and its weighted squared residuals."""
    q = moments.shape[1]
    explained, typical = 1e-300, 0.0
    for i in range(len(mixture)):
        explained += sums[i, 0]
        typical += sums[i, 0] * math.log(mixture[i, VARIANCE])
    typical = math.exp(typical / explained)
    for i in range(len(mixture)):
        rows, squares = sums[i, 0], sums[i, 1] * (_FREEDOM + 1.0) / _FREEDOM
        solve_line(mixture[i, :q], moments[i])
        # A line fits q rows for free, so they say nothing of its noise. One typical row is added.
        variance = (squares + typical) / (max(rows - q, 0.0) + 1.0)
        mixture[i, VARIANCE] = min(max(variance, _NARROWEST * typical, floor), 100.0)
        mixture[i, SHARE] = max(rows / explained * max(explained / n_rows, 1.0 - trim), 1e-9)


@kernel
def seed_line(new: Floats, columns: Floats, densities: Floats, draws: Floats) -> None:
    """Give `new` the most promising of the lines through a few rows that the others explain badly.

    Each row of `draws` (tries, q), uniform on [0, 1), picks q rows, with odds of 1 / density. A line is
    judged by how many rows it would take from the others, with the variance and share that `new` holds.
    """
    q, n_rows = draws.shape[1], len(densities)
    cumulative, total = np.empty(n_rows), 0.0
    for k in range(n_rows):
        # Outliers are the worst explained, and must not take all the draws.
        total += 1.0 / max(densities[k], 0.25 * _OUTLIER_DENSITY)
        cumulative[k] = total
    subset, ones, line, errors = np.empty((q + 1, q)), np.empty(q), np.zeros(q), np.empty(n_rows)
    variance, best = new[VARIANCE], -1.0
    height, first = _T_PEAK * new[SHARE] / math.sqrt(variance), len(errors) - n_rows
    for attempt in range(len(draws)):
        for j in range(q):
            low, high, mark = 0, n_rows - 1, draws[attempt, j] * total
            while low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if cumulative[middle] < mark else (low, middle)
            ones[j] = 1.0
            for h in range(q + 1):
                subset[h, j] = columns[h, low]
        moments = np.zeros((q, q + 1))
        add_moments(moments, subset, first, ones)
        solve_line(line, moments)
        fill_errors(errors, columns, first, line)
        taken = 0.0
        for k in range(n_rows):
            close = _closeness(errors[k], variance)
            part = height * (close * close) ** 2
            taken += part / (part + densities[k])
        if taken > best:
            best = taken
            for h in range(q):
                new[h] = line[h]


def fanning(line: Floats, columns: Floats, densities: Floats) -> Floats:
    """The direction of the inputs along which a line's residuals fan out most, as a unit change of slopes.

    Two regimes under one line differ along it. Subsets of rows cannot find that among many inputs,
    because hardly any subset comes from one regime alone.
    """
    q = len(columns) - 1
    errors = np.empty(columns.shape[1])
    fill_errors(errors, columns, 0, line[:q])
    close = 1.0 / (1.0 + errors / (_FREEDOM * line[VARIANCE]))
    belonging = np.square(close * close) / densities
    belonging /= belonging.sum() + 1e-300
    moments = np.zeros((q, q + 1))
    add_moments(moments, columns, 0, belonging * (belonging @ close - close))
    return np.linalg.eigh(moments[1:, 1:q], UPLO="U")[1][:, -1]
