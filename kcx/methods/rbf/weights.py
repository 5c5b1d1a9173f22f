"""The output weights: plain least squares (eqs. 6 and 7), or ridge regression. Both work block by block."""

from functools import reduce

import numpy as np
from scipy.linalg.lapack import dgeqrt

from kcx.methods.core.arrays import Floats
from kcx.methods.rbf.network import HiddenLayer, Network

# Ridge terms to choose among, as shares of the hidden outputs' sum of squares. Below the least,
# rounding in the normal equations would outweigh the penalty.
_RIDGES = 10.0 ** np.arange(-13, 1.1, 0.5)
# Plain generalised cross-validation now and then picks far too little smoothing. Charging more than
# one row for each degree of freedom is the usual remedy.
_ROWS_PER_DEGREE = 1.4
# A unit that the training rows hardly reach would get a huge weight, and spike between them.
_LEAST_ACTIVITY = 0.01


def fit_network(layer: HiddenLayer, rows: Floats, targets: Floats, ridge: float | str) -> Network:
    """Minimise |Y - Hw - b|² + ridge |w|². "auto" picks each output's ridge by its cross-validation error."""
    if ridge == 0:
        return _least_squares(layer, rows, targets)
    return _ridge_regression(layer, rows, targets, ridge)


def cross_validation_error(unexplained: Floats, degrees: Floats | int, n_rows: int) -> Floats:
    """Estimate the share of variance unexplained on new rows from that on the training rows."""
    return np.maximum(unexplained, 1e-28) / np.maximum(1 - _ROWS_PER_DEGREE * degrees / n_rows, 1e-30) ** 2


def _least_squares(layer: HiddenLayer, rows: Floats, targets: Floats) -> Network:
    """w = H⁺Y, from the triangular factor of [H 1 Y], which loses no more digits than H⁺ itself."""
    n_rows, n_weights = len(rows), len(layer.centers) + 1
    nothing = np.empty((0, n_weights + targets.shape[1]))

    def absorb(triangle: Floats, more: Floats) -> Floats:
        stacked = np.concatenate([triangle.T, more.T], axis=1).T
        factored = dgeqrt(min(16, *stacked.shape), stacked, overwrite_a=True)[0]
        return np.triu(factored[: stacked.shape[1]])

    def system(block: slice) -> Floats:
        return np.vstack([layer.outputs(rows[block]), np.ones(block.stop - block.start), targets[block].T]).T

    triangle = reduce(absorb, layer.over_blocks(lambda b: reduce(absorb, map(system, b), nothing), n_rows))
    H, Y = triangle[:, :n_weights], triangle[:, n_weights:]
    solution, _, rank, _ = np.linalg.lstsq(H, Y, rcond=np.finfo(float).eps * max(n_rows, n_weights))
    unexplained = ((H @ solution - Y) ** 2).sum(axis=0) / _total_squares(targets)
    error = float(cross_validation_error(unexplained, int(rank), n_rows).mean())
    return Network(layer, solution[:-1].T.copy(), solution[-1], np.zeros(targets.shape[1]), error)


def _ridge_regression(layer: HiddenLayer, rows: Floats, targets: Floats, ridge: float | str) -> Network:
    """One eigendecomposition of the centred HᵀH gives the fit for every ridge term."""
    n_rows, m = len(rows), len(layer.centers)
    means = targets.mean(axis=0)
    gram, products = _normal_equations(layer, rows, np.column_stack([targets - means, np.ones(n_rows)]))
    active = gram.diagonal() > _LEAST_ACTIVITY
    size = max(gram.trace(), 1.0)
    ridges = size * _RIDGES if ridge == "auto" else np.array([max(float(ridge), size * _RIDGES[0])])
    if not active.all():
        gram, products = gram[np.ix_(active, active)], products[active]
    unit_means = products[:, -1] / n_rows
    eigenvalues, basis = np.linalg.eigh(gram - np.outer(products[:, -1], unit_means))
    eigenvalues = np.maximum(eigenvalues, 0.0)
    projected = basis.T @ products[:, :-1]

    inverses = 1 / (eigenvalues + ridges[:, None])  # (ridges, units)
    explained = (inverses * (2 - inverses * eigenvalues)) @ projected**2 / _total_squares(targets)
    # The subtraction leaves no digits below about 1e-14.
    errors = cross_validation_error(
        np.maximum(1 - explained, 1e-14), 1 + (inverses @ eigenvalues)[:, None], n_rows
    )
    best = errors.argmin(axis=0)
    weights = np.zeros((targets.shape[1], m))
    weights[:, active] = (inverses[best] * projected.T) @ basis.T
    bias = means - weights[:, active] @ unit_means
    return Network(layer, weights, bias, ridges[best], float(errors.min(axis=0).mean()))


def _normal_equations(layer: HiddenLayer, rows: Floats, right: Floats) -> tuple[Floats, Floats]:
    """HᵀH and Hᵀ right."""
    m = len(layer.centers)

    def accumulate(blocks: list[slice]) -> Floats:
        sums = np.zeros((m, m + right.shape[1]))
        for block in blocks:
            hidden = layer.outputs(rows[block])
            sums[:, :m] += hidden @ hidden.T
            sums[:, m:] += hidden @ right[block]
        return sums

    sums = reduce(np.add, layer.over_blocks(accumulate, len(rows)))
    return sums[:, :m], sums[:, m:]


def _total_squares(targets: Floats) -> Floats:
    return np.maximum(targets.var(axis=0) * len(targets), np.finfo(float).tiny)
