"""Rows laid out for SIMD, and the two loops over a block that take most of a fit's time.

A block holds a few hundred rows column by column, so every inner loop runs along rows and stays in cache.
Distances are sums of squared differences, which do not cancel as |x|² + |c|² - 2xc does.
"""

from dataclasses import dataclass

import numpy as np

from kcx.methods.core.arrays import Floats, aligned_empty
from kcx.methods.core.compile import kernel
from kcx.methods.core.frame import Frame, fill_block
from kcx.methods.core.threads import spans

_MOST_ROWS = 256
# Blocks are padded to whole unrolled SIMD steps.
_STEP = 16
# About half a millisecond of work: less is not worth handing to a thread.
_SPAN_WORK = 4_000_000
_MOST_SPANS = 32


def block_shape(n_rows: int) -> tuple[int, int]:
    """How many blocks hold `n_rows`, and how long each is.

    >>> block_shape(150), block_shape(300)
    ((1, 160), (2, 160))
    """
    n_blocks = -(-n_rows // _MOST_ROWS)
    return n_blocks, -(-n_rows // (n_blocks * _STEP)) * _STEP


def block_spans(n_rows: int, n_columns: int, n_clusters: int) -> list[tuple[int, int]]:
    """Even runs of blocks for threads to share. They depend on the shapes alone."""
    n_blocks = block_shape(n_rows)[0]
    n_spans = min(n_rows * n_clusters * (n_columns + 8) // (2 * _SPAN_WORK) * 2, _MOST_SPANS)
    return spans(n_blocks, -(-n_blocks // n_spans)) if n_spans else [(0, n_blocks)]


@dataclass(frozen=True)
class Rows:
    """Training rows in working coordinates. Padding repeats the last row, with weight 0."""

    blocks: Floats  # (blocks, columns, rows in a block)
    weights: Floats  # (blocks, rows in a block)
    count: int
    weight: float  # of all rows

    @classmethod
    def pack(cls, X: Floats, weights: Floats | None, frame: Frame) -> "Rows":
        n_blocks, length = block_shape(len(X))
        blocks, padded = aligned_empty(n_blocks, X.shape[1], length), np.zeros(n_blocks * length)
        _fill_blocks(blocks, X, frame.origin, 1 / frame.scale)
        padded[: len(X)] = 1.0 if weights is None else weights
        total = float(len(X) if weights is None else weights.sum())
        return cls(blocks, padded.reshape(n_blocks, length), len(X), total)

    @property
    def n_columns(self) -> int:
        return self.blocks.shape[1]

    def thinned(self, most: int) -> tuple[Floats, Floats]:
        """At most `most` evenly spaced rows as a fresh (rows, columns) array, and their weights."""
        count = min(most, self.count)
        block, offset = np.divmod(np.arange(count) * self.count // count, self.blocks.shape[2])
        return np.ascontiguousarray(self.blocks[block, :, offset]), self.weights[block, offset]

    def bounds(self) -> tuple[Floats, Floats]:
        """Each column's least and greatest value."""
        return self.blocks.min(axis=(0, 2)), self.blocks.max(axis=(0, 2))

    def moments(self) -> tuple[Floats, Floats]:
        """Each column's weighted mean and variance."""
        mean, variance = np.zeros(self.n_columns), np.zeros(self.n_columns)
        _fill_moments(self.blocks, self.weights, self.weight, mean, variance)
        return mean, variance


@kernel
def _fill_blocks(blocks: Floats, X: Floats, origin: Floats, shrink: float) -> None:
    for b in range(len(blocks)):
        fill_block(blocks[b], X, b * blocks.shape[2], origin, shrink)


@kernel
def _fill_moments(blocks: Floats, weights: Floats, total: float, mean: Floats, variance: Floats) -> None:
    n_blocks, n_columns, length = blocks.shape
    for h in range(n_columns):
        first, second = 0.0, 0.0
        for b in range(n_blocks):
            for j in range(length):
                first += weights[b, j] * blocks[b, h, j]
        centre = first / total
        for b in range(n_blocks):
            for j in range(length):
                second += weights[b, j] * (blocks[b, h, j] - centre) ** 2
        mean[h], variance[h] = centre, second / total


@kernel
def fill_distances(block: Floats, centres: Floats, out: Floats) -> None:
    """out_ij = |x_j - c_i|². Four columns at a time, to load and store `out` less often."""
    n_columns, length = block.shape
    # The first one to four columns fill `out`, and leave whole fours to add to it.
    first = (n_columns - 1) % 4 + 1
    for i in range(len(centres)):
        c0, c1 = centres[i, 0], centres[i, min(1, first - 1)]
        c2, c3 = centres[i, min(2, first - 1)], centres[i, first - 1]
        if first == 1:
            for j in range(length):
                out[i, j] = (block[0, j] - c0) ** 2
        elif first == 2:
            for j in range(length):
                out[i, j] = (block[0, j] - c0) ** 2 + (block[1, j] - c1) ** 2
        elif first == 3:
            for j in range(length):
                out[i, j] = (block[0, j] - c0) ** 2 + (block[1, j] - c1) ** 2 + (block[2, j] - c2) ** 2
        else:
            for j in range(length):
                d0, d1, d2, d3 = block[0, j] - c0, block[1, j] - c1, block[2, j] - c2, block[3, j] - c3
                out[i, j] = d0 * d0 + d1 * d1 + d2 * d2 + d3 * d3
    for h in range(first, n_columns, 4):
        for i in range(len(centres)):
            c0, c1, c2, c3 = centres[i, h], centres[i, h + 1], centres[i, h + 2], centres[i, h + 3]
            for j in range(length):
                d0, d1 = block[h, j] - c0, block[h + 1, j] - c1
                d2, d3 = block[h + 2, j] - c2, block[h + 3, j] - c3
                out[i, j] = out[i, j] + d0 * d0 + d1 * d1 + d2 * d2 + d3 * d3


@kernel
def fill_scaled_distances(block: Floats, centres: Floats, scales: Floats, out: Floats) -> None:
    """out_ij = Σ_h scale_ih (x_jh - c_ih)²."""
    n_columns, length = block.shape
    odd = n_columns % 2
    for i in range(len(centres)):
        c0, s0 = centres[i, 0], scales[i, 0]
        for j in range(length):
            out[i, j] = s0 * (block[0, j] - c0) ** 2 if odd else 0.0
        for h in range(odd, n_columns, 2):
            c0, c1, s0, s1 = centres[i, h], centres[i, h + 1], scales[i, h], scales[i, h + 1]
            for j in range(length):
                out[i, j] = out[i, j] + s0 * (block[h, j] - c0) ** 2 + s1 * (block[h + 1, j] - c1) ** 2


@kernel
def add_weighted_sums(block: Floats, pulls: Floats, sums: Floats) -> None:
    """sums_ih += Σ_j pull_ij x_jh. Four columns at a time, to load `pulls` less often."""
    n_columns, length = block.shape
    odd = n_columns % 4
    for h in range(odd):
        for i in range(len(pulls)):
            s0 = 0.0
            for j in range(length):
                s0 += pulls[i, j] * block[h, j]
            sums[i, h] += s0
    for h in range(odd, n_columns, 4):
        for i in range(len(pulls)):
            s0 = s1 = s2 = s3 = 0.0
            for j in range(length):
                pull = pulls[i, j]
                s0 += pull * block[h, j]
                s1 += pull * block[h + 1, j]
                s2 += pull * block[h + 2, j]
                s3 += pull * block[h + 3, j]
            sums[i, h] += s0
            sums[i, h + 1] += s1
            sums[i, h + 2] += s2
            sums[i, h + 3] += s3


@kernel
def add_sums_and_scatter(
    block: Floats, pulls: Floats, centres: Floats, sums: Floats, scatter: Floats
) -> None:
    """sums_ih += Σ_j pull_ij x_jh, and scatter_ih += Σ_j pull_ij (x_jh - c_ih)²."""
    n_columns, length = block.shape
    for i in range(len(pulls)):
        mass = 0.0
        for j in range(length):
            mass += pulls[i, j]
        for h in range(n_columns):
            centre, first, second = centres[i, h], 0.0, 0.0
            for j in range(length):
                offset = block[h, j] - centre
                pulled = pulls[i, j] * offset
                first += pulled
                second += pulled * offset
            sums[i, h] += first + mass * centre
            scatter[i, h] += second
