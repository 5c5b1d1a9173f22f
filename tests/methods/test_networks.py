import itertools
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_wine, make_circles
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_limits

from kcx import BPClassifier
from kcx.methods.ensemble import trainers
from kcx.methods.ensemble.gauss_newton import Dual, Primal, smaller_system
from kcx.methods.ensemble.line_search import Probe, line_search
from kcx.methods.ensemble.network import Network
from kcx.methods.ensemble.objective import Objective
from kcx.methods.ensemble.rows import Rows, Scaler, hold_out
from kcx.methods.ensemble.training import TRAINERS

XOR = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0])
shapes = st.tuples(st.integers(2, 12), st.integers(1, 5), st.integers(1, 4), st.integers(1, 3))


def problem(rows, inputs, hidden, outputs):
    random = np.random.default_rng(0)
    X, codes = random.normal(size=(rows, inputs)), random.integers(outputs, size=rows)
    network = Network(inputs, hidden, outputs)
    objective = Objective(network, Rows.of(X, codes, outputs, Scaler.fit(X, "standard")))
    return objective, objective.at(random.normal(size=network.n_weights))


def residuals(objective, weights):
    """Written from the definition, for real or complex weights."""
    first, second = objective.network.unpack(weights)
    hidden = np.tanh(first @ np.hstack(objective.rows.inputs))
    outputs = 1 / (1 + np.exp(-(second[:, :-1] @ hidden + second[:, -1:])))
    return (outputs - np.hstack(objective.rows.targets)).ravel()


def jacobian(objective, weights):
    """Finite differences with an imaginary step, which are exact to rounding."""
    return np.array([residuals(objective, weights + 1e-30j * e).imag * 1e30 for e in np.eye(len(weights))]).T


@given(shapes)
def test_gradient_and_jacobian_products_match_finite_differences(shape):
    objective, point = problem(*shape)
    weights, e = point.weights, residuals(objective, point.weights)
    J, direction = jacobian(objective, weights), np.cos(np.arange(len(weights)))
    assert point.error == pytest.approx(np.mean(e**2))
    np.testing.assert_allclose(objective.gradient(point), 2 * J.T @ e / len(e), atol=1e-12)
    pushed = objective.network.push_forward(weights, point.layers[0], direction)
    np.testing.assert_allclose(pushed.ravel(), J @ direction, atol=1e-12)
    np.testing.assert_allclose(Primal(objective, point).matrix, np.triu(J.T @ J), atol=1e-12)
    np.testing.assert_allclose(Dual(objective, point).matrix, np.triu(J @ J.T), atol=1e-12)


@given(shapes, st.sampled_from([(0.01, 0.0), (0.0, 0.3), (0.2, 0.05)]))
def test_primal_and_dual_give_the_textbook_step_and_effective_weights(shape, shifts):
    (objective, point), (damping, decay) = problem(*shape), shifts
    J, identity = jacobian(objective, point.weights), np.eye(len(point.weights))
    pull = J.T @ residuals(objective, point.weights) + decay * point.weights
    expected = -np.linalg.solve(J.T @ J + (damping + decay) * identity, pull)
    gamma = len(identity) - 0.3 * np.trace(np.linalg.inv(J.T @ J + 0.3 * identity))
    for system in Primal(objective, point), Dual(objective, point):
        np.testing.assert_allclose(system.step(damping, decay), expected, atol=1e-9)
        assert system.effective_weights(0.3) == pytest.approx(gamma, abs=1e-9)
        np.testing.assert_allclose(system.step(damping, decay), expected, atol=1e-9)


def test_sums_over_many_blocks_match_the_whole_jacobian():
    objective, point = problem(20_000, 2, 2, 2)
    J = jacobian(objective, point.weights)
    np.testing.assert_allclose(Primal(objective, point).matrix, np.triu(J.T @ J), atol=1e-8)
    expected = 2 * J.T @ residuals(objective, point.weights) / len(J)
    np.testing.assert_allclose(objective.gradient(point), expected, atol=1e-12)


def test_dual_step_over_two_blocks_matches_the_primal():
    objective, point = problem(2100, 2, 2, 1)
    np.testing.assert_allclose(Dual(objective, point).step(1, 2), Primal(objective, point).step(1, 2))


def test_the_smaller_system_is_solved():
    assert isinstance(smaller_system(*problem(3, 5, 4, 2)), Dual)
    assert isinstance(smaller_system(*problem(50, 2, 2, 2)), Primal)


@given(shapes, st.sampled_from([0.1, 0.9]), st.sampled_from([1e-3, 1.0, 100.0]))
def test_line_search_meets_the_strong_wolfe_conditions(shape, flatness, length):
    objective, point = problem(*shape)
    gradient = objective.gradient(point)
    start = Probe(0.0, point, gradient, -gradient @ gradient)
    found = line_search(objective, start, -gradient, length, flatness)
    assert found.point.error <= point.error + 1e-4 * found.length * start.slope
    assert abs(found.slope) <= -flatness * start.slope


def path(trainer, epochs, **settings):
    objective, point = problem(40, 3, 3, 2)
    points = [point, *itertools.islice(trainer(objective, point, **settings), epochs)]
    assert len(points) == epochs + 1
    steps = np.diff([each.weights for each in points], axis=0)
    return objective, points, steps, [objective.gradient(each) for each in points]


def assert_parallel(a, b):
    np.testing.assert_allclose(a / np.linalg.norm(a), b / np.linalg.norm(b), atol=1e-7)


def test_bfgs_follows_the_dense_update():
    _, _, steps, gradients = path(trainers.bfgs, 20)
    inverse = identity = np.eye(steps.shape[1])
    for t, (s, y) in enumerate(zip(steps, np.diff(gradients, axis=0), strict=True)):
        assert_parallel(s, -inverse @ gradients[t])
        inverse = inverse if t else identity * (s @ y) / (y @ y)
        left = identity - np.outer(s, y) / (s @ y)
        inverse = left @ inverse @ left.T + np.outer(s, s) / (s @ y)


def test_conjugate_gradients_follow_fletcher_and_reeves():
    _, _, steps, gradients = path(trainers.fletcher_reeves, 8)
    direction = -gradients[0]
    for step, (old, new) in zip(steps, itertools.pairwise(gradients), strict=True):
        assert_parallel(step, direction)
        direction = -new + (new @ new) / (old @ old) * direction


def test_gradient_descent_gathers_momentum_and_speed():
    _, _, steps, gradients = path(trainers.gradient_descent, 2, rate=0.01)
    np.testing.assert_allclose(steps[0], -0.01 * gradients[0], atol=1e-15)
    np.testing.assert_allclose(steps[1], 0.9 * steps[0] - 0.1 * 0.0105 * gradients[1], atol=1e-15)


def test_gradient_descent_undoes_a_step_that_adds_over_four_percent():
    _, points, steps, _ = path(trainers.gradient_descent, 30, rate=500.0)
    assert not steps[0].any()
    assert steps.any()
    assert all(new.error <= 1.04 * old.error for old, new in itertools.pairwise(points))


def test_levenberg_marquardt_follows_the_textbook_schedule():
    objective, points, _, _ = path(trainers.levenberg_marquardt, 6)
    weights, mu = points[0].weights, 0.001
    for point in points[1:]:
        J, e = jacobian(objective, weights), residuals(objective, weights)
        while True:
            trial = weights - np.linalg.solve(J.T @ J + mu * np.eye(len(weights)), J.T @ e)
            if np.sum(residuals(objective, trial) ** 2) < e @ e:
                break
            mu *= 10
        weights, mu = trial, mu / 10
        np.testing.assert_allclose(point.weights, weights, atol=1e-6)


def test_bayesian_regularisation_settles_at_the_evidence_fixed_point():
    X, y = make_circles(200, noise=0.2, factor=0.4, random_state=0)
    model = BPClassifier(4, "br", validation_fraction=0, random_state=0).fit(X, y)
    objective, w = Objective(model.network_, Rows.of(X, y, 2, model.scaler_)), model.weights_
    J, e = jacobian(objective, w), residuals(objective, w)
    decay = -(w @ J.T @ e) / (w @ w)
    np.testing.assert_allclose(J.T @ e, -decay * w, atol=1e-2)
    curvatures = np.linalg.eigvalsh(J.T @ J)
    gamma = np.sum(curvatures / (curvatures + decay))
    assert decay == pytest.approx(gamma / (w @ w) * (e @ e) / (len(e) - gamma), rel=0.02)


@pytest.mark.parametrize("trainer", [*TRAINERS, "auto"])
def test_xor_is_fitted_with_more_weights_than_residuals(trainer):
    for seed in range(5):
        model = BPClassifier(3, trainer, random_state=seed).fit(*XOR)
        assert model.stop_reason_ == "goal"
        assert model.predict(XOR[0]).tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize("trainer", TRAINERS)
def test_training_stops_when_it_cannot_reach_its_goal(trainer):
    model = BPClassifier(3, trainer, random_state=0).fit([[1.0], [1.0]], ["a", "b"])
    assert model.stop_reason_ == "converged"
    np.testing.assert_allclose(model._scores(np.ones((1, 1))), 0.5, atol=0.01)


def test_early_stopping_keeps_the_best_weights():
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 5))
    y = X[:, 0] + random.normal(size=200) > 0
    model = BPClassifier(trainer="bfgs", patience=5, random_state=0).fit(X, y)
    assert model.stop_reason_ == "validation"
    at_best = BPClassifier(trainer="bfgs", max_epochs=model.n_iter_ - 5, random_state=0).fit(X, y)
    assert at_best.stop_reason_ == "max_epochs"
    np.testing.assert_array_equal(model.weights_, at_best.weights_)


@pytest.mark.parametrize("change", [lambda X: X * 1e-8, lambda X: X * 1e150, lambda X: X + 1e9])
def test_units_and_origin_do_not_matter(change):
    X = np.indices((5, 5)).reshape(2, -1).T + np.random.default_rng(0).normal(0, 0.05, (25, 2))
    y = X[:, 0] > X[:, 1] + 0.5
    expected = BPClassifier(random_state=0).fit(X, y).predict_proba(X)
    found = BPClassifier(random_state=0).fit(change(X), y).predict_proba(change(X))
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize("origin", [3, 1e9])
def test_prediction_gives_the_outputs_that_training_saw(origin):
    X = np.random.default_rng(0).normal(origin, 1, (5000, 3))
    model = BPClassifier(4, "cgf", random_state=0).fit(X, X[:, 0] > X[:, 1])
    expected = model.network_.forward(model.weights_, model.scaler_.inputs(X)).outputs
    for rows in X, np.asfortranarray(X), np.repeat(X, 2, axis=1)[:, ::2]:
        np.testing.assert_allclose(model.predict_proba(rows), (expected / expected.sum(axis=0)).T, atol=1e-10)


def test_constant_columns_and_far_rows_give_finite_shares():
    X, y = load_wine(return_X_y=True)
    model = BPClassifier(random_state=0).fit(np.c_[X, np.full(len(X), 0.1)], y)
    np.testing.assert_allclose(model.predict_proba(np.full((1, 14), 1e200)).sum(), 1)
    assert model.score(np.c_[X, np.full(len(X), 7.0)], y) > 0.95


def test_frames_and_text_labels():
    X, y = load_wine(return_X_y=True, as_frame=True)
    labels = y.map({0: "NA", 1: "красное", 2: "c"})
    model = BPClassifier(random_state=0).fit(X, labels)
    assert model.score(X, labels) > 0.95
    with pytest.raises(ValueError, match="feature names"):
        model.predict(pd.DataFrame(X.to_numpy(), columns=X.columns[::-1]))


def test_many_rows_train_without_the_jacobian():
    X = np.random.default_rng(0).normal(size=(100_000, 10))
    y = X[:, 0] * X[:, 1] > 0
    BPClassifier(10, "lm", max_epochs=1).fit(X[:200], y[:200])  # loads the kernels
    tracemalloc.start()
    model = BPClassifier(10, "lm", max_epochs=8, random_state=0).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 2 * len(X) * model.network_.n_weights / 3
    assert model.score(X, y) > 0.9


@pytest.mark.parametrize(("rows", "columns"), [(20_000, 5), (300, 40)])
def test_one_thread_and_two_give_the_same_weights(rows, columns):
    X = np.random.default_rng(0).normal(size=(rows, columns))
    weights = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            weights.append(
                BPClassifier(8, "br", max_epochs=4, random_state=0).fit(X, X[:, 0] > X[:, 1]).weights_
            )
    np.testing.assert_array_equal(*weights)


def test_a_system_past_the_limit_is_refused_and_avoided_by_default():
    X, y = np.random.default_rng(0).normal(size=(6000, 100)), np.arange(6000) % 2
    with pytest.raises(ValueError, match="limit is 10,000"):
        BPClassifier(100, "lm").fit(X, y)
    assert BPClassifier(100, max_epochs=1).fit(X, y).trainer_ == "bfgs"


@pytest.mark.parametrize(
    "setting", [{"hidden_units": 0}, {"trainer": "adam"}, {"validation_fraction": 1}, {"learning_rate": 0}]
)
def test_invalid_parameters_are_named(setting):
    with pytest.raises(ValueError, match=f"{next(iter(setting))} must be"):
        BPClassifier(**setting).fit(*XOR)


@given(st.lists(st.integers(1, 30), min_size=1, max_size=6), st.floats(0, 0.99))
def test_hold_out_takes_each_class_s_share_and_leaves_it_a_row(sizes, share):
    codes = np.random.default_rng(0).permutation(np.repeat(np.arange(len(sizes)), sizes))
    counts = np.bincount(codes, hold_out(codes, share, np.random.default_rng(1)))
    assert (counts < sizes).all()
    assert (np.abs(counts - share * np.array(sizes)) <= 1).all()


def test_scikit_learn_checks():
    check_estimator(BPClassifier(), on_skip=None)
