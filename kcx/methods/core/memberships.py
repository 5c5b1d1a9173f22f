"""The fuzzy membership formula, which every fuzzy method shares."""

import numpy as np

from kcx.methods.core.arrays import Floats
from kcx.methods.core.compile import inlined, kernel
from kcx.methods.core.elementary import exp, log


@kernel
def fill_running_minimum(distances: Floats, out: Floats) -> None:
    """out_ij = the least of distances_0j to distances_ij.

    A minimum kept in one place compiles to masked stores, which are very slow on some processors.
    """
    for j in range(distances.shape[1]):
        out[0, j] = distances[0, j]
    for i in range(1, len(distances)):
        for j in range(distances.shape[1]):
            out[i, j] = min(out[i - 1, j], distances[i, j])


@inlined
def _ratio(nearest: float, own: float) -> float:
    """nearest / own. It lies in [0, 1], so no power of it overflows."""
    return nearest / own if own > nearest else 1.0


@kernel
def fill_memberships(distances: Floats, m: float, memberships: Floats, costs: Floats) -> None:
    """Find the u that minimises Σ_i u_ij^m d_ij under Σ_i u_ij = 1: u_ij ∝ d_ij^(-1/(m-1)).

    `distances` (clusters, rows) holds squared distances and is overwritten with u^m. `memberships`,
    another array of that shape, receives u, and `costs` (rows,) each row's minimum, Σ_i u_ij^m d_ij.
    A row at distance 0 belongs only to the clusters it lies on. Fastest on blocks of a few hundred rows.

    >>> distances, u, costs = np.array([[1.0, 0.0], [3.0, 5.0]]), np.empty((2, 2)), np.empty(2)
    >>> fill_memberships(distances, 2.0, u, costs)
    >>> u.T.tolist(), distances.T.tolist(), costs.tolist()
    ([[0.75, 0.25], [1.0, 0.0]], [[0.5625, 0.0625], [1.0, 0.0]], [0.75, 0.0])
    """
    n_clusters, n_rows = distances.shape
    totals = np.empty(n_rows)
    fill_running_minimum(distances, memberships)
    for j in range(n_rows):
        costs[j], totals[j] = memberships[n_clusters - 1, j], 0.0
    if m == 2.0:
        for i in range(n_clusters):
            for j in range(n_rows):
                ratio = _ratio(costs[j], distances[i, j])
                memberships[i, j] = ratio
                totals[j] += ratio
        for j in range(n_rows):
            share = 1.0 / totals[j]
            totals[j] = share
            costs[j] *= share
        for i in range(n_clusters):
            for j in range(n_rows):
                membership = memberships[i, j] * totals[j]
                memberships[i, j], distances[i, j] = membership, membership * membership
        return

    exponent, shrinks = 1.0 / (m - 1.0), np.empty(n_rows)
    for i in range(n_clusters):
        # Three short loops overlap better in the processor than one long chain.
        for j in range(n_rows):
            distances[i, j] = _ratio(costs[j], distances[i, j])
        for j in range(n_rows):
            ratio = distances[i, j]
            memberships[i, j] = exponent * log(ratio) - (0.0 if ratio > 0.0 else np.inf)
        for j in range(n_rows):
            power = exp(memberships[i, j])
            memberships[i, j] = power
            totals[j] += power
    # u^(m-1) is ratio × total^(1-m), so u^m costs one power a row rather than one an entry.
    for j in range(n_rows):
        shrinks[j], totals[j] = (1.0 - m) * log(totals[j]), 1.0 / totals[j]
    for j in range(n_rows):
        shrink = exp(shrinks[j])
        shrinks[j] = shrink
        costs[j] *= shrink
    for i in range(n_clusters):
        for j in range(n_rows):
            membership = memberships[i, j] * totals[j]
            memberships[i, j] = membership
            distances[i, j] *= membership * shrinks[j]
