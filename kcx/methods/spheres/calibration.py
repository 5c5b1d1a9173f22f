"""Choose a Gaussian sphere's width and radius from normal rows alone."""

import math

import numpy as np

from kcx.methods.core.arrays import Booleans, Floats
from kcx.methods.core.distances import squared_distances
from kcx.methods.spheres.dual import Solution, Solver, gaussian_gap
from kcx.methods.spheres.kernels import Kernel
from kcx.methods.spheres.rows import Rows
from kcx.methods.spheres.smo import sweep

# Multiples of 1 / variance, widest first.
_GAMMA_FACTORS = np.array([0.25, 1.0, 4.0, 16.0, 64.0])
_MOST_ROWS, _GENERATED, _WIDTH_FOLDS = 400, 400, 5
# A narrower kernel must let in this much less of the generated outliers: a factor, then a share.
_WORTHWHILE_FACTOR, _WORTHWHILE_SHARE = 0.85, 0.02
_RADIUS_FOLDS = 10
# Holding out stops once it has seen this many rows, or rows enough for about this many false alarms.
_ENOUGH_ROWS, _ENOUGH_ALARMS = 2000, 100
# A stray lies beyond the median distance by this many times the span from the median to the ninth decile.
_STRAY_SPANS = 4
_LEAST_DEPTH = 1e-300


def generate_outliers(rows: Rows, count: int, random: np.random.Generator) -> Floats:
    """Half are uniform in a box a fifth larger than the rows'; half take each column from another row."""
    values, half = rows.values, count // 2
    low, high = values.min(axis=0), values.max(axis=0)
    uniform = low + (high - low) * random.uniform(-0.1, 1.1, (half, len(low)))
    mixed = np.take_along_axis(values, random.integers(len(values), size=(count - half, len(low))), axis=0)
    return np.vstack([uniform, mixed])


def remoteness(rows: Rows) -> Floats:
    """Each row's distance from the cluster's median, as a multiple of where strays begin."""

    def quantile(values: Floats, shares: float | list[float]) -> Floats:
        return np.quantile(values, shares, axis=0, weights=rows.weights, method="inverted_cdf")

    distances = np.sqrt(squared_distances(quantile(rows.values, [0.5]), rows.values)[0])
    median, ninth_decile = quantile(distances, [0.5, 0.9])
    fence = max(median + _STRAY_SPANS * (ninth_decile - median), 1.25 * ninth_decile)
    return distances / fence if fence > 0 else np.where(distances > 0, np.inf, 0.0)


def find_strays(remote: Floats, weights: Floats, nu: float) -> Booleans:
    """The rows whose remoteness is above 1, farthest first, until they make up the share `nu`."""
    order = np.argsort(-remote)
    strays = np.zeros(len(remote), dtype=np.bool_)
    strays[order] = np.cumsum(weights[order]) <= math.ceil(nu * weights.sum())
    return strays & (remote > 1)


def passing_depth(depths: Floats, weights: Floats, rate: float) -> float:
    """The depth below which a share `rate` of new rows fall, given the depths of held-out rows.

    The k-th lowest of n is undercut by k / (n + 1) of new rows. Below the lowest, the tail of the
    logarithm is taken to be exponential, with allowance for how few rows its scale is estimated from.
    """
    order = np.argsort(depths)
    logs, n = np.log(np.maximum(depths[order], _LEAST_DEPTH)), len(depths)
    ranks = weights[order] * (n / weights.sum())
    shares = (np.cumsum(ranks) - ranks / 2 + 0.5) / (n + 1)
    if rate >= shares[0]:
        return math.exp(np.interp(rate, shares, logs))
    k = min(max(3, n // 5), n - 1)
    reach = np.sum(logs[k] - logs[:k]) * ((shares[: k + 1] / rate) ** (1 / k) - 1)
    return math.exp(np.min(logs[: k + 1] - reach))


def choose_gamma(rows: Rows, nu: float, solver: Solver, random: np.random.Generator) -> float:
    """The widest kernel that no narrower one clearly beats.

    Each is set to reject a share `nu` of held-out rows, and is judged by the generated outliers it lets in.
    """
    rows = rows.thinned(_MOST_ROWS)
    m, gammas = len(rows), _GAMMA_FACTORS / rows.variance
    outliers = generate_outliers(rows, _GENERATED, random)
    fold = rows.folds(_WIDTH_FOLDS)
    kept = (fold != np.arange(min(m, _WIDTH_FOLDS))[:, None]) * rows.weights
    uppers = np.tile(kept / (nu * kept.sum(axis=1, keepdims=True)), (len(gammas), 1, 1))
    distances = squared_distances(rows.values, np.vstack([rows.values, outliers]))
    tols = np.array([gaussian_gap(solver.tol, 1 / (nu * rows.total), gamma, rows) for gamma in gammas])
    depths = sweep(distances, rows.outermost_first, gammas, uppers, np.zeros_like(uppers), tols)
    best, fewest = 0, math.inf
    for candidate, depth in enumerate(depths):
        passing = passing_depth(depth[fold, np.arange(m)], rows.weights, nu)
        let_in = float(np.mean(depth[:, m:] >= passing))
        if let_in < _WORTHWHILE_FACTOR * fewest - _WORTHWHILE_SHARE:
            best, fewest = candidate, let_in
    return float(gammas[best])


def held_out_widening(
    rows: Rows, kernel: Kernel, solution: Solution, nu: float, rate: float, solver: Solver
) -> float:
    """The factor that moves the boundary to where it rejects a share `rate` of held-out rows."""
    fold, count = rows.folds(_RADIUS_FOLDS), min(len(rows), _RADIUS_FOLDS)
    needed = math.ceil(count * max(_ENOUGH_ROWS, _ENOUGH_ALARMS / rate) / len(rows))
    depths, weights = [], []
    for held in (fold == each for each in range(min(count, needed))):
        kept = np.where(held, 0.0, rows.weights)
        refit = solver.solve(rows, kernel, kept / (nu * kept.sum()), solution.coef)
        depths.append((refit.gradient[held] + 0.5) / (refit.level + 0.5))
        weights.append(rows.weights[held])
    return 1 / max(passing_depth(np.concatenate(depths), np.concatenate(weights), rate), _LEAST_DEPTH)
