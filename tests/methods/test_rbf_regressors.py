import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.datasets import make_friedman1
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_limits

from kcx import KVRBFRegressor, RBFRegressor, VSRBFRegressor
from kcx.methods.rbf import CenterCache, centers
from kcx.methods.rbf.network import HiddenLayer
from kcx.methods.rbf.sensitivity import prune_and_split, sensitivity_variances
from kcx.methods.rbf.weights import TrainingSet, fit_network

PLAIN = {"width_scale": 1, "ridge": 0, "scale_columns": False, "subsample": False, "clip": False}
every_regressor = pytest.mark.parametrize("Regressor", [RBFRegressor, VSRBFRegressor, KVRBFRegressor])


def waves(n_rows, seed=0, noise=0.1):
    random = np.random.default_rng(seed)
    X = random.uniform(-2, 2, (n_rows, 2))
    return X, np.sin(2 * X[:, 0]) + X[:, 1] + random.normal(0, noise, n_rows)


def hidden(model, X):
    distances = cdist(X / model.column_scale_, model.centers_ / model.column_scale_)
    return np.exp(-(distances**2) / (2 * model.widths_**2))


def mse(model, X, y):
    return np.mean((model.predict(X) - y) ** 2)


@given(seed=st.integers(0, 999), m=st.integers(2, 12), rule=st.sampled_from(["max", "mean", "sum", "common"]))
def test_widths_and_weights_agree_with_a_naive_network(seed, m, rule):
    X, y = waves(150, seed)
    model = KVRBFRegressor(m, width_rule=rule, **PLAIN).fit(X, y)
    distances, between = cdist(X, model.centers_), cdist(model.centers_, model.centers_)
    S = np.array([np.mean(distances[distances.argmin(axis=1) == j, j] ** 2) for j in range(m)])
    if rule == "common":
        widths = between.max() / np.sqrt(2 * m)
    else:
        widths = S / getattr(S, rule)() * between.sum(axis=1) / (m - 1)
    np.testing.assert_allclose(model.widths_, widths)
    H = np.column_stack([hidden(model, X), np.ones(len(X))])
    weights = np.linalg.pinv(H) @ y
    np.testing.assert_allclose([*model.coef_, model.intercept_], weights, atol=1e-6 * np.abs(weights).max())
    np.testing.assert_allclose(model.predict(X), H @ weights, atol=1e-6)


@pytest.mark.parametrize("ridge", [0, 0.3, "auto"])
def test_weights_summed_over_blocks_are_those_of_one_ridge_regression(ridge):
    X, y = waves(45_000)
    model = RBFRegressor(30, ridge=ridge, width_scale=1, random_state=0).fit(X, y)
    H = hidden(model, X)
    assert ridge in ("auto", model.ridge_)
    np.testing.assert_allclose(model.predict(X), Ridge(model.ridge_).fit(H, y).predict(H), atol=1e-6)
    np.testing.assert_allclose(model.predict(X), H @ model.coef_ + model.intercept_, atol=1e-9)


def test_the_error_is_the_generalised_cross_validation_score():
    X, y = waves(80)
    model = KVRBFRegressor(10, ridge=0.1).fit(X, y)
    H = hidden(model, X) - hidden(model, X).mean(axis=0)
    degrees = 1 + np.trace(H @ np.linalg.solve(H.T @ H + 0.1 * np.eye(10), H.T))
    assert model.growth_[0, 1] == pytest.approx(mse(model, X, y) / y.var() / (1 - 1.4 * degrees / 80) ** 2)


def test_a_one_row_cluster_gets_the_least_variance_of_the_others():
    model = KVRBFRegressor(2, width_rule="max", **PLAIN).fit([[0.0], [1.0], [2.0], [101.0]], [0, 1, 2, 3])
    assert model.widths_.tolist() == pytest.approx([100, 100])


def test_vs_rbf_prunes_and_splits_by_sensitivity():
    X, y = waves(200)
    layer = HiddenLayer(np.array([[0.0, 0.0], [2.0, 0.0], [0.0, 4.0]]), np.array([3.0, 1.0, 1.0]))
    network = fit_network(layer, TrainingSet(X, y[:, None]), 0)
    np.testing.assert_allclose(
        sensitivity_variances(network, X), (network.weights.T * layer.outputs(X)).var(axis=1)
    )
    changed = prune_and_split(layer, 2, 0, np.array([0.0, 5.0]))
    assert changed.centers.tolist() == [[0, -1], [2, 0], [0, 1]]
    before, after = (VSRBFRegressor(8, n_rounds=n, random_state=0, **PLAIN).fit(X, y) for n in (0, 10))
    assert after.n_centers_ == 8
    assert mse(after, X, y) < mse(before, X, y)


def test_the_layer_grows_as_far_as_the_function_needs():
    x = np.random.default_rng(0).uniform(0, 1, (400, 1))
    noise = np.random.default_rng(1).normal(0, 0.05, 400)
    line = KVRBFRegressor(random_state=0).fit(x, x[:, 0] + noise)
    wiggle = KVRBFRegressor(random_state=0).fit(x, np.sin(90 * x[:, 0]) + noise)
    assert line.n_centers_ < 10 < 30 < wiggle.n_centers_
    assert line.growth_[-1, 0] < 200
    assert mse(wiggle, x, np.sin(90 * x[:, 0])) < 0.005


@every_regressor
def test_several_outputs_in_different_units(Regressor):
    X, y = waves(300, noise=0)
    Y = np.column_stack([y * 1e-9, X[:, 0] ** 2 * 1e9, np.full(300, 7.0)])
    model = Regressor(40, random_state=0).fit(X, Y)
    assert (np.abs(model.predict(X) - Y).max(axis=0) <= 0.05 * Y.std(axis=0)).all()
    assert model.coef_.shape == (3, 40)
    assert Regressor(5).fit(X, y[:, None]).predict(X).shape == (300, 1)


@every_regressor
@pytest.mark.parametrize(("scale", "shift"), [(1e-8, 0), (1e150, 0), (1, 1e9), ([1e-6, 1e6], 0)])
def test_units_and_origin_do_not_matter(Regressor, scale, shift):
    X, y = waves(100)
    expected = Regressor(random_state=0).fit(X, y).predict(X)
    moved = X * scale + shift
    model = Regressor(random_state=0).fit(moved, y * 1e150)
    np.testing.assert_allclose(model.predict(moved) / 1e150, expected, atol=1e-3)


def test_a_constant_column_is_ignored():
    X, y = waves(100)
    model = KVRBFRegressor(12).fit(np.column_stack([np.resize([0.3, 0.1 + 0.2], 100), X]), y)
    expected = KVRBFRegressor(12).fit(X, y).predict(X)
    np.testing.assert_allclose(model.predict(np.column_stack([np.full(100, 9.0), X])), expected, atol=1e-6)


@every_regressor
def test_few_distinct_rows(Regressor):
    X = [[0.0], [0.0], [5.0], [5.0]]
    assert Regressor(random_state=0).fit(X, [1, 1, 3, 3]).predict(X) == pytest.approx([1, 1, 3, 3], abs=1e-3)
    assert Regressor().fit([[1.0], [1.0]], [0, 1]).predict([[1.0], [4.0]]) == pytest.approx(0.5)
    with pytest.raises(ValueError, match="has 2 distinct rows"):
        Regressor(3).fit(X, [1, 1, 3, 3])


@pytest.mark.parametrize(
    "model",
    [
        RBFRegressor(10, gamma=1e6, random_state=0),
        RBFRegressor(10, gamma=1e6, scale_columns=False, random_state=0),
        RBFRegressor(gamma=1e6, random_state=0),
        KVRBFRegressor(10, width_scale=1e-6),
    ],
)
def test_a_width_far_too_small_warns_and_is_no_worse_than_the_mean(model):
    x = np.arange(100.0)
    with pytest.warns(UserWarning, match="width"):
        model.fit(x[:, None], x)
    for at in (x, np.linspace(0, 99, 1981)):
        assert mse(model, at[:, None], at) <= np.mean((at - x.mean()) ** 2) * (1 + 1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_long_tails_and_far_rows_do_not_make_it_diverge(seed):
    X = np.random.default_rng(seed).lognormal(0, 1.5, (800, 4))
    y = np.log(X).sum(axis=1)
    model = KVRBFRegressor(50, random_state=0).fit(X[:600], y[:600])
    assert mse(model, X[600:], y[600:]) < y.var()
    far = model.predict(X * 1e200)
    assert np.abs(far - y.mean()).max() < np.ptp(y)


def test_a_sweep_computes_each_density_once_and_gets_the_same_fits(monkeypatch):
    (X, y), (other, _) = waves(3000), waves(3000, seed=1)
    sweep = [{"n_centers": m, "width_rule": rule} for m in (20, 50, 80) for rule in ("max", "mean")]
    alone = [KVRBFRegressor(**params, random_state=0).fit(X, y).predict(X) for params in sweep]
    calls, density, cache = [], centers.mountain_density, CenterCache()
    monkeypatch.setattr(centers, "mountain_density", lambda *args: calls.append(1) or density(*args))
    for params, expected in zip(sweep, alone, strict=True):
        model = KVRBFRegressor(**params, random_state=0).fit(X, y, cache=cache)
        np.testing.assert_array_equal(model.predict(X), expected)
    assert len(calls) == 1
    KVRBFRegressor(max_centers=30, random_state=0).fit(other, y, cache=cache)
    assert len(calls) == 2


@every_regressor
def test_no_hidden_state(Regressor):
    X, y = waves(60)
    before = pickle.dumps((X, y, np.random.get_state()))  # noqa: NPY002
    model = Regressor(8).fit(X, y)
    fitted = pickle.dumps(model)
    np.testing.assert_array_equal(model.predict(X), model.predict(X))
    assert pickle.dumps(model) == fitted
    assert pickle.dumps((X, y, np.random.get_state())) == before  # noqa: NPY002


def test_a_large_fit_is_the_same_on_two_threads_and_never_holds_the_hidden_outputs():
    (X, y), predictions = make_friedman1(50_000, random_state=0), []
    KVRBFRegressor(5).fit(X[:50], y[:50])
    for threads in (1, 2):
        with threadpool_limits(threads):
            tracemalloc.start()
            predictions.append(KVRBFRegressor(100, random_state=0).fit(X, y).predict(X))
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        assert peak < 50_000 * 100 * 8 / 2
    np.testing.assert_array_equal(*predictions)


def test_in_a_pipeline_and_a_grid_search_on_a_data_frame():
    X, y = waves(150)
    pipeline = make_pipeline(StandardScaler(), KVRBFRegressor(random_state=0))
    search = GridSearchCV(pipeline, {"kvrbfregressor__n_centers": [2, 20]}, cv=3, error_score="raise")
    search.fit(pd.DataFrame(X, columns=["a", "b"]), y, kvrbfregressor__cache=CenterCache())
    assert search.best_params_ == {"kvrbfregressor__n_centers": 20}


@pytest.mark.parametrize(
    "params", [{"n_centers": 0}, {"n_centers": 2.5}, {"ridge": -1}, {"width_scale": 0}, {"width_rule": "x"}]
)
def test_invalid_parameters_are_named(params):
    with pytest.raises(ValueError, match=f"{next(iter(params))} must be"):
        KVRBFRegressor(**params).fit(*waves(20))


def test_text_targets_are_refused():
    with pytest.raises(ValueError, match="could not convert"):
        KVRBFRegressor().fit([[0.0], [1.0]], ["a", "b"])


@every_regressor
def test_scikit_learn_checks(Regressor):
    check_estimator(Regressor(), on_skip=None)
