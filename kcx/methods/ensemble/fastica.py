"""FastICA by deflation, with g(y) = y exp(-y²/2): steps a to g of the paper's section 1."""

import math

import numpy as np

from kcx.methods.core.arrays import Floats
from kcx.methods.core.compile import kernel
from kcx.methods.core.elementary import exp

# Both passes of an iteration run over one tile of rows while it is in cache.
_TILE = 512


def unmixing_matrix(whitened: Floats, starts: Floats, max_iter: int, tol: float) -> tuple[Floats, int]:
    """An orthogonal W whose rows give independent components, and the most iterations that one took.

    Each direction found is reflected onto an axis, which is then dropped. That keeps the later ones
    orthogonal to it, as the paper's step d does, and halves the work.
    """
    signals = np.array(whitened.T, order="C")
    basis = np.eye(len(signals))
    most = 0
    for p, start in enumerate(starts):
        direction = basis[p:] @ start
        direction /= np.linalg.norm(direction)
        scratch = np.empty(_TILE)
        most = max(
            most, _fixed_point(signals[p:], direction, np.empty(len(direction)), scratch, max_iter, tol)
        )
        direction[0] += math.copysign(1.0, direction[0])
        direction /= np.linalg.norm(direction)
        _reflect(signals[p:], direction, scratch)
        _reflect(basis[p:], direction, scratch)
    return basis, most


@kernel
def _project(signals: Floats, direction: Floats, start: int, out: Floats) -> None:
    for i in range(len(out)):
        out[i] = 0.0
    for c in range(len(signals)):
        signal, weight = signals[c, start:], direction[c]
        for i in range(len(out)):
            out[i] += weight * signal[i]


@kernel
def _fixed_point(
    signals: Floats, w: Floats, moved: Floats, scratch: Floats, max_iter: int, tol: float
) -> int:
    """Repeat w <- E{y g(wᵀy)} - E{g'(wᵀy)} w, normalised, in place. Return the iterations."""
    for iteration in range(max_iter):
        for c in range(len(w)):
            moved[c] = 0.0
        for start in range(0, signals.shape[1], _TILE):
            tile = scratch[: signals.shape[1] - start]
            _project(signals, w, start, tile)
            slope = 0.0
            for i in range(len(tile)):
                square = tile[i] * tile[i]
                bell = exp(-0.5 * square)
                slope += (1.0 - square) * bell
                tile[i] *= bell
            for c in range(len(w)):
                signal, total = signals[c, start:], 0.0
                for i in range(len(tile)):
                    total += signal[i] * tile[i]
                moved[c] += total - slope * w[c]
        size = overlap = 0.0
        for c in range(len(w)):
            size += moved[c] * moved[c]
            overlap += moved[c] * w[c]
        size = math.sqrt(size)
        if size == 0.0:
            return iteration + 1
        for c in range(len(w)):
            w[c] = moved[c] / size
        if 1.0 - abs(overlap) / size < tol:
            return iteration + 1
    return max_iter


@kernel
def _reflect(signals: Floats, normal: Floats, scratch: Floats) -> None:
    """Multiply by the Householder matrix I - 2nnᵀ, in place."""
    for start in range(0, signals.shape[1], _TILE):
        tile = scratch[: signals.shape[1] - start]
        _project(signals, normal, start, tile)
        for c in range(len(signals)):
            signal, weight = signals[c, start:], 2.0 * normal[c]
            for i in range(len(tile)):
                signal[i] -= weight * tile[i]
