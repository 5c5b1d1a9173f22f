import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, make_blobs
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_limits

from kcx import MKMeans
from kcx.methods.rbf.centers import INITS
from kcx.methods.rbf.density import mountain_density
from kcx.methods.rbf.lloyd import lloyd
from kcx.methods.rbf.seeding import densest_and_farthest, drawn_by_distance

B = np.array([[0, 0], [0, 1], [1, 0], [10, 10], [10, 11], [11, 10]], dtype=float)
G = np.mgrid[:5, :5].reshape(2, -1).T + np.random.default_rng(0).normal(0, 0.05, (25, 2))
shapes = {"seed": st.integers(0, 999), "n_rows": st.integers(12, 400), "n_columns": st.integers(1, 30)}


def naive_density(X, k):
    d = cdist(X, X)
    near = np.argsort(d, axis=1)[:, 1 : k + 1]
    reach = [d[p, near[p, -1]] for p in range(len(X))]
    return np.array([np.mean([np.exp(-((d[p, x] / reach[x]) ** 2)) for x in near[p]]) for p in range(len(X))])


@given(**shapes)
def test_density_and_seeds_agree_with_their_definitions(seed, n_rows, n_columns):
    X = np.random.default_rng(seed).normal(size=(n_rows, n_columns))
    expected = naive_density(X, round(n_rows**0.5))
    np.testing.assert_allclose(mountain_density(X, round(n_rows**0.5)), expected, rtol=1e-7)
    chosen = [expected.argmax()]
    while len(chosen) < 5:
        chosen.append((expected * cdist(X, X[chosen]).min(axis=1)).argmax())
    assert densest_and_farthest(X, expected, 5).tolist() == chosen


def test_density_of_tied_and_repeated_rows_ignores_their_order():
    X = np.random.default_rng(0).integers(0, 4, (60, 2)).astype(float)
    order = np.random.default_rng(1).permutation(60)
    np.testing.assert_allclose(mountain_density(X, 8)[order], mountain_density(X[order], 8))
    assert mountain_density(np.array([[0.0], [0.0], [0.0], [1.0]]), 2).tolist() == [1, 1, 1, 0]


def test_draws_follow_density_times_squared_distance():
    X, density, random = np.array([[0.0], [1.0], [3.0]]), np.array([1, 0.9, 0.3]), np.random.default_rng(0)
    second = np.array([drawn_by_distance(X, density, 2, 1, random)[1] for _ in range(2000)])
    assert np.bincount(second) / 2000 == pytest.approx([0, 0.25, 0.75], abs=0.03)
    pairs = np.array([drawn_by_distance(X, None, 2, 1, random) for _ in range(3000)])
    assert np.mean(pairs[pairs[:, 0] == 0, 1] == 2) == pytest.approx(0.9, abs=0.03)


def test_the_greedy_draw_keeps_the_try_that_leaves_least_error():
    X, density = np.array([[0.0], [9.0], [10.0], [11.0]]), np.ones(4)
    assert drawn_by_distance(X, density, 2, 50, np.random.default_rng(0)).tolist() == [0, 2]


@given(**shapes, k=st.integers(1, 7))
def test_lloyd_agrees_with_scikit_learn(seed, n_rows, n_columns, k):
    X = np.random.default_rng(seed).normal(size=(n_rows, n_columns))
    ours, theirs = lloyd(X, X[:k], 300, 0.0), KMeans(k, init=X[:k], tol=0).fit(X)
    np.testing.assert_array_equal(ours.labels, theirs.labels_)
    np.testing.assert_allclose(ours.centers, theirs.cluster_centers_, atol=1e-10)
    assert ours.scatter.sum() == pytest.approx(theirs.inertia_)


def test_an_empty_cluster_takes_the_farthest_row():
    clusters = lloyd(np.array([[0.0], [1.0], [2.0], [9.0]]), np.array([[1.0], [50.0], [60.0]]), 300, 0.0)
    assert len(set(clusters.labels)) == 3
    assert clusters.scatter.sum() == pytest.approx(0.5)


def test_an_outlier_is_not_a_seed():
    X = np.vstack([make_blobs(200, centers=[[0, 0], [9, 0]], random_state=0)[0], [[0, 40]]])
    assert 200 not in densest_and_farthest(X, mountain_density(X, 14), 2)


@pytest.mark.parametrize(
    ("name", "best"), [("s1", 8.9176e12), ("s2", 1.3279e13), ("s3", 1.6890e13), ("s4", 1.5703e13)]
)
def test_reaches_the_best_known_sse_of_the_s_sets(mirror, name, best):
    X = np.loadtxt(mirror / "s-sets" / f"{name}.txt")
    for model in (
        MKMeans(15, n_neighbors="sqrt", sample_size=None, tol=0),
        *(MKMeans(15, random_state=s) for s in range(3)),
    ):
        assert model.fit(X).inertia_ == pytest.approx(best, rel=1e-4 if name == "s1" else 0.02)


@pytest.mark.parametrize("init", INITS)
@pytest.mark.parametrize(("X", "moved", "k"), [(B, B * 1e-8, 2), (B, B * 1e150, 2), (G, G + 1e9, 4)])
def test_units_and_origin_do_not_matter(init, X, moved, k):
    model = MKMeans(k, init=init, random_state=0)
    expected = model.fit_predict(X)
    np.testing.assert_array_equal(model.fit_predict(moved), expected)
    np.testing.assert_array_equal(model.predict(moved), expected)


def test_repeated_rows():
    X = np.array([[0.0], [0.0], [5.0], [5.0]])
    assert MKMeans(2).fit(X).cluster_centers_.ravel().tolist() == [0, 5]
    with pytest.raises(ValueError, match="has 2 distinct rows"):
        MKMeans(3).fit(X)


def test_many_small_clusters_are_each_found():
    X, truth = make_blobs(400, centers=50, center_box=(-500, 500), cluster_std=0.5, random_state=0)
    assert len(set(zip(MKMeans(50).fit_predict(X), truth, strict=True))) == 50


@pytest.mark.parametrize("init", INITS)
def test_rare_rows_that_the_sample_misses_still_get_centres(init):
    X = np.zeros((20_000, 1))
    X[-3:, 0] = 1, 2, 3
    model = MKMeans(4, init=init, random_state=0).fit(X)
    assert sorted(model.cluster_centers_.ravel()) == pytest.approx([0, 1, 2, 3])


def test_digits_get_ten_distinct_centres_and_far_rows_the_nearer_one():
    assert len(set(MKMeans(10, random_state=0).fit_predict(load_digits().data))) == 10
    model = MKMeans(2).fit(B)
    assert model.predict([[-60, -60], [70, 70]]).tolist() == model.labels_[[0, 3]].tolist()
    assert model.score(B) == pytest.approx(-8 / 3)


def test_many_rows_that_single_precision_cannot_tell_apart_get_the_nearest_centre():
    random = np.random.default_rng(0)
    model = MKMeans(4, random_state=0).fit(random.random((200, 7)))
    a, b = model.cluster_centers_[:2]
    near_ties = (a + b) / 2 + random.normal(0, 1e-10, (2000, 1)) * (a - b)
    X = np.vstack([near_ties, random.random((2000, 7)), random.normal(0, 1e6, (2000, 7))])
    assert np.array_equal(model.predict(X), cdist(X, model.cluster_centers_).argmin(axis=1))


def test_one_thread_and_two_give_the_same_numbers():
    X, fits = make_blobs(40_000, 3, centers=6, random_state=0)[0], []
    for threads in (1, 2):
        with threadpool_limits(threads):
            fits.append(MKMeans(7, random_state=0).fit(X))
            np.testing.assert_array_equal(fits[-1].predict(X), fits[-1].labels_)
    np.testing.assert_array_equal(fits[0].cluster_centers_, fits[1].cluster_centers_)
    np.testing.assert_array_equal(fits[0].labels_, cdist(X, fits[0].cluster_centers_).argmin(axis=1))


@pytest.mark.parametrize("params", [{"n_clusters": 0}, {"init": "x"}, {"n_neighbors": 0}, {"tol": -1}])
def test_invalid_parameters_are_named(params):
    with pytest.raises(ValueError, match=f"{next(iter(params))} must be"):
        MKMeans(**params).fit(G)


def test_scikit_learn_checks():
    check_estimator(MKMeans(), on_skip=None)
