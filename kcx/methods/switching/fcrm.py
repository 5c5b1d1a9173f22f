"""Fuzzy c-regression: FCRM, its alpha cut and the self-adapting alpha, in one loop."""

import math
from dataclasses import dataclass

import numpy as np

from kcx.methods.core.arrays import Floats
from kcx.methods.core.compile import kernel
from kcx.methods.core.elementary import exp, log
from kcx.methods.core.memberships import fill_memberships
from kcx.methods.core.threads import spans, thread_map
from kcx.methods.switching.coordinates import Basis
from kcx.methods.switching.least_squares import TILE, add_moments, fill_errors, solve_line

SIMILARITIES = ("predictions", "bounded", "coefficients")
# A thread takes at least this many cells of `columns` at a time, and a sweep has at most this many spans.
_SPAN_CELLS = 2**16
_MOST_SPANS = 32


@dataclass(frozen=True)
class Cut:
    """α = lowest + (1 - lowest) exp(-min |metric (β_i - β_j)|²). With an empty metric it is `lowest`."""

    lowest: float
    metric: Floats


@dataclass(frozen=True)
class Solution:
    lines: Floats  # (regimes, q), whitened
    memberships: Floats  # (regimes, rows)
    alphas: Floats  # one for each iteration
    objective: float  # eq. 3, in scaled units
    converged: bool


def make_cut(alpha: float | str, similarity: str, basis: Basis, columns: Floats) -> Cut:
    """A fixed α, or one of the readings of eq. 6."""
    if not isinstance(alpha, str):
        return Cut(float(alpha), np.empty((0, 0)))
    q, y_variance = len(basis.mixing), float(columns[-1].var()) or 1.0
    if similarity != "coefficients":
        # The basis is orthonormal, so the mean squared gap between two lines is |β_i - β_j|².
        return Cut(0.5 if similarity == "bounded" else 0.0, np.eye(q) / math.sqrt(y_variance))
    unit = basis.lines(np.eye(q))
    in_data_units = np.vstack([unit.intercepts - basis.origin[-1], unit.slopes.T])
    x_deviations = np.linalg.norm(np.linalg.pinv(basis.mixing[1:, 1:]), axis=1)
    deviations = np.append(x_deviations, math.sqrt(y_variance)) * basis.scale
    return Cut(0.0, np.ascontiguousarray(in_data_units / math.hypot(*deviations)))


def descend(
    columns: Floats, memberships: Floats, m: float, cut: Cut, resolution: float, max_iter: int, tol: float
) -> Solution:
    """Alternate eqs. 5 and 4 from `memberships` (overwritten) until none changes by `tol` or more."""
    (n_regimes, n_rows), q = memberships.shape, len(columns) - 1
    tiles = max(_SPAN_CELLS // (TILE * len(columns)), n_rows // (TILE * _MOST_SPANS), 8)
    parts = spans(n_rows, tiles * TILE)
    lines, alphas = np.zeros((n_regimes, q)), np.empty(min(max_iter, 1024))
    moments, peaks = np.empty((len(parts), n_regimes, q, q + 1)), np.empty((len(parts), n_regimes))
    moved, costs = np.empty(len(parts)), np.empty(len(parts))
    state = (columns, memberships, lines, moments, peaks, moved, costs, m, resolution, tol)

    def sweep_all(alpha: float) -> None:
        thread_map(lambda part: _sweep(state, part, *parts[part], alpha), range(len(parts)))

    sweep_all(_KEEP)
    done = 0
    while done < max_iter and moved.any():
        if done == len(alphas):
            alphas = np.resize(alphas, min(2 * done, max_iter))
        done = _iterate(state, cut.lowest, cut.metric, alphas, done)
        if len(parts) > 1:
            sweep_all(alphas[done - 1])
    return Solution(lines, memberships, alphas[:done].copy(), float(costs.sum()), not moved.any())


# In place of α: sum the moments of the memberships as they are.
_KEEP = -1.0
_State = tuple[Floats, Floats, Floats, Floats, Floats, Floats, Floats, float, float, float]


@kernel
def _iterate(state: _State, lowest: float, metric: Floats, alphas: Floats, done: int) -> int:
    """The paper's steps 2 to 5. With several spans it returns before each sweep, for threads to do."""
    columns, _, lines, moments, peaks, moved, _, m, _, _ = state
    while True:
        _refit(lines, moments, peaks, m)
        alphas[done] = lowest + (1.0 - lowest) * _similarity(lines, metric) if len(metric) else lowest
        done += 1
        if len(moved) > 1:
            return done
        first = len(moved) - 1  # 0, but not a literal, for which numba would compile the sweep again
        _sweep(state, first, first, columns.shape[1], alphas[done - 1])
        if moved[0] == 0 or done == len(alphas):
            return done


@kernel
def _similarity(lines: Floats, metric: Floats) -> float:
    """Eq. 6: the similarity of the closest two lines."""
    closest = math.inf
    for i in range(len(lines)):
        for j in range(i):
            gap = 0.0
            for g in range(len(metric)):
                along = 0.0
                for h in range(lines.shape[1]):
                    along += metric[g, h] * (lines[i, h] - lines[j, h])
                gap += along * along
            closest = min(closest, gap)
    return math.exp(-closest)


@kernel
def update_memberships(errors: Floats, m: float, alpha: float, resolution: float, u: Floats) -> float:
    """Eq. 4 and the cut: a row whose largest membership exceeds α goes wholly to that line.

    `errors` (regimes, rows) is overwritten. Returns eq. 3, Σ u^m E.
    """
    n_regimes, n_rows = errors.shape
    nearest, costs = np.empty(n_rows), np.empty(n_rows)
    for k in range(n_rows):
        nearest[k] = math.inf
    for i in range(n_regimes):
        for k in range(n_rows):
            error = errors[i, k] if errors[i, k] > resolution * resolution else 0.0
            errors[i, k] = error
            nearest[k] = error if error < nearest[k] else nearest[k]
    fill_memberships(errors, m, u, costs)
    if alpha < 1.0:
        largest, winner = np.zeros(n_rows), np.zeros(n_rows)
        for i in range(n_regimes):
            for k in range(n_rows):
                winner[k] = i if u[i, k] > largest[k] else winner[k]
                largest[k] = u[i, k] if u[i, k] > largest[k] else largest[k]
        for i in range(n_regimes):
            for k in range(n_rows):
                crisp = 1.0 if winner[k] == i else 0.0
                u[i, k] = crisp if largest[k] > alpha else u[i, k]
        for k in range(n_rows):
            costs[k] = nearest[k] if largest[k] > alpha else costs[k]
    objective = 0.0
    for k in range(n_rows):
        objective += costs[k]
    return objective


@kernel
def _sweep(state: _State, part: int, first: int, last: int, alpha: float) -> None:
    """Update one span's memberships, and sum the moments for the next lines in the same pass."""
    columns, memberships, lines, moments, peaks, moved, costs, m, resolution, tol = state
    n_regimes = len(lines)
    for i in range(n_regimes):
        peaks[part, i] = 1e-300
        for g in range(moments.shape[2]):
            for h in range(moments.shape[3]):
                moments[part, i, g, h] = 0.0
    n_moved, objective = int(alpha == _KEEP), 0.0
    for start in range(first, last, TILE):
        size = min(TILE, last - start)
        errors, updated = np.empty((n_regimes, size)), np.empty((n_regimes, size))
        if alpha != _KEEP:
            for i in range(n_regimes):
                fill_errors(errors[i], columns, start, lines[i])
            objective += update_memberships(errors, m, alpha, resolution, updated)
        for i in range(n_regimes):
            u, weights = memberships[i, start : start + size], errors[i]
            for k in range(len(u) if alpha != _KEEP else 0):
                n_moved += abs(updated[i, k] - u[k]) >= tol
                u[k] = updated[i, k]
            peaks[part, i] = _fill_weights(weights, u, m, peaks[part, i], moments[part, i])
            add_moments(moments[part, i], columns, start, weights)
    moved[part], costs[part] = n_moved, objective


@kernel
def _fill_weights(weights: Floats, u: Floats, m: float, peak: float, moments: Floats) -> float:
    """Weights (u / peak)^m, where `peak` is a line's largest u so far: u^m itself underflows at a large m.

    Returns the new peak, and brings the moments summed so far to it.
    """
    higher = 0
    for k in range(len(u)):
        higher += u[k] > peak
    if higher:
        before = peak
        for k in range(len(u)):
            peak = max(peak, u[k])
        shrink = (before / peak) ** m
        for g in range(moments.shape[0]):
            for h in range(moments.shape[1]):
                moments[g, h] *= shrink
    inverse = 1.0 / peak
    if m == 2.0:
        for k in range(len(u)):
            weights[k] = (u[k] * inverse) ** 2
    else:
        for k in range(len(u)):
            weights[k] = exp(m * log(u[k] * inverse))
    return peak


@kernel
def _refit(lines: Floats, moments: Floats, peaks: Floats, m: float) -> None:
    """Eq. 5 for each line, from the moments of all spans."""
    n_parts, n_regimes, q, _ = moments.shape
    for i in range(n_regimes):
        peak, total = 0.0, np.zeros((q, q + 1))
        for part in range(n_parts):
            peak = max(peak, peaks[part, i])
        for part in range(n_parts):
            share = (peaks[part, i] / peak) ** m
            for g in range(q):
                for h in range(q + 1):
                    total[g, h] += share * moments[part, i, g, h]
        solve_line(lines[i], total)
