"""The maximum tree, and where to cut it."""

import math
from dataclasses import dataclass

import numpy as np

from kcx.methods.core.arrays import Floats, Integers
from kcx.methods.core.compile import kernel
from kcx.methods.spheres.prim import spanning_tree

# The paper looks at up to ten clusters, and makes no cut that lowers Je by less than 0.001.
MOST_CLUSTERS = 10
_LEAST_FALL = 0.001
_LEAST_SHARE = 0.02
_MOST_CANDIDATES = 40
# A gap is at least this many times the usual edge; and this many, if its length is the only evidence.
_LEAST_GAP, _SURE_GAP = 1.1, 2.0
_DEVIATIONS = 3.0


def stray_limit(total: float) -> float:
    """Groups of fewer rows than this are strays, not clusters: 5 rows or 2%, and less in tiny data."""
    return max(min(5, total // 4), 2, _LEAST_SHARE * total)


@dataclass(frozen=True)
class MaxTree:
    """The tree of greatest similarity, which is the tree of least L1 distance.

    An edge is named by the step at which it joined the tree. In that order every single-linkage cluster
    is a run of steps, so the two clusters that an edge joins are the runs on its left and right.
    """

    rows: Floats
    weights: Floats
    order: Integers
    parents: Integers
    lengths: Floats
    left: Integers  # the first step of the cluster on an edge's left
    right: Integers  # one past the last step of the cluster on its right

    @classmethod
    def of(cls, rows: Floats, weights: Floats) -> "MaxTree":
        order, parents, lengths = spanning_tree(rows)
        return cls(rows, weights, order, parents, lengths, *_runs(lengths))

    def edges(self, least_size: float) -> Integers:
        """The edges between two clusters of at least this weight, longest first; of equals, the later."""
        before = np.concatenate([[0.0], np.cumsum(self.weights[self.order])])
        smaller = np.minimum(before[:-1] - before[self.left], before[self.right] - before[:-1])
        steps = np.flatnonzero((smaller >= least_size * (1 - 1e-9)) & (self.lengths > 0))
        steps = steps[steps > 0]
        return steps[np.argsort(self.lengths[steps], kind="stable")[::-1]]

    def cut(self, edges: Integers) -> Integers:
        """Each row's cluster once these edges are gone, numbered in order of their first rows."""
        is_cut = np.zeros(len(self.order), dtype=np.bool_)
        is_cut[edges] = True
        return _label(self.order, self.parents, is_cut)

    def squared_error(self, edges: Integers) -> float:
        """Je: the sum of squared distances from the rows to their clusters' means."""
        return _squared_error(self.rows, self.weights, self.cut(edges), len(edges) + 1)

    def gaps(self, least_size: float) -> Integers:
        """The automatic cut: the edges that part two clusters and lower Je."""
        chosen = np.empty(0, dtype=np.int64)
        labels = self.cut(chosen)
        for edge in self.edges(least_size)[:_MOST_CANDIDATES]:
            # Small clumps deep inside a cluster look well apart by chance, so a cut must part its bulk.
            joined = self.right[edge] - self.left[edge]
            if 2 * joined < np.count_nonzero(labels == labels[self.order[edge]]):
                continue
            more = np.append(chosen, edge)
            if (
                len(more) < MOST_CLUSTERS
                and self._parts_clusters(edge)
                and self.squared_error(more) < (1 - _LEAST_FALL) * self.squared_error(chosen)
            ):
                chosen, labels = more, self.cut(more)
        return chosen

    def _parts_clusters(self, edge: int) -> bool:
        """Whether an edge stands out from those on both its sides, or the sides lie well apart."""
        sides = slice(self.left[edge], edge), slice(edge, self.right[edge])
        inner = [np.sort(lengths[lengths > 0]) for lengths in (self.lengths[side][1:] for side in sides)]
        inner = [lengths for lengths in inner if len(lengths)]
        if not inner:
            # Two repeated rows are clusters if there is little else, and otherwise neighbours on a grid.
            return int(np.count_nonzero(self.lengths)) <= MOST_CLUSTERS
        if all(self.lengths[edge] > _longest_by_chance(lengths, len(self.order)) for lengths in inner):
            return True
        if len(inner) < 2 or any(self.lengths[edge] <= _LEAST_GAP * lengths.mean() for lengths in inner):
            return False
        return _well_apart(*(self.rows[self.order[side]] for side in sides))


def _longest_by_chance(sorted_lengths: Floats, count: int) -> float:
    """A length that the longest of `count` edges like these seldom reaches, if their tail is exponential."""
    n = len(sorted_lengths)
    median, ninth_decile = sorted_lengths[n // 2], sorted_lengths[n * 9 // 10]
    tail = (ninth_decile - median) / math.log(5)
    return max(median + tail * (math.log(count) + 4), _SURE_GAP * median)


def _well_apart(first: Floats, second: Floats) -> bool:
    """Whether, along the line through their means, two groups keep several deviations from a midpoint.

    This finds clusters that differ in a few of many columns, where noise lengthens every edge alike.
    """
    line = first.mean(axis=0) - second.mean(axis=0)
    spread = sum(((group - group[0]) @ line).std(ddof=1) for group in (first, second))
    by_chance = sum(group.var(axis=0, ddof=1).sum() / len(group) for group in (first, second))
    return bool(line @ line - by_chance > _DEVIATIONS * spread)


@kernel
def _runs(lengths: Floats) -> tuple[Integers, Integers]:
    n = len(lengths)
    left, right = np.empty(n, np.int64), np.empty(n, np.int64)
    left[0], right[0] = 0, n
    for step in range(1, n):
        other = step - 1
        while other > 0 and lengths[other] <= lengths[step]:
            right[other], other = step, left[other]
        left[step], right[step] = other, n
    return left, right


@kernel
def _label(order: Integers, parents: Integers, is_cut: np.ndarray) -> Integers:
    n = len(order)
    labels, renamed = np.empty(n, np.int64), np.empty(n, np.int64)
    for step in range(n):
        labels[order[step]] = step if step == 0 or is_cut[step] else labels[parents[step]]
        renamed[step] = -1
    count = 0
    for row in range(n):
        if renamed[labels[row]] < 0:
            renamed[labels[row]] = count
            count += 1
        labels[row] = renamed[labels[row]]
    return labels


@kernel
def _squared_error(rows: Floats, weights: Floats, labels: Integers, count: int) -> float:
    # Welford's update, which needs one pass and is safe far from the origin.
    means, totals, error = np.zeros((count, rows.shape[1])), np.zeros(count), 0.0
    for i in range(len(rows)):
        cluster, before = labels[i], totals[labels[i]]
        totals[cluster] += weights[i]
        share = weights[i] / totals[cluster]
        for h in range(rows.shape[1]):
            step = rows[i, h] - means[cluster, h]
            means[cluster, h] += share * step
            error += before * share * step * step
    return error
