"""Coordinates in which least squares is well conditioned, whatever the units, origins and collinearity."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dgeqrf

from kcx.methods.core.arrays import Floats

_EPSILON = float(np.finfo(np.float64).eps)
_QR_BLOCK = 4096


@dataclass(frozen=True)
class Lines:
    """Lines in scaled columns, (column - origin) / scale, where a far origin costs them no digits."""

    origin: Floats  # (inputs + 1,); y comes last
    scale: Floats
    coefficients: Floats  # (lines, 1 + inputs); the level comes first

    @property
    def slopes(self) -> Floats:
        """In the data's units, shape (lines, inputs)."""
        return self.coefficients[:, 1:] * (self.scale[-1] / self.scale[:-1])

    @property
    def levels(self) -> Floats:
        """Each line's y at the inputs' origin."""
        return self.origin[-1] + self.scale[-1] * self.coefficients[:, 0]

    @property
    def intercepts(self) -> Floats:
        return self.levels - self.slopes @ self.origin[:-1]

    def errors(self, X: Floats, y: Floats) -> Floats:
        """Squared residuals in scaled units, shape (lines, rows)."""
        errors = np.dot(self.coefficients[:, 1:] / self.scale[:-1], (X - self.origin[:-1]).T)
        errors += self.coefficients[:, :1]
        errors -= (y - self.origin[-1]) / self.scale[-1]
        with np.errstate(over="ignore"):
            return np.square(errors, out=errors)


@dataclass(frozen=True)
class Basis:
    """Scaled columns, and a change of the inputs to uncorrelated ones with mean 0 and variance 1."""

    origin: Floats
    scale: Floats
    mixing: Floats  # (q, 1 + inputs): from a 1 and the scaled inputs to a 1 and the whitened ones
    resolution: float  # a scaled residual below this is rounding error

    def lines(self, whitened: Floats) -> Lines:
        return Lines(self.origin, self.scale, whitened @ self.mixing)


def whiten(X: Floats, y: Floats, *, robust: bool = False) -> tuple[Basis, Floats]:
    """Return a basis and the rows in it, as `columns`. Constant and redundant inputs drop out.

    With `robust`, a few rows far from the rest have no say in the basis.
    """
    columns = np.empty((X.shape[1] + 2, len(X)))
    columns[0], columns[1:-1], columns[-1] = 1.0, X.T, y
    origin, scale = _bulk(columns[1:]) if robust else _extent(columns[1:])
    varies = scale > 0
    scale[~varies] = 1.0
    columns[1:] -= origin[:, None]
    columns[1:] /= scale[:, None]
    # What rounding the data to 16 digits has done to each scaled column.
    rounding = np.minimum(4 * _EPSILON * np.abs(origin * varies) / scale, 1e-5)

    design = columns[:-1]
    factor = _triangular_factor(design / np.abs(design).max(axis=0) if robust else design)
    _, spreads, directions = np.linalg.svd(factor[1:, 1:], full_matrices=False)
    real = spreads > 1e-13 + np.abs(directions) @ rounding[:-1]
    rotation = directions[real] / spreads[real, None]
    q = len(rotation) + 1
    mixing = np.zeros((q, len(design)))
    mixing[0, 0], mixing[1:, 0], mixing[1:, 1:] = 1.0, -rotation @ factor[0, 1:], rotation

    whitened = np.empty((q + 1, len(X)))
    np.matmul(mixing, design, out=whitened[:q])
    whitened[q] = columns[-1]
    return Basis(origin, scale, mixing, 1e-13 + float(rounding.max())), whitened


def _extent(columns: Floats) -> tuple[Floats, Floats]:
    """The middle of each column's range, and half its length."""
    low, high = columns.min(axis=1) / 2, columns.max(axis=1) / 2
    return low + high, high - low


def _bulk(columns: Floats) -> tuple[Floats, Floats]:
    """Each column's median, and half the range of its middle 86%, or of all of it where that is 0."""
    ordered, n_rows = np.sort(columns, axis=1) / 2, columns.shape[1]
    tail = int(0.07 * n_rows)
    middle = ordered[:, -1 - tail] - ordered[:, tail]
    median = ordered[:, n_rows // 2] + ordered[:, (n_rows - 1) // 2]
    return median, np.where(middle > 0, middle, ordered[:, -1] - ordered[:, 0])


def _triangular_factor(design: Floats) -> Floats:
    """R of the design's QR factorisation, scaled so that R[0, 0] is 1 and the rest of that row is means."""
    size = max(_QR_BLOCK, 4 * len(design))
    factors = [_r(design[:, start : start + size].T) for start in range(0, design.shape[1], size)]
    factor = factors[0] if len(factors) == 1 else _r(np.vstack(factors))
    return factor / factor[0, 0]


def _r(matrix: Floats) -> Floats:
    width = matrix.shape[1]
    return np.triu(dgeqrf(matrix, lwork=32 * width)[0][:width])
