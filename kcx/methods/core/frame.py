"""Working coordinates that free a method from the data's units and origin."""

import math
from dataclasses import dataclass

import numpy as np

from kcx.methods.core.arrays import Floats
from kcx.methods.core.compile import kernel


def column_bounds(X: Floats) -> tuple[Floats, Floats]:
    """Each column's least and greatest value."""
    if not (X.flags.carray and X.dtype == np.float64):
        return X.min(axis=0), X.max(axis=0)
    # NumPy is slow down the columns of a narrow array in C order.
    low, high = X[0].copy(), X[0].copy()
    _widen(low, high, X)
    return low, high


@kernel
def _widen(low: Floats, high: Floats, X: Floats) -> None:
    for i in range(len(X)):
        for h in range(X.shape[1]):
            low[h], high[h] = min(low[h], X[i, h]), max(high[h], X[i, h])


@dataclass(frozen=True)
class Frame:
    """A shift and one common scale that put the training rows within [-1, 1] and keep their shape.

    Squared distances in this frame neither overflow nor lose digits to a far origin. The scale is a
    power of two, so scaling adds no rounding error.

    >>> frame = Frame.around(np.array([[100.0], [106.0]]))
    >>> frame.enter(np.array([[100.0], [106.0]])).ravel().tolist(), frame.scale
    ([-0.75, 0.75], 4.0)
    """

    origin: Floats
    scale: float

    @classmethod
    def around(cls, X: Floats) -> "Frame":
        low, high = column_bounds(X)
        reach = float((high / 2 - low / 2).max())
        # Both the scale and its inverse must be finite.
        return cls(low / 2 + high / 2, math.ldexp(1.0, min(max(math.frexp(reach)[1], -1000), 1023)))

    def enter(self, X: Floats) -> Floats:
        """Rows in working coordinates: a fresh, writable array in C order."""
        rows = np.subtract(X, self.origin, order="C")
        rows /= self.scale
        return rows

    def leave(self, rows: Floats) -> Floats:
        """Rows back in the data's own coordinates."""
        return rows * self.scale + self.origin


@kernel
def fill_block(block: Floats, X: Floats, first: int, origin: Floats, shrink: float) -> None:
    """Copy the rows of X from `first` on into a block, as (x - origin) × shrink, a cache line at a time."""
    for line in range(block.shape[1] // 8):
        for h in range(block.shape[0]):
            shift = origin[h]
            for k in range(8):
                row = np.uint64(min(first + 8 * line + k, len(X) - 1))
                block[h, np.uint64(8 * line + k)] = (X[row, h] - shift) * shrink
