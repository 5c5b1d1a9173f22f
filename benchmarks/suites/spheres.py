"""SVDD and its swarm against scikit-learn's OneClassSVM; the maximum tree against two single linkages."""

from functools import partial
from typing import Any

import numpy as np

from benchmarks.harness import Case, Contender, Inputs, Measured, measure

NU, TOL, CLUSTERS = 0.1, 1e-3, 3
PARTICLES, ITERATIONS = 20, 30


def blobs(rows: int, columns: int, new_rows: int = 0) -> Inputs:
    random = np.random.default_rng(rows + columns)
    centres, n = 4 * random.normal(size=(CLUSTERS, columns)), rows + new_rows
    X = centres[random.integers(CLUSTERS, size=n)] + random.normal(size=(n, columns))
    return {"X": X[:rows], "new": X[rows:], "gamma": 1 / X.var(axis=0).sum()}


def overlapping_classes(rows: int, columns: int) -> Inputs:
    random = np.random.default_rng(rows)
    X, positives, negatives = (random.normal(size=(n, columns)) for n in (rows, rows // 2, rows // 2))
    return {"X": X, "positives": positives, "negatives": 1.3 * negatives}


def svdd(inputs: Inputs) -> Any:
    from kcx import SVDD

    return SVDD(nu=NU, gamma=inputs["gamma"], tol=TOL)


def one_class_svm(inputs: Inputs) -> Any:
    from sklearn.svm import OneClassSVM

    return OneClassSVM(nu=NU, gamma=inputs["gamma"], tol=TOL)


def time_fit(model: Any, inputs: Inputs) -> Measured:
    from sklearn.metrics.pairwise import rbf_kernel

    def objective(model: Any) -> float:
        coef = model.dual_coef_.ravel() / model.dual_coef_.sum()
        return coef @ rbf_kernel(model.support_vectors_, gamma=inputs["gamma"]) @ coef

    return measure(lambda: model.fit(inputs["X"]), objective)


def time_predict(model: Any, inputs: Inputs) -> Measured:
    model.fit(inputs["X"])
    return measure(lambda: model.predict(inputs["new"]), lambda labels: np.mean(labels < 0))


def our_fit(inputs: Inputs) -> Measured:
    return time_fit(svdd(inputs), inputs)


def sklearn_fit(inputs: Inputs) -> Measured:
    return time_fit(one_class_svm(inputs), inputs)


def our_predict(inputs: Inputs) -> Measured:
    return time_predict(svdd(inputs), inputs)


def sklearn_predict(inputs: Inputs) -> Measured:
    return time_predict(one_class_svm(inputs), inputs)


def our_swarm(inputs: Inputs) -> Measured:
    from kcx import MultiSphereSVDD

    model = MultiSphereSVDD(1, tuning="swarm", n_particles=PARTICLES, n_iterations=ITERATIONS, tol=TOL)
    tuning = {name: inputs[name] for name in ("positives", "negatives")}
    return measure(lambda: model.fit(inputs["X"], **tuning), lambda model: 1 - model.fitness_)


def sklearn_swarm(inputs: Inputs) -> Measured:
    from sklearn.svm import OneClassSVM

    from kcx.methods.spheres.rows import Rows
    from kcx.methods.spheres.swarm import fly, search_box

    X, split = inputs["X"], len(inputs["positives"])
    tested = np.vstack([inputs["positives"], inputs["negatives"]])

    def rate(log_C: float, log_sigma: float) -> float:
        nu = min(np.exp(-log_C) / len(X), 1 - 1e-6)  # OneClassSVM fails at nu = 1
        accepted = OneClassSVM(nu=nu, gamma=np.exp(-2 * log_sigma), tol=TOL).fit(X).predict(tested) > 0
        return (accepted[:split].mean() + 1 - accepted[split:].mean()) / 2

    def fitness(places: np.ndarray) -> np.ndarray:
        return np.array([rate(*place) for place in places])

    def tune() -> float:
        box = search_box(Rows.of(X, np.ones(len(X))))
        return fly(fitness, *box, PARTICLES, ITERATIONS, np.random.default_rng(0))[1]

    return measure(tune, lambda best: 1 - best)


def our_defaults(inputs: Inputs) -> Measured:
    from kcx import MultiSphereSVDD

    model = MultiSphereSVDD(nu=NU)
    return measure(lambda: model.fit(inputs["X"]), lambda model: np.mean(model.predict(inputs["new"]) < 0))


def our_defaults_predict(inputs: Inputs) -> Measured:
    from kcx import MultiSphereSVDD

    return time_predict(MultiSphereSVDD(nu=NU), inputs)


def squared_error(X: np.ndarray, labels: np.ndarray) -> float:
    return sum(X[labels == label].var(axis=0).sum() * np.sum(labels == label) for label in set(labels))


def our_tree(inputs: Inputs) -> Measured:
    from kcx import MaxTreeClustering

    X = inputs["X"]
    return measure(lambda: MaxTreeClustering(CLUSTERS).fit_predict(X), partial(squared_error, X))


def sklearn_tree(inputs: Inputs) -> Measured:
    from sklearn.cluster import AgglomerativeClustering

    X, model = inputs["X"], AgglomerativeClustering(CLUSTERS, linkage="single", metric="manhattan")
    return measure(lambda: model.fit_predict(X), partial(squared_error, X))


def fastcluster_tree(inputs: Inputs) -> Measured:
    from fastcluster import linkage_vector
    from scipy.cluster.hierarchy import fcluster

    X = inputs["X"]
    return measure(
        lambda: linkage_vector(X, "single", "cityblock"),
        lambda merges: squared_error(X, fcluster(merges, CLUSTERS, "maxclust")),
    )


def fit_case(rows: int, columns: int, threads: int = 1) -> Case:
    name = f"SVDD fit, {rows:,} x {columns}" + ", two threads" * (threads > 1)
    peers = [Contender("OneClassSVM", sklearn_fit)]
    return Case(name, partial(blobs, rows, columns), our_fit, peers, loss="a'Ka", threads=threads)


def predict_case(
    rows: int, columns: int, new_rows: int, label: str = "SVDD", ours: Any = our_predict
) -> Case:
    name = f"{label} predict, {new_rows:,} x {columns}, fitted on {rows:,}"
    inputs, peers = partial(blobs, rows, columns, new_rows), [Contender("OneClassSVM", sklearn_predict)]
    return Case(name, inputs, ours, peers, loss="share rejected", slack=0.05)


def swarm_case(rows: int, columns: int) -> Case:
    inputs, peers = partial(overlapping_classes, rows, columns), [Contender("OneClassSVM", sklearn_swarm)]
    # R moves in whole rows, and one row on a boundary sends the two swarms different ways.
    return Case(f"Swarm, {rows} x {columns}", inputs, our_swarm, peers, 10, loss="1 - R", slack=0.1)


def tree_cases(rows: int, columns: int) -> list[Case]:
    peers = [
        Contender("fastcluster", fastcluster_tree, "fastcluster"),
        Contender("scikit-learn", sklearn_tree),
    ]
    name, inputs = f"Maximum tree, {rows:,} x {columns}", partial(blobs, rows, columns)
    return [
        Case(f"{name}, against {peer.name}", inputs, our_tree, [peer], target, loss="Je")
        for peer, target in zip(peers, (2, 4), strict=True)
    ]


CASES = [
    *(fit_case(*shape) for shape in [(100, 10), (5_000, 10), (50_000, 10), (3_000, 200), (20_000, 10, 2)]),
    *(predict_case(*shape) for shape in [(100, 10, 100), (5_000, 10, 20_000), (3_000, 200, 5_000)]),
    swarm_case(70, 17),
    swarm_case(300, 10),
    Case(
        "MultiSphereSVDD fit with its defaults, 5,000 x 10",
        partial(blobs, 5_000, 10, 5_000),
        our_defaults,
        loss="share rejected",
    ),
    predict_case(5_000, 10, 20_000, "MultiSphereSVDD", our_defaults_predict),
    *tree_cases(10_000, 10),
    *tree_cases(50_000, 5),
    *tree_cases(3_000, 200),
]
