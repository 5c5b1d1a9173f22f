"""The output weights: plain least squares (eqs. 6 and 7), or ridge regression. Both work block by block."""

from functools import cached_property, reduce

import numpy as np
from scipy.linalg.lapack import dgeqrt

from kcx.methods.core.arrays import Floats, Integers
from kcx.methods.core.threads import one_blas_thread
from kcx.methods.rbf.network import HiddenLayer, Network

# Ridge terms to choose among, as shares of the hidden outputs' sum of squares. Below the least,
# rounding in the normal equations would outweigh the penalty.
_RIDGES = 10.0 ** np.arange(-13, 1.1, 0.5)
# Plain generalised cross-validation now and then picks far too little smoothing. Charging more than
# one row for each degree of freedom is the usual remedy.
_ROWS_PER_DEGREE = 1.4
# A unit that the training rows hardly reach would get a huge weight, and spike between them.
_LEAST_ACTIVITY = 0.01
_REMOTE_ROWS = 64


class TrainingSet:
    """Working rows and targets, with what every fit to them needs."""

    def __init__(self, rows: Floats, targets: Floats) -> None:
        self.rows, self.targets = rows, targets
        self.means = targets.mean(axis=0)
        self.centred_with_ones = np.column_stack([targets - self.means, np.ones(len(rows))])
        self.total_squares = np.maximum(targets.var(axis=0) * len(rows), np.finfo(float).tiny)

    @cached_property
    def remote(self) -> Integers:
        """The rows farthest from the mean, in no order."""
        rows, others = self.rows, max(len(self.rows) - _REMOTE_ROWS, 0)
        distances = np.einsum("ij,ij->i", rows, rows) - 2 * np.einsum("ij,j->i", rows, rows.mean(axis=0))
        return distances.argpartition(others)[others:]


def fit_network(layer: HiddenLayer, data: TrainingSet, ridge: float | str) -> Network:
    """Minimise |Y - Hw - b|² + ridge |w|². "auto" picks each output's ridge by its cross-validation error."""
    if ridge == 0:
        return _least_squares(layer, data)
    return _ridge_regression(layer, data, ridge)


def cross_validation_error(unexplained: Floats, degrees: Floats | int, n_rows: int) -> Floats:
    """Estimate the share of variance unexplained on new rows from that on the training rows."""
    return np.maximum(unexplained, 1e-28) / np.maximum(1 - _ROWS_PER_DEGREE * degrees / n_rows, 1e-30) ** 2


def _least_squares(layer: HiddenLayer, data: TrainingSet) -> Network:
    """w = H⁺Y, from the triangular factor of [H 1 Y], which loses no more digits than H⁺ itself."""
    rows, targets = data.rows, data.targets
    n_rows, n_weights = len(rows), len(layer.centers) + 1
    nothing = np.empty((0, n_weights + targets.shape[1]))

    def absorb(triangle: Floats, more: Floats) -> Floats:
        stacked = np.concatenate([triangle.T, more.T], axis=1).T
        factored = dgeqrt(min(16, *stacked.shape), stacked, overwrite_a=True)[0]
        return np.triu(factored[: stacked.shape[1]])

    def system(block: slice) -> Floats:
        return np.vstack([layer.outputs(rows[block]), np.ones(block.stop - block.start), targets[block].T]).T

    parts = list(layer.over_blocks(lambda blocks: reduce(absorb, map(system, blocks), nothing), n_rows))
    with one_blas_thread:
        H, Y = np.hsplit(reduce(absorb, parts), [n_weights])
        solution, _, rank, _ = np.linalg.lstsq(H, Y, rcond=np.finfo(float).eps * max(n_rows, n_weights))
    unexplained = ((H @ solution - Y) ** 2).sum(axis=0) / data.total_squares
    error = float(cross_validation_error(unexplained, int(rank), n_rows).mean())
    return Network(layer, solution[:-1].T.copy(), solution[-1], np.zeros(targets.shape[1]), error)


def _ridge_regression(layer: HiddenLayer, data: TrainingSet, ridge: float | str) -> Network:
    """One eigendecomposition of the centred HᵀH gives the fit, and its error, for every ridge term."""
    n_rows = len(data.rows)
    gram, products = _normal_equations(layer, data.rows, data.centred_with_ones)
    size = max(gram.trace(), 1.0)
    ridges = size * _RIDGES if ridge == "auto" else np.array([max(float(ridge), size * _RIDGES[0])])
    active = gram.diagonal() > _LEAST_ACTIVITY
    products = products * active[:, None]
    unit_means = products[:, -1] / n_rows
    with one_blas_thread:
        eigenvalues, basis = np.linalg.eigh(
            gram * np.outer(active, active) - np.outer(products[:, -1], unit_means)
        )
        eigenvalues, basis = np.maximum(eigenvalues, 0.0), basis.T * active
        projected = basis @ products[:, :-1]  # (units, outputs)
        inverses = 1 / (eigenvalues + ridges[:, None])  # (ridges, units)
        explained = (inverses * (2 - inverses * eigenvalues)) @ projected**2 / data.total_squares
        unexplained = np.maximum(1 - explained, 1e-14)  # the subtraction leaves no smaller digits
        remote = basis @ (layer.outputs(data.rows[data.remote]) - unit_means[:, None])
        surprise = _surprise(remote, data.centred_with_ones[data.remote, :-1], projected, inverses, n_rows)
        errors = np.maximum(
            cross_validation_error(unexplained, 1 + (inverses @ eigenvalues)[:, None], n_rows),
            unexplained + surprise / data.total_squares,
        )
        best = errors.argmin(axis=0)
        weights = (inverses[best] * projected.T) @ basis
    bias = data.means - weights @ unit_means
    return Network(layer, weights, bias, ridges[best], float(errors.min(axis=0).mean()))


def _surprise(hidden: Floats, targets: Floats, projected: Floats, inverses: Floats, n_rows: int) -> Floats:
    """How much some rows' squared errors grow when each is left out of the fit, shape (ridges, outputs).

    Generalised cross-validation treats all rows as equally easy, so it misses a fit that bends wildly to
    pass through a few lone ones. `hidden` holds their centred hidden outputs in the eigenbasis.
    """
    leverages = inverses @ hidden**2 + 1 / n_rows
    growth = 1 / np.maximum(1 - leverages, 1e-8) ** 2 - 1
    by_output = zip(targets.T, projected.T, strict=True)
    return np.column_stack([(growth * (y - (inverses * p) @ hidden) ** 2).sum(axis=1) for y, p in by_output])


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
