"""Lloyd's iterations, skipping the rows that Hamerly's bounds prove cannot change cluster."""

import math
from dataclasses import dataclass

import numpy as np

from kcx.methods.core.arrays import Floats, Integers
from kcx.methods.core.compile import kernel
from kcx.methods.core.threads import spans, thread_map
from kcx.methods.rbf.nearest import SPAN, TILE, pad_columns, scan_tile


@dataclass(frozen=True)
class Clusters:
    centers: Floats
    labels: Integers
    scatter: Floats  # each cluster's sum of squared distances to its centre
    n_iter: int


def lloyd(rows: Floats, start: Floats, max_iter: int, tol: float) -> Clusters:
    """Iterate until the centres' squared moves sum to at most `tol` × the mean column variance."""
    n_rows, n_columns = rows.shape
    centers, shifts = start.copy(), np.zeros(len(start))
    labels, upper, lower = np.full(n_rows, -1), np.empty(n_rows), np.empty(n_rows)
    parts = [tuple(a[slice(*span)] for a in (rows, labels, upper, lower)) for span in spans(n_rows, SPAN)]

    def reassign(part: tuple[np.ndarray, ...]) -> Floats:
        return _reassign(part[0], part[1], part[2], part[3], centers, shifts)

    totals = sum(thread_map(reassign, parts), np.zeros((len(start), n_columns + 1)))
    mean = totals[:, :-1].sum(axis=0) / n_rows
    enough = tol * _scatter(rows, np.zeros_like(labels), mean[None])[0] / rows.size if tol else 0.0
    n_iter, moved = 0, math.inf
    while n_iter < max_iter and moved > enough:
        moved = _move_centers(centers, shifts, totals, rows, labels)
        for change in thread_map(reassign, parts):
            totals += change
        n_iter += 1
    return Clusters(centers, labels, _scatter(rows, labels, centers), n_iter)


@kernel
def _squared_distance(A: Floats, i: int, B: Floats, j: int) -> float:
    total = 0.0
    for h in range(A.shape[1]):
        total += (A[i, h] - B[j, h]) ** 2
    return total


@kernel
def _scatter(rows: Floats, labels: Integers, centers: Floats) -> Floats:
    scatter = np.zeros(len(centers))
    for i in range(len(rows)):
        scatter[labels[i]] += _squared_distance(rows, i, centers, labels[i])
    return scatter


@kernel
def _move_centers(centers: Floats, shifts: Floats, totals: Floats, rows: Floats, labels: Integers) -> float:
    """Move each centre to its rows' mean, and return the sum of squared moves.

    One empty cluster a round takes over the row that is farthest from its centre.
    """
    moved, empty = 0.0, -1
    for c in range(len(centers)):
        count, squared = totals[c, -1], 0.0
        if count == 0:
            empty = c
        for h in range(centers.shape[1] if count else 0):
            mean = totals[c, h] / count
            squared += (mean - centers[c, h]) ** 2
            centers[c, h] = mean
        shifts[c] = math.sqrt(squared)
        moved += squared
    if empty < 0:
        return moved
    farthest, distance = 0, 0.0
    for i in range(len(rows)):
        squared = _squared_distance(rows, i, centers, labels[i])
        if squared > distance:
            farthest, distance = i, squared
    shifts[empty] = math.sqrt(_squared_distance(rows, farthest, centers, empty))
    for h in range(centers.shape[1]):
        centers[empty, h] = rows[farthest, h]
    return np.inf


@kernel
def _doubtful_rows(
    rows: Floats, labels: Integers, upper: Floats, lower: Floats, centers: Floats, shifts: Floats
) -> Integers:
    """Loosen the bounds on each row's distance to its centre and to any other; list those that cross."""
    doubtful = np.arange(len(rows))
    if labels[0] < 0:
        return doubtful
    largest, runner_up = 0.0, 0.0
    for shift in shifts:
        largest, runner_up = max(largest, shift), max(runner_up, min(largest, shift))
    count = 0
    for i in range(len(rows)):
        shift = shifts[labels[i]]
        upper[i] += shift
        lower[i] -= runner_up if shift == largest else largest
        doubtful[count] = i
        count += upper[i] >= lower[i]
    kept = 0
    for i in doubtful[:count]:
        upper[i] = math.sqrt(_squared_distance(rows, i, centers, labels[i]))
        doubtful[kept] = i
        kept += upper[i] >= lower[i]
    return doubtful[:kept]


@kernel
def _reassign(
    rows: Floats, labels: Integers, upper: Floats, lower: Floats, centers: Floats, shifts: Floats
) -> Floats:
    """Give each row its nearest centre. Return the change in each cluster's column sums and, last, count."""
    n_columns, padded = rows.shape[1], pad_columns(centers)
    change = np.zeros((len(centers), n_columns + 1))
    tile, found = np.zeros((padded.shape[1], TILE)), np.empty((5, TILE))
    doubtful = _doubtful_rows(rows, labels, upper, lower, centers, shifts)
    for start in range(0, len(doubtful), TILE):
        batch = doubtful[start : start + TILE]
        for j in range(len(batch)):
            i = batch[j]
            for h in range(n_columns):
                tile[h, j] = rows[i, h]
        scan_tile(found, tile, padded)
        for j in range(len(batch)):
            i = batch[j]
            old, new = labels[i], int(found[0, j])
            labels[i], upper[i], lower[i] = new, math.sqrt(found[1, j]), math.sqrt(found[2, j])
            if new != old:
                for h in range(n_columns):
                    change[new, h] += rows[i, h]
                change[new, n_columns] += 1
                if old >= 0:
                    for h in range(n_columns):
                        change[old, h] -= rows[i, h]
                    change[old, n_columns] -= 1
    return change
