"""Squared distances and Gaussian kernels between two sets of rows."""

from collections.abc import Callable

import numpy as np

from kcx.methods.core.arrays import Floats, Integers
from kcx.methods.core.compile import kernel
from kcx.methods.core.elementary import exp
from kcx.methods.core.threads import spans, thread_map

# From about this many columns a matrix product beats summing the differences.
_WIDE = 24
# |a|² + |b|² - 2ab has lost too many digits where it is below this share of |a|² + |b|².
_CANCELLATION = 1e-4
# Columns of the result are filled in tiles that stay in the first-level cache.
_TILE = 256
_BLOCK_CELLS = 2**17


def squared_distances(A: Floats, B: Floats) -> Floats:
    """|a - b|² for every pair, shape (len(A), len(B)), 0 for equal rows. Fastest with B the longer."""
    A = np.require(A, np.float64, ("C", "W"))
    if A.shape[1] >= _WIDE:
        B = np.require(B, np.float64, ("C", "W"))
        distances = A @ B.T
        _products_to_distances(distances, A, B, np.einsum("ij,ij->i", B, B))
    else:
        distances = np.empty((len(A), len(B)))
        _sum_squared_differences(distances, A, np.require(B.T, np.float64, ("C", "W")))
    return distances


def gaussian_kernel(A: Floats, B: Floats, gamma: float | Floats) -> Floats:
    """exp(-gamma |a - b|²), shape (len(A), len(B)); `gamma` is one number, or one for each row of A."""
    distances = squared_distances(A, B)
    decay_in_place(distances, np.full(len(A), gamma, dtype=np.float64))
    return distances


def nearest(
    A: Floats, B: Floats, distances: Callable[[Floats, Floats], Floats] = squared_distances
) -> Integers:
    """For each row of A, the first nearest row of B.

    scikit-learn's `pairwise_distances_argmin` runs on OpenMP, which hangs in a forked child.
    """
    blocks = spans(len(A), max(_BLOCK_CELLS // len(B), 16))
    return np.concatenate(thread_map(lambda span: distances(A[slice(*span)], B).argmin(axis=1), blocks))


@kernel
def decay_in_place(distances: Floats, gamma: Floats) -> None:
    """Replace each squared distance in row i by exp(-gamma[i] d²)."""
    for i in range(distances.shape[0]):
        row, rate = distances[i], -gamma[i]
        for j in range(len(row)):
            row[j] = exp(rate * row[j])


@kernel
def _sum_squared_differences(out: Floats, A: Floats, columns: Floats) -> None:
    n_columns, n_rows = columns.shape
    for start in range(0, n_rows, _TILE):
        stop = min(start + _TILE, n_rows)
        for i in range(len(A)):
            tile = out[i, start:stop]
            for j in range(len(tile)):
                tile[j] = 0.0
            for h in range(n_columns):
                value, column = A[i, h], columns[h, start:stop]
                for j in range(len(tile)):
                    tile[j] += (column[j] - value) ** 2


@kernel
def _products_to_distances(products: Floats, A: Floats, B: Floats, b_norms: Floats) -> None:
    for i in range(len(A)):
        a, row = A[i], products[i]
        a_norm = 0.0
        for h in range(len(a)):
            a_norm += a[h] * a[h]
        doubtful = 0
        for j in range(len(row)):
            row[j] = a_norm + b_norms[j] - 2.0 * row[j]
            doubtful += row[j] < _CANCELLATION * (a_norm + b_norms[j])
        for j in range(len(row) if doubtful else 0):
            if row[j] < _CANCELLATION * (a_norm + b_norms[j]):
                exact = 0.0
                for h in range(len(a)):
                    exact += (a[h] - B[j, h]) ** 2
                row[j] = exact
