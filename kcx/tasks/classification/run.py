"""One classification trial."""

import warnings
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from kcx.common.errors import InputError
from kcx.methods.core.arrays import Booleans, Floats, Integers
from kcx.methods.ensemble.kfcm_ensemble import KFCMEnsembleClassifier
from kcx.methods.ensemble.rows import hold_out
from kcx.tasks.classification.traces import pool_map, trainer_summary
from kcx.tasks.preprocessing import Preprocessor
from kcx.tasks.timing import timed
from kcx.tasks.trial import Outcome, Trial

Value = TypeVar("Value")


@dataclass(frozen=True)
class Examples:
    """All rows, encoded and scaled. A method learns from those that are not `tested`."""

    key: Hashable
    X: Floats
    codes: Integers
    tested: Booleans


def run(trial: Trial) -> Outcome:
    estimator = trial.build()
    # A subclass with a `fit` of its own may not come apart into a pool and a selection.
    if getattr(type(estimator), "fit", None) is KFCMEnsembleClassifier.fit:
        return _run_ensemble(trial, estimator)
    if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
        raise InputError(f"{type(estimator).__name__} is not a classifier: it needs fit and predict")
    examples = _examples(trial, leak=False)
    X, known = examples.X, ~examples.tested

    def fit_and_predict() -> Any:
        estimator.fit(X[known], examples.codes[known])
        return estimator.predict(X[examples.tested])

    predicted, seconds = _once(trial, (examples.key, trial.estimator, repr(trial.params)), fit_and_predict)
    return Outcome(_scores(examples, predicted), seconds=seconds)


def _run_ensemble(trial: Trial, ensemble: KFCMEnsembleClassifier) -> Outcome:
    """Only KICA leaks, so a pool without it serves both protocols. Each method's time includes its pool's."""
    leak = trial.protocol == "paper" and ensemble.kica is True
    examples = _examples(trial, leak)
    X, known = examples.X, ~examples.tested
    key = (examples.key, trial.estimator, repr(ensemble.pool_params()))
    pool, training_seconds = _once(
        trial, key, lambda: ensemble.train_pool(X[known], examples.codes[known], X if leak else None)
    )
    with warnings.catch_warnings():
        # The paper's settings merge clusters as a rule. The partition coefficient reports it.
        warnings.filterwarnings("ignore", ".*clusters have merged")
        predicted, seconds = timed(lambda: ensemble.select_from(pool).predict(X[examples.tested]))
    metrics = _scores(examples, predicted) | {
        "selected": len(ensemble.selected_),
        "iterations": float(np.mean([network.n_iter_ for network in pool.networks])),
    }
    traces: dict[str, Any] = {"trainers": trainer_summary(pool)} if ensemble.selection == "all" else {}
    if (memberships := ensemble.membership_) is not None:
        metrics["partition_coefficient"] = float(np.vdot(memberships, memberships)) / len(memberships)
        traces["pool"] = trial.once(("map", key), lambda: pool_map(pool)) | {"selected": ensemble.selected_}
    return Outcome(metrics, traces, training_seconds + seconds)


def _examples(trial: Trial, leak: bool) -> Examples:
    features, scaling, share = (
        trial.dataset.features,
        trial.options["scaling"],
        trial.options["test_share"],
    )
    key = ("classification", scaling, share, leak)

    def prepare() -> Examples:
        codes = np.unique(np.asarray(trial.dataset.target, dtype=str), return_inverse=True)[1]
        tested = rows_to_test(trial, codes)
        X = Preprocessor.fit(features if leak else features[~tested], scaling).transform(features)
        return Examples(key, X, codes, tested)

    return trial.once(key, prepare)


def rows_to_test(trial: Trial, codes: Integers) -> Booleans:
    """The same rows for every method, experiment and protocol with this seed."""
    return hold_out(codes, trial.options["test_share"], trial.random("test rows"))


def _once(trial: Trial, key: Hashable, compute: Callable[[], Value]) -> tuple[Value, float]:
    """A shared value and its seconds. Every trial that uses it gets its warnings, as it would alone."""

    def recorded() -> tuple[tuple[Value, float], list[warnings.WarningMessage]]:
        with warnings.catch_warnings(record=True) as caught:
            return timed(compute), caught

    result, caught = trial.once(key, recorded)
    for warning in caught:
        warnings.warn(warning.message, stacklevel=1)
    return result


def _scores(examples: Examples, predicted: Any) -> dict[str, float]:
    truth, predicted = examples.codes[examples.tested], np.ravel(predicted)
    if predicted.shape != truth.shape or not np.isin(predicted, np.arange(examples.codes.max() + 1)).all():
        raise InputError("the method is not a classifier: predict must give one of the classes for each row")
    right, sizes = predicted == truth, np.bincount(truth)
    return {
        "error_rate": float(np.mean(~right)),
        "accuracy": float(np.mean(right)),
        "balanced_accuracy": float(np.mean(np.bincount(truth, right)[sizes > 0] / sizes[sizes > 0])),
        "n_train": len(examples.codes) - len(truth),
        "n_test": len(truth),
    }
