"""Sequential minimal optimisation of the SVDD dual (eq. 5), compiled.

It minimises a'Ka / 2 - a'diag(K) / 2 subject to sum(a) = 1 and 0 <= a <= upper, and keeps the gradient
g = Ka - diag(K) / 2. The lower a row's gradient, the farther it is from the centre. Pairs are chosen by
the second-order rule of Fan, Chen and Lin (JMLR 6, 2005).
"""

from typing import NamedTuple

import numpy as np

from kcx.methods.core.arrays import Floats, Integers
from kcx.methods.core.compile import inlined, kernel
from kcx.methods.core.elementary import exp

# The relative error that a sum of many rounded terms may carry.
ROUNDING = 1e-13
# A row is inside if it misses the boundary by less than this share of the kernel's size.
BOUNDARY_SLACK = 1e-10
MOST_STEPS = 20_000_000
_FLATTEST = 1e-30
_INDEX_BITS = 0xFFFFFFFF
_MAGNITUDE_BITS = 0x7FFFFFFFFFFFFFFF
_NO_KEY = -_MAGNITUDE_BITS


class RowCache(NamedTuple):
    """Kernel rows, made when first asked for. When the store is full the oldest row makes way."""

    table: Floats  # the data's columns; or, if `pairwise`, its squared distances or inner products
    pairwise: bool
    gamma: float
    coef0: float
    degree: int  # 0 for the Gaussian kernel
    store: Floats  # (slots, rows), at least two slots
    slot_of: Integers  # for each row, its slot or -1
    row_in: Integers  # for each slot, its row or -1; then the next slot to fill


@kernel
def _compute_row(cache: RowCache, i: int, out: Floats) -> None:
    table, gamma, coef0, degree = cache.table, cache.gamma, cache.coef0, cache.degree
    if cache.pairwise:
        source = table[i]
        for k in range(len(out)):
            out[k] = source[k]
    else:
        for k in range(len(out)):
            out[k] = 0.0
        for h in range(len(table)):
            column, value = table[h], table[h, i]
            if degree:
                for k in range(len(out)):
                    out[k] += column[k] * value
            else:
                for k in range(len(out)):
                    out[k] += (column[k] - value) ** 2
    if degree:
        for k in range(len(out)):
            out[k] = (gamma * out[k] + coef0) ** degree
    else:
        for k in range(len(out)):
            out[k] = exp(-gamma * out[k])


@kernel
def _load(cache: RowCache, i: int, in_use: int) -> int:
    """Make kernel row i and return its slot. The row `in_use` keeps its own."""
    slots = len(cache.store)
    slot = cache.row_in[slots]
    if cache.row_in[slot] == in_use:
        slot = (slot + 1) % slots
    cache.row_in[slots] = (slot + 1) % slots
    if cache.row_in[slot] >= 0:
        cache.slot_of[cache.row_in[slot]] = -1
    cache.row_in[slot], cache.slot_of[i] = i, slot
    _compute_row(cache, i, cache.store[slot])
    return slot


@inlined
def _key(value: float, index: int) -> int:
    """An integer that sorts as `value` does, to six digits, and carries `index`.

    The largest integer of a loop is found with SIMD, where the place of the largest float is not.
    """
    bits = int(np.float64(value).view(np.int64))
    ordered = bits ^ _MAGNITUDE_BITS if bits < 0 else bits
    return (ordered & ~_INDEX_BITS) | index


@kernel
def extremes(coef: Floats, upper: Floats, gradient: Floats) -> tuple[float, float]:
    """The least gradient of the rows that can rise, and the greatest of those that can fall."""
    least, greatest = np.inf, -np.inf
    for k in range(len(coef)):
        if coef[k] < upper[k]:
            least = min(least, gradient[k])
        if coef[k] > 0.0:
            greatest = max(greatest, gradient[k])
    return least, greatest


@kernel
def boundary_level(coef: Floats, upper: Floats, gradient: Floats) -> float:
    """The gradient on the sphere (eq. 7), placed so that only rows at their upper bound are outside."""
    least, greatest = extremes(coef, upper, gradient)
    return greatest if least == np.inf else min(least, (least + greatest) / 2)


@kernel
def make_feasible(coef: Floats, upper: Floats, order: Integers) -> None:
    """Clip a start to its bounds, then raise rows in the given order until it sums to 1."""
    missing = 1.0
    for k in range(len(coef)):
        coef[k] = min(coef[k], upper[k])
        missing -= coef[k]
    for k in order:
        if missing < ROUNDING:
            break
        room = upper[k] - coef[k]
        coef[k] = upper[k] if room < missing + ROUNDING else coef[k] + missing
        missing -= room


@kernel
def add_rows(cache: RowCache, coef: Floats, sums: Floats) -> None:
    """Add K a to `sums`."""
    store, slot_of = cache.store, cache.slot_of
    for i in range(len(coef)):
        if coef[i] > 0.0:
            slot, share = slot_of[i] if slot_of[i] >= 0 else _load(cache, i, i), coef[i]
            for k in range(len(sums)):
                sums[k] += share * store[slot, k]


@kernel
def optimise(
    cache: RowCache, diagonal: Floats, upper: Floats, coef: Floats, gradient: Floats, tol: float
) -> int:
    """Move pairs until no pair's gradients differ by `tol`. Returns the number of steps."""
    store, slot_of, n = cache.store, cache.slot_of, len(coef)
    # Gradients are compared as differences from one that is near the boundary, to keep their digits.
    near = extremes(coef, upper, gradient)[1]
    for step in range(MOST_STEPS):
        rising, falling = _NO_KEY, _NO_KEY
        for k in range(n):
            key = _key(gradient[k] - near, k)
            rising = max(rising, key ^ ~_INDEX_BITS if coef[k] < upper[k] else _NO_KEY)
            falling = max(falling, key if coef[k] > 0.0 else _NO_KEY)
        if rising == _NO_KEY or falling == _NO_KEY:
            return step
        i = rising & _INDEX_BITS
        near = gradient[i]
        if not gradient[falling & _INDEX_BITS] - near >= tol:
            # The keys are rounded, so confirm.
            least, greatest = extremes(coef, upper, gradient)
            if not greatest - least >= tol:
                return step
            if gradient[falling & _INDEX_BITS] <= near:
                continue

        slot_i = slot_of[i] if slot_of[i] >= 0 else _load(cache, i, i)
        own, best = diagonal[i], _NO_KEY
        for k in range(n):
            slope = gradient[k] - near
            curvature = own + diagonal[k] - 2.0 * store[slot_i, k]
            gain = slope * abs(slope) / (curvature if curvature > _FLATTEST else _FLATTEST)
            best = max(best, _key(gain, k) if coef[k] > 0.0 else _NO_KEY)
        j = best & _INDEX_BITS
        slot_j = slot_of[j] if slot_of[j] >= 0 else _load(cache, j, i)

        room = upper[i] - coef[i]
        move = (gradient[j] - near) / max(own + diagonal[j] - 2.0 * store[slot_i, j], _FLATTEST)
        move = min(move, room, coef[j])
        coef[i] = upper[i] if move > room * (1 - ROUNDING) else coef[i] + move
        coef[j] = 0.0 if move > coef[j] * (1 - ROUNDING) else coef[j] - move
        for k in range(n):
            gradient[k] += move * (store[slot_i, k] - store[slot_j, k])
    return MOST_STEPS


@kernel
def sweep(
    distances: Floats, order: Integers, gammas: Floats, uppers: Floats, coefs: Floats, tols: Floats
) -> Floats:
    """Fit one set of rows at many Gaussian widths and bounds, and score every row under each fit.

    `distances` is (m, m + q): squared, from the m rows to themselves and then to q more. `uppers` and
    `coefs` are (widths, folds, m); a bound of 0 holds a row out. `coefs` gives the starts and gets the
    solutions. The result is (widths, folds, m + q): Ka over its level on the sphere, so 1 or more inside.
    A width's kernel rows are made once for all its folds.
    """
    m, width = distances.shape
    store, ones = np.empty((m + 1, width)), np.empty(m)
    slot_of, row_in = np.empty(m, np.int64), np.empty(m + 2, np.int64)
    depths = np.empty((len(gammas), uppers.shape[1], width))
    for p in range(len(gammas)):
        for k in range(m):
            slot_of[k], row_in[k], ones[k] = -1, -1, 1.0
        row_in[m], row_in[m + 1] = -1, 0
        cache = RowCache(distances, True, gammas[p], 0.0, 0, store, slot_of, row_in)
        for fold in range(uppers.shape[1]):
            upper, coef, sums = uppers[p, fold], coefs[p, fold], depths[p, fold]
            make_feasible(coef, upper, order)
            for k in range(width):
                sums[k] = 0.0
            add_rows(cache, coef, sums)
            optimise(cache, ones, upper, coef, sums, tols[p])
            for k in range(width):
                sums[k] = 0.0
            add_rows(cache, coef, sums)
            per_level = 1.0 / (boundary_level(coef, upper, sums) * (1 - BOUNDARY_SLACK))
            for k in range(width):
                sums[k] *= per_level
    return depths
