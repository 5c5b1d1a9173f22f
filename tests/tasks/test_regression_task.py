from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression

from kcx import KVRBFRegressor
from kcx.common.errors import InputError
from kcx.data.dataset import Dataset
from kcx.data.generators.functions import curve, surface
from kcx.data.loading import open_dataset
from kcx.data.source import Source
from kcx.methods.rbf import centers
from kcx.papers.kv_rbf import PAPER
from kcx.tasks.regression.run import run, vet
from kcx.tasks.trial import Trial

OPTIONS = {"scaling": "minmax", "test_share": 0.25, "keep_fits": None}


def line(n_rows=40):
    x = np.arange(float(n_rows))
    return Dataset("line", pd.DataFrame({"x": x}), pd.Series(3 * x), "user")


def outcome(dataset, estimator, params=None, seed=0, shared=None, **options):
    shared = {} if shared is None else shared
    return run(
        Trial(dataset.for_seed(seed), estimator, params or {}, OPTIONS | options, "clean", seed, shared)
    )


def catalog(name):
    return open_dataset(Source(name=name), "numbers", offline=False)


def spy(seen):
    class Spy(DummyRegressor):
        def fit(self, X, y):
            seen.append((X.copy(), y.copy()))
            X[:] = np.nan
            return super().fit(np.zeros_like(X), y)

    return Spy


def test_scores_are_those_of_the_held_out_rows_and_scaling_never_sees_them():
    seen = []
    for seed in range(10):
        metrics = outcome(line(), spy(seen), seed=seed).metrics
        X, y = seen[-1]
        held = np.setdiff1d(3 * np.arange(40), y)
        assert (X.min(), X.max(), metrics["n_train"], metrics["n_test"]) == (0, 1, 30, 10)
        assert metrics["mse"] == pytest.approx(np.mean((held - y.mean()) ** 2))
        assert metrics["train_mse"] == pytest.approx(y.var())
    assert any(y.max() < 117 for _, y in seen)


def test_a_method_that_writes_to_its_input_does_not_harm_the_next():
    shared = {}
    outcome(line(), spy([]), shared=shared)
    assert outcome(line(), LinearRegression, shared=shared).metrics["mse"] == pytest.approx(0, abs=1e-20)


def test_a_prediction_that_is_not_a_number_is_an_infinite_error():
    class Broken(DummyRegressor):
        def predict(self, X):
            return np.full((len(X), 1), np.nan)

    assert outcome(line(), Broken).metrics["mse"] == np.inf


def test_a_sweep_shares_one_density_and_keeps_its_numbers(monkeypatch):
    sweep = [{"n_centers": n, "width_rule": rule} for n in (4, 8) for rule in ("max", "mean")]
    alone = [outcome(line(), KVRBFRegressor, params).metrics for params in sweep]
    calls, density, shared = [], centers.mountain_density, {}
    monkeypatch.setattr(centers, "mountain_density", lambda *args: calls.append(1) or density(*args))
    assert [outcome(line(), KVRBFRegressor, params, shared=shared).metrics for params in sweep] == alone
    assert len(calls) == 1


def test_the_two_functions_by_hand():
    x = np.sqrt(np.pi / 4)
    assert curve(np.array([0, x])) == pytest.approx([1, 1 - x - 5 * x**2])
    assert surface(np.array([5.0, 15.0]), np.array([12.5, 12.5])) == pytest.approx([-1, 1])


@pytest.mark.parametrize(
    ("name", "rows", "shape"), [("rbf-curve", 201, (401,)), ("rbf-surface", 400, (21, 21))]
)
def test_a_known_function_trains_on_every_row_and_is_tested_on_its_grid(name, rows, shape):
    seen, dataset = [], catalog(name)
    constant = outcome(dataset, spy(seen))
    truth = dataset.for_seed(0).extras["grid_target"]
    assert len(seen[0][1]) == rows
    assert constant.metrics["mse"] == pytest.approx(np.mean((truth - seen[0][1].mean()) ** 2))
    assert not constant.traces
    fit = outcome(dataset, KVRBFRegressor, {"n_centers": 80}, keep_fits=[80])
    assert fit.traces["errors"].shape == shape
    assert fit.metrics["mse"] < constant.metrics["mse"] / 100
    assert not dataset.for_seed(0).features.equals(dataset.for_seed(1).features)


@pytest.mark.parametrize("name", ["boston", "ccpp"])
def test_the_defaults_beat_the_classic_network_and_ridge_regression_on_every_seed(mirror, name):
    dataset = catalog(name)
    for seed in range(3 if name == "boston" else 1):
        ours, *others = (
            outcome(dataset, resolve_name(method.estimator), method.params, seed).metrics["mse"]
            for method in map(PAPER.method, ["kv_rbf_tuned", "rbf", "ridge"])
        )
        assert ours < min(others)


def test_too_few_rows_are_refused():
    with pytest.raises(InputError, match="line has 3 rows"):
        vet(line(3), OPTIONS)
