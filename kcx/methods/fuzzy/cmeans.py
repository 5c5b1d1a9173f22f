"""Fuzzy c-means, and its kernel and subspace forms."""

from typing import Any, Self

from numpy.typing import ArrayLike

from kcx.methods.core.checks import RandomState, check_number
from kcx.methods.fuzzy.base import FuzzyClustering, Search
from kcx.methods.fuzzy.blocks import Rows
from kcx.methods.fuzzy.descent import Criterion, Solution
from kcx.methods.fuzzy.width import GaussianKernel


class FuzzyCMeans(FuzzyClustering):
    """Fuzzy c-means: minimise J = Σ_ij u_ij^m |x_j - c_i|², where each row's memberships u sum to 1.

    This is FCM in Wu, Ma, Zhuang, Zhao and Chang, 基于分层遗传的新聚类算法应用于数据分类.

    Parameters
    ----------
    n_clusters : int or "auto"
        "auto" takes the count from 2 to 20, and at most √rows, with the lowest Xie-Beni index.
    m : float above 1, or "auto"
        The fuzzifier. "auto" is 2, or less where 2 would let clusters merge, as in many dimensions.
    init : "k-means++", "random", "uniform" or array of shape (n_clusters, n_features)
        Starting centres: spread-out rows, distinct rows, points in the rows' bounding box, or these.
    n_init : int
        Starts to try; the lowest objective is kept. Given centres are tried once.
    max_iter : int
        The most updates of the centres from one start.
    tol : float
        Stop when no membership changes by more than this, measured to 1e-9. 0 runs to `max_iter`.
    search_rows : int or None
        With more rows than this, starts are run and compared on a random sample of this size (at
        least 50 rows a cluster), and the best continues on all rows. None always uses all rows.
    random_state : int, generator or None

    Attributes
    ----------
    cluster_centers_ : array of shape (n_clusters, n_features)
    membership_ : array of shape (n_samples, n_clusters)
    labels_ : array of shape (n_samples,)
    n_clusters_, m_ : the values used
    objective_, objective_history_ : J at the end; and at the start and after each iteration
    n_iter_ : iterations of the run that was kept
    n_evaluations_ : passes over the rows or their sample in the whole fit; an iteration makes two
    partition_coefficient_, partition_entropy_, xie_beni_ : validity indices

    Examples
    --------
    >>> X = [[0, 0], [0, 1], [1, 0], [10, 10], [10, 11], [11, 10]]
    >>> model = FuzzyCMeans(n_clusters=2, random_state=0).fit(X)
    >>> sorted(model.cluster_centers_[:, 0].round(3).tolist())
    [0.333, 10.333]
    >>> sorted(model.predict_proba([[4, 4]])[0].round(2).tolist())
    [0.25, 0.75]
    """

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        m: float | str = "auto",
        init: str | ArrayLike = "k-means++",
        n_init: int = 5,
        max_iter: int = 1000,
        tol: float = 1e-4,
        search_rows: int | None = 4096,
        random_state: RandomState = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.m = m
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.search_rows = search_rows
        self.random_state = random_state

    def _check_params(self) -> None:
        super()._check_params()
        check_number("n_init", self.n_init, at_least=1, whole=True)

    def _fit_centres(self, search: Search) -> Solution:
        if search.given is not None:
            return self._descend(search.rows, search.given, search.criterion)
        return self._finish(search, self._best_of(search, str(self.init), self.n_init))


class KernelFuzzyCMeans(GaussianKernel, FuzzyCMeans):
    """Kernel fuzzy c-means: minimise J = 2 Σ_ij u_ij^m (1 - K_ij), with K_ij = exp(-gamma |x_j - c_i|²).

    Centres stay in the input space, and far rows barely pull on them. This is KFCM in Wu, Ma, Zhuang,
    Zhao and Chang, 基于分层遗传的新聚类算法应用于数据分类, whose δ² is 1 / gamma. Other parameters and
    attributes are those of `FuzzyCMeans`.

    Parameters
    ----------
    gamma : float above 0, "auto" or "variance"
        "variance" is 1 / (`relative_width` × the sum of the columns' variances). "auto" replaces that sum
        by the greatest squared distance from the median to a row that is not an isolated outlier.
    relative_width : float above 0
        Not used where `gamma` is a number.

    Attributes
    ----------
    gamma_ : the value used

    Examples
    --------
    >>> X = [[0], [1], [2], [10], [11], [12], [40]]
    >>> model = KernelFuzzyCMeans(gamma=0.05, init=[[0], [10]]).fit(X)
    >>> model.cluster_centers_.round(1).tolist()  # the outlier at 40 moves neither
    [[1.0], [11.0]]
    """

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        m: float | str = "auto",
        gamma: float | str = "auto",
        relative_width: float = 1.0,
        init: str | ArrayLike = "k-means++",
        n_init: int = 5,
        max_iter: int = 1000,
        tol: float = 1e-4,
        search_rows: int | None = 4096,
        random_state: RandomState = None,
    ) -> None:
        super().__init__(
            n_clusters,
            m=m,
            init=init,
            n_init=n_init,
            max_iter=max_iter,
            tol=tol,
            search_rows=search_rows,
            random_state=random_state,
        )
        self.gamma = gamma
        self.relative_width = relative_width


class FuzzySubspaceClustering(FuzzyCMeans):
    """Fuzzy c-means in which each cluster weights the columns along which it is tight.

    Minimises J = Σ_ij u_ij^m Σ_h w_ih^tau ((x_jh - c_ih)² + ε_ij), where each cluster's weights w sum to 1
    and ε_ij is `smoothing` times the mean over h of those squares. This is a reading of FCS in Wu, Ma,
    Zhuang, Zhao and Chang, 基于分层遗传的新聚类算法应用于数据分类. Other parameters and attributes are
    those of `FuzzyCMeans`.

    Parameters
    ----------
    tau : float above 1, at most 20
        Near 1, each cluster keeps one column; larger values even out the weights.
    smoothing : float above 0
        Keeps a column that is constant within a cluster from taking all the weight.

    Attributes
    ----------
    feature_weights_ : array of shape (n_clusters, n_features)

    Examples
    --------
    >>> X = [[0, 0], [0, 2], [0, 4], [8, 9], [10, 9], [12, 9]]
    >>> model = FuzzySubspaceClustering(init=[[0, 2], [10, 9]]).fit(X)
    >>> model.feature_weights_.argmax(axis=1).tolist()
    [0, 1]
    """

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        m: float | str = "auto",
        tau: float = 2.0,
        smoothing: float = 0.25,
        init: str | ArrayLike = "k-means++",
        n_init: int = 5,
        max_iter: int = 1000,
        tol: float = 1e-4,
        search_rows: int | None = 4096,
        random_state: RandomState = None,
    ) -> None:
        super().__init__(
            n_clusters,
            m=m,
            init=init,
            n_init=n_init,
            max_iter=max_iter,
            tol=tol,
            search_rows=search_rows,
            random_state=random_state,
        )
        self.tau = tau
        self.smoothing = smoothing

    def fit(self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of X. A row of weight 0 gets a label and memberships, and has no other effect."""
        super().fit(X, y, sample_weight)
        self.feature_weights_ = self._solution.criterion.feature_weights(self._solution.variances)
        return self

    def _criterion(self, rows: Rows) -> Criterion:
        check_number("tau", self.tau, above=1, at_most=20)
        check_number("smoothing", self.smoothing, above=0)
        return Criterion(2.0, tau=float(self.tau), smoothing=float(self.smoothing))
