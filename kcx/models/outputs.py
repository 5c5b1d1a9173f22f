"""What each kind of estimator says about rows, as named columns."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

Kind = Literal["classifier", "clusterer", "detector", "regressor", "switching", "transformer"]
Columns = dict[str, Any]


def kind_of(estimator: Any) -> Kind:
    if hasattr(estimator, "predict_regimes"):
        return "switching"
    declared = estimator.__sklearn_tags__().estimator_type
    return "detector" if declared == "outlier_detector" else declared or "transformer"


def as_input(estimator: Any, X: np.ndarray) -> Any:
    """A matrix, under the column names that the estimator was fitted with if there were any."""
    names = getattr(estimator, "feature_names_in_", None)
    return X if names is None else pd.DataFrame(X, columns=names, copy=False)


def output_columns(estimator: Any, X: np.ndarray, targets: Sequence[str], y: np.ndarray | None) -> Columns:
    """`prediction`, then scores or memberships. Only switching regression looks at y, which may hold NaN."""
    kind, rows = kind_of(estimator), as_input(estimator, X)
    if kind == "transformer":
        return _named("component", np.asarray(estimator.transform(rows)))
    if kind == "detector":
        scores = estimator.decision_function(rows)
        labels = np.where(scores >= 0, 1, -1)
        # A score can round or underflow to 0 on either side of the boundary.
        if (doubtful := scores == 0).any():
            labels[doubtful] = estimator.predict(rows[doubtful])
        return {"prediction": labels, "score": scores}
    if kind == "classifier":
        shares = estimator.predict_proba(rows)
        labels = pd.Categorical.from_codes(shares.argmax(axis=1), estimator.classes_)
        return {"prediction": labels} | _named("probability", shares, estimator.classes_)
    if hasattr(estimator, "predict_proba"):
        # Far from every centre a kernel's memberships tie, and only `predict` knows the nearest.
        return {"prediction": estimator.predict(rows)} | _named("membership", estimator.predict_proba(rows))
    predictions = estimator.predict(rows)
    if predictions.ndim == 2 and predictions.shape[1] > 1:
        return _named("prediction", predictions, targets)
    columns = {"prediction": predictions.ravel()}
    if kind == "switching":
        columns |= {} if y is None else _regimes(estimator, rows, y)
        columns |= _named("line", estimator.predict_regimes(rows))
    return columns


def _regimes(estimator: Any, rows: Any, y: np.ndarray) -> Columns:
    unknown = np.isnan(y)
    memberships = estimator.predict_membership(rows, np.where(unknown, 0.0, y))
    regimes = pd.arrays.IntegerArray(memberships.argmax(axis=1), unknown)
    memberships[unknown] = np.nan
    return {"regime": regimes} | _named("membership", memberships)


def _named(prefix: str, matrix: np.ndarray, names: Iterable[object] = ()) -> Columns:
    names = list(names) or range(matrix.shape[1])
    return {f"{prefix}_{name}": column for name, column in zip(names, matrix.T, strict=True)}
