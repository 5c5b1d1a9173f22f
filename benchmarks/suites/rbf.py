"""The RBF regressors beside evorbf's, and MKMeans beside scikit-learn's KMeans.

Both sides get the same number of centres and otherwise keep their defaults, so kcx's time includes its
search for a width and a ridge term, and evorbf's does not.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from benchmarks.harness import Case, Contender, Inputs, Measured, measure


def friedman(rows: int, columns: int, centers: int, step: str) -> Inputs:
    """Friedman's first function of five hidden factors, seen through correlated columns in [0, 1]."""
    random = np.random.default_rng(0)
    held = rows if step == "predict" else 2000
    z = random.random((rows + held, 5))
    y = 10 * np.sin(np.pi * z[:, 0] * z[:, 1]) + 20 * (z[:, 2] - 0.5) ** 2 + 10 * z[:, 3] + 5 * z[:, 4]
    y += random.normal(size=len(y))
    X = z @ random.normal(size=(5, columns)) + random.normal(0, 0.05, (len(z), columns))
    X = (X - X.min(axis=0)) / np.ptp(X, axis=0)
    train = slice(min(rows, 5000) if step == "predict" else rows)
    return {"X": X[train], "y": y[train], "X_test": X[rows:], "y_test": y[rows:], "k": centers, "step": step}


def blobs(rows: int, columns: int, clusters: int, step: str) -> Inputs:
    """Gaussian clusters that overlap a little, whatever the number of columns."""
    random = np.random.default_rng(0)
    spread = 4 * clusters ** (1 / columns) / np.sqrt(columns) + 0.5
    means = random.normal(0, spread, (clusters, columns))
    X = means[random.integers(clusters, size=rows)] + random.normal(size=(rows, columns))
    return {"X": X, "k": clusters, "step": step}


def _regression(make: Callable[[], Any], inputs: Inputs) -> Measured:
    def fit() -> Any:
        model = make()
        model.fit(inputs["X"], inputs["y"])
        return model

    def error(predicted: np.ndarray) -> float:
        return float(np.mean((predicted - inputs["y_test"]) ** 2))

    if inputs["step"] == "predict":
        return measure(partial(fit().predict, inputs["X_test"]), error)
    return measure(fit, lambda model: error(model.predict(inputs["X_test"])))


def kv_rbf(inputs: Inputs) -> Measured:
    from kcx import KVRBFRegressor

    return _regression(partial(KVRBFRegressor, inputs["k"], random_state=0), inputs)


def rbf(inputs: Inputs) -> Measured:
    from kcx import RBFRegressor

    return _regression(partial(RBFRegressor, inputs["k"], random_state=0), inputs)


def vs_rbf(inputs: Inputs) -> Measured:
    from kcx import VSRBFRegressor

    return _regression(partial(VSRBFRegressor, inputs["k"], random_state=0), inputs)


def evorbf(inputs: Inputs) -> Measured:
    from evorbf import RbfRegressor

    return _regression(partial(RbfRegressor, size_hidden=inputs["k"], seed=0), inputs)


def _clustering(make: Callable[..., Any], inputs: Inputs) -> Measured:
    X, k, seeds = inputs["X"], inputs["k"], 3
    if inputs["step"] == "predict":
        model = make(k, random_state=0).fit(X[:5000])
        centers = model.cluster_centers_
        return measure(partial(model.predict, X), lambda labels: np.sum((X - centers[labels]) ** 2))
    return measure(
        lambda: [make(k, random_state=seed).fit(X).inertia_ for seed in range(seeds)], np.mean, per=seeds
    )


def mkmeans(inputs: Inputs) -> Measured:
    from kcx import MKMeans

    return _clustering(MKMeans, inputs)


def kmeans(inputs: Inputs) -> Measured:
    from sklearn.cluster import KMeans

    return _clustering(KMeans, inputs)


EVORBF = [Contender("evorbf", evorbf, "evorbf")]
KMEANS = [Contender("scikit-learn", kmeans)]
NAMES = {kv_rbf: "KVRBFRegressor", rbf: "RBFRegressor", vs_rbf: "VSRBFRegressor", mkmeans: "MKMeans"}


def _case(
    ours: Callable[[Inputs], Measured], step: str, rows: int, columns: int, k: int, **more: Any
) -> Case:
    data, peers, loss = (blobs, KMEANS, "SSE") if ours is mkmeans else (friedman, EVORBF, "test MSE")
    name = f"{NAMES[ours]}.{step}, {rows:,} x {columns}, {k} centres" + ", two threads" * ("threads" in more)
    return Case(name, partial(data, rows, columns, k, step), ours, **{"peers": peers, "loss": loss} | more)


CASES = [
    _case(kv_rbf, "fit", 400, 13, 50),
    _case(kv_rbf, "fit", 7_000, 5, 50),
    _case(kv_rbf, "fit", 50_000, 10, 100),
    _case(kv_rbf, "fit", 50_000, 10, 100, threads=2),
    _case(kv_rbf, "fit", 5_000, 200, 50),
    # Time should be close to linear in the rows, and memory far below 1 GB.
    _case(kv_rbf, "fit", 250_000, 10, 100, peers=[]),
    _case(kv_rbf, "fit", 1_000_000, 10, 100, peers=[]),
    _case(kv_rbf, "predict", 400, 13, 50),
    _case(kv_rbf, "predict", 100_000, 10, 100),
    _case(kv_rbf, "predict", 5_000, 200, 50),
    _case(rbf, "fit", 400, 13, 50),
    _case(rbf, "fit", 7_000, 5, 50),
    _case(vs_rbf, "fit", 7_000, 5, 50),
    _case(mkmeans, "fit", 200, 4, 3),
    _case(mkmeans, "fit", 5_000, 2, 15),
    _case(mkmeans, "fit", 200_000, 10, 30),
    _case(mkmeans, "fit", 200_000, 10, 30, threads=2),
    _case(mkmeans, "fit", 20_000, 200, 20),
    _case(mkmeans, "predict", 200, 4, 3),
    _case(mkmeans, "predict", 200_000, 10, 30),
    _case(mkmeans, "predict", 20_000, 200, 20),
]
