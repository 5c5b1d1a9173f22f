"""Training rows as the solvers see them: distinct, weighted and in working coordinates."""

import math
from dataclasses import dataclass

import numpy as np

from kcx.methods.core.arrays import Booleans, Floats, Integers
from kcx.methods.core.compile import kernel


@dataclass(frozen=True)
class Rows:
    values: Floats
    weights: Floats
    total: float  # of the weights
    variance: float  # the mean squared distance from the mean
    outermost_first: Integers

    @classmethod
    def of(cls, values: Floats, weights: Floats) -> "Rows":
        nearness, total, variance = _nearness_to_mean(values, weights)
        return cls(values, weights, total, variance, nearness.argsort())

    def __len__(self) -> int:
        return len(self.values)

    def take(self, which: Integers | Booleans) -> "Rows":
        return Rows.of(self.values[which], self.weights[which])

    def thinned(self, most: int) -> "Rows":
        """At most this many rows, taken evenly from the outermost to the innermost."""
        if len(self) <= most:
            return self
        return self.take(self.outermost_first[(2 * np.arange(most) + 1) * len(self) // (2 * most)])

    def folds(self, count: int) -> Integers:
        """A fold for each row. Each fold gets its share of the outer rows."""
        fold = np.empty(len(self), dtype=np.int64)
        fold[self.outermost_first] = np.arange(len(self)) % count
        return fold

    def bounds(self, nu: float, C: float | None) -> Floats:
        """Each coefficient's upper bound. A bound of 1 or more never binds, and becomes a hard margin."""
        return upper_bounds(self.weights, 1 / (nu * self.total) if C is None else max(C, 1 / self.total))


def upper_bounds(weights: Floats, C: float | Floats) -> Floats:
    """C times the weights. A bound of 1 cannot bind, so it is raised: its row never counts as outside."""
    upper = weights * C
    upper[upper == 1.0] = 1.0 + 1e-9
    return upper


def merge_equal_rows(values: Floats, weights: Floats) -> tuple[Rows, Integers]:
    """Pool the weights of equal rows. Also returns each row's place among the distinct ones.

    The distinct rows come in an order of their own, so a fit depends neither on the order of the input
    nor on whether a row was repeated or weighted.
    """
    distinct, pooled, place = _pool_neighbours(values, weights, _fingerprints(values).argsort())
    return Rows.of(distinct, pooled), place


@kernel
def _fingerprints(values: Floats) -> Floats:
    n, d = values.shape
    direction, prints = np.empty(d), np.empty(n)
    for h in range(d):
        direction[h] = math.sin(h + 1.0) + 1.5
    for i in range(n):
        total = 0.0
        for h in range(d):
            total += values[i, h] * direction[h]
        prints[i] = total
    return prints


@kernel
def _pool_neighbours(values: Floats, weights: Floats, order: Integers) -> tuple[Floats, Floats, Integers]:
    n, d = values.shape
    distinct, pooled, place = np.empty((n, d)), np.empty(n), np.empty(n, np.int64)
    count = 0
    for i in order:
        same = 0
        while count and same < d and values[i, same] == distinct[count - 1, same]:
            same += 1
        if same < d:
            for h in range(d):
                distinct[count, h] = values[i, h]
            pooled[count] = 0.0
            count += 1
        pooled[count - 1] += weights[i]
        place[i] = count - 1
    return distinct[:count], pooled[:count], place


@kernel
def _nearness_to_mean(values: Floats, weights: Floats) -> tuple[Floats, float, float]:
    n, d = values.shape
    mean, nearness = np.empty(d), np.empty(n)
    total = variance = 0.0
    for i in range(n):
        total += weights[i]
    for h in range(d):
        mean[h] = values[0, h]
    for i in range(n):
        share = weights[i] / total
        for h in range(d):
            mean[h] += share * (values[i, h] - values[0, h])
    for i in range(n):
        squared = 0.0
        for h in range(d):
            squared += (values[i, h] - mean[h]) ** 2
        nearness[i] = -squared
        variance += weights[i] / total * squared
    return nearness, total, variance
