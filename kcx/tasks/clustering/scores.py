"""How well clusters agree with classes, and how well they fit the rows."""

import math

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array

from kcx.methods.core.arrays import Floats, Integers
from kcx.methods.core.distances import squared_distances


def agreement(classes: Integers, clusters: Integers) -> dict[str, float]:
    """Scores from one table of classes by clusters. Both are numbered from 0 without gaps.

    Accuracy matches clusters to classes one to one; purity lets several clusters share a class.

    >>> scores = agreement(np.array([0, 0, 0, 1]), np.array([1, 1, 0, 0]))
    >>> scores["accuracy"], scores["one_cluster_accuracy"], scores["jaccard"]
    (0.75, 0.75, 0.25)
    """
    n_rows, shape = len(classes), (int(classes.max()) + 1, int(clusters.max()) + 1)
    table = np.bincount(classes * shape[1] + clusters, minlength=shape[0] * shape[1]).reshape(shape)
    class_sizes, cluster_sizes = table.sum(axis=1), table.sum(axis=0)
    matched = int(table[linear_sum_assignment(table, maximize=True)].sum())
    in_both, in_class, in_cluster = map(_pairs, (table, class_sizes, cluster_sizes))
    pairs, in_either = n_rows * (n_rows - 1) // 2, in_class + in_cluster - in_both
    chance = in_class * in_cluster
    entropies = _entropy(class_sizes) + _entropy(cluster_sizes)
    return {
        "accuracy": matched / n_rows,
        "error_rate": (n_rows - matched) / n_rows,
        "purity": int(table.max(axis=0).sum()) / n_rows,
        "one_cluster_accuracy": int(class_sizes.max()) / n_rows,
        "ari": _ratio(2 * (in_both * pairs - chance), (in_class + in_cluster) * pairs - 2 * chance),
        "nmi": max(_ratio(2 * (entropies - _entropy(table)), entropies), 0.0),
        "jaccard": _ratio(in_both, in_either),
        "fowlkes_mallows": in_both / math.sqrt(chance) if in_both else 0.0,
        "rand": _ratio(pairs - in_either + in_both, pairs),
    }


def _pairs(sizes: Integers) -> int:
    return int((sizes * (sizes - 1)).sum()) // 2


def _entropy(sizes: Integers) -> float:
    shares = sizes[sizes > 0] / sizes.sum()
    return -float(shares @ np.log(shares))


def _ratio(part: float, whole: float) -> float:
    """Each score here is 0 / 0 only where the two partitions are the same."""
    return part / whole if whole else 1.0


def _sum_by_cluster(values: Floats, clusters: Integers) -> Floats:
    n_rows = len(clusters)
    return csr_array((np.ones(n_rows), clusters, np.arange(n_rows + 1))).T @ values


def sum_of_squares(X: Floats, clusters: Integers) -> float:
    """The squared distances of the rows to their clusters' means, summed."""
    offsets = (_sum_by_cluster(X, clusters) / np.bincount(clusters)[:, None]).take(clusters, axis=0)
    offsets -= X
    return float(np.einsum("ij,ij->", offsets, offsets))


def silhouette(X: Floats, clusters: Integers) -> float:
    """The mean silhouette width, for two clusters or more. A row alone in its cluster counts 0."""
    distances = squared_distances(X, X)
    sizes, rows = np.bincount(clusters), np.arange(len(X))
    totals = _sum_by_cluster(np.sqrt(distances, out=distances), clusters)
    own = totals[clusters, rows] / np.maximum(sizes[clusters] - 1, 1)
    totals[clusters, rows] = np.inf
    other = (totals / sizes[:, None]).min(axis=0)
    larger = np.maximum(own, other)
    counted = (sizes[clusters] > 1) & (larger > 0)
    return float(((other - own)[counted] / larger[counted]).sum() / len(X))


def fuzzy_objective(X: Floats, centres: Floats) -> float:
    """Fuzzy c-means' objective at m = 2 for any method's centres: Σ_j 1 / Σ_i (1 / |x_j - c_i|²)."""
    distances = squared_distances(centres, X)
    with np.errstate(divide="ignore", over="ignore"):
        return float((1 / np.reciprocal(distances, out=distances).sum(axis=0)).sum())
