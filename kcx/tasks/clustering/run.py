"""One clustering trial."""

from typing import Any

import numpy as np
import pandas as pd

from kcx.common.errors import InputError
from kcx.methods.core.arrays import Floats, Integers
from kcx.methods.fuzzy.cmeans import FuzzyCMeans
from kcx.tasks.clustering.scores import agreement, fuzzy_objective, silhouette, sum_of_squares
from kcx.tasks.preprocessing import Preprocessor
from kcx.tasks.timing import timed
from kcx.tasks.trial import Outcome, Trial, parameter_names

_COUNT_PARAMETERS = ("n_clusters", "n_components")
_SILHOUETTE_ROWS = 1000
_TRACE_POINTS = 200
_ESTIMATORS_OWN = {
    "iterations": "n_iter_",
    "objective": "objective_",
    "evaluations": "n_evaluations_",
    "generations": "n_generations_",
    "partition_coefficient": "partition_coefficient_",
    "xie_beni": "xie_beni_",
}


def run(trial: Trial) -> Outcome:
    """Fit on all rows, which no label influences beyond the number of classes."""
    features, target, scaling = trial.dataset.features, trial.dataset.target, trial.options["scaling"]
    X = trial.once(("all rows", scaling), lambda: Preprocessor.fit(features, scaling).transform(features))
    classes = None if target is None else trial.once("class numbers", lambda: pd.factorize(target)[0])
    unset = [name for name in _COUNT_PARAMETERS if name in parameter_names(trial.estimator)][:1]
    estimator = trial.build(
        **{name: _cluster_count(trial, X, classes) for name in unset if name not in trial.params}
    )
    own_copy = X.copy()
    labels, seconds = timed(lambda: _fit_predict(estimator, own_copy))

    clusters = pd.factorize(np.asarray(labels))[0]
    sizes = np.bincount(clusters)
    metrics = _separation(trial, X, clusters) if classes is None else agreement(classes, clusters)
    metrics |= {
        "clusters": len(sizes),
        "largest_share": sizes.max() / len(X),
        "sse": sum_of_squares(X, clusters),
    }
    for metric, attribute in _ESTIMATORS_OWN.items():
        if isinstance(value := getattr(estimator, attribute, None), int | float | np.number):
            metrics[metric] = float(value)
    centres = np.asarray(getattr(estimator, "cluster_centers_", ()))
    if centres.size and centres.shape[1:] == X.shape[1:]:
        metrics["common_objective"] = fuzzy_objective(X, centres)
    history = getattr(estimator, "objective_history_", None)
    traces = {} if history is None else {"objective": np.asarray(history)[:_TRACE_POINTS]}
    # A control that first runs its rival, to learn its budget, is not charged for that.
    return Outcome(metrics, traces, max(seconds - getattr(estimator, "setup_seconds_", 0.0), 0.0))


def _cluster_count(trial: Trial, X: Floats, classes: Integers | None) -> int:
    if trial.options["clusters"] is not None:
        return trial.options["clusters"]
    if classes is not None:
        return int(classes.max()) + 1
    # One fixed seed, so that every method and every seed is compared at the same count.
    key = ("cluster count", trial.options["scaling"])
    return trial.once(key, lambda: FuzzyCMeans(random_state=0).fit(X).n_clusters_)


def _fit_predict(estimator: Any, X: Floats) -> Any:
    if hasattr(estimator, "fit_predict"):
        return estimator.fit_predict(X)
    if hasattr(estimator, "predict"):
        return estimator.fit(X).predict(X)
    raise InputError(f"{type(estimator).__name__} is not a clusterer: it has no fit_predict or predict")


def _separation(trial: Trial, X: Floats, clusters: Integers) -> dict[str, float]:
    """The silhouette of a sample of the rows, since it costs their square. One cluster has none."""
    kept = trial.random("silhouette").choice(len(X), min(len(X), _SILHOUETTE_ROWS), replace=False)
    sampled = pd.factorize(clusters[kept])[0]
    return {"silhouette": silhouette(X[kept] - X[0], sampled)} if sampled.any() else {}
