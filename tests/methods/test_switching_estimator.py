"""FuzzyCRegression as a user meets it: what its defaults find, and the hard cases."""

import io
import pickle
import shutil
import subprocess
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from kcx import FuzzyCRegression
from kcx.data.loading import open_dataset
from kcx.data.source import Source
from kcx.tasks.switching.scores import recovers

FOUR = np.array([[1.5, 0.8], [-1.5, 0.8], [1.5, -0.8], [-1.5, -0.8]])
B = np.array([[0, 0], [0, 1], [1, 0], [10, 10], [10, 11], [11, 10]], dtype=float)


def draw(seed, lines, sizes, noise=0.3):
    random = np.random.default_rng([seed, 1])
    own = np.repeat(lines, sizes, axis=0)
    X = random.uniform(-5, 5, (len(own), own.shape[1] - 1))
    return X, own[:, 0] + (own[:, 1:] * X).sum(axis=1) + random.normal(0, noise, len(own))


def finds(lines, X, y, seed, n_components="auto", **params):
    model = FuzzyCRegression(n_components, random_state=seed, **params).fit(X, y)
    return recovers(np.column_stack([model.intercept_, model.coef_]), lines)


@parametrize_with_checks([FuzzyCRegression(), FuzzyCRegression(alpha="adaptive", m=3)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("n_components", ["auto", 4])
@pytest.mark.parametrize("name", ["four-lines", "four-lines-outlier"])
def test_defaults_recover_the_four_lines_in_98_of_100_seeds(name, n_components):
    dataset = open_dataset(Source(name=name), "numbers", offline=True)
    draws = [dataset.for_seed(seed) for seed in range(100)]
    found = [finds(FOUR, d.features.to_numpy(), d.target, seed, n_components) for seed, d in enumerate(draws)]
    assert sum(found) >= 98


@pytest.mark.parametrize("alpha", [1, "adaptive"])
@pytest.mark.parametrize(
    ("lines", "sizes"),
    [
        (FOUR[:3], [300, 60, 20]),
        (FOUR[:2], [180, 20]),
        (FOUR[1:3], [380, 20]),
        (np.random.default_rng(0).normal(size=(3, 6)), 100),
        (np.array([[3.0 * level, 1] for level in range(5)]), 50),
    ],
    ids=["three sizes", "parallel 90:10", "crossed 95:5", "three planes in five inputs", "five parallel"],
)
def test_defaults_recover_other_regimes(lines, sizes, alpha):
    assert sum(finds(lines, *draw(seed, lines, sizes), seed, alpha=alpha) for seed in range(20)) >= 19


def test_defaults_recover_planes_in_twenty_inputs():
    lines = np.random.default_rng(0).normal(size=(3, 21))
    assert all(finds(lines, *draw(seed, lines, 400), seed) for seed in range(3))


@pytest.mark.parametrize(
    ("spoil", "n_components"),
    [
        (lambda x, y, random: (x, random.uniform(-30, 30, 10)), "auto"),
        (lambda x, y, random: (x, y + random.uniform(20, 40, 10)), "auto"),
        (lambda x, y, random: (x, random.normal(0, 1e12, 10)), "auto"),
        (lambda x, y, random: (x, -999), 4),
        (lambda x, y, random: (x * 1e6, y), 4),
    ],
    ids=["scattered", "one-sided", "huge", "a code for missing", "far in x"],
)
def test_five_percent_of_gross_outliers_take_no_line(spoil, n_components):
    found = 0
    for seed in range(20):
        X, y = draw(seed, FOUR, 50)
        X[::20], y[::20] = spoil(X[::20], y[::20], np.random.default_rng(seed))
        found += finds(FOUR, X, y, seed, n_components)
    assert found >= 19


def test_outliers_are_reported_and_trim_bounds_them():
    X, y = draw(0, FOUR[1:3], 100)
    y[[3, 50, 120]] = 60, -80, 100
    model = FuzzyCRegression(2, random_state=0)
    assert np.flatnonzero(model.fit(X, y).outliers_).tolist() == [3, 50, 120]
    assert_array_equal(model.membership_, model.predict_membership(X, y))
    assert model.set_params(trim=0.01).fit(X, y).outliers_.sum() == 2
    assert not model.set_params(trim=0).fit(X, y).outliers_.any()


@pytest.mark.parametrize(
    "noise",
    [
        lambda random, x: random.normal(size=len(x)),
        lambda random, x: random.standard_t(3, len(x)),
        lambda random, x: random.exponential(size=len(x)),
        lambda random, x: random.uniform(-1, 1, len(x)),
        lambda random, x: random.normal(size=len(x)) * (x + 6) / 5,
        lambda random, x: np.round(x / 4 + random.normal(size=len(x))) - x,
    ],
    ids=["normal", "heavy tails", "skewed", "flat", "fanning", "rounded"],
)
@pytest.mark.parametrize("rows", [40, 1000])
def test_no_regime_is_invented(noise, rows):
    for seed in range(3):
        random = np.random.default_rng(seed)
        x = random.uniform(-5, 5, rows)
        assert FuzzyCRegression(random_state=seed).fit(x[:, None], x + noise(random, x)).n_components_ == 1


def test_more_random_starts_find_the_lines_more_often():
    def found(n_init):
        return sum(finds(FOUR, *draw(s, FOUR, 50), s, 4, init="random", n_init=n_init) for s in range(20))

    assert found(1) < 15 < found(10)


def test_predict_weights_overlapping_regimes_by_their_shares():
    X, y = draw(0, FOUR[:2], [150, 50])
    model = FuzzyCRegression(random_state=0).fit(X, y)
    assert_allclose(model.weights_, [0.75, 0.25], atol=0.02)
    assert_allclose(model.predict_regimes(X), X @ model.coef_.T + model.intercept_, atol=1e-12)
    assert_allclose(model.predict(X), model.predict_regimes(X) @ model.weights_, atol=1e-12)


def test_predict_follows_the_regime_that_holds_at_x():
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, 400)
    model = FuzzyCRegression(random_state=0).fit(x[:, None], np.abs(x - 5) + random.normal(0, 0.05, 400))
    assert_allclose(model.predict([[-1e4], [1], [9], [1e4]]), [1e4, 4, 4, 1e4], rtol=0.02)


def test_data_frames_pipelines_and_grid_search():
    x = np.random.default_rng(0).uniform(0, 10, 200)
    X, y = pd.DataFrame({"load": x}), pd.Series(np.abs(x - 5))
    pipeline = make_pipeline(StandardScaler(), FuzzyCRegression(random_state=0))
    search = GridSearchCV(pipeline, {"fuzzycregression__n_components": [1, 2]}, cv=KFold(3)).fit(X, y)
    assert search.best_params_ == {"fuzzycregression__n_components": 2}
    with pytest.raises(ValueError, match="feature names"):
        FuzzyCRegression().fit(X, y).predict_membership(X.rename(columns={"load": "speed"}), y)


def test_the_tone_data_gives_flexmixs_lines(mirror):
    if not shutil.which("Rscript"):
        pytest.skip("R reads the data")
    script = "load(commandArgs(TRUE)); write.csv(tonedata, row.names = FALSE)"
    text = subprocess.check_output(
        ["Rscript", "-e", script, mirror / "mixtools" / "tonedata.RData"], text=True
    )
    tone = pd.read_csv(io.StringIO(text))
    for seed in range(10):
        model = FuzzyCRegression(random_state=seed).fit(tone[["stretchratio"]], tone["tuned"])
        # flexmix(tuned ~ stretchratio, k = 2)
        assert_allclose(np.c_[model.intercept_, model.coef_], [[1.916, 0.043], [-0.020, 0.993]], atol=0.03)


def test_memory_is_linear_in_rows():
    def peak(rows):
        X, y = draw(0, FOUR, rows // 4)
        tracemalloc.start()
        assert finds(FOUR, X, y, 0)
        bytes_used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return bytes_used / rows

    peak(400)  # compiles
    assert peak(400_000) < 1.1 * peak(40_000) < 250


@pytest.mark.parametrize("m", [1.001, 5000])
@pytest.mark.parametrize("init", ["search", "random"])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_extreme_m_gives_finite_memberships(m, init):
    for X, y in (draw(0, FOUR[:2], 40), (B[:, :1], B[:, 1])):
        model = FuzzyCRegression(2, m=m, init=init, random_state=0).fit(X, y)
        assert np.isfinite(model.coef_).all()
        assert_allclose(model.membership_.sum(axis=1), 1)


@pytest.mark.parametrize("m", [1.001, 5000])
@pytest.mark.filterwarnings("ignore:memberships still changed")
def test_extreme_m_keeps_the_lines(m):
    assert finds(FOUR[:2], *draw(0, FOUR[:2], 100, noise=0.05), 0, m=m)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"m": 1}, "m must be a number above 1"),
        ({"m": 0.5}, "m must be a number above 1"),
        ({"alpha": 1.5}, "alpha must be a number above 0 and at most 1, or 'adaptive'"),
        ({"n_components": 0}, "n_components must be a whole number of at least 1"),
        ({"trim": 0.5}, "trim must be a number of at least 0 and below 0.5"),
        ({"similarity": "slopes"}, "similarity must be one of"),
        ({"init": "k-means"}, "init must be one of"),
        ({"init": np.ones((5, 2)) / 2}, r"init must be .* of shape \(6, regimes\)"),
        ({"init": np.ones((6, 2))}, "sum to 1 in each row"),
    ],
)
def test_invalid_parameters_are_named(params, message):
    with pytest.raises(ValueError, match=message):
        FuzzyCRegression(**params).fit(B[:, :1], B[:, 1])


def test_too_few_distinct_rows():
    with pytest.raises(ValueError, match="has 2 distinct rows"):
        FuzzyCRegression(3).fit([[0], [0], [5], [5]], [0, 0, 5, 5])


def test_rows_on_their_lines_have_crisp_memberships():
    model = FuzzyCRegression(2, random_state=0).fit([[1]] * 4, [0, 0, 5, 5])
    assert_allclose(model.intercept_, [0, 5], atol=1e-12)
    assert model.membership_.tolist() == [[1, 0], [1, 0], [0, 1], [0, 1]]


@pytest.mark.parametrize("init", ["search", "random"])
@pytest.mark.parametrize("alpha", [1, 0.5, "adaptive"])
def test_spare_components_are_dropped_and_reported(init, alpha):
    x = np.linspace(0, 3, 30)
    with pytest.warns(ConvergenceWarning, match="2 of 3 components were nearest to no row"):
        model = FuzzyCRegression(3, alpha=alpha, init=init, random_state=0).fit(x[:, None], 1 + 2 * x)
    assert (model.n_components_, model.n_dropped_) == (1, 2)
    assert_allclose([model.intercept_[0], model.coef_[0, 0]], [1, 2])


def test_running_out_of_iterations_is_reported():
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        model = FuzzyCRegression(4, init="random", max_iter=2, random_state=0).fit(*draw(0, FOUR, 50))
    assert (model.n_iter_, model.converged_) == (2, False)


@pytest.mark.filterwarnings("error")
def test_degenerate_tables():
    X = np.random.default_rng(0).normal(size=(8, 30))
    assert_allclose(FuzzyCRegression(random_state=0).fit(X, X[:, 0]).predict(X), X[:, 0], atol=1e-9)
    assert_allclose(FuzzyCRegression(random_state=0).fit(X[:, :1], np.full(8, 3.0)).predict([[9]]), 3)
    assert_allclose(FuzzyCRegression(random_state=0).fit([[2]], [7]).predict([[9]]), 7)


@pytest.mark.filterwarnings("error")
def test_a_far_row_goes_to_no_line_rather_than_nan():
    model = FuzzyCRegression(random_state=0).fit(*draw(0, FOUR[1:3], 50))
    assert_allclose(model.predict_membership([[0], [1e200]], [1e200, 0.8e200]).sum(axis=1), 1)


def test_no_hidden_state():
    X, y = draw(0, FOUR, 50)
    X.flags.writeable = y.flags.writeable = False
    state = np.random.get_state()[1].copy()  # noqa: NPY002
    model = FuzzyCRegression(random_state=0).fit(X, y)
    fitted = pickle.dumps(model)
    assert_array_equal(model.predict(X), model.predict(X))
    model.predict_membership(X, y)
    assert pickle.dumps(model) == fitted
    assert_array_equal(FuzzyCRegression(random_state=0).fit(X, y).coef_, model.coef_)
    assert_array_equal(np.random.get_state()[1], state)  # noqa: NPY002
