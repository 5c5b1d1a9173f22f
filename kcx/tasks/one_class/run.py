"""One trial: fit a detector to normal rows, and score it on normal rows and negatives."""

from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.utils.validation import has_fit_parameter

from kcx.methods.spheres import MaxTreeClustering, MultiSphereSVDD
from kcx.tasks.one_class.normal import normal_class
from kcx.tasks.one_class.split import Split, split_rows
from kcx.tasks.timing import timed
from kcx.tasks.trial import Outcome, Trial

_MOST_POINTS = 120
_GRID = 150


def run(trial: Trial) -> Outcome:
    options, leak = trial.options, trial.protocol == "paper"
    normal = normal_class(trial.dataset, options["normal"])
    key = ("one-class", leak, *options.items())
    split = trial.once(key, lambda: split_rows(trial.dataset, normal, options, leak, trial.random("split")))
    model = trial.build(novelty=True)
    if isinstance(model, MultiSphereSVDD):
        offered = {"n_spheres": options["clusters"], "alpha": options["tree_alpha"]}
        model = trial.build(**{name: value for name, value in offered.items() if value is not None})
    _, seconds = timed(lambda: model.fit(split.train.copy(), **_tuning_rows(model, split, leak)))

    metrics = _rates(model, split)
    traces: dict[str, Any] = {"normal": normal}
    if trial.dataset.generator is None:
        metrics |= {"n_train": metrics["t"], "n_test": metrics["t1"] + metrics["t2"]}
    if hasattr(model, "support_"):
        metrics["support_vectors"] = len(model.support_)
    if isinstance(model, MultiSphereSVDD):
        metrics |= _sphere_metrics(model)
        if split.train.shape[1] == 2:
            traces["region"] = _region(model, split)
        if model.min_cluster_size == 1:
            traces |= trial.once((key, model.alpha), lambda: _tree_traces(split, model.alpha))
            if model.threshold is None and model.n_spheres_ <= len(traces["lambda_curve"]):
                metrics["lambda"] = traces["lambda_curve"][model.n_spheres_ - 1]
        if len(traces) > 1:
            traces |= _points(model, split)
    return Outcome(metrics, traces, seconds)


def _tuning_rows(model: Any, split: Split, leak: bool) -> dict[str, np.ndarray]:
    """What a detector that tunes itself is shown: spare negatives or, as in the paper, the test rows."""
    rows = {"negatives": split.spare_negative}
    if leak:
        rows = {"negatives": split.test_negative, "positives": split.test_normal}
    return {name: X.copy() for name, X in rows.items() if len(X) and has_fit_parameter(model, name)}


def _rates(model: Any, split: Split) -> dict[str, float]:
    t1, t2 = len(split.test_normal), len(split.test_negative)
    test = np.vstack([split.test_normal, split.test_negative])
    predicted = np.asarray(model.predict(test))
    if not np.isin(predicted, (1, -1)).all():
        raise ValueError(f"{type(model).__name__} is no outlier detector: it must predict +1 or -1")
    correct = predicted == np.repeat([1, -1], [t1, t2])
    metrics = {"t": len(split.train), "t1": t1, "t2": t2, "r1": correct[:t1].mean()}
    if t2:
        metrics |= {"r2": correct[t1:].mean(), "accuracy": correct.mean(), "error_rate": 1 - correct.mean()}
        metrics["r"] = (metrics["r1"] + metrics["r2"]) / 2
        if score := getattr(model, "score_samples", None) or getattr(model, "decision_function", None):
            # The area under the ROC curve is the Mann-Whitney statistic.
            metrics["auc"] = (rankdata(score(test))[:t1].mean() - (t1 + 1) / 2) / t2
    return metrics


def _sphere_metrics(model: MultiSphereSVDD) -> dict[str, float]:
    sizes = np.bincount(model.labels_[model.labels_ >= 0])
    metrics = {"spheres": model.n_spheres_, "largest_share": sizes.max() / sizes.sum()}
    if model.tuning:
        metrics |= {"C": model.C_, "sigma": model.gamma_[0] ** -0.5, "objective": model.fitness_}
    return metrics


def _tree_traces(split: Split, alpha: float | str) -> dict[str, np.ndarray]:
    tree = MaxTreeClustering(1, alpha=alpha).fit(split.train)
    return {"lambda_curve": tree.lambda_curve_, "je_curve": tree.je_curve_}


def _points(model: MultiSphereSVDD, split: Split) -> dict[str, Any]:
    """Some rows' first three features, to four digits, for the figures."""

    def short(rows: np.ndarray) -> list[list[float]]:
        return [[float(f"{value:.4g}") for value in row] for row in rows[:, :3].tolist()]

    every, others = len(split.train) // _MOST_POINTS + 1, len(split.test_negative) // _MOST_POINTS + 1
    return {
        "train": short(split.train[::every]),
        "labels": model.labels_[::every],
        "negatives": short(split.test_negative[::others]) if split.train.shape[1] == 2 else [],
    }


def _region(model: MultiSphereSVDD, split: Split) -> dict[str, Any]:
    """The accepted part of the plane: the cells of a grid, row by row, at which the decision flips."""
    shown = np.vstack([split.train, split.test_negative])
    margin = 0.15 * np.where(np.ptp(split.train, axis=0) > 0, np.ptp(split.train, axis=0), 1.0)
    low, high = shown.min(axis=0) - margin, shown.max(axis=0) + margin
    grid = np.stack(np.meshgrid(*np.linspace(low, high, _GRID).T), axis=-1).reshape(-1, 2)
    flips = np.flatnonzero(np.diff(model.predict(grid), prepend=-1))
    return {"low": low, "high": high, "size": _GRID, "flips": flips}
