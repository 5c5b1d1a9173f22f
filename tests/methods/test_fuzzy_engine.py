"""The fuzzy engine against the equations, written out in NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_iris, make_blobs
from threadpoolctl import threadpool_limits

from kcx import HGAKFCM, FuzzyCMeans, FuzzySubspaceClustering, KernelFuzzyCMeans
from kcx.methods.core.frame import Frame
from kcx.methods.core.memberships import fill_memberships
from kcx.methods.fuzzy.blocks import Rows, block_spans
from kcx.methods.fuzzy.descent import Criterion
from kcx.methods.fuzzy.evolution import Evolution, Schedule, objectives_of
from kcx.methods.fuzzy.seeding import draw_starts

IRIS = load_iris().data
problems = st.tuples(st.integers(0, 999), st.integers(8, 700), st.integers(1, 11), st.integers(1, 6))
fuzzifiers = st.sampled_from([1.2, 2.0, 3.5])


def draw(problem):
    seed, n_rows, n_columns, n_clusters = problem
    rng = np.random.default_rng(seed)
    X, centres = rng.normal(3, 2, (n_rows, n_columns)), rng.normal(3, 2, (n_clusters, n_columns))
    return X, centres, rng.uniform(0.1, 3, n_rows)


def memberships(D, m):
    return 1 / ((D[:, :, None] / D[:, None, :]) ** (1 / (m - 1))).sum(axis=2)


def dissimilarities(X, centres, gamma):
    squared = ((X[:, None] - centres) ** 2).sum(axis=2)
    K = np.exp(-gamma * squared)
    return (2 * (1 - K) if gamma else squared), K


def packed(X, weights=None):
    return Rows.pack(X, weights, Frame(np.zeros(X.shape[1]), 1.0))


@pytest.mark.filterwarnings("ignore:at m=")
@given(problems, fuzzifiers, st.sampled_from([0, 0.05]))
def test_one_iteration_follows_the_equations(problem, m, gamma):
    X, start, weights = draw(problem)
    D, K = dissimilarities(X, start, gamma)
    pulls = weights[:, None] * memberships(D, m) ** m * K
    centres = pulls.T @ X / pulls.sum(axis=0)[:, None]
    D = dissimilarities(X, centres, gamma)[0]
    u = memberships(D, m)

    model = KernelFuzzyCMeans(gamma=gamma) if gamma else FuzzyCMeans()
    model.set_params(m=m, init=start, max_iter=1, tol=0).fit(X, sample_weight=weights)
    assert_allclose(model.cluster_centers_, centres, atol=1e-9)
    assert_allclose(model.membership_, u, atol=1e-8)
    assert_array_equal(model.labels_, u.argmax(axis=1))
    assert model.objective_ == pytest.approx(weights @ (u**m * D).sum(axis=1), rel=1e-9)
    assert model.score(X, sample_weight=weights) == pytest.approx(-model.objective_, rel=1e-12)


@pytest.mark.filterwarnings("ignore:at m=")
@given(problems, fuzzifiers, st.sampled_from([1.5, 2.0]))
def test_one_subspace_iteration_follows_the_equations(problem, m, tau):
    X, start, _ = draw(problem)
    powers = memberships(dissimilarities(X, start, 0)[0], m) ** m
    centres = powers.T @ X / powers.sum(axis=0)[:, None]
    squares = (X[:, None] - centres) ** 2
    squares += 0.1 * squares.mean(axis=2, keepdims=True)
    w = memberships(np.einsum("ji,jih->ih", powers, squares), tau)
    D = (w**tau * squares).sum(axis=2)

    model = FuzzySubspaceClustering(m=m, tau=tau, smoothing=0.1, init=start, max_iter=1, tol=0).fit(X)
    assert_allclose(model.feature_weights_, w, atol=1e-9)
    assert_allclose(model.membership_, memberships(D, m), atol=1e-9)
    assert model.objective_ == pytest.approx((memberships(D, m) ** m * D).sum(), rel=1e-9)


@pytest.mark.filterwarnings("ignore:at m=")
@given(problems, fuzzifiers, st.sampled_from([FuzzyCMeans, KernelFuzzyCMeans, FuzzySubspaceClustering]))
def test_the_objective_never_rises(problem, m, estimator):
    X, start, weights = draw(problem)
    model = estimator(m=m, init=start, max_iter=15, tol=0).fit(X, sample_weight=weights)
    assert model.n_iter_ == 15
    assert np.diff(model.objective_history_).max() <= 1e-12 * model.objective_


@given(problems, fuzzifiers, st.sampled_from([0.0, 0.05]))
def test_fitness_is_the_objective_at_the_best_memberships(problem, m, gamma):
    X, centres, weights = draw(problem)
    candidates = np.stack([centres, centres[::-1] + 1])
    each = (dissimilarities(X, candidate, gamma)[0] for candidate in candidates)
    expected = [weights @ (memberships(D, m) ** m * D).sum(axis=1) for D in each]
    assert_allclose(objectives_of(packed(X, weights), candidates, Criterion(m, gamma)), expected, rtol=1e-9)


def test_kernel_fitness_is_accurate_at_any_distance():
    offsets = np.r_[np.geomspace(1e-9, 1e150, 200), np.linspace(0.1, 8, 200)]
    found = objectives_of(packed(np.zeros((1, 1))), offsets.reshape(-1, 1, 1), Criterion(2.0, 1.0))
    assert_allclose(found, -2 * np.expm1(-(offsets**2)), rtol=1e-9)


@pytest.mark.parametrize("gamma", [0.0, 1.0])
def test_a_row_on_a_centre_costs_nothing(gamma):
    X = np.array([[0.0], [0.0], [5.0]])
    assert objectives_of(packed(X), X[None, 1:], Criterion(2.0, gamma)) == [0]


@pytest.mark.parametrize("m", [1.0001, 2.0, 5000.0])
def test_memberships_at_extreme_distances(m):
    distances = np.array([[0, 0, 1e-300, np.inf], [0, 1e-300, 1e300, np.inf], [7, 1e300, 1e300, np.inf]])
    u, costs = np.empty_like(distances), np.empty(4)
    fill_memberships(distances, m, u, costs)
    assert_allclose(u.T, [[0.5, 0.5, 0], [1, 0, 0], [1, 0, 0], [1 / 3] * 3])


def test_it_stops_at_the_first_iteration_within_tol():
    def after(iterations):
        return FuzzyCMeans(m=2, init=IRIS[:3], tol=0, max_iter=iterations).fit(IRIS).membership_

    n = FuzzyCMeans(m=2, init=IRIS[:3], tol=1e-5).fit(IRIS).n_iter_
    assert np.abs(after(n) - after(n - 1)).max() <= 1e-5 < np.abs(after(n - 1) - after(n - 2)).max()


def test_a_very_wide_kernel_is_plain_fuzzy_c_means():
    settings = {"m": 2, "init": IRIS[::50], "tol": 1e-8}
    wide = KernelFuzzyCMeans(gamma=1e-20, **settings).fit(IRIS)
    assert_allclose(wide.membership_, FuzzyCMeans(**settings).fit(IRIS).membership_, atol=1e-7)


@pytest.mark.parametrize("init", ["random", "k-means++"])
def test_starts_are_distinct_rows(init):
    X = np.repeat([[0.0], [0.5], [1.0]], [300, 1, 2], axis=0)
    starts = draw_starts(packed(X), init, 50, 3, 0.0, np.random.default_rng(0))
    assert (np.sort(starts[:, :, 0]) == [0, 0.5, 1]).all()


def test_random_starts_follow_the_weights():
    rows = packed(np.array([[0.0], [1.0]]), np.array([1.0, 3.0]))
    starts = draw_starts(rows, "random", 2000, 1, 0.0, np.random.default_rng(0))
    assert starts.mean() == pytest.approx(0.75, abs=0.04)


@pytest.mark.parametrize("size", [2, 7])
def test_the_best_individual_survives_and_fitness_stays_with_its_owner(size):
    rows, criterion, rng = packed(IRIS / 8), Criterion(2.0, 5.0), np.random.default_rng(0)
    evolution = Evolution(
        rows,
        criterion,
        Schedule(4, size, 1, 1, 1),
        lambda n: draw_starts(rows, "uniform", n, 3, 5.0, rng),
        rng,
    )
    best = [evolution.objectives.min()]
    for step in [evolution.breed, evolution.exchange] * 60:
        step()
        best.append(evolution.objectives.min())
        assert_array_equal(evolution.objectives, objectives_of(rows, evolution.individuals, criterion))
    assert best == sorted(best, reverse=True)
    assert best[-1] < 0.8 * best[0]


@pytest.mark.parametrize("model", [FuzzyCMeans(n_init=1), HGAKFCM(max_generations=2, refine_steps=0)])
def test_one_thread_and_two_give_the_same_numbers(model):
    X = make_blobs(30_000, 32, centers=8, random_state=0)[0]
    assert len(block_spans(*X.shape, 8)) > 1
    fits = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            model.set_params(n_clusters=8, random_state=0).fit(X)
            fits.append((model.objective_history_, model.membership_))
    for one, two in zip(*fits, strict=True):
        assert_array_equal(one, two)
    assert_allclose(model.predict_proba(X[-5:]), model.membership_[-5:], atol=1e-12)
    assert model.score(X) == pytest.approx(-model.objective_)
