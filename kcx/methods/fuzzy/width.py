"""The Gaussian kernel's width."""

import numpy as np

from kcx.methods.core.checks import check_number
from kcx.methods.core.distances import squared_distances
from kcx.methods.core.frame import Frame
from kcx.methods.fuzzy.blocks import Rows
from kcx.methods.fuzzy.descent import Criterion

# A far row is this many times further from the columns' medians than the row at the upper quartile.
_FAR = 3.0
# It is no outlier if this share of the rows, and at least a few, lie within half that quartile of it.
_COMPANY_SHARE = 0.01
_LEAST_COMPANY = 4
_MOST_ROWS = 2000


def squared_reach(rows: Rows) -> float:
    """The greatest squared distance from the columns' medians to a row that is not an outlier.

    A kernel this wide still lets a small, distant cluster pull on a centre. One as narrow as the variance
    takes it for outliers, and splits the largest cluster instead.
    """
    X = rows.thinned(_MOST_ROWS)[0]
    X -= np.sort(X, axis=0)[len(X) // 2]
    lengths = np.einsum("ij,ij->i", X, X)
    quartile = np.sort(lengths)[len(X) * 3 // 4]
    outliers = lengths > _FAR**2 * quartile
    if outliers.any():
        company = np.count_nonzero(squared_distances(X[outliers], X) <= quartile / 4, axis=1)
        outliers[outliers] = company < max(_COMPANY_SHARE * len(X), _LEAST_COMPANY)
    return float(lengths[~outliers].max())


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
            reach = squared_reach(rows) if self.gamma == "auto" else 0.0
            gamma = 1 / (reach or float(rows.moments()[1].sum()) or 1.0) / float(self.relative_width)
            self.gamma_ = gamma / scale / scale
        else:
            self.gamma_ = float(self.gamma)
            gamma = self.gamma_ * scale * scale
        # Past these bounds the kernel is flat or a spike anyway, and its products leave the floats' range.
        return Criterion(2.0, gamma=min(max(gamma, 1e-200), 1e200))
