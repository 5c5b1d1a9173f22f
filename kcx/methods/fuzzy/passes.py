"""One pass over the rows: to move the centres, to score candidate centres, or to assign rows.

The dissimilarity of a row to a centre is its squared distance d, with each column scaled if `scales`
has rows. If `gamma` is above 0 it is the squared distance in the kernel's space, 2 (1 - exp(-gamma d)).
"""

import numpy as np
from numpy.typing import NDArray

from kcx.methods.core.arrays import Floats, Integers
from kcx.methods.core.compile import inlined, kernel
from kcx.methods.core.elementary import exp, expm1
from kcx.methods.core.frame import fill_block
from kcx.methods.core.memberships import fill_memberships, fill_running_minimum
from kcx.methods.fuzzy.blocks import (
    add_sums_and_scatter,
    add_weighted_sums,
    fill_distances,
    fill_scaled_distances,
)

# The stopping test keeps the last memberships as 32-bit counts of 2^-30: half the memory, to 1e-9.
_TICKS = 2.0**30


@kernel
def _apply_kernel(distances: Floats, gamma: float, closeness: Floats) -> None:
    """Put K = exp(-gamma d) in `closeness`, and replace d by 2 (1 - K)."""
    for i in range(distances.shape[0]):
        for j in range(distances.shape[1]):
            exponent = -gamma * distances[i, j]
            distances[i, j], closeness[i, j] = -2.0 * expm1(exponent), exp(exponent)


@kernel
def sweep(
    blocks: Floats,
    weights: Floats,
    previous: NDArray[np.int32],
    moments: Floats,
    centres: Floats,
    scales: Floats,
    gamma: float,
    m: float,
    tol: float,
) -> tuple[float, bool]:
    """Return the objective, and whether any membership is over `tol` from `previous`, which is updated.

    Each row pulls on each centre with its weight times u^m K. `moments[0]` receives Σ pull x,
    `moments[1, :, 0]` Σ pull and, if there are scales, `moments[2]` Σ pull (x - c)².
    """
    _, n_clusters, length = previous.shape
    pulls, fresh = np.empty((n_clusters, length)), np.empty((n_clusters, length))
    closeness, costs = np.empty((n_clusters, length)), np.empty(length)
    for i in range(n_clusters):
        for h in range(centres.shape[1]):
            moments[0, i, h] = moments[1, i, h] = moments[2, i, h] = 0.0
    objective, moved, allowed = 0.0, 0, tol * _TICKS
    for b in range(len(blocks)):
        block = blocks[b]
        if len(scales):
            fill_scaled_distances(block, centres, scales, pulls)
        else:
            fill_distances(block, centres, pulls)
        if gamma > 0.0:
            _apply_kernel(pulls, gamma, closeness)
        fill_memberships(pulls, m, fresh, costs)
        for j in range(length):
            objective += weights[b, j] * costs[j]
        for i in range(n_clusters):
            if gamma > 0.0:
                for j in range(length):
                    pulls[i, j] *= closeness[i, j]
            for j in range(0 if moved else length):
                moved += abs(fresh[i, j] * _TICKS - previous[b, i, j] - 0.5) > allowed + 0.5
            mass = 0.0
            for j in range(length):
                pull = pulls[i, j] * weights[b, j]
                previous[b, i, j], pulls[i, j] = np.int32(fresh[i, j] * _TICKS), pull
                mass += pull
            moments[1, i, 0] += mass
        if len(scales):
            add_sums_and_scatter(block, pulls, centres, moments[0], moments[2])
        else:
            add_weighted_sums(block, pulls, moments[0])
    return objective, moved > 0


@kernel
def move_centres(moments: Floats, centres: Floats, variances: Floats) -> None:
    """c_i = Σ pull x / Σ pull, from the moments of every span; and the variances about the new centres.

    A centre that no row pulls on stays where it is.
    """
    for i in range(centres.shape[0]):
        mass = 0.0
        for span in range(len(moments)):
            mass += moments[span, 1, i, 0]
        for h in range(centres.shape[1]):
            first = second = 0.0
            for span in range(len(moments)):
                first += moments[span, 0, i, h]
                second += moments[span, 2, i, h]
            if mass > 1e-300:
                variances[i, h] = max(second / mass - (first / mass - centres[i, h]) ** 2, 0.0)
                centres[i, h] = first / mass


@kernel
def fill_objectives(
    blocks: Floats, weights: Floats, candidates: Floats, gamma: float, m: float, objectives: Floats
) -> None:
    """The objective of each candidate set of centres, at its best memberships."""
    n_clusters, length = candidates.shape[1], blocks.shape[2]
    distances, spare = np.empty((n_clusters, length)), np.empty((n_clusters, length))
    costs = np.empty(length)
    for k in range(len(candidates)):
        objectives[k] = 0.0
    for b in range(len(blocks)):
        block = blocks[b]
        for k in range(len(candidates)):
            fill_distances(block, candidates[k], distances)
            if m == 2.0:
                _fill_harmonic_costs(distances, gamma, costs)
            else:
                if gamma > 0.0:
                    _apply_kernel(distances, gamma, spare)
                fill_memberships(distances, m, spare, costs)
            total = 0.0
            for j in range(length):
                total += weights[b, j] * costs[j]
            objectives[k] += total


@inlined
def _growth(t: float) -> float:
    """e^t - 1 for t >= 0, close enough that 1 + 1 / it is right to 1e-9, in a third of `expm1`'s steps.

    It doubles the Taylor series at t / 16 four times. No term is negative, so nothing cancels.
    """
    s = t / 16
    square = s * s
    high = (1 / 24 + s * (1 / 120)) + square * (1 / 720 + s * (1 / 5040))
    growth = s + square * ((1 / 2 + s * (1 / 6)) + square * high)
    for _ in range(4):
        growth *= growth + 2.0
    return growth


@kernel
def _fill_harmonic_costs(distances: Floats, gamma: float, costs: Floats) -> None:
    """At m = 2 a row's cost is 1 / Σ_i (1 / dissimilarity), and needs no memberships."""
    n_clusters, length = distances.shape
    for j in range(length):
        costs[j] = 0.5 * n_clusters if gamma > 0.0 else 0.0
    for i in range(n_clusters):
        if gamma > 0.0:
            # 1 / (2 (1 - K)) is 1/2 + 1 / (2 (1/K - 1)).
            for j in range(length):
                costs[j] += 0.5 / _growth(gamma * distances[i, j])
        else:
            for j in range(length):
                costs[j] += 1.0 / distances[i, j]
    for j in range(length):
        costs[j] = 1.0 / costs[j]


@kernel
def assign_rows(
    X: Floats,
    origin: Floats,
    shrink: float,
    length: int,
    centres: Floats,
    scales: Floats,
    gamma: float,
    m: float,
    labels: Integers,
    memberships: Floats,
    costs: Floats,
) -> None:
    """Fill each row's label and, where those arrays have rows, its memberships and its cost.

    The label is the nearest centre, which is known even where the kernel has underflowed to 0.
    """
    n_clusters = len(centres)
    block, distances = np.empty((X.shape[1], length)), np.empty((n_clusters, length))
    fresh, row_costs = np.empty((n_clusters, length)), np.empty(length)
    for first in range(0, len(X), length):
        nearest = labels[first : first + length]
        count = len(nearest)
        fill_block(block, X, first, origin, shrink)
        if len(scales):
            fill_scaled_distances(block, centres, scales, distances)
        else:
            fill_distances(block, centres, distances)
        # The nearest centre's index is the number of centres passed before the minimum is reached.
        fill_running_minimum(distances, fresh)
        for j in range(count):
            nearest[j] = 0
        for i in range(n_clusters - 1):
            for j in range(count):
                nearest[j] += fresh[i, j] > fresh[n_clusters - 1, j]
        if not len(memberships):
            continue
        if gamma > 0.0:
            _apply_kernel(distances, gamma, fresh)
        fill_memberships(distances, m, fresh, row_costs)
        for j in range(count):
            for i in range(n_clusters):
                memberships[first + j, i] = fresh[i, j]
        for j in range(count if len(costs) else 0):
            costs[first + j] = row_costs[j]
