"""Several spheres, one for each cluster of the maximum tree."""

import math

import numpy as np
from numpy.typing import ArrayLike

from kcx.methods.core.arrays import Booleans, Floats, Integers
from kcx.methods.core.checks import (
    RandomState,
    check_choice,
    check_distinct_rows,
    check_number,
    random_generator,
)
from kcx.methods.core.distances import nearest
from kcx.methods.core.validation import checked_rows
from kcx.methods.spheres import calibration, swarm
from kcx.methods.spheres.base import SphereDetector
from kcx.methods.spheres.dual import Solver
from kcx.methods.spheres.kernels import Kernel
from kcx.methods.spheres.max_tree import check_cut, edges_to_cut, similarity_rate
from kcx.methods.spheres.rows import Rows
from kcx.methods.spheres.sphere import Sphere
from kcx.methods.spheres.tree import MaxTree, stray_limit


class MultiSphereSVDD(SphereDetector):
    """One SVDD for each cluster of the normal rows. A row is normal (+1) if any sphere holds it.

    From Liu Lijuan and Chen Guo, "Multi-hypersphere one-class classification based on maximum-tree
    clustering". The defaults need normal rows only: they find the clusters, set stray rows aside, choose
    each sphere's width against generated outliers, and set each radius by cross-validation so that about
    a share `nu` of new normal rows is rejected. `tuning="swarm"` is the paper's way.

    Parameters
    ----------
    n_spheres : int or "auto", default="auto"
    nu : float in (0, 1], default=0.05
        The false-alarm rate to aim for if the radii are calibrated; otherwise as in `SVDD`.
    C : float, default=None
        As in `SVDD`. A sphere of n_s rows uses max(C, 1/n_s).
    kernel, degree, coef0, cache_size
        As in `SVDD`.
    tol : float, default=None
        As in `SVDD`. None is 1e-3, or 1e-7 with the swarm, which would otherwise chase the solver's error.
    gamma : float, "auto" or "scale", default="auto"
        "auto" chooses each Gaussian sphere's width. "scale" is 1 over each cluster's total variance.
    calibrate : bool or "auto", default="auto"
        Whether to set the radii from held-out rows. It needs the Gaussian kernel, `C=None` and no swarm.
        "auto" does so when `gamma` is also "auto"; with a given `gamma`, one sphere is exactly `SVDD`.
    threshold, alpha
        As in `MaxTreeClustering`.
    min_cluster_size : int or "auto", default="auto"
        No sphere is spent on a smaller group. "auto" is 5 rows or 2% of them, and less where that is
        needed to reach `n_spheres`. The paper's cut is 1.
    tuning : {None, "swarm"}, default=None
        "swarm" searches for the C and Gaussian width, shared by all spheres, that maximise the mean of the
        two recognition rates. A `C` or `gamma` given as a number is held fixed, and `nu` is not used.
    n_particles : int, default=20
    n_iterations : int, default=30
    random_state : int, Generator or None, default=0
        For the generated outliers and the swarm.

    Attributes
    ----------
    n_spheres_ : int
    labels_ : ndarray of shape (n_samples,)
        Each training row's sphere; -1 for a stray, or a row of weight 0.
    radius_, gamma_ : ndarray of shape (n_spheres_,)
    support_, dual_coef_ : ndarray of shape (n_support,)
        Indices into the rows passed to `fit`, and coefficients that sum to 1 within each sphere.
    support_vectors_ : ndarray of shape (n_support, n_features)
    C_ : float or None
        As given, or as the swarm chose it.
    fitness_ : float or None
        The swarm's best mean recognition rate.
    offset_ : float
        0: `score_samples` is `decision_function`.

    Examples
    --------
    >>> random = np.random.default_rng(0)
    >>> X = np.vstack([random.normal(0, 1, (60, 2)), random.normal(12, 0.3, (60, 2))])
    >>> model = MultiSphereSVDD().fit(X)
    >>> model.n_spheres_, model.predict([[0, 0], [6, 6], [12, 12]]).tolist()
    (2, [1, -1, 1])
    >>> model.nearest_sphere([[-5, 0], [14, 14]]).tolist()
    [0, 1]
    """

    def __init__(
        self,
        n_spheres: int | str = "auto",
        *,
        nu: float = 0.05,
        C: float | None = None,
        kernel: str = "rbf",
        gamma: float | str = "auto",
        degree: int = 3,
        coef0: float = 1.0,
        calibrate: bool | str = "auto",
        threshold: float | None = None,
        alpha: float | str = "auto",
        min_cluster_size: int | str = "auto",
        tuning: str | None = None,
        n_particles: int = 20,
        n_iterations: int = 30,
        tol: float | None = None,
        cache_size: float = 200,
        random_state: RandomState = 0,
    ) -> None:
        self.n_spheres = n_spheres
        self.nu = nu
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.calibrate = calibrate
        self.threshold = threshold
        self.alpha = alpha
        self.min_cluster_size = min_cluster_size
        self.tuning = tuning
        self.n_particles = n_particles
        self.n_iterations = n_iterations
        self.tol = tol
        self.cache_size = cache_size
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: object = None,
        sample_weight: ArrayLike | None = None,
        *,
        negatives: ArrayLike | None = None,
        positives: ArrayLike | None = None,
    ) -> "MultiSphereSVDD":
        """Fit to normal rows. `y` is ignored.

        Only the swarm uses `negatives` (rows to reject; generated if not given) and `positives` (other
        normal rows to accept; if not given, X is cross-validated).
        """
        calibrated = self._check_modes()
        solver = Solver.checked(
            (1e-7 if self.tuning else 1e-3) if self.tol is None else self.tol, self.cache_size
        )
        training = self._prepare(X, sample_weight, ["auto", "scale"])
        rows, random = training.rows, random_generator(self.random_state)
        labels = self._cluster(rows)
        # Spheres are numbered in the order of their first rows.
        labels = np.argsort(np.argsort(np.unique(labels[training.place], return_index=True)[1]))[labels]
        count, rate = int(labels.max()) + 1, self.nu
        if calibrated:
            strays = self._strays(rows, labels, count)
            labels[strays] = -1
            # New rows like the strays will be false alarms too.
            rate = max(self.nu - rows.weights[strays].sum() / rows.total, self.nu / 4)
        clusters = [rows.take(labels == label) for label in range(count)]

        self.C_, self.fitness_, shared = self.C, None, None
        if self.tuning == "swarm":
            self.C_, shared, self.fitness_ = self._tune(
                rows, clusters, negatives, positives, solver.tol, random
            )
        coef, self._spheres = np.zeros(len(rows)), []
        for label, cluster in enumerate(clusters):
            varied = cluster.variance > 0
            kernel = shared or self._kernel(cluster if varied else rows)
            if self.gamma == "auto" and kernel.gaussian and varied and not shared:
                kernel = Kernel(calibration.choose_gamma(cluster, self.nu, solver, random))
            solution, widening = solver.solve(cluster, kernel, cluster.bounds(self.nu, self.C_)), 1.0
            if calibrated and varied:
                widening = calibration.held_out_widening(cluster, kernel, solution, self.nu, rate, solver)
            self._spheres.append(Sphere.of(cluster, kernel, solution, widening))
            coef[labels == label] = solution.coef
        self._warn_if_too_narrow(max(self._spheres, key=lambda sphere: len(sphere.coef)))

        self.n_spheres_, self.offset_ = count, 0.0
        self.labels_ = np.full(len(training.X), -1)
        self.labels_[training.present] = labels[training.place]
        self.support_, self.dual_coef_ = training.share_out(coef)
        self.support_vectors_ = training.X[self.support_]
        self.radius_ = np.sqrt([sphere.squared_radius for sphere in self._spheres]) * self._length_unit()
        self.gamma_ = np.array([self._users_gamma(sphere) for sphere in self._spheres])
        return self

    def nearest_sphere(self, X: ArrayLike) -> Integers:
        """The sphere that holds each row deepest or, if none holds it, with the nearest support vector."""
        rows = self._working_rows(X)
        margins = self._each_margin(rows)
        sphere_of, outside = margins.argmax(axis=0), margins.max(axis=0) < 0
        if outside.any() and self.n_spheres_ > 1:
            owners = np.repeat(np.arange(self.n_spheres_), [len(sphere.coef) for sphere in self._spheres])
            support = np.vstack([sphere.support for sphere in self._spheres])
            sphere_of[outside] = owners[nearest(rows[outside], support)]
        return sphere_of

    def _each_margin(self, rows: Floats) -> Floats:
        margins = np.array([sphere.margins(rows) for sphere in self._spheres])
        if self.kernel == "rbf":
            # Far from the data each Gaussian margin levels off at its own floor. Give them all the same.
            heights = np.array([sphere.level + 0.5 for sphere in self._spheres])
            margins *= (heights.max() / heights)[:, None]
        return margins

    def _margins(self, rows: Floats) -> Floats:
        return self._each_margin(rows).max(axis=0)

    def _check_modes(self) -> bool:
        """Check the parameters that `SVDD` lacks, and say whether the radii are to be calibrated."""
        check_cut("n_spheres", self.n_spheres, self.threshold, self.alpha, self.min_cluster_size)
        check_choice("calibrate", self.calibrate, ("auto", True, False))
        check_choice("tuning", self.tuning, (None, "swarm"))
        check_number("n_particles", self.n_particles, at_least=1, whole=True)
        check_number("n_iterations", self.n_iterations, at_least=1, whole=True)
        if self.tuning and self.kernel != "rbf":
            raise ValueError(f"tuning='swarm' needs kernel='rbf'; got {self.kernel!r}. Set tuning to None")
        possible = self.kernel == "rbf" and self.C is None and self.tuning is None
        if self.calibrate == "auto":
            return possible and self.gamma == "auto"
        if self.calibrate and not possible:
            raise ValueError("calibrate=True needs kernel='rbf', C=None and tuning=None")
        return bool(self.calibrate)

    def _cluster(self, rows: Rows) -> Integers:
        count = self.n_spheres if self.threshold is None else "auto"
        if count == 1:
            return np.zeros(len(rows), dtype=np.int64)
        sizes = rows.weights / min(rows.total / len(rows), 1.0)
        tree = MaxTree.of(rows.values, sizes)
        if not isinstance(count, str):
            check_distinct_rows("n_spheres", count, rows.values)
        if isinstance(self.min_cluster_size, str):
            least_size = stray_limit(sizes.sum())
            while not isinstance(count, str) and least_size and len(tree.edges(least_size)) < count - 1:
                least_size //= 2
        else:
            least_size = self.min_cluster_size if self.min_cluster_size > 1 else 0
        rate = similarity_rate(self.alpha, rows.values, self._frame.scale)
        return tree.cut(edges_to_cut(tree, "n_spheres", count, self.threshold, rate, least_size))

    def _strays(self, rows: Rows, labels: Integers, count: int) -> Booleans:
        remote = np.empty(len(rows))
        for label in range(count):
            remote[labels == label] = calibration.remoteness(rows.take(labels == label))
        return calibration.find_strays(remote, rows.weights, self.nu)

    def _tune(
        self,
        rows: Rows,
        clusters: list[Rows],
        negatives: ArrayLike | None,
        positives: ArrayLike | None,
        tol: float,
        random: np.random.Generator,
    ) -> tuple[float, Kernel, float]:
        def sample(given: ArrayLike) -> Floats:
            values = checked_rows(self, given, reset=False)
            return self._frame.enter(values[random.permutation(len(values))[: swarm.MOST_ROWS]])

        if negatives is None:
            to_reject = calibration.generate_outliers(rows, swarm.MOST_ROWS, random)
        else:
            to_reject = sample(negatives)
        to_accept = None if positives is None else sample(positives)
        low, high = swarm.search_box(rows)
        if self.C is not None:
            low[0] = high[0] = math.log(self.C)
        if not isinstance(self.gamma, str):
            low[1] = high[1] = -math.log(max(self._kernel(rows).gamma, 1e-300)) / 2
        few = swarm.thin_clusters(clusters)
        fitness = swarm.RecognitionRate(few, to_reject, to_accept, self.n_particles, tol)
        best, score = swarm.fly(fitness, low, high, self.n_particles, self.n_iterations, random)
        return math.exp(best[0]), Kernel(math.exp(-2 * best[1])), score
