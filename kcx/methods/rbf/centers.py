"""Place centres: seed them among candidate rows, then run Lloyd's iterations."""

import hashlib
import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from kcx.methods.core.arrays import Floats
from kcx.methods.core.checks import count_distinct_rows
from kcx.methods.rbf.density import mountain_density
from kcx.methods.rbf.lloyd import Clusters, lloyd
from kcx.methods.rbf.seeding import densest_and_farthest, drawn_by_distance

Value = TypeVar("Value")

INITS = ("density", "density-draw", "k-means++", "greedy-k-means++")
_CANDIDATES_PER_CENTER = 2


class CenterCache:
    """Densities and centres that several fits share. Pass the same one to each `fit`.

    Entries are found by the rows' content and the settings, so a cache never changes a result.
    """

    def __init__(self) -> None:
        self._entries: dict[Hashable, Any] = {}

    def once(self, rows: Floats, settings: Hashable, compute: Callable[[], Value]) -> Value:
        key = (hashlib.sha256(rows.data).digest(), rows.shape, settings)
        if key not in self._entries:
            self._entries[key] = compute()
        return self._entries[key]


@dataclass(frozen=True)
class Placement:
    """How centres are placed."""

    init: str
    seed: int
    n_candidates: int | None  # the sample that centres are seeded from; None for all rows
    n_neighbors: int | str = "sqrt"
    max_iter: int = 300
    tol: float = 1e-4

    def cluster(self, rows: Floats, n_centers: int, cache: CenterCache | None = None) -> Clusters:
        """Cluster working rows, of which at least `n_centers` are distinct."""

        def compute() -> Clusters:
            candidates = self._candidates(rows, n_centers)
            start = self._seed(candidates, n_centers, cache)
            if len(candidates) < len(rows):
                start = lloyd(candidates, start, self.max_iter, self.tol).centers
            return lloyd(rows, start, self.max_iter, self.tol)

        return cache.once(rows, (self, n_centers), compute) if cache else compute()

    def _candidates(self, rows: Floats, n_centers: int) -> Floats:
        size = self.n_candidates or len(rows)
        while size < _CANDIDATES_PER_CENTER * n_centers:
            size *= 2
        return sample_rows(rows, size, n_centers, self.seed)[1]

    def _neighbours(self, n_rows: int, n_centers: int) -> int:
        if not isinstance(self.n_neighbors, str):
            return int(self.n_neighbors)
        k = round(math.sqrt(n_rows))
        return k if self.n_neighbors == "sqrt" else min(k, max(n_rows // (2 * n_centers), 2))

    def _seed(self, rows: Floats, n_centers: int, cache: CenterCache | None) -> Floats:
        k = self._neighbours(len(rows), n_centers)

        def find_density() -> Floats:
            return mountain_density(rows, k)

        density = None
        if self.init.startswith("density"):
            density = cache.once(rows, k, find_density) if cache else find_density()
            if self.init == "density":
                return rows[densest_and_farthest(rows, density, n_centers)]
        tries = 2 + int(math.log(n_centers)) if self.init.startswith("greedy") else 1
        return rows[drawn_by_distance(rows, density, n_centers, tries, np.random.default_rng(self.seed))]


def sample_rows(rows: Floats, size: int, n_distinct: int, seed: int) -> tuple[Any, Floats]:
    """An index and its rows: `size` at random, and more if fewer than `n_distinct` of those differ."""
    if size >= len(rows):
        return slice(None), rows
    random = np.random.default_rng([seed, len(rows)])
    index = random.choice(len(rows), size, replace=False)
    if count_distinct_rows(rows[index], n_distinct) < n_distinct:
        distinct = np.unique(rows, axis=0, return_index=True)[1]
        index = np.union1d(index, random.permutation(distinct)[:n_distinct])
    return index, rows[index]
