"""Solve the SVDD dual at any size: SMO on a shrunken set of rows, checked against all of them."""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from kcx.methods.core.arrays import Floats, Integers
from kcx.methods.core.checks import check_number
from kcx.methods.spheres import smo
from kcx.methods.spheres.kernels import Kernel
from kcx.methods.spheres.rows import Rows

# Up to this many rows, shrinking saves less than its bookkeeping costs.
_SMALL = 600
_FEWEST_ADMITTED = 200
_MANY_OUTSIDE, _SAMPLE_STEP = 100, 6
# With this many columns, one matrix product beats making kernel rows one at a time.
_WIDE = 32
# A shrunken problem is solved until its gap is this share of the whole problem's.
_PROGRESS = 0.01
_MOST_ROUNDS = 1000


def gaussian_gap(tol: float, C: float, gamma: float, rows: Rows) -> float:
    """The gradient gap at which to stop. It is LIBSVM's `tol`, whose coefficients are ours over C.

    A very wide kernel hardly varies over the rows, so there the gap shrinks with it.
    """
    return max(tol * min(C, 1.0) * min(2 * gamma * rows.variance, 1.0), smo.ROUNDING)


@dataclass(frozen=True)
class Solution:
    coef: Floats
    gradient: Floats  # Ka - diag(K) / 2
    level: float  # the gradient on the sphere
    steps: int


@dataclass(frozen=True)
class Solver:
    tol: float
    cache_size: float  # megabytes

    @classmethod
    def checked(cls, tol: float, cache_size: float) -> "Solver":
        check_number("tol", tol, above=0)
        check_number("cache_size", cache_size, above=0)
        return cls(float(tol), float(cache_size))

    def solve(self, rows: Rows, kernel: Kernel, upper: Floats, start: Floats | None = None) -> Solution:
        """Optimise from `start`, or else from the rows most likely to lie outside."""
        X, diagonal = rows.values, kernel.diagonal(rows.values)
        C = min(float((upper / rows.weights).max()), float(upper.max()))
        if kernel.gaussian:
            tol = gaussian_gap(self.tol, C, kernel.gamma, rows)
        elif np.isfinite(diagonal).all():
            tol = self.tol * min(C, 1.0) * min(float(diagonal.mean()), 1.0)
            tol = max(tol, smo.ROUNDING * float(diagonal.max()), 1e-300)
        else:
            raise ValueError("the polynomial kernel overflows: lower gamma or degree, or scale the data")
        coef = np.zeros(len(X)) if start is None else start.copy()
        order = rows.outermost_first if start is not None else self._likely_order(rows, kernel, upper)
        smo.make_feasible(coef, upper, order)
        if len(X) <= _SMALL:
            cache, gradient = self._cache(X, kernel), diagonal / -2
            smo.add_rows(cache, coef, gradient)
            steps = smo.optimise(cache, diagonal, upper, coef, gradient, tol)
        else:
            support = np.flatnonzero(coef)
            gradient = kernel.expand(X[support], coef[support], X) - diagonal / 2
            steps = self._solve_shrunken(X, kernel, diagonal, upper, coef, gradient, tol)
        if steps >= smo.MOST_STEPS:
            warnings.warn(f"SVDD did not reach tol={self.tol:g}; raise tol", ConvergenceWarning, stacklevel=2)
        return Solution(coef, gradient, smo.boundary_level(coef, upper, gradient), steps)

    def _likely_order(self, rows: Rows, kernel: Kernel, upper: Floats) -> Integers:
        """Rows from the outermost in: by a sample's sphere if many will lie outside, or else by the mean."""
        if len(rows) <= _SMALL or upper.mean() > 1 / _MANY_OUTSIDE:
            return rows.outermost_first
        chosen = rows.outermost_first[_SAMPLE_STEP // 2 :: _SAMPLE_STEP]
        sample = rows.take(chosen)
        coef = self.solve(sample, kernel, upper[chosen] * (rows.total / sample.total)).coef
        sums = kernel.expand(sample.values[coef > 0], coef[coef > 0], rows.values)
        return np.argsort(sums - kernel.diagonal(rows.values) / 2)

    def _solve_shrunken(
        self,
        X: Floats,
        kernel: Kernel,
        diagonal: Floats,
        upper: Floats,
        coef: Floats,
        gradient: Floats,
        tol: float,
    ) -> int:
        steps = 0
        for _ in range(_MOST_ROUNDS):
            least, greatest = smo.extremes(coef, upper, gradient)
            if not greatest - least >= tol or steps >= smo.MOST_STEPS:
                return steps
            active = _active_rows(coef, upper, gradient)
            part, slopes = coef[active], gradient[active]
            goal = tol if len(active) == len(X) else max(tol / 2, _PROGRESS * (greatest - least))
            cache = self._cache(X[active], kernel)
            steps += smo.optimise(cache, diagonal[active], upper[active], part, slopes, goal)
            del cache
            change = part - coef[active]
            if len(active) < len(X):
                moved = np.flatnonzero(change)
                gradient += kernel.expand(X[active[moved]], change[moved], X)
            coef[active], gradient[active] = part, slopes
        return smo.MOST_STEPS

    def _cache(self, X: Floats, kernel: Kernel) -> smo.RowCache:
        n = len(X)
        room = int(self.cache_size * 2**20 / 8 / n)
        pairwise = X.shape[1] >= _WIDE and room >= 2 * n
        table = kernel.pairwise(X, X) if pairwise else np.ascontiguousarray(X.T)
        slots = max(min(room, n), 2)
        row_in = np.full(slots + 1, -1)
        row_in[slots] = 0
        settings = kernel.gamma, kernel.coef0, kernel.degree
        return smo.RowCache(table, pairwise, *settings, np.empty((slots, n)), np.full(n, -1), row_in)


def _active_rows(coef: Floats, upper: Floats, gradient: Floats) -> Integers:
    """Shrinking: the rows between their bounds, and those at a bound that are most likely to leave it."""
    at_zero, at_upper = coef == 0, coef >= upper
    free = np.flatnonzero(~(at_zero | at_upper))
    inside, outside = np.flatnonzero(at_zero & ~at_upper), np.flatnonzero(at_upper & ~at_zero)
    admitted = max(_FEWEST_ADMITTED, len(free), len(outside) // 2)
    if len(inside) > admitted:
        inside = inside[np.argpartition(gradient[inside], admitted)[:admitted]]
    if len(outside) > admitted:
        outside = outside[np.argpartition(-gradient[outside], admitted)[:admitted]]
    active = np.concatenate([free, inside, outside])
    return np.arange(len(coef)) if 2 * len(active) > len(coef) else active
