"""What the five estimators share: input checks, restarts, the automatic choices, and prediction."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_array

from kcx.methods.core.arrays import Floats, Integers
from kcx.methods.core.checks import (
    RandomState,
    check_choice,
    check_distinct_rows,
    check_number,
    check_weights,
    count_distinct_rows,
    random_generator,
)
from kcx.methods.core.frame import Frame
from kcx.methods.core.validation import checked_rows, kernel_ready, new_rows
from kcx.methods.fuzzy.blocks import Rows
from kcx.methods.fuzzy.descent import Criterion, Solution, assign, descend
from kcx.methods.fuzzy.diagnosis import diagnose, warn
from kcx.methods.fuzzy.fuzzifier import safe_fuzzifier
from kcx.methods.fuzzy.seeding import STARTS, draw_starts, start_evaluations

_MOST_AUTO_CLUSTERS = 20
_AUTO_STARTS = 3
_FUZZIFIER_RETRIES = 4


@dataclass(frozen=True)
class Search:
    """What one fit looks for, and in which rows."""

    rows: Rows
    sample: Rows  # on which starts are compared: `rows` itself unless there are many
    given: Floats | None  # centres to start from
    n_clusters: int
    criterion: Criterion
    rng: np.random.Generator


class FuzzyClustering(ClusterMixin, BaseEstimator, ABC):
    """A subclass names its criterion, and may change how the starting centres are found."""

    n_clusters: int | str
    m: float | str
    init: str | ArrayLike
    max_iter: int
    tol: float
    search_rows: int | None
    random_state: RandomState
    n_features_in_: int

    def fit(self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of X. A row of weight 0 gets a label and memberships, and has no other effect."""
        self._check_params()
        data = kernel_ready(checked_rows(self, X, reset=True))
        self._weights: Floats | None = None
        heaviest = 1.0
        if sample_weight is not None:
            weights = check_weights(sample_weight, len(data))
            self._weights = weights / (heaviest := float(weights.max()))
        rng = random_generator(self.random_state)
        self.n_evaluations_ = 0
        solution = self._solution = self._solve(data, rng)
        self.membership_ = np.empty((len(data), len(solution.centres)))
        self.labels_ = assign(data, self._frame, solution, self.membership_)
        self.cluster_centers_ = self._frame.leave(solution.centres)
        self.n_clusters_, self.m_ = len(solution.centres), solution.criterion.m
        self.objective_history_ = np.array([self._in_data_units(J) * heaviest for J in solution.history])
        self.objective_, self.n_iter_ = float(self.objective_history_[-1]), len(solution.history) - 1
        return self

    def predict(self, X: ArrayLike) -> Integers:
        """The cluster in which each row has its highest membership."""
        return assign(self._new_rows(X), self._frame, self._solution)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Memberships, shape (rows, clusters). Each row sums to 1."""
        data = self._new_rows(X)
        memberships = np.empty((len(data), self.n_clusters_))
        assign(data, self._frame, self._solution, memberships)
        return memberships

    def score(self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None) -> float:
        """Minus Σ u^m D over the rows of X. Scores compare only at equal `n_clusters`, `m` and width."""
        data = self._new_rows(X)
        costs = np.empty(len(data))
        assign(data, self._frame, self._solution, np.empty((len(data), self.n_clusters_)), costs)
        return -self._in_data_units(float(costs @ check_weights(sample_weight, len(data))))

    @property
    def partition_coefficient_(self) -> float:
        """The mean over rows of Σ u²: 1 for crisp clusters, 1 / n_clusters for none at all."""
        squares = np.einsum("ij,ij->i", self.membership_, self.membership_)
        return float(np.average(squares, weights=self._weights))

    @property
    def partition_entropy_(self) -> float:
        """The mean over rows of -Σ u ln u: 0 for crisp clusters, ln(n_clusters) for none at all."""
        return float(np.average(entr(self.membership_).sum(axis=1), weights=self._weights))

    @property
    def xie_beni_(self) -> float:
        """The objective per row over the dissimilarity of the two closest centres. Lower is better."""
        total = len(self.labels_) if self._weights is None else float(self._weights.sum())
        return _xie_beni(self._solution) / total

    def _check_params(self) -> None:
        check_number("n_clusters", self.n_clusters, at_least=1, whole=True, also=["auto"])
        check_number("m", self.m, above=1, also=["auto"])
        check_number("max_iter", self.max_iter, at_least=0, whole=True)
        check_number("tol", self.tol, at_least=0)
        check_number("search_rows", self.search_rows, at_least=1, whole=True, also=[None])
        if not isinstance(self.init, list | tuple) and not hasattr(self.init, "shape"):
            check_choice("init", self.init, STARTS)

    def _new_rows(self, X: ArrayLike) -> Floats:
        return kernel_ready(new_rows(self, X, "labels_"))

    def _solve(self, X: Floats, rng: np.random.Generator) -> Solution:
        weights = self._weights
        if weights is not None and not weights.all():
            X, weights = X[weights > 0], weights[weights > 0]
        self._frame = Frame.around(X)
        given = self._given_centres()
        wanted = self.n_clusters if given is None else len(given)
        if isinstance(wanted, str):
            most = count_distinct_rows(X, min(max(math.isqrt(len(X)), 2), _MOST_AUTO_CLUSTERS))
        else:
            check_distinct_rows("n_clusters", most := int(wanted), X)
        rows = sample = Rows.pack(X, weights, self._frame)
        if self.search_rows and len(X) > (size := max(self.search_rows, 50 * most)):
            kept = np.sort(rng.choice(len(X), size, replace=False))
            if count_distinct_rows(drawn := X[kept], most) == most:
                sample = Rows.pack(drawn, None if weights is None else weights[kept], self._frame)

        criterion = self._criterion(rows)
        m = safe_fuzzifier(sample, criterion) if isinstance(self.m, str) else float(self.m)
        search = Search(rows, sample, given, most, replace(criterion, m=m), rng)
        if wanted == "auto":
            search = self._choose_count(search)
        for _ in range(1 + _FUZZIFIER_RETRIES):
            solution = self._fit_centres(search)
            fault = diagnose(rows, solution)
            if fault != "merged" or self.m != "auto":
                break
            search = replace(search, criterion=replace(criterion, m=(1 + search.criterion.m) / 2))
        warn(fault, solution, self._frame, self.tol)
        return solution.in_order() if given is None else solution

    def _given_centres(self) -> Floats | None:
        if isinstance(self.init, str):
            return None
        centres = check_array(self.init, dtype=np.float64, input_name="init")
        expected = (len(centres) if self.n_clusters == "auto" else self.n_clusters, self.n_features_in_)
        if centres.shape != expected:
            raise ValueError(
                f"init must have shape (n_clusters, n_features) = {expected}; got {centres.shape}"
            )
        return self._frame.enter(centres)

    def _criterion(self, rows: Rows) -> Criterion:
        """The method's objective, with any m."""
        return Criterion(2.0)

    @abstractmethod
    def _fit_centres(self, search: Search) -> Solution:
        """Find a start, and iterate from it on all rows."""

    def _choose_count(self, search: Search) -> Search:
        """Keep the cluster count, from 2 up to the search's, with the lowest Xie-Beni index."""
        return min(
            (replace(search, n_clusters=count) for count in range(2, search.n_clusters + 1)),
            key=lambda each: _xie_beni(self._best_of(each, "k-means++", _AUTO_STARTS)),
            default=search,
        )

    def _best_of(self, search: Search, init: str, count: int) -> Solution:
        starts = self._draw_starts(search, init, count)
        solutions = (self._descend(search.sample, start, search.criterion) for start in starts)
        return min(solutions, key=lambda solution: solution.objective)

    def _finish(self, search: Search, best: Solution) -> Solution:
        """Carry a solution for the sample on to all rows."""
        return (
            best
            if search.sample is search.rows
            else self._descend(search.rows, best.centres, search.criterion)
        )

    def _draw_starts(self, search: Search, init: str, count: int) -> Floats:
        self.n_evaluations_ += count * start_evaluations(init, search.n_clusters)
        return draw_starts(search.sample, init, count, search.n_clusters, search.criterion.gamma, search.rng)

    def _descend(self, rows: Rows, start: Floats, criterion: Criterion) -> Solution:
        solution = descend(rows, start, criterion, self.max_iter, float(self.tol))
        self.n_evaluations_ += solution.evaluations
        return solution

    def _in_data_units(self, objective: float) -> float:
        return (
            objective if self._solution.criterion.gamma else objective * self._frame.scale * self._frame.scale
        )


def _xie_beni(solution: Solution) -> float:
    gap = solution.closest_pair()[2]
    return solution.objective / gap if gap else math.inf
