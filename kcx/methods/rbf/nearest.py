"""Each row's two nearest centres, without a table of all distances."""

import math

import numpy as np

from kcx.methods.core.arrays import Booleans, Floats, Integers
from kcx.methods.core.compile import kernel
from kcx.methods.core.frame import Frame, fill_block
from kcx.methods.core.threads import spans, thread_map

# Rows are turned into columns a tile at a time, so that the loops over a tile use SIMD.
TILE = 128
SPAN = 2**14
_EPSILON = 2.0**-23


def nearest_centers(X: Floats, frame: Frame, centers: Floats) -> Integers:
    """The index of each row's nearest centre. `X` is in the data's coordinates, `centers` in the frame's."""
    X = np.require(X, np.float64, ("C", "W"))
    labels, padded = np.empty(len(X), np.int64), pad_columns(centers)
    # Single precision is twice as fast, and settles all but the rows that are nearly tied.
    rough = padded.astype(np.float32) if len(X) > 8 * TILE else padded

    def label(span: tuple[int, int]) -> None:
        own, rows = labels[slice(*span)], X[slice(*span)]
        doubtful = _label(own, rows, frame.origin, 1 / frame.scale, rough)
        if rough is not padded and doubtful.any():
            exact = own[doubtful]
            _label(exact, rows[doubtful], frame.origin, 1 / frame.scale, padded)
            own[doubtful] = exact

    thread_map(label, spans(len(X), SPAN))
    return labels


@kernel
def pad_columns(centers: Floats) -> Floats:
    """Add columns of zeros up to a multiple of four, as `scan_tile` needs."""
    padded = np.zeros((len(centers), (centers.shape[1] + 3) // 4 * 4))
    for c in range(len(centers)):
        for h in range(centers.shape[1]):
            padded[c, h] = centers[c, h]
    return padded


@kernel
def scan_tile(found: Floats, tile: Floats, centers: Floats) -> None:
    """For each column of `tile`, put in rows 0 to 2 of `found` its nearest centre and least two distances².

    Rows 3 and 4 are working space. Two centres meet four coordinates in each pass, to fill the registers.
    """
    number = found.dtype.type  # keeps single precision from being widened
    label, best, second, to_a, to_b = found[0], found[1], found[2], found[3], found[4]
    for j in range(len(best)):
        label[j], best[j], second[j], to_a[j], to_b[j] = 0.0, np.inf, np.inf, 0.0, 0.0
    for a in range(0, len(centers), 2):
        b = min(a + 1, len(centers) - 1)
        for h in range(0, len(tile), 4):
            a0, a1, a2, a3 = centers[a, h], centers[a, h + 1], centers[a, h + 2], centers[a, h + 3]
            b0, b1, b2, b3 = centers[b, h], centers[b, h + 1], centers[b, h + 2], centers[b, h + 3]
            for j in range(len(best)):
                x0, x1, x2, x3 = tile[h, j], tile[h + 1, j], tile[h + 2, j], tile[h + 3, j]
                to_a[j] += (x0 - a0) ** 2 + (x1 - a1) ** 2 + (x2 - a2) ** 2 + (x3 - a3) ** 2
                to_b[j] += (x0 - b0) ** 2 + (x1 - b1) ** 2 + (x2 - b2) ** 2 + (x3 - b3) ** 2
        repeated = number(np.inf if a == b else 0.0)
        for j in range(len(best)):
            u, v, least, next_least, so_far = to_a[j], to_b[j] + repeated, best[j], second[j], label[j]
            low, high, closer = (v, u, number(b)) if v < u else (u, v, number(a))
            high = high if high < next_least else next_least
            beaten = low if low > least else least
            label[j] = so_far + (closer - so_far) * number(low < least)
            best[j] = low if low < least else least
            second[j] = beaten if beaten < high else high
            to_a[j], to_b[j] = 0.0, 0.0


@kernel
def _label(labels: Integers, X: Floats, origin: Floats, factor: float, centers: np.ndarray) -> Booleans:
    """Label rows in the precision of `centers`. Return where single precision could not tell.

    Rounding moves a distance d by under ε (2√n + (n + 3) d), since a centre's n coordinates lie in [-1, 1].
    """
    tile, found = np.zeros((centers.shape[1], TILE), centers.dtype), np.empty((5, TILE), centers.dtype)
    doubtful = np.empty(len(X), np.bool_)
    fixed, relative = 4 * _EPSILON * math.sqrt(len(tile)), 2 * _EPSILON * (len(tile) + 3)
    for start in range(0, len(X), TILE):
        out, doubts = labels[start : start + TILE], doubtful[start : start + TILE]
        fill_block(tile[: len(origin)], X, start, origin, factor)
        scan_tile(found, tile, centers)
        for j in range(len(out)):
            out[j] = int(found[0, j])
            doubts[j] = not (1 - relative) * math.sqrt(found[2, j]) > math.sqrt(found[1, j]) + fixed
    return doubtful
