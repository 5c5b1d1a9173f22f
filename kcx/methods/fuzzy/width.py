"""The Gaussian kernel's width."""

import numpy as np

from kcx.methods.core.checks import check_number
from kcx.methods.core.frame import Frame
from kcx.methods.fuzzy.blocks import Rows
from kcx.methods.fuzzy.descent import Criterion

# An outlier is this many times further from the columns' medians than the row at the upper quartile.
_OUTLYING = 3.0
_MOST_ROWS = 2000


def variance_without_outliers(rows: Rows) -> float:
    """The sum of the columns' variances over the rows that are not outliers; 0 if those are all equal."""
    X, weights = rows.thinned(_MOST_ROWS)
    X -= np.sort(X, axis=0)[len(X) // 2]
    lengths = np.einsum("ij,ij->i", X, X)
    weights *= lengths <= _OUTLYING**2 * np.sort(lengths)[len(X) * 3 // 4]
    weights /= weights.sum()
    X -= weights @ X
    return float(weights @ np.einsum("ij,ij->i", X, X))


class GaussianKernel:
    """Gives an estimator the kernel objective, from its `gamma` and `relative_width`."""

    gamma: float | str
    relative_width: float
    _frame: Frame

    def _criterion(self, rows: Rows) -> Criterion:
        check_number("gamma", self.gamma, above=0, also=["auto", "variance"])
        check_number("relative_width", self.relative_width, above=0)
        scale = self._frame.scale
        if isinstance(self.gamma, str):
            variance = variance_without_outliers(rows) if self.gamma == "auto" else 0.0
            gamma = 1 / (variance or float(rows.moments()[1].sum()) or 1.0) / float(self.relative_width)
            self.gamma_ = gamma / scale / scale
        else:
            self.gamma_ = float(self.gamma)
            gamma = self.gamma_ * scale * scale
        # Past these bounds the kernel is flat or a spike anyway, and its products leave the floats' range.
        return Criterion(2.0, gamma=min(max(gamma, 1e-200), 1e200))
