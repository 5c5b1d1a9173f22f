"""FuzzyCRegression against a naive FCRM, least squares and hand-worked cases."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from threadpoolctl import threadpool_limits

from kcx import FuzzyCRegression

pytestmark = pytest.mark.filterwarnings("ignore:memberships still changed")


def planes(seed, rows=300, inputs=2, regimes=3):
    random = np.random.default_rng(seed)
    X, truth = random.normal(1, 2, (rows, inputs)), random.normal(0, 2, (regimes, inputs + 1))
    own = truth[random.integers(regimes, size=rows)]
    y = own[:, 0] + (own[:, 1:] * X).sum(axis=1) + random.normal(0, 0.3, rows)
    return X, y, random.dirichlet(np.ones(regimes), rows)


def lines_of(model):
    return np.column_stack([model.intercept_, model.coef_])


def naive_alpha(betas, design, y, similarity):
    gaps = [a - b for i, a in enumerate(betas) for b in betas[:i]]
    if similarity == "coefficients":
        return np.exp(-min(gap @ gap for gap in gaps) / (design.var(axis=0).sum() + y.var()))
    alpha = np.exp(-min(np.mean((design @ gap) ** 2) for gap in gaps) / y.var())
    return (1 + alpha) / 2 if similarity == "bounded" else alpha


def naive_fcrm(X, y, u, m, alpha, similarity, max_iter):
    design, alphas = np.column_stack([np.ones(len(X)), X]), []
    for _ in range(max_iter):
        betas = np.array([np.linalg.lstsq(design * w[:, None], y * w)[0] for w in u.T ** (m / 2)])
        alphas.append(naive_alpha(betas, design, y, similarity) if alpha == "adaptive" else alpha)
        errors = (y[:, None] - design @ betas.T) ** 2
        before, u = u, errors ** (-1 / (m - 1))
        u /= u.sum(axis=1, keepdims=True)
        cut = u.max(axis=1) > alphas[-1]
        u[cut] = np.eye(len(betas))[u[cut].argmax(axis=1)]
        if np.abs(u - before).max() < 1e-4:
            break
    return betas, u, alphas, (u**m * errors).sum()


@pytest.mark.parametrize("m", [2, 1.5, 4])
@pytest.mark.parametrize(
    ("alpha", "similarity"),
    [(1, "predictions"), (0.7, "predictions")]
    + [("adaptive", reading) for reading in ("predictions", "bounded", "coefficients")],
)
def test_every_variant_equals_a_naive_fcrm(m, alpha, similarity):
    X, y, start = planes(0)
    model = FuzzyCRegression(3, m=m, alpha=alpha, similarity=similarity, init=start, max_iter=80).fit(X, y)
    betas, u, alphas, objective = naive_fcrm(X, y, start, m, alpha, similarity, 80)
    assert_allclose(model.alphas_, alphas, atol=1e-7)
    assert_allclose(lines_of(model), betas, atol=1e-7)
    assert_allclose(model.membership_, u, atol=1e-6)
    assert model.n_iter_ == len(alphas)
    assert model.objective_ == pytest.approx(objective)


@given(st.integers(0, 99), st.integers(40, 600), st.integers(1, 10), st.integers(1, 4))
def test_two_steps_equal_naive_ones_at_any_shape(seed, rows, inputs, regimes):
    X, y, start = planes(seed, rows, inputs, regimes)
    model = FuzzyCRegression(init=start, max_iter=2).fit(X, y)
    assert_allclose(lines_of(model), naive_fcrm(X, y, start, 2, 1, "", 2)[0], atol=1e-7)


def test_a_fit_in_spans_equals_a_naive_one_on_any_number_of_threads():
    X, y, start = planes(1, rows=40_000)
    fits = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            fits.append(FuzzyCRegression(alpha="adaptive", init=start, max_iter=4).fit(X, y))
            fits.append(FuzzyCRegression(random_state=0).fit(X, y))
    for one, two in zip(fits[:2], fits[2:], strict=True):
        assert_array_equal(one.membership_, two.membership_)
        assert_array_equal(one.predict(X), two.predict(X))
    assert_allclose(lines_of(fits[0]), naive_fcrm(X, y, start, 2, "adaptive", "predictions", 4)[0], atol=1e-7)


def test_the_objective_never_rises():
    X, y, start = planes(2)
    objectives = [FuzzyCRegression(init=start, max_iter=steps).fit(X, y).objective_ for steps in range(1, 15)]
    assert (np.diff(objectives) <= 1e-9).all()
    assert objectives[-1] < objectives[0] / 2


def test_a_seed_gives_every_method_the_same_start():
    X, y, _ = planes(3)

    def first_lines(seed, alpha):
        return lines_of(
            FuzzyCRegression(3, alpha=alpha, init="random", max_iter=1, random_state=seed).fit(X, y)
        )

    assert_array_equal(first_lines(5, 1), first_lines(5, 0.5))
    assert_array_equal(first_lines(5, 1), first_lines(5, "adaptive"))
    assert not np.allclose(first_lines(5, 1), first_lines(6, 1))


@pytest.mark.parametrize("alpha", [1, 0.6, "adaptive"])
def test_one_regime_is_least_squares(alpha):
    X, y, _ = planes(4, inputs=6)
    y[0] = 500
    model = FuzzyCRegression(1, alpha=alpha).fit(X, y)
    design = np.column_stack([np.ones(len(X)), X])
    expected = np.linalg.lstsq(design, y)[0]
    assert_allclose(lines_of(model), [expected], rtol=1e-11)
    assert_allclose(model.predict(X), design @ expected, atol=1e-10)


@pytest.mark.parametrize("init", ["search", "random"])
@pytest.mark.parametrize("alpha", [1, "adaptive"])
@pytest.mark.parametrize(
    ("x_scale", "x_shift", "y_scale", "y_shift"),
    [(1e-8, 0, 1e-8, 0), (1e150, 0, 1e150, 0), ([1e-6, -3e7], 0, 1, 0), (1, 0, -0.07, 0), (1, 1e9, 1, 1e9)],
)
def test_units_and_origin_change_no_membership(init, alpha, x_scale, x_shift, y_scale, y_shift):
    X, y = (np.round(values * 2**20) / 2**20 for values in planes(5)[:2])  # so that a shift rounds nothing
    model = FuzzyCRegression(alpha=alpha, init=init, random_state=0)
    expected, predicted = model.fit(X, y).membership_, model.predict(X)
    model.fit(X * x_scale + x_shift, y * y_scale + y_shift)
    assert_allclose(model.membership_, expected, atol=1e-6)
    assert_allclose((model.predict(X * x_scale + x_shift) - y_shift) / y_scale, predicted, atol=1e-5)


@pytest.mark.parametrize("shift", [0, 1e7])
def test_redundant_inputs_change_nothing(shift):
    X, y, _ = planes(6)
    flag = X[:, 0] > 0
    plain = FuzzyCRegression(3, random_state=0, tol=1e-9).fit(np.column_stack([X, flag]), y)
    padded = np.column_stack([np.full(len(X), 0.1), X, X @ [0.3, -0.7], flag, ~flag]) + shift
    model = FuzzyCRegression(3, random_state=0, tol=1e-9).fit(padded, y)
    assert_allclose(
        model.predict_regimes(padded), plain.predict_regimes(np.column_stack([X, flag])), atol=1e-6
    )
    assert np.abs(model.coef_).max() < 10


def test_nearly_collinear_inputs_keep_their_own_slopes():
    random = np.random.default_rng(7)
    x, wobble, side = random.normal(size=200), random.normal(size=200), np.arange(200) < 120
    X = np.column_stack([x, x + 1e-8 * wobble])
    y = np.where(side, 1 + 1e8 * (X[:, 1] - X[:, 0]), 9 + 2 * x)
    model = FuzzyCRegression(2, random_state=0).fit(X, y)
    assert_allclose(model.coef_[0], [-1e8, 1e8], rtol=1e-6)
    assert_allclose(model.predict_regimes(X)[np.arange(200), 1 - side], y, atol=1e-5)


def test_a_regime_on_a_sliver_of_the_range_is_fitted_accurately():
    x = np.r_[np.linspace(0, 1000, 50), np.linspace(999, 999.01, 50)]
    y, start = np.r_[x[:50] / 1000, 5 + 300 * (x[50:] - 999)], np.repeat(np.eye(2), 50, axis=0)
    assert_allclose(FuzzyCRegression(init=start).fit(x[:, None], y).coef_.ravel(), [0.001, 300], rtol=1e-4)


def test_memberships_of_new_rows_by_hand():
    x = np.tile(np.arange(-5.0, 6.0), 2)[1:]
    y = x * np.where(np.arange(21) < 10, -1, 1)
    model = FuzzyCRegression(2, random_state=0).fit(x[:, None], y)
    assert_allclose(lines_of(model), [[0, 1], [0, -1]], atol=1e-12)
    # Residuals 1 and 3 give 9 : 1; a row on one line, and a row on both.
    new_X, new_y = [[2], [3], [0]], [1, -3, 0]
    assert_allclose(model.predict_membership(new_X, new_y), [[0.9, 0.1], [0, 1], [0.5, 0.5]])
    cut = FuzzyCRegression(2, alpha=0.8, random_state=0).fit(x[:, None], y)
    assert_allclose(cut.predict_membership(new_X, new_y), [[1, 0], [0, 1], [0.5, 0.5]])
