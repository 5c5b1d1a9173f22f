import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score

from kcx import MaxTreeClustering
from kcx.methods.spheres.prim import spanning_tree

B = np.array([[0, 0], [0, 1], [1, 0], [10, 10], [10, 11], [11, 10.0]])


@given(st.integers(0, 999), st.integers(12, 200), st.integers(1, 9), st.integers(1, 10))
def test_cuts_and_curves_agree_with_single_linkage(seed, n, d, count):
    X = np.random.default_rng(seed).standard_t(3, (n, d))
    merges = linkage(X, "single", "cityblock")
    model = MaxTreeClustering(count, alpha=0.2).fit(X)
    assert adjusted_rand_score(model.labels_, fcluster(merges, count, "maxclust")) == 1
    np.testing.assert_allclose(model.lambda_curve_, 1 - 0.2 * merges[::-1, 2][:10], atol=1e-12)
    groups = [X[model.labels_ == label] for label in range(count)]
    assert model.je_curve_[count - 1] == pytest.approx(sum(len(g) * g.var(axis=0).sum() for g in groups))
    again = MaxTreeClustering(threshold=model.threshold_, alpha=0.2).fit(X)
    np.testing.assert_array_equal(again.labels_, model.labels_)


@pytest.mark.parametrize("kind", ["plain", "finer than single precision", "ties"])
def test_the_tree_is_exact(kind):
    random = np.random.default_rng(0)
    X = random.uniform(-1, 1, (2300, 5))
    if kind == "ties":
        X = (X * 2).round() / 2
    elif kind != "plain":
        X = X * 1e-9 + random.integers(-1, 2, (2300, 1))
    order, parents, lengths = spanning_tree(X)
    np.testing.assert_allclose(np.sort(lengths[1:]), linkage(X, "single", "cityblock")[:, 2], rtol=1e-12)
    np.testing.assert_allclose(np.abs(X[order] - X[parents]).sum(axis=1)[1:], lengths[1:], rtol=1e-12)


def test_memory_is_linear():
    X = np.random.default_rng(0).normal(size=(8000, 3))
    MaxTreeClustering().fit(X[:50])
    tracemalloc.start()
    MaxTreeClustering().fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12 * X.nbytes


@pytest.mark.parametrize("d", [1, 2, 30])
def test_the_automatic_count(d):
    random = np.random.default_rng(d)
    one = random.normal(size=(300, d))
    assert MaxTreeClustering().fit(one).n_clusters_ == 1
    assert MaxTreeClustering().fit(random.uniform(size=(300, d))).n_clusters_ == 1
    X = np.vstack([one, random.normal(15, 0.2, (60, d)), random.normal(-15, 0.6, (90, d)), np.full(d, -40)])
    np.testing.assert_array_equal(MaxTreeClustering().fit_predict(X), np.repeat([0, 1, 2], [300, 60, 91]))


@pytest.mark.parametrize(("scale", "shift"), [(1e-8, 0), (1e150, 0), (1, 1e9)])
@pytest.mark.parametrize("count", ["auto", 2])
def test_units_and_origin(count, scale, shift):
    model = MaxTreeClustering(count).fit(B * scale + shift)
    assert model.labels_.tolist() == [0, 0, 0, 1, 1, 1]
    assert model.lambda_curve_[0] == pytest.approx(1 - 19 / 22)
    assert model.predict(np.array([[-60, -60], [70, 70]]) * scale + shift).tolist() == [0, 1]


def test_zero_length_and_tied_edges():
    assert MaxTreeClustering(2).fit_predict([[0], [0], [3]]).tolist() == [0, 0, 1]
    assert MaxTreeClustering(2).fit_predict([[0], [1], [2], [3]]).tolist() == [0, 0, 0, 1]
    assert MaxTreeClustering(threshold=1).fit_predict([[0], [0], [3]]).tolist() == [0, 0, 1]


def test_impossible_counts_are_refused():
    with pytest.raises(ValueError, match="2 distinct rows"):
        MaxTreeClustering(3).fit([[0], [0], [5], [5]])
    with pytest.raises(ValueError, match=r"n_clusters=3 .* min_cluster_size=3"):
        MaxTreeClustering(3, min_cluster_size=3).fit(B)
