"""One switching-regression trial.

A model with `predict_regimes`, `coef_` and `intercept_` has several lines. Any other regressor is one regime.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from kcx.data.dataset import Dataset
from kcx.methods.switching import FuzzyCRegression
from kcx.tasks.holdout import require_training_rows, split_rows
from kcx.tasks.preprocessing import Preprocessor
from kcx.tasks.switching.scores import nearest_line_mse, perplexity, recovers
from kcx.tasks.timing import timed
from kcx.tasks.trial import Outcome, Trial

_LEAST_TRAINING_ROWS = 4
_MOST_POINTS = 250
_MOST_ALPHAS = 200
_MOST_INPUTS_SHOWN = 40


@dataclass(frozen=True)
class Rows:
    """The test rows are None where the lines are known."""

    names: tuple[str, ...]
    X: np.ndarray
    y: np.ndarray
    X_test: np.ndarray | None = None
    y_test: np.ndarray | None = None


def vet(dataset: Dataset, options: Mapping[str, Any]) -> None:
    if "lines" not in dataset.extras:
        require_training_rows(dataset, options["test_share"], _LEAST_TRAINING_ROWS)


def run(trial: Trial) -> Outcome:
    key = ("switching", trial.options["test_share"])
    rows = trial.once((*key, "rows"), lambda: _rows(trial))
    switches = hasattr(trial.estimator, "predict_regimes")
    if switches and "n_components" not in trial.params:
        model = trial.build(n_components=trial.once((*key, "count"), lambda: _count(trial, rows)))
    else:
        model = trial.build()
    X, y = rows.X.copy(), rows.y.copy()  # a plug-in may write to its inputs
    _warm_up()
    _, seconds = timed(lambda: model.fit(X, y))

    residuals = _residuals(model, rows.X, rows.y)
    lines = np.column_stack([model.intercept_, model.coef_]) if switches else np.empty((0, 0))
    metrics: dict[str, float] = {"regimes": residuals.shape[1], "mse": nearest_line_mse(residuals)}
    if switches:
        metrics |= _fit_metrics(model)
    if rows.X_test is None or rows.y_test is None:
        metrics |= _recovery_metrics(recovers(lines, trial.dataset.extras["lines"]), metrics)
    else:
        finest = 1e-6 * float(np.median(np.abs(rows.y - np.median(rows.y))) or np.ptp(rows.y) or 1.0)
        errors = np.reshape(model.predict(rows.X_test.copy()), (-1, 1)) - rows.y_test[:, None]
        metrics |= {
            "test_perplexity": perplexity(residuals, _residuals(model, rows.X_test, rows.y_test), finest),
            "test_mse": nearest_line_mse(errors),
            "n_train": len(rows.y),
            "n_test": len(rows.y_test),
        }
    return Outcome(metrics, _traces(trial, model, rows, lines, residuals) if switches else {}, seconds)


@cache
def _warm_up() -> None:
    """A process's first fit also starts numba, which takes far longer than the fits that Table 2 times."""
    FuzzyCRegression(1).fit([[0.0], [1.0]], [0.0, 1.0])


def _rows(trial: Trial) -> Rows:
    features, y = trial.dataset.features, np.asarray(trial.dataset.target, dtype=np.float64)
    if "lines" in trial.dataset.extras:
        return Rows(tuple(features.columns), features.to_numpy(dtype=np.float64), y)
    kept, held = split_rows(trial)
    # No scaling: the lines do not depend on it, and stay in the file's units.
    preprocessor = Preprocessor.fit(features.iloc[kept], "none")
    X = preprocessor.transform(features)
    return Rows(preprocessor.encoded_names, X[kept], y[kept], X[held], y[held])


def _count(trial: Trial, rows: Rows) -> int:
    """The number of regimes that every method gets: the true one, or kcx's choice on the training rows."""
    if "lines" in trial.dataset.extras:
        return len(trial.dataset.extras["lines"])
    return FuzzyCRegression(random_state=trial.seed).fit(rows.X, rows.y).n_components_


def _residuals(model: Any, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    predict = getattr(model, "predict_regimes", model.predict)
    residuals = y[:, None] - np.reshape(predict(X.copy()), (len(y), -1))
    return np.where(np.isnan(residuals), np.inf, residuals)


def _fit_metrics(model: Any) -> dict[str, float]:
    attributes = {"iterations": "n_iter_", "objective": "objective_"}
    metrics = {name: getattr(model, each) for name, each in attributes.items() if hasattr(model, each)}
    if isinstance(model, FuzzyCRegression):
        metrics |= {"outliers": int(model.outliers_.sum()), "unconverged": int(not model.converged_)}
    return metrics


def _recovery_metrics(recovered: bool, metrics: Mapping[str, float]) -> dict[str, float]:
    """The paper gives iterations and MSE only for a run that found the lines."""
    kept = {f"{name}_if_recovered": metrics[name] for name in ("iterations", "mse") if name in metrics}
    return {"recovered": int(recovered), "missed": int(not recovered)} | (kept if recovered else {})


def _traces(trial: Trial, model: Any, rows: Rows, lines: np.ndarray, residuals: np.ndarray) -> dict[str, Any]:
    """A sweep over fixed cuts stores nothing, because it is most of the trials and has no figure."""
    adaptive = trial.params.get("alpha") == "adaptive"
    if "alpha" in trial.params and not adaptive:
        return {}
    nearest, shown = np.abs(residuals).argmin(axis=1), slice(_MOST_POINTS)
    fitted = rows.y - residuals[np.arange(len(nearest)), nearest]
    one_input = rows.X.shape[1] == 1
    traces = {
        "target": str(getattr(trial.dataset.target, "name", "y")),
        "x" if one_input else "fitted": _rounded((rows.X[:, 0] if one_input else fitted)[shown]),
        "y": _rounded(rows.y[shown]),
        "nearest": nearest[shown],
        "shares": (np.bincount(nearest, minlength=len(lines)) / len(nearest)).round(4),
    }
    if len(rows.names) <= _MOST_INPUTS_SHOWN:
        traces |= {"names": rows.names, "lines": lines}
    if adaptive and hasattr(model, "alphas_"):
        traces["alphas"] = model.alphas_[:_MOST_ALPHAS].round(3)
    return traces


def _rounded(values: np.ndarray) -> np.ndarray:
    """To a hundredth or less of the values' middle half, which is finer than a figure shows."""
    low, high = np.sort(values)[[len(values) // 4, 3 * len(values) // 4]]
    return values.round(2 - math.floor(math.log10(high - low))) if 1e-12 < high - low < 1e12 else values
