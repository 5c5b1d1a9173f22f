"""scikit-learn's checks of input, skipped for arrays that plainly pass: they cost more than a small fit."""

import math
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted, validate_data

from kcx.methods.core.arrays import Floats
from kcx.methods.core.compile import kernel


def checked_rows(estimator: Any, X: Any, *, reset: bool) -> Floats:
    """Finite float64 rows: with `reset` those to fit, and otherwise new ones with the same columns."""
    if _passes(estimator, X, reset):
        return X
    return validate_data(estimator, X, dtype=np.float64, reset=reset)


def checked_examples(
    estimator: Any, X: Any, y: Any, *, reset: bool = True, **rules: bool
) -> tuple[Floats, Any]:
    """Rows and their targets. `rules` are those of `sklearn.utils.check_X_y`."""
    plain_targets = type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "fi" and np.isfinite(y).all()
    if plain_targets and _passes(estimator, X, reset) and len(X) == len(y):
        return X, y
    return validate_data(estimator, X, y, dtype=np.float64, reset=reset, **rules)


def new_rows(estimator: Any, X: Any, fitted_attribute: str) -> Floats:
    """Checked rows for an estimator that must be fitted, and so have `fitted_attribute`."""
    if not hasattr(estimator, fitted_attribute):
        check_is_fitted(estimator, fitted_attribute)
    return checked_rows(estimator, X, reset=False)


def kernel_ready(array: np.ndarray) -> Floats:
    """The array as kernels take it: float64, in C order and writable. It is copied only if it is not."""
    return (
        array if array.dtype == np.float64 and array.flags.carray else np.array(array, np.float64, order="C")
    )


def _passes(estimator: Any, X: Any, reset: bool) -> bool:
    if not (type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and X.size and X.flags.forc):
        return False
    if hasattr(estimator, "feature_names_in_") or not (reset or X.shape[1] == estimator.n_features_in_):
        return False
    if not math.isfinite(_total(X.ravel(order="K"))):
        return False
    if reset:
        estimator.n_features_in_ = X.shape[1]
    return True


@kernel
def _total(cells: Floats) -> float:
    """Not by BLAS: once woken, its threads spin for a tenth of a second on the cores that the fit needs."""
    total = 0.0
    for i in range(len(cells)):
        total += cells[i]
    return total
