"""The alternating iteration that every method here ends with."""

from dataclasses import dataclass, replace

import numpy as np

from kcx.methods.core.arrays import Floats, Integers
from kcx.methods.core.distances import squared_distances
from kcx.methods.core.frame import Frame
from kcx.methods.core.threads import thread_map
from kcx.methods.fuzzy.blocks import Rows, block_shape, block_spans
from kcx.methods.fuzzy.passes import assign_rows, move_centres, sweep

_NO_ROWS = np.empty((0, 0))
_NO_COSTS = np.empty(0)


@dataclass(frozen=True)
class Criterion:
    """The objective J = Σ_ij u_ij^m D_ij, in working coordinates."""

    m: float
    gamma: float = 0.0  # above 0, D is the kernel's 2 (1 - exp(-gamma d))
    tau: float = 0.0  # above 0, D is Σ_h w_ih^tau ((x_jh - c_ih)² + smoothing × the mean of those squares)
    smoothing: float = 0.0

    def feature_weights(self, variances: Floats) -> Floats:
        """w_ih ∝ (variance_ih + ε_i)^(-1/(tau-1)), summing to 1 over the columns h."""
        padded = variances + (self.smoothing * variances.mean(axis=-1, keepdims=True) + 1e-300)
        weights = (padded.min(axis=-1, keepdims=True) / padded) ** (1 / (self.tau - 1))
        return weights / weights.sum(axis=-1, keepdims=True)

    def scales(self, variances: Floats) -> Floats:
        """What D multiplies each column's squared difference by."""
        powers = self.feature_weights(variances) ** self.tau
        return powers + self.smoothing * powers.mean(axis=-1, keepdims=True)


@dataclass(frozen=True)
class Solution:
    criterion: Criterion
    centres: Floats
    variances: Floats  # of each cluster along each column, if the criterion weights columns
    scales: Floats  # from those; otherwise no rows
    history: list[float]  # J at the start and after each iteration
    converged: bool

    @property
    def objective(self) -> float:
        return self.history[-1]

    @property
    def evaluations(self) -> int:
        """Passes over the data. A sweep makes two: for the distances, and for the weighted sums."""
        return 2 * len(self.history)

    def in_order(self) -> "Solution":
        """The clusters sorted along one fixed direction, so that labels do not depend on the start."""
        order = (self.centres @ np.arange(1, self.centres.shape[1] + 1) ** -np.pi).argsort()
        scales = self.scales[order] if len(self.scales) else self.scales
        return replace(self, centres=self.centres[order], variances=self.variances[order], scales=scales)

    def closest_pair(self) -> tuple[int, int, float]:
        """The two least dissimilar centres, and their dissimilarity."""
        centres, gamma = self.centres, self.criterion.gamma
        if len(self.scales):
            gaps = np.array([(centres - c) ** 2 @ s for c, s in zip(centres, self.scales, strict=True)])
        else:
            gaps = squared_distances(centres, centres)
        gaps.flat[:: len(gaps) + 1] = np.inf
        first, second = divmod(int(gaps.argmin()), len(gaps))
        gap = float(gaps[first, second])
        return first, second, float(-2 * np.expm1(-gamma * gap)) if gamma else gap


def descend(rows: Rows, start: Floats, criterion: Criterion, max_iter: int, tol: float) -> Solution:
    """Alternate memberships and centres until no membership moves by more than `tol`; never, if it is 0."""
    centres = np.array(start, order="C")
    n_clusters, n_columns = centres.shape
    variances = np.zeros(centres.shape)
    scales = criterion.scales(variances) if criterion.tau else _NO_ROWS
    spans = block_spans(rows.count, n_columns, n_clusters)
    previous = np.zeros((len(rows.blocks), n_clusters, rows.blocks.shape[2]), dtype=np.int32)
    moments = np.empty((len(spans), 3, n_clusters, n_columns))
    model = centres, scales, criterion.gamma, criterion.m
    parts = [
        (rows.blocks[a:b], rows.weights[a:b], previous[a:b], moments[k], *model, tol)
        for k, (a, b) in enumerate(spans)
    ]
    history: list[float] = []
    while True:
        if len(parts) == 1:
            objective, moved = sweep(*parts[0])
        else:
            objectives, moves = zip(*thread_map(lambda part: sweep(*part), parts), strict=True)
            objective, moved = sum(objectives), any(moves)
        history.append(objective)
        converged = not moved and tol > 0 and len(history) > 1
        if converged or len(history) > max_iter:
            return Solution(criterion, centres, variances, scales, history, converged)
        move_centres(moments, centres, variances)
        if criterion.tau:
            scales[:] = criterion.scales(variances)


def assign(
    X: Floats, frame: Frame, solution: Solution, memberships: Floats = _NO_ROWS, costs: Floats = _NO_COSTS
) -> Integers:
    """Label rows given in the data's own coordinates, and fill the arrays that are passed."""
    labels = np.empty(len(X), dtype=np.int64)
    length, criterion = block_shape(len(X))[1], solution.criterion
    model = solution.centres, solution.scales, criterion.gamma, criterion.m

    def assign_span(span: tuple[int, int]) -> None:
        part = slice(span[0] * length, span[1] * length)
        assign_rows(
            X[part],
            frame.origin,
            1 / frame.scale,
            length,
            *model,
            labels[part],
            memberships[part],
            costs[part],
        )

    thread_map(assign_span, block_spans(len(X), X.shape[1], len(solution.centres)))
    return labels
