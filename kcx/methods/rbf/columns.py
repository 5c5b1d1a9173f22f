"""Working coordinates with a unit for each column."""

from dataclasses import dataclass

import numpy as np

from kcx.methods.core.arrays import Floats
from kcx.methods.core.compile import kernel
from kcx.methods.core.frame import Frame, column_bounds

# A column whose range is below this share of its values differs by rounding only.
_ROUNDING = 4 * np.finfo(np.float64).eps
_LARGEST = np.finfo(np.float64).max


@dataclass(frozen=True)
class Columns:
    """Each column's origin and unit. A column whose unit is 0 is ignored."""

    origin: Floats
    unit: Floats

    @classmethod
    def spanning(cls, X: Floats) -> "Columns":
        """Put each column's training range on an interval of length 1 about 0."""
        low, high = column_bounds(X)
        half = high / 2 - low / 2
        varies = half > _ROUNDING * np.maximum(-low, high)
        return cls(low / 2 + high / 2, 2 * np.minimum(half, _LARGEST / 2) * varies)

    @classmethod
    def alike(cls, X: Floats) -> "Columns":
        """One unit for all columns, which keeps the rows' shape."""
        frame = Frame.around(X)
        return cls(frame.origin, np.full(X.shape[1], frame.scale))

    def enter(self, X: Floats) -> Floats:
        return _enter(X, self.origin, self.unit)

    def leave(self, rows: Floats) -> Floats:
        return rows * self.unit + self.origin


@kernel
def _enter(X: Floats, origin: Floats, unit: Floats) -> Floats:
    rows = np.empty(X.shape)
    for i in range(len(X)):
        for h in range(len(unit)):
            rows[i, h] = (X[i, h] - origin[h]) / unit[h] if unit[h] else 0.0
    return rows
