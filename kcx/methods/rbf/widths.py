"""The widths of the hidden units."""

import math

import numpy as np

from kcx.methods.core.arrays import Floats
from kcx.methods.core.distances import squared_distances
from kcx.methods.rbf.lloyd import Clusters

# Eq. 11: the scaling factor ε from the clusters' variances S. The paper says only that ε rises with S.
SCALING_FACTORS = {
    "max": lambda S: S / S.max(),
    "mean": lambda S: S / S.mean(),
    "sum": lambda S: S / S.sum(),
    "smooth": lambda S: np.sqrt((S / S.mean() + 1) / 2),
}
WIDTH_RULES = (*SCALING_FACTORS, "common")
# In working coordinates, a variance below this is the rounding error of a mean of equal rows.
_NO_VARIANCE = 1e-26


def distances_between(centers: Floats) -> Floats:
    """Each centre's distances to the others, shape (m, m - 1). A lone centre has one, of the data's size."""
    m = len(centers)
    if m == 1:
        return np.ones((1, 1))
    return np.sqrt(squared_distances(centers, centers))[~np.eye(m, dtype=bool)].reshape(m, m - 1)


def common_widths(between: Floats) -> Floats:
    """Eq. 5: σ = d_max / √(2m) for every unit."""
    return np.full(len(between), between.max() / math.sqrt(2 * len(between)))


def variances(clusters: Clusters) -> Floats:
    """Eq. 10: each cluster's mean squared distance to its centre; where that is 0, the least that is not."""
    sizes = np.bincount(clusters.labels, minlength=len(clusters.centers))
    S = clusters.scatter / np.maximum(sizes, 1)
    spread = S > _NO_VARIANCE
    return np.where(spread, S, S[spread].min() if spread.any() else 1.0)


def variance_widths(clusters: Clusters, between: Floats, rule: str) -> Floats:
    """Eqs. 9 and 12: σ = ε × the mean distance to the other centres."""
    return SCALING_FACTORS[rule](variances(clusters)) * between.mean(axis=1)
