"""Weighted least squares, summed a tile of rows at a time.

`columns` has shape (q + 1, rows): a column of ones, q - 1 whitened inputs, then y. A line is its q
coefficients, and its `moments` (q, q + 1) are XᵀDX, upper triangle only, with XᵀDy as the last column.
"""

import math

import numpy as np

from kcx.methods.core.arrays import Floats
from kcx.methods.core.compile import kernel

TILE = 256
# The ridge, as shares of an input's variance and of its mean square among a line's own rows.
_RIDGE = 1e-10
_RIDGE_FLOOR = 1e-13


@kernel
def fill_errors(errors: Floats, columns: Floats, start: int, line: Floats) -> None:
    """Eq. 2: the squared residuals of `len(errors)` rows from `start`."""
    q, stop = len(line), start + len(errors)
    y, level = columns[q, start:stop], line[0]
    for k in range(len(errors)):
        errors[k] = y[k] - level
    for h in range(1, q - 3, 4):
        a, b = columns[h, start:stop], columns[h + 1, start:stop]
        c, d = columns[h + 2, start:stop], columns[h + 3, start:stop]
        slope_a, slope_b, slope_c, slope_d = line[h], line[h + 1], line[h + 2], line[h + 3]
        for k in range(len(errors)):
            errors[k] -= slope_a * a[k] + slope_b * b[k] + slope_c * c[k] + slope_d * d[k]
    for h in range(q - (q - 1) % 4, q):
        a, slope_a = columns[h, start:stop], line[h]
        for k in range(len(errors)):
            errors[k] -= slope_a * a[k]
    for k in range(len(errors)):
        errors[k] *= errors[k]


@kernel
def add_moments(moments: Floats, columns: Floats, start: int, weights: Floats) -> None:
    """Add the weighted products of `len(weights)` rows from `start`.

    A block of two columns by three shares its loads. At the edge a block repeats the last column.
    """
    q, stop = len(moments), start + len(weights)
    for g in range(0, q, 2):
        upper, lower = columns[g, start:stop], columns[g + 1, start:stop]
        for h in range(g, q + 1, 3):
            a, b = columns[h, start:stop], columns[min(h + 1, q), start:stop]
            c = columns[min(h + 2, q), start:stop]
            upper_a = upper_b = upper_c = lower_a = lower_b = lower_c = 0.0
            for k in range(len(weights)):
                first, second = weights[k] * upper[k], weights[k] * lower[k]
                upper_a += first * a[k]
                upper_b += first * b[k]
                upper_c += first * c[k]
                lower_a += second * a[k]
                lower_b += second * b[k]
                lower_c += second * c[k]
            sums = (upper_a, upper_b, upper_c, lower_a, lower_b, lower_c)
            for down in range(min(2, q - g)):
                for across in range(min(3, q + 1 - h)):
                    moments[g + down, h + across] += sums[3 * down + across]


@kernel
def solve_line(line: Floats, moments: Floats) -> None:
    """Eq. 5: β = (XᵀDX)⁻¹ XᵀDy, by Cholesky's method. A line with no weight stays as it is.

    A faint ridge holds at zero the slopes that the line's rows leave open. A second solve, for what
    the first left over, takes its bias out of the others.
    """
    q, weight = len(line), moments[0, 0]
    if not weight > 1e-280:
        return
    factor, ridge, step = np.empty((q, q)), np.empty(q), np.empty(q)
    for g in range(q):
        square = moments[g, g] / weight
        variance = max(square - (moments[0, g] / weight) ** 2, 0.0)
        ridge[g] = _RIDGE * variance + _RIDGE_FLOOR * square + 1e-26 if g else 0.0
        for h in range(g + 1):
            rest = moments[h, g] / weight
            for j in range(h):
                rest -= factor[g, j] * factor[h, j]
            # The diagonal is stored as its reciprocal.
            factor[g, h] = rest * factor[h, h] if h < g else 1.0 / math.sqrt(max(rest, 0.0) + ridge[g])
        line[g], step[g] = 0.0, moments[g, q] / weight
    for _ in range(2):
        for g in range(q):
            rest = step[g]
            for h in range(g):
                rest -= factor[g, h] * step[h]
            step[g] = rest * factor[g, g]
        for g in range(q - 1, -1, -1):
            rest = step[g]
            for h in range(g + 1, q):
                rest -= factor[h, g] * step[h]
            step[g] = rest * factor[g, g]
        for g in range(q):
            line[g] += step[g]
            step[g] *= ridge[g]
