"""A few rows with the estimator's answers, stored beside it and asked again when the file is opened.

A release whose classes read the stored attributes differently then fails, instead of predicting wrongly.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from kcx.models.outputs import as_input

_ROWS = 4
_SCORES = ("predict_proba", "decision_function", "predict_regimes", "transform")
_ANCHORS = ("cluster_centers_", "centers_", "support_vectors_")
# Far above what another processor or BLAS changes, even in a badly conditioned fit.
_TOLERANCE = 1e-4


def take_probe(estimator: Any) -> dict[str, np.ndarray]:
    """Rows in the unit cube and among the estimator's centres, and what each of its methods says of them."""
    random = np.random.default_rng(0)
    rows = random.random((_ROWS, estimator.n_features_in_))
    for anchors in (getattr(estimator, name) for name in _ANCHORS if hasattr(estimator, name)):
        first, second = anchors[random.integers(len(anchors), size=(2, _ROWS))]
        rows = np.vstack([rows, 0.8 * first + 0.2 * second])
    methods = [name for name in _SCORES if hasattr(estimator, name)]
    # A label can flip at a tie, so labels are compared only where there is nothing else.
    if not methods or estimator.__sklearn_tags__().estimator_type == "regressor":
        methods.append("predict")
    return {"rows": rows} | {method: _answer(estimator, method, rows) for method in methods}


def check_probe(estimator: Any, probe: Mapping[str, np.ndarray]) -> None:
    methods = [name for name in (*_SCORES, "predict") if name in probe]
    if not methods or len(probe["rows"]) > 4 * _ROWS:
        raise ValueError("its probe is not valid")
    for method in methods:
        then, now = probe[method], _answer(estimator, method, probe["rows"])
        slack = _TOLERANCE * np.abs(then[np.isfinite(then)]).max(initial=0.0)
        if now.shape != then.shape or not np.allclose(now, then, rtol=0, atol=slack, equal_nan=True):
            raise ValueError(
                f"{type(estimator).__name__}.{method} no longer gives the answers it was saved with"
            )


def _answer(estimator: Any, method: str, rows: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        return np.asarray(getattr(estimator, method)(as_input(estimator, rows)), dtype=np.float64)
