import numpy as np
import pytest

from kcx import SVDD, MultiSphereSVDD
from kcx.methods.spheres.calibration import passing_depth
from kcx.methods.spheres.rows import Rows
from kcx.methods.spheres.spectrum import normalised_spectrum
from kcx.methods.spheres.swarm import RecognitionRate, fly

B = np.array([[0, 0], [0, 1], [1, 0], [10, 10], [10, 11], [11, 10.0]])
CENTRES, SPREADS = np.array([[0, 0], [10, 0], [5, 12]]), np.array([0.3, 0.7, 1.5])


def three_clusters(random, each):
    return np.vstack(random.normal(CENTRES[:, None], SPREADS[:, None, None], (3, each, 2)))


@pytest.mark.parametrize("seed", range(5))
def test_defaults_accept_the_clusters_and_reject_what_lies_between(seed):
    random = np.random.default_rng(seed)
    model = MultiSphereSVDD().fit(three_clusters(random, 100))
    inside = random.dirichlet(np.ones(3), 3000) @ CENTRES
    between = inside[(np.linalg.norm(inside[:, None] - CENTRES, axis=2) > 3 * SPREADS).all(axis=1)]
    assert model.labels_[model.labels_ >= 0].tolist() == sorted(model.labels_[model.labels_ >= 0])
    assert model.n_spheres_ == 3
    assert np.mean(model.predict(three_clusters(random, 1000)) == 1) >= 0.90
    assert np.mean(model.predict(between) == -1) >= 0.95


@pytest.mark.parametrize(("n", "d", "nu"), [(30, 400, 0.05), (200, 3, 0.2), (60, 10, 0.05)])
def test_the_false_alarm_rate_is_near_nu(n, d, nu):
    draws = np.random.default_rng(0).normal(size=(20, n + 300, d))
    rates = [np.mean(MultiSphereSVDD(nu=nu).fit(X[:n]).predict(X[n:]) == -1) for X in draws]
    assert np.mean(rates) == pytest.approx(nu, abs=0.025)


def test_passing_depth_is_the_predictive_quantile():
    depths = np.arange(1.0, 20)
    assert passing_depth(depths, np.ones(19), 0.1) == pytest.approx(2)
    assert 0 < passing_depth(depths, np.ones(19), 0.01) < 1


def test_no_sphere_is_spent_on_a_stray_row():
    X = np.vstack([three_clusters(np.random.default_rng(0), 30), [[60, 60]]])
    model = MultiSphereSVDD().fit(X)
    assert (model.n_spheres_, model.labels_[-1]) == (3, -1)
    assert model.predict([[60, 60], [12, 19]]).tolist() == [-1, -1]
    assert np.bincount(MultiSphereSVDD(3, gamma=1.0).fit(X).labels_).tolist() == [30, 30, 31]
    papers = MultiSphereSVDD(4, gamma=1.0, min_cluster_size=1).fit(X)
    assert (papers.radius_[3], papers.predict([[60, 60]])) == (0, 1)


def test_a_repeated_row_is_a_cluster():
    X = np.vstack([np.zeros((40, 2)), np.random.default_rng(0).normal(20, 1, (60, 2))])
    assert MultiSphereSVDD().fit(X).predict([[0, 0], [10, 10], [20, 20]]).tolist() == [1, -1, 1]


def test_the_width_follows_a_ring():
    random = np.random.default_rng(0)
    angles = random.uniform(0, 2 * np.pi, 300)
    X = np.c_[np.cos(angles), np.sin(angles)] + random.normal(0, 0.05, (300, 2))
    assert MultiSphereSVDD().fit(X).predict([[0, 0], [0.5, 0], [1, 0]]).tolist() == [-1, -1, 1]


def test_clusters_that_differ_in_few_of_many_columns():
    X = np.random.default_rng(0).normal(size=(120, 12))
    X[60:, 0] += 12
    assert MultiSphereSVDD().fit(X).n_spheres_ == 2


@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
def test_one_sphere_is_svdd(kernel):
    X, new = np.random.default_rng(0).normal(size=(2, 60, 3))
    settings = {"kernel": kernel, "gamma": 0.4, "nu": 0.2}
    ours, single = MultiSphereSVDD(1, **settings).fit(X), SVDD(**settings).fit(X)
    np.testing.assert_allclose(ours.decision_function(new), single.decision_function(new), atol=1e-12)


def test_a_row_is_normal_if_any_sphere_holds_it():
    random = np.random.default_rng(0)
    X, new = three_clusters(random, 30), three_clusters(random, 100)
    each = [SVDD(gamma=0.5, C=0.2).fit(part).predict(new) for part in np.split(X, 3)]
    np.testing.assert_array_equal(MultiSphereSVDD(3, gamma=0.5, C=0.2).fit(X).predict(new), np.max(each, 0))


def test_far_rows_go_to_their_nearer_sphere():
    model = MultiSphereSVDD().fit(B)
    assert model.predict([[0.3, 0.3], [5, 5]]).tolist() == [1, -1]
    assert model.nearest_sphere([[-60, -60], [70, 70], [10.2, 10.2]]).tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"n_spheres": 3}, "2 distinct rows"),
        ({"tuning": "swarm", "kernel": "linear"}, "needs kernel='rbf'"),
        ({"calibrate": True, "C": 1}, "calibrate=True needs"),
    ],
)
def test_impossible_settings_are_refused(params, message):
    with pytest.raises(ValueError, match=message):
        MultiSphereSVDD(**params).fit([[0], [0], [5], [5]])


def test_the_swarm_finds_a_peak():
    def height(places):
        return -((places - [0.3, -2]) ** 2).sum(axis=1)

    best, _ = fly(height, np.full(2, -5.0), np.full(2, 5.0), 20, 30, np.random.default_rng(0))
    np.testing.assert_allclose(best, [0.3, -2], atol=0.05)


@pytest.mark.parametrize("validated", [True, False])
def test_reused_distances_and_solutions_give_the_rates_of_fresh_fits(validated):
    random = np.random.default_rng(0)
    parts, positives = np.split(three_clusters(random, 15), 3), three_clusters(random, 20)
    negatives = random.uniform(-3, 15, (300, 2))
    clusters = [Rows.of(part, np.ones(15)) for part in parts]
    fitness = RecognitionRate(clusters, negatives, positives if validated else None, 4, 1e-9)

    def accepted(parts, rows, C, sigma):
        models = [SVDD(C=max(C, 1 / len(part)), gamma=sigma**-2, tol=1e-9).fit(part) for part in parts]
        return np.any([model.predict(rows) == 1 for model in models], axis=0).mean()

    def rate(parts, positives, place):
        return (accepted(parts, positives, *place) + 1 - accepted(parts, negatives, *place)) / 2

    def cross_validated(place):
        rates = []
        for fold in range(3):
            kept = [rows.values[rows.folds(3) != fold] for rows in clusters]
            rates.append(rate(kept, np.vstack([r.values[r.folds(3) == fold] for r in clusters]), place))
        return np.mean(rates)

    for places in random.uniform([0.02, 0.5], [0.6, 6], (3, 4, 2)):
        expected = [rate(parts, positives, p) if validated else cross_validated(p) for p in places]
        np.testing.assert_allclose(fitness(np.log(places)), expected, atol=1e-9)


def test_the_tuned_model_has_the_rate_that_the_swarm_reports():
    random = np.random.default_rng(0)
    X, positives, negatives = (
        three_clusters(random, 20),
        three_clusters(random, 20),
        random.uniform(-3, 15, (99, 2)),
    )
    model = MultiSphereSVDD(3, tuning="swarm").fit(X, negatives=negatives, positives=positives)
    rate = (np.mean(model.predict(positives) == 1) + np.mean(model.predict(negatives) == -1)) / 2
    assert model.fitness_ == pytest.approx(rate)
    fixed = MultiSphereSVDD(3, tuning="swarm", C=0.5, gamma=0.3, n_iterations=2).fit(X)
    assert (fixed.C_, *fixed.gamma_) == pytest.approx((0.5, 0.3, 0.3, 0.3))


@pytest.mark.parametrize("n", [1, 2, 1500])
def test_the_swarm_needs_no_negatives_and_takes_any_size(n):
    X = np.random.default_rng(0).normal(size=(n, 2))
    model = MultiSphereSVDD(tuning="swarm", n_particles=4, n_iterations=2).fit(X)
    assert np.mean(model.predict(X) == 1) >= 0.5
    assert model.predict([[50, 50]]) == -1


def test_the_spectrum_ignores_gain_offset_and_phase():
    turns = 2 * np.pi * np.arange(128) / 128
    signals = [
        gain * np.sin(9 * turns + phase) + offset for gain, phase, offset in [(1, 0, 0), (1e200, 2, 1e201)]
    ]
    first, second, flat = normalised_spectrum([*signals, np.full(128, 0.1)])
    np.testing.assert_allclose(first[7:10], np.array([1, 2, 1]) / 6**0.5)
    np.testing.assert_allclose(second, first, atol=1e-12)
    assert not flat.any()
    with pytest.raises(ValueError, match="at least 4 samples"):
        normalised_spectrum([[1, 2]])
