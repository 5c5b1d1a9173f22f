"""Support vector data description."""

import math

import numpy as np
from numpy.typing import ArrayLike

from kcx.methods.core.arrays import Floats
from kcx.methods.core.checks import check_choice
from kcx.methods.spheres.base import SphereDetector, Training
from kcx.methods.spheres.dual import Solver
from kcx.methods.spheres.sphere import Sphere


class SVDD(SphereDetector):
    """The smallest sphere, in a kernel's feature space, that holds most of the training rows.

    It maximises Σ a_i K_ii − Σ a_i a_j K_ij subject to Σ a_i = 1 and 0 ≤ a_i ≤ C w_i, where w_i is the
    row's weight. A row is normal (+1) if it is within the radius of the centre Σ a_i φ(x_i). From Tax and
    Duin, "Support Vector Data Description", Machine Learning 54, 2004. With the Gaussian kernel it draws
    the same boundary as `OneClassSVM`.

    `nu` bounds the share of *training* rows outside. To hold the false-alarm rate on *new* rows near
    `nu`, and have the width chosen, use `MultiSphereSVDD` (with `n_spheres=1` for one sphere).

    Parameters
    ----------
    nu : float in (0, 1], default=0.05
        At most this share of the training rows is outside, and at least this share are support vectors.
    C : float, default=None
        The bound on each coefficient, at least 1/n. If given, it replaces C = 1/(nu n). `C=1` is a hard
        margin: every training row is inside.
    kernel : {"rbf", "linear", "poly"}, default="rbf"
        exp(-gamma |x - y|²), x·y or (gamma x·y + coef0)^degree.
    gamma : float or "scale", default="scale"
        "scale" is 1 over the sum of the columns' variances.
    degree : int, default=3
    coef0 : float of at least 0, default=1.0
    tol : float, default=1e-3
        The stopping tolerance, as in `OneClassSVM`. It is tightened for a very wide Gaussian kernel.
    cache_size : float, default=200
        The most megabytes to spend on kernel rows.
    warm_start : bool, default=False
        Start from the last fit's coefficients. It pays when the rows are the same and a parameter moved.

    Attributes
    ----------
    radius_ : float
        In feature space; in the data's units for the linear kernel.
    center_ : ndarray of shape (n_features,)
        For the linear kernel only.
    support_ : ndarray of shape (n_support,)
        Indices into the rows passed to `fit`.
    support_vectors_ : ndarray of shape (n_support, n_features)
    dual_coef_ : ndarray of shape (n_support,)
        The coefficients a_i, which sum to 1.
    gamma_ : float
    offset_ : float
        -R², so that `score_samples` is minus the squared distance from the centre.
    n_iter_ : int
        The solver's steps.

    Examples
    --------
    >>> model = SVDD(kernel="linear", C=1).fit([[0], [1], [4]])
    >>> model.center_.tolist(), model.radius_
    ([2.0], 2.0)
    >>> model.predict([[4], [5]]).tolist()
    [1, -1]
    """

    def __init__(
        self,
        *,
        nu: float = 0.05,
        C: float | None = None,
        kernel: str = "rbf",
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 1.0,
        tol: float = 1e-3,
        cache_size: float = 200,
        warm_start: bool = False,
    ) -> None:
        self.nu = nu
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.tol = tol
        self.cache_size = cache_size
        self.warm_start = warm_start

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> "SVDD":
        """Fit to normal rows. `y` is ignored."""
        check_choice("warm_start", self.warm_start, (False, True))
        solver = Solver.checked(self.tol, self.cache_size)
        training = self._prepare(X, sample_weight, ["scale"])
        rows, kernel = training.rows, self._kernel(training.rows)
        solution = solver.solve(rows, kernel, rows.bounds(self.nu, self.C), self._start(training))
        self._sphere = Sphere.of(rows, kernel, solution)
        self._warn_if_too_narrow(self._sphere)
        self.support_, self.dual_coef_ = training.share_out(solution.coef)
        self.support_vectors_ = training.X[self.support_]
        self.radius_ = math.sqrt(self._sphere.squared_radius) * self._length_unit()
        self.offset_ = -self.radius_ * self.radius_
        self.gamma_ = self._users_gamma(self._sphere)
        self.n_iter_ = solution.steps
        return self

    @property
    def center_(self) -> Floats:
        if self.kernel != "linear":
            raise AttributeError("center_ exists only for kernel='linear'")
        return self._frame.leave(self._sphere.coef @ self._sphere.support)

    def _start(self, training: Training) -> Floats | None:
        if not (self.warm_start and hasattr(self, "support_")) or self.support_[-1] >= len(training.X):
            return None
        last = np.zeros(len(training.X))
        last[self.support_] = self.dual_coef_
        return np.bincount(training.place, last[training.present]).astype(np.float64)

    def _margins(self, rows: Floats) -> Floats:
        return self._sphere.margins(rows)
