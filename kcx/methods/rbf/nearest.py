"""Each row's two nearest centres, without a table of all distances."""

import numpy as np

from kcx.methods.core.arrays import Floats, Integers
from kcx.methods.core.compile import kernel
from kcx.methods.core.frame import Frame
from kcx.methods.core.threads import spans, thread_map

# Rows are turned into columns a tile at a time, so that the loops over a tile use SIMD.
TILE = 128
SPAN = 2**14


def nearest_centers(X: Floats, frame: Frame, centers: Floats) -> Integers:
    """The index of each row's nearest centre. `X` is in the data's coordinates, `centers` in the frame's."""
    X = np.require(X, np.float64, ("C", "W"))
    labels, padded = np.empty(len(X), np.int64), pad_columns(centers)

    def label(span: tuple[int, int]) -> None:
        _label(labels[slice(*span)], X[slice(*span)], frame.origin, 1 / frame.scale, padded)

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
        repeated = np.inf if a == b else 0.0
        for j in range(len(best)):
            u, v, least, next_least, so_far = to_a[j], to_b[j] + repeated, best[j], second[j], label[j]
            low, high, closer = (v, u, float(b)) if v < u else (u, v, float(a))
            high = high if high < next_least else next_least
            beaten = low if low > least else least
            label[j] = so_far + (closer - so_far) * (low < least)
            best[j] = low if low < least else least
            second[j] = beaten if beaten < high else high
            to_a[j], to_b[j] = 0.0, 0.0


@kernel
def _label(labels: Integers, X: Floats, origin: Floats, factor: float, centers: Floats) -> None:
    tile, found = np.zeros((centers.shape[1], TILE)), np.empty((5, TILE))
    for start in range(0, len(X), TILE):
        block, out = X[start : start + TILE], labels[start : start + TILE]
        for h in range(len(origin)):
            shift = origin[h]
            for j in range(len(block)):
                tile[h, j] = (block[j, h] - shift) * factor
        scan_tile(found, tile, centers)
        for j in range(len(out)):
            out[j] = int(found[0, j])
