"""The fuzzy membership formula, which every fuzzy method shares."""

import numpy as np

from kcx.methods.core.arrays import Floats
from kcx.methods.core.compile import kernel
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
    totals, shrinks = np.empty(n_rows), np.empty(n_rows)
    fill_running_minimum(distances, memberships)
    for j in range(n_rows):
        costs[j], totals[j] = memberships[n_clusters - 1, j], 0.0

    # Each distance becomes the ratio nearest / own. It lies in [0, 1], so no power of it overflows.
    exponent = 1.0 / (m - 1.0)
    for i in range(n_clusters):
        for j in range(n_rows):
            nearest, own = costs[j], distances[i, j]
            ratio = nearest / own if own > nearest else 1.0
            distances[i, j] = memberships[i, j] = ratio
        if m != 2.0:
            for j in range(n_rows):
                ratio = memberships[i, j]
                power = exp(exponent * log(ratio))
                memberships[i, j] = power if ratio > 0.0 else 0.0
        for j in range(n_rows):
            totals[j] += memberships[i, j]

    # u^(m-1) is ratio × total^(1-m), so u^m costs one power a row rather than one an entry.
    if m == 2.0:
        for j in range(n_rows):
            shrinks[j] = totals[j] = 1.0 / totals[j]
    else:
        for j in range(n_rows):
            total = totals[j]
            shrinks[j], totals[j] = exp((1.0 - m) * log(total)), 1.0 / total
    for j in range(n_rows):
        costs[j] *= shrinks[j]
    for i in range(n_clusters):
        for j in range(n_rows):
            membership = memberships[i, j] * totals[j]
            memberships[i, j] = membership
            distances[i, j] *= membership * shrinks[j]
