"""Kernel independent component analysis."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin

from kcx.methods.core.arrays import Floats
from kcx.methods.core.checks import RandomState, check_number, count_distinct_rows, random_generator
from kcx.methods.core.distances import squared_distances
from kcx.methods.core.frame import Frame
from kcx.methods.core.threads import one_blas_thread
from kcx.methods.core.validation import checked_rows, new_rows
from kcx.methods.ensemble.fastica import unmixing_matrix
from kcx.methods.ensemble.whitening import RANK_TOLERANCE, whiten

_MOST_AUTO_COMPONENTS = 100
_MOST_EXACT_ROWS = 1000
_MOST_LANDMARKS = 20_000
# exp(-14) is below one in a million.
_OUT_OF_REACH = 14.0


class KernelICA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Independent components in a Gaussian kernel's feature space.

    Kernel PCA whitens the rows, y = √M Λ⁻¹Vᵀk̃(x), where V and Λ are the leading eigenvectors and
    eigenvalues of the centred Gram matrix of the M training rows. FastICA then finds the rotation s = Wy
    that makes the components least Gaussian. From Li, Wang and Han, "Neural network ensemble based on KICA
    and KFCM", 2009; it is not Bach and Jordan's method of the same name.

    Parameters
    ----------
    n_components : int, "auto" or "columns"
        "auto" is the number of linearly independent columns, up to 100, and "columns" counts them all.
        There are fewer if the Gram matrix has a lower rank.
    gamma : float or "auto"
        The kernel is exp(-gamma d²). "auto" makes it wide enough that the curvature along the data's
        longest axis does not displace its shortest.
    n_landmarks : int or "auto"
        With more rows than this, Nyström's method works from so many random rows. "auto" is exact up to
        1000 rows, and above that takes 300, or five for each component if that is more.
    max_iter, tol : int, float
        FastICA's limits for each component. One that reaches `max_iter` is still white.
    random_state : int, RandomState, Generator or None

    Attributes
    ----------
    n_components_, gamma_ : the values used
    n_iter_ : the most iterations that a component took

    Examples
    --------
    >>> sources = np.random.default_rng(0).uniform(-1, 1, (500, 2))
    >>> found = KernelICA(random_state=0).fit_transform(sources @ [[1, 0.5], [0.6, 1]])
    >>> bool((np.abs(np.corrcoef(sources.T, found.T)[:2, 2:]).max(axis=1) > 0.99).all())
    True
    """

    def __init__(
        self,
        n_components: int | str = "auto",
        *,
        gamma: float | str = "auto",
        n_landmarks: int | str = "auto",
        max_iter: int = 200,
        tol: float = 1e-4,
        random_state: RandomState = None,
    ) -> None:
        self.n_components = n_components
        self.gamma = gamma
        self.n_landmarks = n_landmarks
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> "KernelICA":
        self._fit(X)
        return self

    def fit_transform(self, X: ArrayLike, y: Any = None) -> Floats:
        whitened, unmixing = self._fit(X)
        return whitened @ unmixing.T

    def transform(self, X: ArrayLike) -> Floats:
        """The independent components of any rows, shape (rows, n_components_)."""
        return self.components_of(new_rows(self, X, "map_"))

    def components_of(self, X: Floats) -> Floats:
        """`transform`, for an array that has been validated."""
        return self.map_(self.frame_.enter(X))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "map_")

    @property
    def _n_features_out(self) -> int:
        return self.n_components_

    def _fit(self, X: Any) -> tuple[Floats, Floats]:
        check_number("n_components", self.n_components, at_least=1, whole=True, also=["auto", "columns"])
        check_number("gamma", self.gamma, above=0, also=["auto"])
        check_number(
            "n_landmarks", self.n_landmarks, at_least=2, at_most=_MOST_LANDMARKS, whole=True, also=["auto"]
        )
        check_number("max_iter", self.max_iter, at_least=1, whole=True)
        check_number("tol", self.tol, at_least=0)
        random = random_generator(self.random_state)
        X = checked_rows(self, X, reset=True)
        if count_distinct_rows(X, 2) < 2:
            raise ValueError(f"KernelICA needs 2 distinct rows, but the data has 1 (n_samples={len(X)})")
        frame = Frame.around(X)
        rows = frame.enter(X)
        count, gamma = self._count_and_gamma(rows, frame.scale)
        landmarks = self._landmarks(rows, count, random)
        if self.gamma != "auto":
            _warn_if_narrow(landmarks, gamma)
        whitening, whitened = whiten(rows, landmarks, gamma, count)
        count = whitened.shape[1]
        starts = random.standard_normal((count, count))
        with one_blas_thread:
            unmixing, self.n_iter_ = unmixing_matrix(whitened, starts, int(self.max_iter), float(self.tol))
            self.frame_, self.map_ = frame, whitening.then(unmixing.T)
        self.n_components_, self.gamma_ = count, gamma / frame.scale / frame.scale
        return whitened, unmixing

    def _count_and_gamma(self, rows: Floats, scale: float) -> tuple[int, float]:
        """The components to look for, and gamma in working coordinates."""
        variances = _principal_variances(rows) if "auto" in (self.n_components, self.gamma) else np.empty(0)
        named = {"auto": min(len(variances), _MOST_AUTO_COMPONENTS), "columns": rows.shape[1]}
        count = named[self.n_components] if isinstance(self.n_components, str) else int(self.n_components)
        if self.gamma != "auto":
            return count, min(float(self.gamma) * scale * scale, 1e300)
        # A linear axis of variance v has the eigenvalue 2γv, and the longest one's square about 4γ²v².
        flatness = variances[:count][-1] / variances[0]
        return count, float(max(flatness / 10, 1e-4) / variances.sum())

    def _landmarks(self, rows: Floats, count: int, random: np.random.Generator) -> Floats:
        automatic = len(rows) if len(rows) <= _MOST_EXACT_ROWS else min(max(300, 5 * count), _MOST_LANDMARKS)
        wanted = automatic if self.n_landmarks == "auto" else int(self.n_landmarks)
        if wanted >= len(rows):
            return rows
        # Repeats add nothing, and could crowd out the few rows that differ.
        distinct: dict[bytes, int] = {}
        for index in random.permutation(len(rows)):
            distinct.setdefault(rows[index].tobytes(), index)
            if len(distinct) == wanted:
                break
        return rows[list(distinct.values())]


def _principal_variances(rows: Floats) -> Floats:
    """The non-zero variances along the principal axes, largest first."""
    centred = rows - rows.mean(axis=0)
    with one_blas_thread:
        products = centred.T @ centred if len(rows) > rows.shape[1] else centred @ centred.T
        variances = np.linalg.eigvalsh(products)[::-1] / len(rows)
    return variances[variances > RANK_TOLERANCE * variances[0]]


def _warn_if_narrow(landmarks: Floats, gamma: float) -> None:
    distances = squared_distances(landmarks[:: 1 + len(landmarks) // 32], landmarks)
    nearest = distances.min(axis=1, where=distances > 0, initial=np.inf)
    if 2 * np.count_nonzero(nearest > _OUT_OF_REACH / max(gamma, 1e-300)) > len(nearest):
        warnings.warn(
            "gamma is too large for this data: the kernel's width is far below the distance from most rows "
            "to their nearest, so new rows all get the same features. Lower gamma, or use 'auto'.",
            UserWarning,
            stacklevel=4,
        )
