import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.cluster import DBSCAN, KMeans
from sklearn.datasets import make_blobs
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import StandardScaler

from kcx import FuzzyCMeans
from kcx.common.errors import InputError
from kcx.data.dataset import Dataset
from kcx.tasks.clustering.run import run
from kcx.tasks.clustering.scores import agreement, silhouette
from kcx.tasks.trial import Trial

X, Y = make_blobs(120, centers=[[0, 0], [10, 0], [0, 10], [10, 10]], random_state=0)


def outcome(estimator, labelled=True, clusters=None, **params):
    target = pd.Series(Y.astype(str), dtype="category") if labelled else None
    dataset = Dataset("blobs", pd.DataFrame(X, columns=["a", "b"]), target, "user")
    return run(Trial(dataset, estimator, params, {"scaling": "none", "clusters": clusters}, "clean", 0))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=1, max_size=40))
def test_scores_agree_with_scikit_learn(pairs):
    classes, clusters = (pd.factorize(labels)[0] for labels in np.array(pairs).T)
    scores = agreement(classes, clusters)
    (_, cluster_only), (class_only, both) = metrics.pair_confusion_matrix(classes, clusters)
    expected = {
        "ari": metrics.adjusted_rand_score(classes, clusters),
        "nmi": metrics.normalized_mutual_info_score(classes, clusters),
        "rand": metrics.rand_score(classes, clusters),
        "fowlkes_mallows": metrics.fowlkes_mallows_score(classes, clusters),
        "jaccard": both / either if (either := both + cluster_only + class_only) else 1.0,
    }
    assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=1e-12)


def test_accuracy_matches_one_to_one_and_purity_does_not():
    scores = agreement(np.array([0] * 8 + [1] * 2), np.array([0, 0, 0, 0, 1, 1, 1, 1, 1, 1]))
    assert [scores[name] for name in ("accuracy", "error_rate", "purity")] == [0.6, 0.4, 0.8]


def test_the_silhouette_agrees_with_scikit_learn():
    clusters = np.r_[4, Y[1:]]
    assert silhouette(X, clusters) == pytest.approx(metrics.silhouette_score(X, clusters))


@pytest.mark.parametrize("estimator", [FuzzyCMeans, KMeans, GaussianMixture])
def test_the_count_comes_from_the_classes(estimator):
    found = outcome(estimator).metrics
    assert (found["clusters"], found["accuracy"], found["largest_share"]) == (4, 1, 0.25)
    assert found["sse"] == pytest.approx(KMeans(4, random_state=0).fit(X).inertia_)


def test_a_methods_count_beats_the_option_which_beats_the_classes():
    assert outcome(KMeans, clusters=3).metrics["clusters"] == 3
    assert outcome(KMeans, clusters=3, n_clusters=2).metrics["clusters"] == 2


def test_without_classes_the_count_is_found_and_the_scores_are_internal():
    found = outcome(KMeans, labelled=False).metrics
    assert found["clusters"] == 4
    assert found["silhouette"] == pytest.approx(metrics.silhouette_score(X, Y))
    assert "accuracy" not in found


def test_the_common_objective_is_that_of_fuzzy_c_means():
    result = outcome(FuzzyCMeans, m=2)
    assert result.metrics["common_objective"] == pytest.approx(result.metrics["objective"])
    assert result.traces["objective"][-1] == result.metrics["objective"]


def test_noise_labels_count_as_one_cluster():
    found = outcome(DBSCAN, labelled=False, eps=1e-6).metrics
    assert found["largest_share"] == 1
    assert "silhouette" not in found


def test_an_estimator_of_another_kind_is_refused():
    with pytest.raises(InputError, match="StandardScaler is not a clusterer"):
        outcome(StandardScaler)
