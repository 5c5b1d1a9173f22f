"""The switching-regression estimator."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from kcx.methods.core.arrays import Booleans, Floats, Integers
from kcx.methods.core.checks import (
    RandomState,
    check_choice,
    check_distinct_rows,
    check_number,
    random_generator,
)
from kcx.methods.core.threads import one_blas_thread, spans, thread_map
from kcx.methods.core.validation import checked_examples, new_rows
from kcx.methods.switching.coordinates import Basis, whiten
from kcx.methods.switching.fcrm import SIMILARITIES, Solution, descend, make_cut, update_memberships
from kcx.methods.switching.gate import fit_gate
from kcx.methods.switching.search import find_regimes

_SPAN_ROWS = 8192
_MOST_COMPONENTS = 100


class FuzzyCRegression(RegressorMixin, BaseEstimator):
    """Fuzzy c-regression: fit several linear regimes to rows that do not say which one they follow.

    It minimises Σ_i Σ_k u_ik^m (y_k - x_k·coef_i - intercept_i)² over the lines and the memberships u,
    which sum to 1 in each row (FCRM; Hathaway and Bezdek, 1993). With a cut α, a row whose largest
    membership exceeds α goes wholly to that line (Yang, Wu, Hsieh and Yu, 2008). With
    `alpha="adaptive"`, α follows the similarity of the closest two lines (SAFCRM; Guo, Chen and Pan,
    2016, doi:10.3969/j.issn.1000-386x.2016.01.078).

    Parameters
    ----------
    n_components : int or "auto"
        The number of regimes, at most 100. "auto" chooses from 1 to 10. 1 is least squares on all rows.
    m : float
        The fuzzifier, above 1.
    alpha : float or "adaptive"
        The cut, in (0, 1]. 1 makes no cut, which is FCRM.
    similarity : "predictions", "bounded" or "coefficients"
        How an adaptive α is computed. "predictions" is exp(-mean (f_i - f_j)² / var y) for the closest
        two lines, and "bounded" maps that to [0.5, 1]. "coefficients" is exp(-|β_i - β_j|² / the total
        variance of x and y), and is the one setting under which the data's units matter.
    init : "search", "random" or array of shape (rows, regimes)
        The first memberships. "search" starts from the likeliest lines that a robust search finds;
        "random" is the papers' start, which often ends at the wrong lines.
    n_init : int
        Multiplies the lines that the search tries or, with `init="random"`, the starts.
    trim : float
        The largest share of rows that the search may set aside as outliers, below 0.5.
    max_iter : int
    tol : float
        The fit ends when no membership changes by this much.
    random_state : int, generator or None

    Attributes
    ----------
    coef_, intercept_ : arrays of shape (regimes, features) and (regimes,)
        The lines. After a search, the regime with the most rows comes first.
    n_components_, n_dropped_ : int
        The regimes kept, and those dropped, with a warning, for being nearest to no row.
    membership_ : array of shape (rows, regimes)
    labels_ : array of shape (rows,)
        Each row's nearest line.
    outliers_ : boolean array of shape (rows,)
        The rows that had no say in the lines.
    weights_ : array of shape (regimes,)
        Each regime's share of the other rows' membership.
    alphas_ : array of shape (n_iter_,)
        The cut at each iteration.
    n_iter_, objective_, converged_

    Examples
    --------
    >>> random = np.random.default_rng(0)
    >>> X = random.uniform(-5, 5, (100, 1))
    >>> y = np.where(np.arange(100) < 70, 2 * X[:, 0], 3 - X[:, 0]) + random.normal(0, 0.05, 100)
    >>> model = FuzzyCRegression(random_state=0).fit(X, y)
    >>> model.coef_.round(1).tolist(), model.predict_regimes([[4.0]]).round().tolist()
    ([[2.0], [-1.0]], [[8.0, -1.0]])
    >>> model.predict_membership([[4.0]], [-0.9]).round(2).tolist()
    [[0.0, 1.0]]
    """

    def __init__(
        self,
        n_components: int | str = "auto",
        *,
        m: float = 2.0,
        alpha: float | str = 1.0,
        similarity: str = "predictions",
        init: str | ArrayLike = "search",
        n_init: int = 1,
        trim: float = 0.2,
        max_iter: int = 1000,
        tol: float = 1e-4,
        random_state: RandomState = None,
    ) -> None:
        self.n_components = n_components
        self.m = m
        self.alpha = alpha
        self.similarity = similarity
        self.init = init
        self.n_init = n_init
        self.trim = trim
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Find the regimes of the rows (X, y)."""
        self._check_parameters()
        inputs, target = self._rows(X, y, reset=True)
        with one_blas_thread:
            self._fit(inputs, target)
        self._warn()
        return self

    def _fit(self, inputs: Floats, target: Floats) -> None:
        starts, self.outliers_ = self._starts(inputs, target)
        kept = ~self.outliers_ if self.outliers_.any() else slice(None)
        basis, columns = whiten(inputs[kept], target[kept])
        solution = min((self._descend(basis, columns, u) for u in starts), key=lambda end: end.objective)

        self._lines, self._resolution = basis.lines(solution.lines), basis.resolution
        self._gate = fit_gate(basis, columns, solution.memberships)
        self._fuzzifier = float(self.m)
        self.coef_, self.intercept_ = self._lines.slopes, self._lines.intercepts
        self.weights_ = solution.memberships.mean(axis=1)
        self.n_components_ = len(solution.lines)
        self.alphas_, self.n_iter_, self.converged_ = (
            solution.alphas,
            len(solution.alphas),
            solution.converged,
        )
        self.objective_ = solution.objective * float(basis.scale[-1]) * float(basis.scale[-1])
        self.n_dropped_ = len(starts[0]) - self.n_components_
        del starts, columns, solution
        self.membership_ = self._memberships(inputs, target)
        self.labels_ = self.membership_.argmax(axis=1)

    def predict(self, X: ArrayLike) -> Floats:
        """One y for each row: the mean of the regimes' predictions, weighted by how likely each is at x.

        The weights are `weights_`, unless the training inputs told the regimes apart; then they come from
        linear discriminant analysis. Where regimes overlap in x, this mean lies on none of the lines.
        """
        inputs = new_rows(self, X, "coef_")
        origin, levels, predictions = self._lines.origin[:-1], self._lines.levels, np.empty(len(inputs))

        def fill(rows: slice) -> None:
            predictions[rows] = self._gate.blend(inputs[rows] - origin, self.coef_, levels)

        _by_span(fill, len(inputs))
        return predictions

    def predict_regimes(self, X: ArrayLike) -> Floats:
        """Each regime's prediction, shape (rows, regimes)."""
        inputs = new_rows(self, X, "coef_")
        origin, levels = self._lines.origin[:-1], self._lines.levels[:, None]
        predictions = np.empty((self.n_components_, len(inputs)))

        def fill(rows: slice) -> None:
            np.add(np.dot(self.coef_, (inputs[rows] - origin).T), levels, out=predictions[:, rows])

        _by_span(fill, len(inputs))
        return predictions.T

    def predict_membership(self, X: ArrayLike, y: ArrayLike) -> Floats:
        """The memberships of rows whose y is known, shape (rows, regimes), under the last cut."""
        check_is_fitted(self, "coef_")
        return self._memberships(*self._rows(X, y, reset=False))

    def _check_parameters(self) -> None:
        check_number(
            "n_components", self.n_components, at_least=1, at_most=_MOST_COMPONENTS, whole=True, also=["auto"]
        )
        check_number("m", self.m, above=1)
        check_number("alpha", self.alpha, above=0, at_most=1, also=["adaptive"])
        check_choice("similarity", self.similarity, SIMILARITIES)
        if isinstance(self.init, str):
            check_choice("init", self.init, ("search", "random"))
        check_number("n_init", self.n_init, at_least=1, whole=True)
        check_number("trim", self.trim, at_least=0, below=0.5)
        check_number("max_iter", self.max_iter, at_least=1, whole=True)
        check_number("tol", self.tol, at_least=0)

    def _rows(self, X: ArrayLike, y: ArrayLike, reset: bool) -> tuple[Floats, Floats]:
        inputs, target = checked_examples(self, X, y, reset=reset, y_numeric=True)
        return inputs, np.asarray(target, dtype=np.float64)

    def _starts(self, X: Floats, y: Floats) -> tuple[list[Floats], Booleans]:
        """Memberships (regimes, rows that are not outliers) to start from, and which rows are outliers."""
        random, none = random_generator(self.random_state), np.zeros(len(X), dtype=bool)
        count = None if isinstance(self.n_components, str) else int(self.n_components)
        if not isinstance(self.init, str):
            return [_given_memberships(self.init, len(X), count)], none
        if count == 1:
            return [np.ones((1, len(X)))], none
        if count:
            check_distinct_rows("n_components", count, np.column_stack([X, y]))
        if self.init == "random":
            count = count or len(find_regimes(X, y, None, float(self.trim), 1, random).variances)
            draws = [random.random((count, len(X))) for _ in range(self.n_init)]
            return [draw / draw.sum(axis=0) for draw in draws], none
        regimes = find_regimes(X, y, count, float(self.trim), self.n_init, random)
        errors = regimes.lines.errors(X, y)
        outliers = regimes.outliers(errors, self.trim)
        nearest = (errors == errors.min(axis=0)).compress(~outliers, axis=1)
        return [nearest.astype(np.float64)], outliers

    def _descend(self, basis: Basis, columns: Floats, memberships: Floats) -> Solution:
        """Run FCRM. Regimes that end up nearest to no row are dropped, and the others go on."""
        cut = make_cut(self.alpha, self.similarity, basis, columns)
        tol, alphas = max(float(self.tol), 1e-300), np.empty(0)
        while True:
            left = int(self.max_iter) - len(alphas)
            solution = descend(columns, memberships, float(self.m), cut, basis.resolution, left, tol)
            alphas = np.concatenate([alphas, solution.alphas])
            order = _largest_first(memberships)
            if len(order) == len(memberships) or len(alphas) == self.max_iter:
                break
            memberships = memberships[np.sort(order)]
        if isinstance(self.init, str) and self.init == "search" and len(order) == len(memberships):
            solution = replace(solution, lines=solution.lines[order], memberships=memberships[order])
        return replace(solution, alphas=alphas)

    def _memberships(self, X: Floats, y: Floats) -> Floats:
        memberships = np.empty((len(X), self.n_components_))

        def fill(rows: slice) -> None:
            errors = self._lines.errors(X[rows], y[rows])
            u = np.empty_like(errors)
            update_memberships(errors, self._fuzzifier, self.alphas_[-1], self._resolution, u)
            memberships[rows] = u.T

        _by_span(fill, len(X))
        return memberships

    def _warn(self) -> None:
        if self.n_dropped_:
            warnings.warn(
                f"{self.n_dropped_} of {self.n_components_ + self.n_dropped_} components were nearest to no "
                f"row and were dropped; the data supports n_components={self.n_components_}",
                ConvergenceWarning,
                stacklevel=3,
            )
        if not self.converged_:
            warnings.warn(
                f"memberships still changed by more than tol={self.tol} after max_iter={self.max_iter}",
                ConvergenceWarning,
                stacklevel=3,
            )


def _by_span(fill: Callable[[slice], None], n_rows: int) -> None:
    thread_map(fill, [slice(*span) for span in spans(n_rows, _SPAN_ROWS)])


def _largest_first(memberships: Floats) -> Integers:
    """The regimes that are nearest to some row, by their number of rows and then by their first row."""
    largest, free, keys = memberships.max(axis=0), np.ones(memberships.shape[1], dtype=bool), []
    for regime, u in enumerate(memberships):
        own = (u == largest) & free
        free ^= own
        if size := np.count_nonzero(own):
            keys.append((-size, own.argmax(), regime))
    return np.array([regime for *_, regime in sorted(keys)])


def _given_memberships(init: ArrayLike, n_rows: int, count: int | None) -> Floats:
    u = np.array(init, dtype=np.float64)
    if u.ndim != 2 or u.shape != (n_rows, count or u.shape[1]):
        raise ValueError(
            f"init must be 'search', 'random' or memberships of shape ({n_rows}, {count or 'regimes'}); "
            f"got shape {u.shape}"
        )
    if not ((u >= 0).all() and np.allclose(u.sum(axis=1), 1)):
        raise ValueError("init must hold memberships that are not negative and sum to 1 in each row")
    return np.ascontiguousarray(u.T)
