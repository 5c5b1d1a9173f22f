"""Maximum-tree clustering."""

import math
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClusterMixin

from kcx.methods.core.arrays import Floats, Integers
from kcx.methods.core.checks import check_distinct_rows, check_number
from kcx.methods.core.distances import nearest
from kcx.methods.core.validation import checked_rows, new_rows
from kcx.methods.spheres.tree import MOST_CLUSTERS, MaxTree, stray_limit


def check_cut(name: str, count: object, threshold: object, alpha: object, least_size: object) -> None:
    check_number(name, count, at_least=1, whole=True, also=["auto"])
    check_number("threshold", threshold, at_most=1, also=[None])
    check_number("alpha", alpha, above=0, also=["auto"])
    check_number("min_cluster_size", least_size, at_least=1, whole=True, also=["auto"])


def similarity_rate(alpha: float | str, rows: Floats, unit: float) -> float:
    """α of eq. 9 for rows measured in `unit`. "auto" is the largest that is sure to keep r within [0, 1]."""
    if isinstance(alpha, str):
        return 1 / (float(np.ptp(rows, axis=0).sum()) or 1.0)
    return alpha * unit


def edges_to_cut(
    tree: MaxTree, name: str, count: int | str, threshold: float | None, rate: float, least_size: float
) -> Integers:
    """The edges whose similarity is below `threshold`, or else those that leave `count` clusters."""
    if threshold is None and isinstance(count, str):
        return tree.gaps(least_size)
    edges = tree.edges(least_size)
    if threshold is not None:
        # An edge whose similarity is λ but for rounding stays.
        return edges[rate * tree.lengths[edges] > (1 - threshold) * (1 + 1e-12)]
    if len(edges) < int(count) - 1:
        raise ValueError(
            f"{name}={count} is more than the {len(edges) + 1} that the tree can be cut into "
            f"with min_cluster_size={least_size:g}"
        )
    return edges[: int(count) - 1]


class MaxTreeClustering(ClusterMixin, BaseEstimator):
    """Cut the tree of greatest similarity r_ij = 1 − α Σ_k |x_ik − x_jk| at its weakest edges.

    This is single linkage under L1 distance, in memory proportional to the data. From Liu Lijuan and Chen
    Guo, "Multi-hypersphere one-class classification based on maximum-tree clustering", eq. 9. Of edges that
    tie, the one that joined last as the tree grew from the first row is cut first.

    Parameters
    ----------
    n_clusters : int or "auto", default="auto"
        "auto" cuts the edges that are much longer than those inside the two clusters they join, and that
        lower Je by at least 0.1%. It finds 1 to 10 clusters.
    threshold : float, default=None
        λ. If given, every edge of lower similarity is cut, and `n_clusters` is not used.
    alpha : float or "auto", default="auto"
        It sets the scale of λ and nothing else. "auto" is 1 over the sum of the columns' ranges.
    min_cluster_size : int or "auto", default="auto"
        A smaller group stays with the cluster that it hangs from. "auto" is 1 if `n_clusters` or
        `threshold` is given, and otherwise 5 rows or 2% of them, whichever is more (less below 20 rows).

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
    n_clusters_ : int
    threshold_ : float
        The similarity of the weakest edge that could be cut next; 1 if there is none.
    lambda_curve_, je_curve_ : ndarray of shape (at most 10,)
        For c = 1, 2, ... clusters: the greatest λ that gives c, and the within-cluster squared error.
    alpha_ : float

    Examples
    --------
    >>> X = [[0, 0], [0, 1], [1, 0], [10, 10], [10, 11], [11, 10]]
    >>> MaxTreeClustering().fit_predict(X).tolist()
    [0, 0, 0, 1, 1, 1]
    >>> MaxTreeClustering(n_clusters=2, alpha=0.05).fit(X).lambda_curve_[:2].round(2).tolist()
    [0.05, 0.95]
    """

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        threshold: float | None = None,
        alpha: float | str = "auto",
        min_cluster_size: int | str = "auto",
    ) -> None:
        self.n_clusters = n_clusters
        self.threshold = threshold
        self.alpha = alpha
        self.min_cluster_size = min_cluster_size

    def fit(self, X: ArrayLike, y: object = None) -> "MaxTreeClustering":
        """Grow the tree and cut it. `y` is ignored."""
        check_cut("n_clusters", self.n_clusters, self.threshold, self.alpha, self.min_cluster_size)
        given = checked_rows(self, X, reset=True)
        automatic = self.threshold is None and isinstance(self.n_clusters, str)
        if self.threshold is None and not automatic:
            check_distinct_rows("n_clusters", int(self.n_clusters), given)
        if isinstance(self.min_cluster_size, str):
            least_size = stray_limit(len(given)) if automatic else 1
        else:
            least_size = self.min_cluster_size
        # Scaling by a power of two, with no shift, leaves every difference exact.
        self._unit = math.ldexp(0.5, math.frexp(max(given.max(), -given.min()))[1])
        self._rows = np.divide(given, self._unit, order="C")
        tree = MaxTree.of(self._rows, np.ones(len(given)))
        rate = similarity_rate(self.alpha, self._rows, self._unit)
        cut = edges_to_cut(tree, "n_clusters", self.n_clusters, self.threshold, rate, least_size)
        self.labels_, self.n_clusters_, self.alpha_ = tree.cut(cut), len(cut) + 1, rate / self._unit

        edges = tree.edges(least_size)
        similarities = np.append(1 - rate * tree.lengths[edges], 1.0)
        self.threshold_ = float(similarities[np.append(~np.isin(edges, cut), True)][0])
        self.lambda_curve_ = similarities[:MOST_CLUSTERS].copy()
        errors = [tree.squared_error(edges[:count]) for count in range(len(self.lambda_curve_))]
        self.je_curve_ = np.array([error * self._unit * self._unit for error in errors])
        return self

    def predict(self, X: ArrayLike) -> Integers:
        """The cluster that each row would join: that of its nearest training row under L1 distance."""
        rows = new_rows(self, X, "labels_") / self._unit
        return self.labels_[nearest(rows, self._rows, partial(cdist, metric="cityblock"))]
