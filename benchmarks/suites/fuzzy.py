"""Fuzzy c-means and its relatives beside scikit-fuzzy, fuzzy-c-means, R's e1071 and plain NumPy.

Where iterations are timed, every contender starts from the same centres and the time is that of the
whole call divided by the iterations it made.
"""

import subprocess
import tempfile
import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import Case, Contender, Inputs, Measured, measure

E1071 = """
arguments <- commandArgs(TRUE)
numbers <- as.numeric(arguments[-1])
rows <- matrix(readBin(arguments[1], "double", file.size(arguments[1]) / 8), ncol = numbers[1], byrow = TRUE)
starts <- seq_len(numbers[2])
x <- rows[-starts, ]
timed <- numbers[4] > 0
cmeans <- e1071::cmeans
set.seed(0)
times <- c()
while (sum(times) < 1.5 && length(times) < 200) {
  begin <- Sys.time()
  fit <- if (timed) cmeans(x, rows[starts, ], numbers[4], m = numbers[3], control = list(reltol = 1e-300))
         else cmeans(x, numbers[2], m = numbers[3])
  times <- c(times, as.numeric(Sys.time() - begin, units = "secs"))
}
cat(sprintf("%.17g", c(min(times) / (if (timed) min(fit$iter + 1, numbers[4]) else 1), t(fit$centers))))
"""


def blobs(
    rows: int, columns: int, clusters: int, iterations: int = 0, m: float = 2.0, kernel: bool = False
) -> Inputs:
    """Overlapping clusters that lie in a few dimensions of the columns. 0 iterations means a whole fit."""
    rng = np.random.default_rng(0)
    means = rng.normal(0, 2, (clusters, 3)) @ rng.normal(size=(3, columns))
    X = means[np.arange(rows) % clusters] + rng.normal(size=(rows, columns))
    gamma = 1 / X.var(axis=0).sum() if kernel else 0.0
    start = X[:clusters] + rng.normal(0, 0.5, (clusters, columns))
    return {"X": X, "start": start, "iterations": iterations, "m": m, "gamma": gamma}


def dissimilarities(inputs: Inputs, centres: np.ndarray, norms: np.ndarray | None = None) -> np.ndarray:
    """Shape (clusters, rows), by a matrix product, as is fastest in NumPy."""
    X = inputs["X"]
    D = -2 * centres @ X.T
    D += np.einsum("ij,ij->i", X, X) if norms is None else norms
    D += np.einsum("ij,ij->i", centres, centres)[:, None]
    if inputs["gamma"]:
        D = 2 - 2 * np.exp(-inputs["gamma"] * D)
    return np.maximum(D, 1e-100, out=D)


def objective(inputs: Inputs, centres: np.ndarray, norms: np.ndarray | None = None) -> float:
    m = inputs["m"]
    return ((dissimilarities(inputs, centres, norms) ** (1 / (1 - m))).sum(axis=0) ** (1 - m)).sum()


def memberships(inputs: Inputs) -> np.ndarray:
    """At the starting centres, shape (clusters, rows)."""
    powers = dissimilarities(inputs, inputs["start"]) ** (1 / (1 - inputs["m"]))
    return powers / powers.sum(axis=0)


def cost_of_memberships(inputs: Inputs, u: np.ndarray) -> float:
    return (u.T ** inputs["m"] * dissimilarities(inputs, inputs["start"])).sum()


def kcx_model(inputs: Inputs, **params: Any) -> Any:
    from kcx import FuzzyCMeans, KernelFuzzyCMeans

    warnings.simplefilter("ignore")
    model = KernelFuzzyCMeans(gamma=inputs["gamma"]) if inputs["gamma"] else FuzzyCMeans()
    return model.set_params(n_clusters=len(inputs["start"]), m=inputs["m"], **params)


def kcx_fit(inputs: Inputs) -> Measured:
    """A whole fit makes one start, as each peer's does."""
    if count := inputs["iterations"]:
        model = kcx_model(inputs, init=inputs["start"], max_iter=count, tol=0)
    else:
        model = kcx_model(inputs, n_init=1, random_state=0)
    fit = partial(model.fit, inputs["X"])
    return measure(fit, lambda model: objective(inputs, model.cluster_centers_), per=count or 1)


def kcx_predict(inputs: Inputs) -> Measured:
    model = kcx_model(inputs, init=inputs["start"], max_iter=0).fit(inputs["X"])
    return measure(partial(model.predict_proba, inputs["X"]), partial(cost_of_memberships, inputs))


def scikit_fuzzy_fit(inputs: Inputs) -> Measured:
    from skfuzzy.cluster import cmeans

    count = inputs["iterations"]
    stop = {"error": 0, "maxiter": count, "init": memberships(inputs)}
    settings = stop if count else {"error": 1e-3, "maxiter": 1000, "seed": 0}
    fit = partial(cmeans, inputs["X"].T, len(inputs["start"]), inputs["m"], **settings)
    return measure(fit, lambda result: objective(inputs, result[0]), per=count or 1)


def scikit_fuzzy_predict(inputs: Inputs) -> Measured:
    from skfuzzy.cluster import cmeans_predict

    predict = partial(cmeans_predict, inputs["X"].T, inputs["start"], inputs["m"], error=0, maxiter=1)
    return measure(predict, lambda result: cost_of_memberships(inputs, result[0].T))


def started_fuzzy_c_means(inputs: Inputs) -> Any:
    """It takes no starting centres and counts no iterations, so a subclass does both."""
    from fcmeans import FCM, KFCM

    class Started(KFCM if inputs["gamma"] else FCM):
        def _init_u(self, X: np.ndarray) -> None:
            self._centers, self.gamma_, self.updates = inputs["start"], inputs["gamma"], 0
            self._update_u(X)

        def _update_centers(self, X: np.ndarray) -> None:
            self.updates += 1
            super()._update_centers(X)

    return Started(
        n_clusters=len(inputs["start"]), m=inputs["m"], max_iter=inputs["iterations"] or 1, error=1e-9
    )


def fuzzy_c_means_fit(inputs: Inputs) -> Measured:
    from fcmeans import FCM

    if inputs["iterations"]:
        model = started_fuzzy_c_means(inputs)
    else:
        model = FCM(n_clusters=len(inputs["start"]), m=inputs["m"], error=1e-3, random_state=0)
    measured = measure(partial(model.fit, inputs["X"]), lambda _: objective(inputs, model.centers))
    return replace(measured, seconds=measured.seconds / (model.updates if inputs["iterations"] else 1))


def fuzzy_c_means_predict(inputs: Inputs) -> Measured:
    model = started_fuzzy_c_means(inputs)
    model._init_u(inputs["X"])
    return measure(partial(model.soft_predict, inputs["X"]), partial(cost_of_memberships, inputs))


def e1071_fit(inputs: Inputs) -> Measured:
    start = inputs["start"]
    with tempfile.TemporaryDirectory() as folder:
        script, data = Path(folder, "fit.R"), Path(folder, "rows")
        script.write_text(E1071)
        np.vstack([start, inputs["X"]]).tofile(data)
        numbers = [start.shape[1], len(start), inputs["m"], inputs["iterations"]]
        printed = subprocess.check_output(["Rscript", script, data, *map(str, numbers)], text=True)
    seconds, *centres = map(float, printed.split())
    return Measured(seconds, objective(inputs, np.reshape(centres, start.shape)))


def kcx_subspace(inputs: Inputs) -> Measured:
    from kcx import FuzzySubspaceClustering

    warnings.simplefilter("ignore")
    count = inputs["iterations"]
    model = FuzzySubspaceClustering(m=2, smoothing=0.25, init=inputs["start"], max_iter=count, tol=0)
    return measure(partial(model.fit, inputs["X"]), lambda model: model.objective_, per=count)


def numpy_subspace(inputs: Inputs) -> Measured:
    def fit() -> float:
        X, centres = inputs["X"], inputs["start"]
        squares, weights = X * X, np.full(centres.shape, 1 / X.shape[1])
        for _ in range(inputs["iterations"] + 1):
            scales = weights**2 + 0.25 * (weights**2).mean(axis=1, keepdims=True)
            D = scales @ squares.T - 2 * (scales * centres) @ X.T + (scales * centres**2).sum(axis=1)[:, None]
            costs = 1 / (1 / D).sum(axis=0)
            powers = (costs / D) ** 2
            mass = powers.sum(axis=1, keepdims=True)
            centres = powers @ X / mass
            variances = powers @ squares / mass - centres**2
            weights = 1 / (variances + 0.25 * variances.mean(axis=1, keepdims=True))
            weights /= weights.sum(axis=1, keepdims=True)
        return costs.sum()

    return measure(fit, float, per=inputs["iterations"])


def kcx_search(inputs: Inputs) -> Measured:
    """The whole search with its operators, and the paper's 80 individuals, for each evaluation it makes."""
    from kcx import GAFCM, HGAKFCM

    warnings.simplefilter("ignore")
    model = (
        HGAKFCM(gamma=inputs["gamma"], population_size=20) if inputs["gamma"] else GAFCM(population_size=80)
    )
    model.set_params(n_clusters=len(inputs["start"]), m=inputs["m"], init="random", random_state=0)
    model.set_params(refine_steps=0, max_generations=40, patience=40, max_iter=0, search_rows=None)
    return measure(partial(model.fit, inputs["X"]), per=model.fit(inputs["X"]).n_evaluations_)


def numpy_fitness(inputs: Inputs) -> Measured:
    """The objective alone, with the rows' norms computed beforehand."""
    norms = np.einsum("ij,ij->i", inputs["X"], inputs["X"])
    return measure(partial(objective, inputs, inputs["start"], norms))


FUZZY_C_MEANS = Contender("fuzzy-c-means", fuzzy_c_means_fit, "fuzzy-c-means")
FITS = [
    Contender("scikit-fuzzy", scikit_fuzzy_fit, "scikit-fuzzy"),
    FUZZY_C_MEANS,
    Contender("e1071", e1071_fit),
]
PREDICTS = [
    Contender("fuzzy-c-means", fuzzy_c_means_predict, "fuzzy-c-means"),
    Contender("scikit-fuzzy", scikit_fuzzy_predict, "scikit-fuzzy"),
]
FITNESS = [Contender("NumPy", numpy_fitness)]


def case(
    work: str,
    ours: Any,
    peers: list[Contender],
    target: float,
    *shape: int,
    threads: int = 1,
    **settings: Any,
) -> Case:
    name = f"{work}, {shape[0]:,} x {shape[1]}, {shape[2]} clusters" + ", two threads" * (threads == 2)
    loss = "" if ours is kcx_search else "objective"
    return Case(name, partial(blobs, *shape, **settings), ours, peers, target, loss, threads=threads)


CASES = [
    case("FCM fit", kcx_fit, FITS, 2, 150, 4, 3),
    case("FCM iteration", kcx_fit, FITS, 10, 5473, 10, 5, iterations=50),
    case("FCM iteration", kcx_fit, FITS, 5, 200_000, 16, 10, iterations=15),
    case("FCM iteration", kcx_fit, FITS, 5, 200_000, 16, 10, iterations=15, threads=2),
    case("FCM iteration", kcx_fit, FITS, 2, 20_000, 200, 20, iterations=15),
    case("FCM iteration, m = 1.7", kcx_fit, FITS, 5, 5473, 10, 5, iterations=50, m=1.7),
    case("FCM peak memory", kcx_fit, [FUZZY_C_MEANS], 2, 1_000_000, 8, 8, iterations=4),
    case("Kernel FCM iteration", kcx_fit, [FUZZY_C_MEANS], 5, 5473, 10, 5, iterations=50, kernel=True),
    case("Kernel FCM iteration", kcx_fit, [FUZZY_C_MEANS], 5, 200_000, 16, 10, iterations=15, kernel=True),
    case(
        "Subspace iteration",
        kcx_subspace,
        [Contender("NumPy", numpy_subspace)],
        2,
        5473,
        10,
        5,
        iterations=50,
    ),
    case("HGAKFCM fitness evaluation", kcx_search, FITNESS, 5, 150, 4, 3, kernel=True),
    case("HGAKFCM fitness evaluation", kcx_search, FITNESS, 5, 5473, 10, 5, kernel=True),
    case("GAFCM fitness evaluation", kcx_search, FITNESS, 5, 5473, 10, 5),
    case("FCM predict", kcx_predict, PREDICTS, 2, 150, 4, 3),
    case("FCM predict", kcx_predict, PREDICTS, 2, 200_000, 16, 10),
    case("FCM predict", kcx_predict, PREDICTS, 2, 20_000, 200, 20),
    case("Kernel FCM predict", kcx_predict, PREDICTS[:1], 2, 200_000, 16, 10, kernel=True),
]
