"""The mountain density that MKM++ seeds its centres with (eq. 8)."""

import numpy as np

from kcx.methods.core.arrays import Floats
from kcx.methods.core.compile import kernel
from kcx.methods.core.distances import squared_distances
from kcx.methods.core.elementary import exp
from kcx.methods.core.threads import spans, thread_map

# Values this close count as equal, so that a change of units cannot decide a tie.
TIE = 1e-9
_BLOCK_CELLS = 2**16


def mountain_density(rows: Floats, n_neighbors: int) -> Floats:
    """M(p) = (1/k) Σ exp(-d(p, x)² / δ(x)²) over p's k nearest neighbours x.

    δ(x) is x's distance to its own k-th neighbour. Rows that tie for the k-th place share it equally.

    >>> mountain_density(np.array([[0.0], [1.0], [3.0]]), 1).round(4).tolist()
    [0.3679, 0.3679, 0.0183]
    """
    n_rows = len(rows)
    k = min(n_neighbors, n_rows - 1)
    if k == 0:
        return np.ones(n_rows)
    blocks = spans(n_rows, max(_BLOCK_CELLS // n_rows, 64))
    squared_reach, density = np.empty(n_rows), np.empty(n_rows)

    def find_reach(block: tuple[int, int]) -> None:
        distances = squared_distances(rows[slice(*block)], rows)
        distances.partition(k)  # place 0 is the row itself
        squared_reach[slice(*block)] = distances[:, k]

    def sum_neighbours(block: tuple[int, int]) -> None:
        _sum_neighbours(density, squared_distances(rows[slice(*block)], rows), block[0], squared_reach, k)

    thread_map(find_reach, blocks)
    thread_map(sum_neighbours, blocks)
    return density


@kernel
def _sum_neighbours(density: Floats, distances: Floats, first: int, squared_reach: Floats, k: int) -> None:
    near = np.empty(len(density) + 1, np.uint64)
    for i in range(len(distances)):
        p, row = first + i, distances[i]
        inner, outer = squared_reach[p] * (1 - TIE), squared_reach[p] * (1 + TIE)
        row[p] = np.inf
        found = np.uint64(0)
        for j in range(len(row)):
            near[found] = j
            found += np.uint64(row[j] <= outer)
        total, tied_total, tied = 0.0, 0.0, 0
        for j in near[:found]:
            term = exp(-row[j] / squared_reach[j]) if row[j] > 0 else 1.0
            total += term
            if row[j] >= inner:
                tied_total += term
                tied += 1
        surplus = np.int64(found) - k
        density[p] = (total - tied_total * surplus / max(tied, 1)) / k
