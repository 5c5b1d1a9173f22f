"""One regression trial."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from kcx.data.dataset import Dataset
from kcx.methods.rbf.base import RBFNetwork
from kcx.methods.rbf.centers import CenterCache
from kcx.tasks.holdout import require_training_rows, split_rows
from kcx.tasks.preprocessing import Preprocessor
from kcx.tasks.timing import timed
from kcx.tasks.trial import Outcome, Trial

_LEAST_TRAINING_ROWS = 3
_TRACE_STEP = 4  # a stored fit keeps every fourth grid point along each axis


@dataclass(frozen=True)
class Split:
    X_train: np.ndarray
    y_train: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray


def vet(dataset: Dataset, options: Mapping[str, Any]) -> None:
    require_training_rows(dataset, options["test_share"], _LEAST_TRAINING_ROWS)


def run(trial: Trial) -> Outcome:
    options, extras = trial.options, trial.dataset.extras
    split = trial.once(("regression split", options["scaling"], options["test_share"]), lambda: _split(trial))
    model = trial.build()
    sharing = {"cache": trial.once("centres", CenterCache)} if isinstance(model, RBFNetwork) else {}
    # Copies, because a plug-in may write to its inputs.
    _, seconds = timed(lambda: model.fit(split.X_train.copy(), split.y_train.copy(), **sharing))
    errors = _errors(model, split.X_test, split.y_test)
    mse = _mean_square(errors)
    metrics = {
        "mse": mse,
        "log10_mse": math.log10(max(mse, 1e-300)),
        "train_mse": _mean_square(_errors(model, split.X_train, split.y_train)),
        "max_error": float(np.abs(errors).max()),
    }
    if isinstance(model, RBFNetwork):
        metrics |= {"centers": model.n_centers_, "first_centers": model.growth_[0, 0]}
    traces = {}
    if "grid_axes" not in extras:
        metrics |= {"n_train": len(split.y_train), "n_test": len(split.y_test)}
    elif trial.params.get("n_centers") in (options["keep_fits"] or ()) and np.isfinite(errors).all():
        traces = _fit_traces(model, errors, extras["grid_axes"])
    return Outcome(metrics, traces, seconds)


def _split(trial: Trial) -> Split:
    dataset, extras = trial.dataset, trial.dataset.extras
    features, y = dataset.features, np.asarray(dataset.target, dtype=np.float64)
    if "grid_axes" in extras:
        grid = np.stack(np.meshgrid(*extras["grid_axes"], indexing="ij"), axis=-1)
        train, test = features, pd.DataFrame(grid.reshape(-1, grid.shape[-1]), columns=features.columns)
        y_train, y_test = y, extras["grid_target"].ravel()
    else:
        kept, held = split_rows(trial)
        train, test, y_train, y_test = features.iloc[kept], features.iloc[held], y[kept], y[held]
    preprocessor = Preprocessor.fit(train, trial.options["scaling"])
    return Split(preprocessor.transform(train), y_train, preprocessor.transform(test), y_test)


def _errors(model: Any, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Prediction less truth; infinite where the prediction is not a number."""
    errors = np.reshape(model.predict(X.copy()), y.shape) - y
    return np.where(np.isnan(errors), np.inf, errors)


def _mean_square(errors: np.ndarray) -> float:
    with np.errstate(over="ignore"):
        return float(np.mean(errors**2))


def _fit_traces(model: Any, errors: np.ndarray, axes: list[np.ndarray]) -> dict[str, Any]:
    thinned = errors.reshape([len(axis) for axis in axes])[(slice(None, None, _TRACE_STEP),) * len(axes)]
    traces = {
        "ranges": [[axis[0], axis[::_TRACE_STEP][-1]] for axis in axes],
        "errors": np.vectorize(lambda error: float(f"{error:.4g}"))(thinned),
    }
    return traces | ({"growth": model.growth_} if isinstance(model, RBFNetwork) else {})
