import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import OneClassSVM
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_limits

from kcx import SVDD, MaxTreeClustering, MultiSphereSVDD

B = np.array([[0, 0], [0, 1], [1, 0], [10, 10], [10, 11], [11, 10.0]])
G = np.mgrid[:5, :5].reshape(2, -1).T + np.random.default_rng(0).normal(0, 0.05, (25, 2))
PROBES = np.random.default_rng(1).uniform(-3, 14, (300, 2))
DETECTORS = [SVDD, MultiSphereSVDD]


def blobs(n, d, seed=0):
    random = np.random.default_rng(seed)
    return random.normal(size=(n, d)) + 3 * random.integers(3, size=(n, 1))


@pytest.mark.parametrize("estimator", [SVDD, MaxTreeClustering, MultiSphereSVDD])
def test_scikit_learn_checks(estimator):
    check_estimator(estimator())


@pytest.mark.parametrize(
    ("n", "d", "nu", "gamma", "cache_size"),
    [
        (80, 2, 0.13, 0.5, 200),
        (300, 40, 0.2, 0.02, 200),  # kernel rows from one matrix product
        (300, 5, 0.2, 0.5, 0.001),  # a cache of two rows
        (2500, 4, 0.1, 0.2, 200),  # shrinking
        (1500, 3, 0.02, 4.0, 0.5),  # shrinking, with many free rows and a full cache
    ],
)
def test_gaussian_svdd_is_the_one_class_svm(n, d, nu, gamma, cache_size):
    X, new, weights = blobs(n, d), blobs(200, d, 1), np.random.default_rng(2).uniform(0.5, 2, n)
    ours = SVDD(nu=nu, gamma=gamma, tol=1e-7, cache_size=cache_size).fit(X, sample_weight=weights)
    theirs = OneClassSVM(nu=nu, gamma=gamma, tol=1e-7).fit(X, sample_weight=weights)
    expected = 2 * theirs.decision_function(new) / (nu * weights.sum())
    np.testing.assert_allclose(ours.decision_function(new), expected, atol=1e-6)


@pytest.mark.parametrize("C", [0.07, 1.0])
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_svdd_agrees_with_a_general_qp_solver(kernel, C):
    X, new = blobs(30, 3) / 4, blobs(20, 3, 1) / 4
    settings = {"gamma": 0.5, "degree": 3, "coef0": 1.0}
    both = pairwise_kernels(np.vstack([X, new]), metric=kernel, filter_params=True, **settings)
    K = both[:30, :30]
    a = minimize(
        lambda a: (a @ K @ a - a @ K.diagonal(), 2 * K @ a - K.diagonal()),
        np.full(30, 1 / 30),
        jac=True,
        method="SLSQP",
        bounds=[(0, C)] * 30,
        constraints={"type": "eq", "fun": lambda a: a.sum() - 1},
        options={"ftol": 1e-14, "maxiter": 1000},
    ).x
    distances = both.diagonal() - 2 * both[:, :30] @ a + a @ K @ a
    model = SVDD(kernel=kernel, C=C, tol=1e-9, **settings).fit(X)
    np.testing.assert_allclose(-model.score_samples(new), distances[30:], rtol=1e-4)
    free = (a > 1e-5) & (a < C - 1e-5)
    assert model.radius_**2 == pytest.approx(distances[:30][free].mean(), rel=1e-4)


@given(
    st.integers(0, 999),
    st.sampled_from([3, 40, 900]),
    st.floats(0.01, 1),
    st.sampled_from(["rbf", "linear", "poly"]),
)
def test_nu_bounds_the_rejected_rows_and_the_support_vectors(seed, n, nu, kernel):
    X = blobs(n, 3, seed)
    model = SVDD(nu=nu, kernel=kernel).fit(X)
    assert (model.predict(X) == -1).sum() <= nu * n + 1e-6 <= len(model.support_) + 2e-6
    assert model.dual_coef_.sum() == pytest.approx(1)
    assert model.dual_coef_.max() <= 1 / (nu * n) + 1e-12


def test_a_warm_start_reaches_the_same_sphere_in_fewer_steps():
    X = blobs(400, 4)
    warm = SVDD(gamma=0.5, warm_start=True).fit(X).set_params(gamma=0.51, nu=0.06).fit(X)
    cold = SVDD(gamma=0.51, nu=0.06).fit(X)
    assert warm.n_iter_ < cold.n_iter_
    assert warm.radius_ == pytest.approx(cold.radius_, rel=1e-4)
    assert warm.fit(X[:10]).dual_coef_.sum() == pytest.approx(1)


def test_threads_do_not_change_the_numbers():
    X, scores = blobs(6000, 3), []
    for threads in (1, 2):
        with threadpool_limits(threads):
            scores.append(SVDD().fit(X).decision_function(X))
    np.testing.assert_array_equal(*scores)


@pytest.mark.parametrize("detector", DETECTORS)
class TestHardCases:
    @pytest.mark.parametrize(
        ("params", "message"),
        [({"C": 0.1}, "C must be at least 1/n = 0.166"), ({"nu": 0}, "nu must"), ({"gamma": -1}, "gamma")],
    )
    def test_invalid_parameter(self, detector, params, message):
        with pytest.raises(ValueError, match=message):
            detector(**params).fit(B)

    @pytest.mark.parametrize("kernel", ["rbf", "linear"])
    @pytest.mark.parametrize(("X", "scale", "shift"), [(B, 1e-8, 0), (B, 1e150, 0), (G, 1, 1e9)])
    def test_units_and_origin(self, detector, kernel, X, scale, shift):
        rows = np.vstack([X, PROBES])
        moved = detector(kernel=kernel).fit(X * scale + shift).predict(rows * scale + shift)
        np.testing.assert_array_equal(moved, detector(kernel=kernel).fit(X).predict(rows))

    def test_width_far_too_small(self, detector):
        X = np.arange(100.0)[:, None]
        with pytest.warns(UserWarning, match="gamma=1e.06 .* width"):
            model = detector(gamma=1e6).fit(X)
        assert np.isfinite(model.decision_function(X + 0.5)).all()

    def test_hidden_state(self, detector):
        X, state = G.copy(), pickle.dumps(np.random.get_state())  # noqa: NPY002
        model = detector().fit(X)
        fitted = pickle.dumps(model)
        np.testing.assert_array_equal(model.predict(X), model.predict(X))
        np.testing.assert_array_equal(X, G)
        assert (pickle.dumps(model), pickle.dumps(np.random.get_state())) == (fitted, state)  # noqa: NPY002

    @pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
    @pytest.mark.parametrize("X", [[[0], [1], [2]], [[3, 1]] * 4, [[0]], G])
    def test_points_on_the_boundary(self, detector, kernel, X):
        model = detector(C=1, kernel=kernel).fit(X)
        assert (model.predict(X) == 1).all()
        assert model.predict(np.array(X)[:1] + 100) == -1

    def test_equal_rows_under_the_defaults(self, detector):
        assert detector().fit([[3, 1]] * 4).predict([[3, 1], [3, 2]]).tolist() == [1, -1]

    def test_radius(self, detector):
        assert detector(kernel="linear", C=1).fit([[0], [1], [4]]).radius_ == pytest.approx(2)

    def test_zero_weights(self, detector):
        X, weights = G.copy(), np.ones(25)
        X[0], weights[[0, 4, 12]] = 1e12, 0
        kept = np.flatnonzero(weights)
        weighted, absent = detector().fit(X, sample_weight=weights), detector().fit(X[kept])
        np.testing.assert_array_equal(weighted.support_, kept[absent.support_])
        np.testing.assert_array_equal(weighted.decision_function(PROBES), absent.decision_function(PROBES))

    @pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
    def test_a_very_distant_row_is_rejected(self, detector, kernel):
        model = detector(kernel=kernel).fit(G)
        assert model.predict([[1e200, 1e200], [-1e200, 1e200]]).tolist() == [-1, -1]
        assert np.isfinite(model.decision_function([[1e200, 1e200]])).all()

    def test_data_frames_pipelines_and_grid_search(self, detector):
        X = pd.DataFrame(blobs(60, 2), columns=["a", "b"])
        y = np.tile([1, 1, 1, -1], 15)
        search = GridSearchCV(make_pipeline(StandardScaler(), detector()), {}, scoring="roc_auc", cv=2)
        assert np.isfinite(search.fit(X, y).best_score_)
        with pytest.raises(ValueError, match="feature names"):
            detector().fit(X).predict(X[["b", "a"]])
