"""The minimum spanning tree under L1 distance, by Prim's method, in memory proportional to the data.

Each step compares the newest vertex with every row not yet in the tree. That comparison runs in single
precision, which halves the memory read and doubles the SIMD width, against a bound that allows for its
rounding. The few rows that pass are measured again in double precision, so the tree is exact.
"""

import numpy as np
from numpy.typing import NDArray

from kcx.methods.core.arrays import Floats, Integers
from kcx.methods.core.compile import inlined, kernel

Singles = NDArray[np.float32]

_TILE = 1024  # rows whose running sums stay in the first-level cache
_GROUP = 64  # rows that share one stored minimum
_EPSILON = 2.0**-23
_FAR = 1e30


def spanning_tree(rows: Floats) -> tuple[Integers, Integers, Floats]:
    """For rows within [-2, 2]: the order in which they join, and in that order each one's parent and edge.

    The first row is the root; its edge is infinite.
    """
    n, d = rows.shape
    centred = rows - np.median(rows[:: n // 64 + 1], axis=0)
    columns = np.zeros((-(-d // 4) * 4, n), dtype=np.float32)
    columns[:d] = centred.T
    rounding = 4 * _EPSILON * np.abs(centred, out=centred).sum(axis=1) + d * 1e-37
    flags = np.zeros(_TILE, dtype=np.uint8)
    return _grow(rows, columns, rounding, flags, flags.view(np.uint64))


@kernel
def _screen(
    columns: Singles, vertex: Singles, bounds: Singles, start: int, sums: Singles, flags: NDArray[np.uint8]
) -> None:
    """Flag the rows of one tile whose distance from the vertex may be within their bound."""
    stop = start + len(sums)
    limits = bounds[start:stop]
    for k in range(len(sums)):
        sums[k] = -limits[k]
    for h in range(0, len(columns), 4):
        a, b = columns[h, start:stop], columns[h + 1, start:stop]
        c, d = columns[h + 2, start:stop], columns[h + 3, start:stop]
        p, q, r, s = vertex[h], vertex[h + 1], vertex[h + 2], vertex[h + 3]
        for k in range(len(sums)):
            sums[k] += abs(a[k] - p) + abs(b[k] - q) + abs(c[k] - r) + abs(d[k] - s)
    for k in range(len(sums)):
        flags[k] = sums[k] < np.float32(0.0)


@inlined
def _least(values: Floats, start: int, stop: int) -> int:
    found = start
    for k in range(start + 1, stop):
        if values[k] < values[found]:
            found = k
    return found


@kernel
def _grow(
    rows: Floats, columns: Singles, rounding: Floats, flags: NDArray[np.uint8], words: NDArray[np.uint64]
) -> tuple[Integers, Integers, Floats]:
    n, d = rows.shape
    order, parents, lengths = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n)
    # The rows still outside the tree fill the front of these, and of `columns`.
    waiting, links, nearest = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n)
    bounds, group_least = np.empty(n, np.float32), np.empty(n // _GROUP + 1)
    vertex, sums = np.empty(len(columns), np.float32), np.empty(_TILE, np.float32)
    for k in range(n):
        waiting[k], links[k], nearest[k], bounds[k], group_least[k // _GROUP] = k, 0, np.inf, _FAR, np.inf
    allowance = 1 + (d + 8) * _EPSILON

    for step in range(n):
        left = n - step - 1
        first = _least(group_least, 0, left // _GROUP + 1) * _GROUP
        chosen = _least(nearest, first, min(first + _GROUP, left + 1))
        newest = waiting[chosen]
        order[step], parents[step], lengths[step] = newest, links[chosen], nearest[chosen]
        waiting[chosen], links[chosen] = waiting[left], links[left]
        nearest[chosen], bounds[chosen], nearest[left] = nearest[left], bounds[left], np.inf
        for h in range(len(columns)):
            vertex[h], columns[h, chosen] = columns[h, chosen], columns[h, left]
        for start in (first, left // _GROUP * _GROUP):
            group_least[start // _GROUP] = nearest[_least(nearest, start, min(start + _GROUP, left))]

        for start in range(0, left, _TILE):
            size = min(_TILE, left - start)
            _screen(columns, vertex, bounds, start, sums[:size], flags)
            for word in range((size + 7) // 8):
                if words[word] == 0:
                    continue
                for k in range(start + 8 * word, start + min(8 * word + 8, size)):
                    if flags[k - start]:
                        row, distance = waiting[k], 0.0
                        for h in range(d):
                            distance += abs(rows[row, h] - rows[newest, h])
                        if distance < nearest[k]:
                            nearest[k], links[k] = distance, newest
                            bounds[k] = distance * allowance + rounding[row] if distance else -1.0
                            group_least[k // _GROUP] = min(group_least[k // _GROUP], distance)
    return order, parents, lengths
