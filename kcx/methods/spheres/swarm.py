"""Tune C and σ, one pair for all spheres, with a particle swarm."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from kcx.methods.core.arrays import Floats
from kcx.methods.core.distances import squared_distances
from kcx.methods.spheres.dual import gaussian_gap
from kcx.methods.spheres.rows import Rows, upper_bounds
from kcx.methods.spheres.smo import sweep

# Clerc and Kennedy's constriction constants (IEEE Trans. Evol. Comput. 6, 2002).
_INERTIA, _PULL = 0.7298, 1.49618
_FOLDS = 3
# The swarm works on at most this many normal rows, and as many of each kind of validation row.
MOST_ROWS = 500
_SIGMA_RANGE = (0.1, 10.0)


def fly(
    fitness: Callable[[Floats], Floats],
    low: Floats,
    high: Floats,
    n_particles: int,
    n_iterations: int,
    random: np.random.Generator,
) -> tuple[Floats, float]:
    """Maximise over a box. `fitness` scores all particles at once. Returns the best place and its fitness."""
    places = random.uniform(low, high, (n_particles, len(low)))
    speeds, own_best, own_fitness = np.zeros_like(places), places.copy(), np.full(n_particles, -np.inf)
    best, best_fitness = places[0], -math.inf
    for _ in range(n_iterations):
        scores = fitness(places)
        improved = scores > own_fitness
        own_best[improved], own_fitness[improved] = places[improved], scores[improved]
        if scores.max() > best_fitness:
            best, best_fitness = places[scores.argmax()], float(scores.max())
        to_own, to_best = _PULL * random.random((2, *places.shape))
        speeds = _INERTIA * speeds + to_own * (own_best - places) + to_best * (best - places)
        places = np.clip(places + speeds, low, high)
    return best, best_fitness


@dataclass(frozen=True)
class _Cluster:
    """What every evaluation of one sphere shares, and each particle's last solutions."""

    rows: Rows
    distances: Floats  # to its own rows, then to the others'
    columns: np.ndarray  # where those rows stand among all the scored rows
    folds: np.ndarray  # the folds in which it keeps a row
    kept: Floats  # (folds, rows): the weights, 0 where held out
    coefs: Floats  # (particles, folds, rows)


class RecognitionRate:
    """The swarm's fitness, R = (R1 + R2) / 2, as a function of (ln C, ln σ) for all particles.

    R1 is measured on `positives` if there are any, and otherwise by cross-validation. Distances are
    computed once, and each particle's solutions start its next ones.
    """

    def __init__(
        self,
        clusters: Sequence[Rows],
        negatives: Floats,
        positives: Floats | None,
        n_particles: int,
        tol: float,
    ) -> None:
        normal = np.vstack([rows.values for rows in clusters])
        weights = np.concatenate([rows.weights for rows in clusters])
        starts = np.cumsum([0, *map(len, clusters)])
        if positives is None and len(normal) > 1:
            fold = np.concatenate([rows.folds(_FOLDS) + starts[i] for i, rows in enumerate(clusters)])
            held = fold % _FOLDS == np.arange(min(_FOLDS, len(normal)))[:, None]
            scored, credit = np.vstack([normal, negatives]), held * weights
        else:
            positives = normal if positives is None else positives
            held = np.zeros((1, len(normal)), dtype=np.bool_)
            scored = np.vstack([normal, positives, negatives])
            credit = np.concatenate([np.zeros(len(normal)), np.ones(len(positives))])[None]
        # R is 1/2 plus the sum of these over the accepted rows.
        blame = np.full((len(held), len(negatives)), -1 / (len(held) * len(negatives)))
        self._worth = np.hstack([credit / credit.sum(), blame]) / 2
        self._tol, self._clusters = tol, []
        for rows, start, stop in zip(clusters, starts, starts[1:], strict=False):
            columns = np.r_[start:stop, :start, stop : len(scored)]
            kept = ~held[:, start:stop] * rows.weights
            folds = np.flatnonzero(kept.any(axis=1))
            coefs = np.zeros((n_particles, len(folds), len(rows)))
            distances = squared_distances(rows.values, scored[columns])
            self._clusters.append(_Cluster(rows, distances, np.argsort(columns), folds, kept[folds], coefs))

    def __call__(self, places: Floats) -> Floats:
        C, gammas = np.exp(places[:, 0]), np.exp(-2 * places[:, 1])
        accepted = np.zeros((len(places), *self._worth.shape), dtype=np.bool_)
        for cluster in self._clusters:
            bounds = np.maximum(C[:, None, None], 1 / cluster.kept.sum(axis=1, keepdims=True))
            settings = zip(bounds[:, 0, 0].tolist(), gammas.tolist(), strict=True)
            tols = np.array([gaussian_gap(self._tol, *each, cluster.rows) for each in settings])
            uppers, order = upper_bounds(cluster.kept, bounds), cluster.rows.outermost_first
            depths = sweep(cluster.distances, order, gammas, uppers, cluster.coefs, tols)
            accepted[:, cluster.folds] |= (depths >= 1)[:, :, cluster.columns]
        # Rounded, so that equal rates tie.
        return (0.5 + accepted.reshape(len(places), -1) @ self._worth.ravel()).round(12)


def search_box(rows: Rows) -> tuple[Floats, Floats]:
    """The corners for (ln C, ln σ): C from 1/n to 1, and σ from 0.1 to 10 times the median distance."""
    values = rows.thinned(MOST_ROWS).values
    distances = squared_distances(values, values)
    median = math.sqrt(np.median(distances[distances > 0])) if distances.any() else 1.0
    least_C = 1 / rows.total
    low, high = [least_C, _SIGMA_RANGE[0] * median], [max(least_C, 1.0), _SIGMA_RANGE[1] * median]
    return np.log(low), np.log(high)


def thin_clusters(clusters: Sequence[Rows]) -> list[Rows]:
    """About `MOST_ROWS` rows in all. Each cluster keeps its weight, so C keeps its meaning."""
    n = sum(map(len, clusters))
    thinned = [rows.thinned(math.ceil(len(rows) * MOST_ROWS / n)) for rows in clusters]
    return [
        Rows.of(few.values, few.weights * (rows.total / few.total))
        for few, rows in zip(thinned, clusters, strict=True)
    ]
