"""Ways to draw starting centres."""

import math

import numpy as np

from kcx.methods.core.arrays import Floats
from kcx.methods.core.compile import kernel
from kcx.methods.fuzzy.blocks import Rows, fill_distances

STARTS = ("k-means++", "random", "uniform")


def draw_starts(
    rows: Rows, init: str, count: int, n_clusters: int, gamma: float, rng: np.random.Generator
) -> Floats:
    """`count` sets of centres, shape (count, n_clusters, columns)."""
    shape = (count, n_clusters, rows.n_columns)
    if init == "uniform":
        return rng.uniform(*rows.bounds(), shape)
    # No two rows in working coordinates are further apart than 4 a column. A kernel levels off sooner,
    # which keeps outliers from taking the centres.
    cap = min(4.0 * rows.n_columns, 2 / gamma if gamma else math.inf)
    starts = np.empty(shape)
    draws = rng.random((count, n_clusters, _candidates(init, n_clusters)))
    draws.sort()
    for start, start_draws in zip(starts, draws, strict=True):
        _pick_rows(rows.blocks, rows.weights, start_draws, init == "k-means++", cap, start)
    return starts


def start_evaluations(init: str, n_clusters: int) -> int:
    """Passes over the data that one start costs."""
    return _candidates(init, n_clusters) + 1 if init == "k-means++" else 0


def _candidates(init: str, n_clusters: int) -> int:
    return 2 + int(math.log(n_clusters)) if init == "k-means++" else 1


@kernel
def _pick_rows(
    blocks: Floats, weights: Floats, draws: Floats, spread: bool, cap: float, centres: Floats
) -> None:
    """Pick distinct rows in proportion to weight, times squared distance to those picked if `spread`.

    Squared distances count up to `cap`. Row i of `draws` holds a sorted uniform number for each candidate
    for centre i. The one that leaves the least weighted distance is kept, as in greedy k-means++.
    """
    n_blocks, n_columns, length = blocks.shape
    n_candidates = draws.shape[1]
    candidates, distances = np.empty((n_candidates, n_columns)), np.empty((n_candidates, length))
    odds, left = np.empty((n_blocks, length)), np.empty(n_candidates)
    for b in range(n_blocks):
        for j in range(length):
            odds[b, j] = weights[b, j] * cap
    for i in range(len(centres)):
        _draw_rows(blocks, odds, draws[i], candidates)
        best = 0
        if spread:
            for k in range(n_candidates):
                left[k] = 0.0
            for b in range(n_blocks):
                fill_distances(blocks[b], candidates, distances)
                for k in range(n_candidates):
                    total = 0.0
                    for j in range(length):
                        new, old = weights[b, j] * distances[k, j], odds[b, j]
                        total += new if new < old else old
                    left[k] += total
            for k in range(n_candidates):
                best = k if left[k] < left[best] else best
        for h in range(n_columns):
            centres[i, h] = candidates[best, h]
        for b in range(n_blocks):
            fill_distances(blocks[b], centres[i : i + 1], distances)
            for j in range(length):
                new, old = weights[b, j] * distances[0, j], odds[b, j]
                # Arithmetic, since a choice would compile to a slow masked store.
                lowered = np.float64((new < old) & (spread | (new == 0.0)))
                odds[b, j] = lowered * new + (1.0 - lowered) * old


@kernel
def _draw_rows(blocks: Floats, odds: Floats, draws: Floats, drawn: Floats) -> None:
    """Copy into `drawn` the rows at which the running sum of `odds` passes each share in `draws`."""
    n_blocks, n_columns, length = blocks.shape
    total = 0.0
    for b in range(n_blocks):
        for j in range(length):
            total += odds[b, j]
    passed, position, chosen = 0.0, 0, 0
    flat = odds.reshape(n_blocks * length)
    for k in range(len(draws)):
        while passed <= draws[k] * total and position < len(flat):
            passed += flat[position]
            chosen = position if flat[position] > 0.0 else chosen
            position += 1
        for h in range(n_columns):
            drawn[k, h] = blocks[chosen // length, h, chosen % length]
