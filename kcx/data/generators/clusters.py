"""Normal rows in separate clusters, with outliers around and between them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kcx.data.dataset import Sample

_STREAM = 7001
_COLUMNS = ["x1", "x2"]
_BOX = (-0.1, 1.1)
_CLEARANCE = 3  # no outlier is within this many deviations of a cluster's centre


def draw_clusters(
    seed: int,
    centres: Sequence[Sequence[float]],
    spreads: Sequence[float],
    per_cluster: int,
    outliers: int,
) -> Sample:
    """Round Gaussian clusters in the unit square. `spare_negatives` is a second draw of the outliers."""
    random = np.random.default_rng([seed, _STREAM])
    middles, deviations = np.array(centres, dtype=float), np.array(spreads, dtype=float)
    normal = random.normal(middles[:, None], deviations[:, None, None], (len(middles), per_cluster, 2))
    negatives = np.empty((0, 2))
    while len(negatives) < 2 * outliers:
        points = random.uniform(*_BOX, (2 * outliers, 2))
        clear = np.linalg.norm(points[:, None] - middles, axis=2) > _CLEARANCE * deviations
        negatives = np.vstack([negatives, points[clear.all(axis=1)]])
    features = pd.DataFrame(np.vstack([*normal, negatives[:outliers]]), columns=_COLUMNS)
    labels = ["normal"] * (len(middles) * per_cluster) + ["outlier"] * outliers
    spare = pd.DataFrame(negatives[outliers : 2 * outliers], columns=_COLUMNS)
    return Sample(features, pd.Series(labels, dtype="category", name="class"), {"spare_negatives": spare})
