"""k-means from density-seeded centres."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin

from kcx.methods.core.arrays import Integers
from kcx.methods.core.checks import (
    RandomState,
    check_choice,
    check_distinct_rows,
    check_number,
    random_generator,
)
from kcx.methods.core.frame import Frame
from kcx.methods.core.validation import checked_rows, new_rows
from kcx.methods.rbf.centers import INITS, CenterCache, Placement
from kcx.methods.rbf.nearest import nearest_centers

# The density must see each cluster, but its cost is quadratic in the sample.
_SAMPLE_PER_CLUSTER = 12
_AMPLE_SAMPLE = 4096


class MKMeans(ClusterMixin, BaseEstimator):
    """MKM++: minimise Σ |x - μ(x)|² by Lloyd's iterations, from centres that are dense and far apart.

    The first centre is the row of greatest mountain density M. Each later one maximises M × the distance
    to the nearest chosen centre, so outliers are passed over and one start is usually enough. From Zhai,
    Zuo and Zhang, Journal of Northeastern University (Natural Science), 2020, section 2.2.

    Parameters
    ----------
    n_clusters : int
    init : {"density", "density-draw", "k-means++", "greedy-k-means++"}
        "density-draw" draws each later centre with probability ∝ M × distance². The last two ignore M.
    n_neighbors : int, "sqrt" or "auto"
        The k of the density. "sqrt" is the square root of the number of rows it is estimated on. "auto"
        lowers that to half an average cluster, since a cluster of fewer than k rows looks like outliers.
    sample_size : int or None
        Centres are seeded from this many random rows, or more if there are many clusters. None uses
        every row, in time quadratic in their number; "density" then draws nothing.
    max_iter : int
    tol : float
        Stop once the centres' squared moves sum to at most `tol` × the mean column variance.
    random_state : int, Generator or None

    Attributes
    ----------
    cluster_centers_ : array of shape (n_clusters, n_features)
    labels_ : array of shape (n_samples,)
    inertia_ : float
        The sum of squared errors (eq. 13).
    n_iter_ : int

    Examples
    --------
    >>> model = MKMeans(2).fit([[0.0], [1.0], [2.0], [10.0], [11.0], [12.0]])
    >>> model.cluster_centers_.ravel().tolist(), model.inertia_
    ([1.0, 11.0], 4.0)
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: str = "density",
        n_neighbors: int | str = "auto",
        sample_size: int | None = 640,
        max_iter: int = 300,
        tol: float = 1e-4,
        random_state: RandomState = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_neighbors = n_neighbors
        self.sample_size = sample_size
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None, cache: CenterCache | None = None) -> Self:
        """Cluster the rows. Fits that are given one `cache` compute each density once."""
        check_number("n_clusters", self.n_clusters, at_least=1, whole=True)
        check_choice("init", self.init, INITS)
        check_number("n_neighbors", self.n_neighbors, at_least=1, whole=True, also=["sqrt", "auto"])
        check_number("sample_size", self.sample_size, at_least=1, whole=True, also=[None])
        check_number("max_iter", self.max_iter, at_least=1, whole=True)
        check_number("tol", self.tol, at_least=0)
        data = checked_rows(self, X, reset=True)
        frame = Frame.around(data)
        rows = frame.enter(data)
        check_distinct_rows("n_clusters", self.n_clusters, rows)
        seed = int(random_generator(self.random_state).integers(2**62))
        size = self.sample_size
        while size and size < min(_SAMPLE_PER_CLUSTER * self.n_clusters, _AMPLE_SAMPLE):
            size *= 2
        placement = Placement(self.init, seed, size, self.n_neighbors, self.max_iter, self.tol)
        clusters = placement.cluster(rows, int(self.n_clusters), cache)
        self._frame, self._centers = frame, clusters.centers
        self.cluster_centers_ = frame.leave(clusters.centers)
        self.labels_ = clusters.labels.copy()
        self.inertia_ = float(clusters.scatter.sum()) * frame.scale * frame.scale
        self.n_iter_ = clusters.n_iter
        return self

    def predict(self, X: ArrayLike) -> Integers:
        """The index of each row's nearest centre."""
        return nearest_centers(new_rows(self, X, "labels_"), self._frame, self._centers)

    def score(self, X: ArrayLike, y: object = None) -> float:
        """Minus the sum of squared distances to the nearest centres."""
        labels = self.predict(X)
        return -float(np.sum((np.asarray(X, dtype=np.float64) - self.cluster_centers_[labels]) ** 2))
