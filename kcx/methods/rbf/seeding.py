"""Choose the rows that Lloyd's iterations start from."""

import numpy as np

from kcx.methods.core.arrays import Floats, Integers
from kcx.methods.core.compile import kernel
from kcx.methods.rbf.density import TIE

# A row beside a stack of equal rows has density 0, yet must beat a row that is already a centre.
_LEAST_DENSITY = 1e-30


def densest_and_farthest(rows: Floats, density: Floats, n_centers: int) -> Integers:
    """MKM++: the densest row, then each time the row with the most density × distance to a centre."""
    return _maximise(np.array(rows.T, order="C"), np.maximum(density, _LEAST_DENSITY) ** 2, n_centers)


def drawn_by_distance(
    rows: Floats, density: Floats | None, n_centers: int, tries: int, random: np.random.Generator
) -> Integers:
    """k-means++: draw each centre with probability ∝ distance², keeping the best of `tries` draws.

    With a density, start at the densest row and draw with probability ∝ density × distance².
    """
    if density is None:
        first, weights = int(random.integers(len(rows))), np.ones(len(rows))
    else:
        first, weights = _first_maximum(density), np.maximum(density, _LEAST_DENSITY)
    return _draw(np.array(rows.T, order="C"), weights, first, random.random((n_centers, tries)))


@kernel
def _first_maximum(values: Floats) -> int:
    best, to_beat = 0, -1.0
    for i in range(len(values)):
        if values[i] > to_beat:
            best, to_beat = i, values[i] * (1 + TIE)
    return best


@kernel
def _score_with(out: Floats, scores: Floats, columns: Floats, weights: Floats, center: int) -> float:
    """Each row's weight × squared distance to its nearest centre once row `center` is one; and their sum."""
    for i in range(len(out)):
        out[i] = 0.0
    for h in range(len(columns)):
        column, value = columns[h], columns[h, center]
        for i in range(len(out)):
            out[i] += (column[i] - value) ** 2
    total = 0.0
    for i in range(len(out)):
        score = weights[i] * out[i]
        out[i] = score if score < scores[i] else scores[i]
        total += out[i]
    return total


@kernel
def _maximise(columns: Floats, weights: Floats, n_centers: int) -> Integers:
    chosen = np.empty(n_centers, np.int64)
    scores, spare = np.full(len(weights), np.inf), np.empty(len(weights))
    for c in range(n_centers):
        chosen[c] = _first_maximum(scores if c else weights)
        _score_with(spare, scores, columns, weights, chosen[c])
        scores, spare = spare, scores
    return chosen


@kernel
def _draw(columns: Floats, weights: Floats, first: int, uniforms: Floats) -> Integers:
    n_rows = len(weights)
    chosen = np.full(len(uniforms), first)
    scores, best, spare, running = (
        np.empty(n_rows),
        np.full(n_rows, np.inf),
        np.empty(n_rows),
        np.empty(n_rows),
    )
    _score_with(scores, best, columns, weights, first)
    for c in range(1, len(chosen)):
        total = 0.0
        for i in range(n_rows):
            total += scores[i]
            running[i] = total
        lowest = np.inf
        for uniform in uniforms[c]:
            low, high = 0, n_rows - 1
            while low < high:
                middle = (low + high) // 2
                low, high = (low, middle) if running[middle] > uniform * total else (middle + 1, high)
            left = _score_with(spare, scores, columns, weights, low)
            if left < lowest * (1 - TIE):
                chosen[c], lowest, best, spare = low, left, spare, best
        scores, best = best, scores
    return chosen
