"""What SVDD and MultiSphereSVDD share: their kernel and margin parameters, and their training rows."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OutlierMixin

from kcx.methods.core.arrays import Floats, Integers
from kcx.methods.core.checks import check_choice, check_number, check_weights
from kcx.methods.core.frame import Frame
from kcx.methods.core.validation import checked_rows, new_rows
from kcx.methods.spheres.kernels import Kernel
from kcx.methods.spheres.rows import Rows, merge_equal_rows
from kcx.methods.spheres.sphere import Sphere

_NARROWEST = 1e300
# Stands for the score of a row so distant that its polynomial kernel overflows.
_LOWEST_SCORE = -1e308


@dataclass(frozen=True)
class Training:
    """The rows passed to `fit`, and the distinct rows of weight above 0 that stand for them."""

    X: Floats
    present: Integers  # the rows of weight above 0
    weights: Floats  # theirs
    place: Integers  # theirs among `rows`
    rows: Rows

    def share_out(self, coef: Floats) -> tuple[Integers, Floats]:
        """Support indices into X and their coefficients. Equal rows share theirs by weight."""
        shares = (coef / self.rows.weights)[self.place] * self.weights
        used = shares.nonzero()[0]
        return self.present[used], shares[used]


class SphereDetector(OutlierMixin, BaseEstimator):
    nu: float
    C: float | None
    kernel: str
    gamma: float | str
    degree: int
    coef0: float
    offset_: float

    def _prepare(self, X: ArrayLike, sample_weight: ArrayLike | None, gamma_words: list[str]) -> Training:
        check_number("nu", self.nu, above=0, at_most=1)
        check_number("C", self.C, above=0, also=[None])
        check_choice("kernel", self.kernel, ("rbf", "linear", "poly"))
        check_number("gamma", self.gamma, above=0, also=gamma_words)
        check_number("degree", self.degree, at_least=1, whole=True)
        check_number("coef0", self.coef0, at_least=0)
        given = checked_rows(self, X, reset=True)
        weights = check_weights(sample_weight, len(given))
        present = weights.nonzero()[0]
        values, weights = (
            (given, weights) if len(present) == len(given) else (given[present], weights[present])
        )
        # A polynomial kernel depends on the origin, so it works in the data's own coordinates.
        self._frame = Frame(np.zeros(given.shape[1]), 1.0) if self.kernel == "poly" else Frame.around(values)
        rows, place = merge_equal_rows(self._frame.enter(values), weights)
        if self.C is not None and self.C * rows.total < 1 - 1e-9:
            raise ValueError(
                f"C must be at least 1/n = {1 / rows.total:g}, where n = {rows.total:g} is the number of "
                f"rows (their total weight); got {self.C!r}"
            )
        return Training(given, present, weights, place, rows)

    def _kernel(self, rows: Rows) -> Kernel:
        """The kernel in working coordinates, with `gamma` as given or else scaled to these rows."""
        if self.kernel == "linear":
            return Kernel(1.0, 0.0, 1)
        if isinstance(self.gamma, str):
            gamma = 1 / rows.variance if rows.variance > 0 else 1.0
        else:
            gamma = float(self.gamma) * self._frame.scale * self._frame.scale
        gamma = min(gamma, _NARROWEST)
        return Kernel(gamma) if self.kernel == "rbf" else Kernel(gamma, float(self.coef0), int(self.degree))

    def _users_gamma(self, sphere: Sphere) -> float:
        return sphere.kernel.gamma / self._frame.scale / self._frame.scale

    def _length_unit(self) -> float:
        """Working lengths in feature space times this are the user's."""
        return self._frame.scale if self.kernel == "linear" else 1.0

    def _warn_if_too_narrow(self, sphere: Sphere) -> None:
        if isinstance(self.gamma, str) or not sphere.kernel.gaussian or len(sphere.coef) < 3:
            return
        if sphere.centre_norm < (1 + 1e-9) * float(sphere.coef @ sphere.coef):
            warnings.warn(
                f"gamma={self.gamma:g} makes the kernel's width so small that no two training rows are "
                "alike, and every new row will be rejected. Lower gamma, or leave it at its default.",
                stacklevel=3,
            )

    def _working_rows(self, X: ArrayLike) -> Floats:
        rows = new_rows(self, X, "support_")
        return self._frame.enter(rows)

    def _margins(self, rows: Floats) -> Floats:
        raise NotImplementedError

    def decision_function(self, X: ArrayLike) -> Floats:
        """R² less the squared distance from the centre: 0 or more for a normal row, negative otherwise."""
        return self.score_samples(X) - self.offset_

    def score_samples(self, X: ArrayLike) -> Floats:
        """`decision_function` plus `offset_`. The higher, the more normal."""
        unit = self._length_unit()
        with np.errstate(over="ignore", invalid="ignore"):
            scores = self._margins(self._working_rows(X)) * unit * unit + self.offset_
        return np.fmax(scores, _LOWEST_SCORE)

    def predict(self, X: ArrayLike) -> Integers:
        """+1 for a normal row and -1 for an outlier."""
        with np.errstate(over="ignore", invalid="ignore"):
            return np.where(self._margins(self._working_rows(X)) >= 0, 1, -1)
