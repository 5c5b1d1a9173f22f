"""Small inputs, and every public estimator set up to fit them quickly."""

import numpy as np
from sklearn.base import is_classifier, is_regressor

import kcx

B = np.array([[0.0, 0], [0, 1], [1, 0], [10, 10], [10, 11], [11, 10]])
# The jitter is in 1024ths, so that the grid moved by 1e9 is exactly the same shape.
G = np.indices((5, 5)).reshape(2, -1).T + np.random.default_rng(0).integers(-100, 100, (25, 2)) / 1024
NAMES = list(kcx.ESTIMATORS)
ANSWERS = ("predict", "predict_proba", "decision_function", "predict_regimes", "transform")
QUICK = {
    "GAFCM": {"max_generations": 5},
    "HGAKFCM": {"max_generations": 5},
    "KFCMEnsembleClassifier": {"n_estimators": 5, "n_clusters": 2, "max_epochs": 30},
    "MKMeans": {"n_clusters": 2},
}


def make(name, **params):
    estimator = getattr(kcx, name)(**QUICK.get(name, {}) | params)
    return estimator.set_params(random_state=0) if "random_state" in estimator.get_params() else estimator


def blobs(rows=60, seed=0):
    """Two groups of three columns, in 64ths so that float32 holds them exactly."""
    noise = np.random.default_rng(seed).normal(size=(rows, 3))
    return np.round((noise + 6 * (np.arange(rows) % 2)[:, None]) * 64) / 64


def target_for(estimator, X):
    """Text labels for a classifier, a bent line for a regressor, and otherwise None."""
    position = (X[:, 0] - X[:, 0].min()) / np.ptp(X[:, 0])
    if is_classifier(estimator):
        return np.where(position > 0.4, "high", "low")
    ripple = np.cos(np.arange(len(X))) / 20
    return np.abs(position - 0.4) + ripple if is_regressor(estimator) else None


def answers(estimator, X):
    return {name: np.asarray(getattr(estimator, name)(X)) for name in ANSWERS if hasattr(estimator, name)}


def fit_and_answer(name, X, new):
    estimator = make(name)
    return answers(estimator.fit(X, target_for(estimator, X)), new)


def assert_same(found, expected, tolerance=0.0):
    assert found.keys() == expected.keys()
    for name, values in expected.items():
        if tolerance and values.dtype.kind == "f":
            np.testing.assert_allclose(found[name], values, rtol=0, atol=tolerance, err_msg=name)
        else:
            np.testing.assert_array_equal(found[name], values, err_msg=name)
