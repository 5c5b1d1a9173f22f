"""The fuzzy estimators as users meet them: defaults, hard inputs and scikit-learn's interface."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits, load_iris, make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.estimator_checks import check_estimator

from kcx import GAFCM, HGAKFCM, FuzzyCMeans, FuzzySubspaceClustering, KernelFuzzyCMeans

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
every_estimator = pytest.mark.parametrize(
    "estimator", [FuzzyCMeans, KernelFuzzyCMeans, FuzzySubspaceClustering, GAFCM, HGAKFCM]
)

B = np.array([[0, 0], [0, 1], [1, 0], [10, 10], [10, 11], [11, 10]], dtype=float)
G = np.indices((5, 5)).reshape(2, -1).T + np.random.default_rng(0).normal(0, 0.1, (25, 2))


@every_estimator
@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_checks(estimator):
    quick = {"max_generations": 2, "population_size": 3} if issubclass(estimator, GAFCM) else {}
    # As for KMeans. `test_weights_are_repeats` checks the equivalence from fixed starts.
    reason = "the check shuffles the rows, so random starts differ and may end in other optima"
    check_estimator(
        estimator(**quick), expected_failed_checks={"check_sample_weight_equivalence_on_dense_data": reason}
    )


@pytest.mark.parametrize("estimator", [FuzzyCMeans, GAFCM])
def test_a_worked_case(estimator):
    model = estimator(2, m=2, tol=1e-8, random_state=0).fit(B)
    assert_allclose(model.cluster_centers_, [[0.332981] * 2, [10.332944] * 2], atol=1e-6)
    assert model.partition_coefficient_ == pytest.approx(0.995581, abs=1e-6)
    u = model.membership_
    assert model.partition_entropy_ == pytest.approx(-(u * np.log(u)).sum() / 6)
    assert model.xie_beni_ == pytest.approx(model.objective_ / (6 * 2 * 9.999963**2))


@every_estimator
@pytest.mark.filterwarnings("ignore:at m=5000")
def test_extreme_fuzzifiers(estimator):
    crisp = estimator(2, m=1.001, random_state=0).fit(B)
    assert_allclose(
        crisp.cluster_centers_, [[1 / 3] * 2, [31 / 3] * 2], atol=5e-3 if hasattr(crisp, "gamma") else 1e-9
    )
    vague = estimator(2, m=5000, random_state=0).fit(B)
    assert_allclose(vague.membership_.sum(axis=1), 1)
    assert np.isfinite(vague.cluster_centers_).all()


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (FuzzyCMeans(m=1), "m must be a number above 1"),
        (HGAKFCM(m=0.5), "m must be a number above 1"),
        (FuzzyCMeans(0), "n_clusters must be a whole number of at least 1"),
        (FuzzyCMeans(init="kmeans"), "init must be one of"),
        (FuzzyCMeans(3, init=B[:2]), r"init must have shape .* \(3, 2\)"),
        (FuzzyCMeans(init=[[0, np.nan]]), "init contains NaN"),
        (KernelFuzzyCMeans(gamma=0), "gamma must be a number above 0"),
        (FuzzySubspaceClustering(tau=1), "tau must be a number above 1"),
        (GAFCM(population_size=1), "population_size must be"),
    ],
)
def test_bad_parameters_are_named(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(B)


@every_estimator
@pytest.mark.parametrize(
    ("X", "moved"), [(B, B * 1e-8), (B, B * 1e150), (B, B * 1e300), (B, B * 1e-315), (G, G + 1e9)]
)
def test_units_and_origin_do_not_matter(estimator, X, moved):
    plain, other = (estimator(2, tol=1e-8, random_state=0).fit(rows) for rows in (X, moved))
    assert_allclose(other.membership_, plain.membership_, atol=1e-4)
    assert_array_equal(other.labels_, plain.labels_)


@every_estimator
def test_rows_on_centres_and_too_few_distinct_rows(estimator):
    X = [[0], [0], [5], [5]]
    model = estimator(2, random_state=0).fit(X)
    assert model.cluster_centers_.tolist() == [[0], [5]]
    assert model.membership_.tolist() == [[1, 0], [1, 0], [0, 1], [0, 1]]
    with pytest.raises(ValueError, match="has 2 distinct rows"):
        estimator(3).fit(X)


@every_estimator
def test_equal_rows_are_one_cluster(estimator):
    model = estimator().fit(np.full((5, 3), 7.0))
    assert model.cluster_centers_.tolist() == [[7, 7, 7]]
    assert (model.membership_ == 1).all()


def test_rare_distinct_rows_are_found_among_many():
    X = np.zeros((50_000, 1))
    X[[7, 40_000], 0] = 1, 2
    assert FuzzyCMeans(3, random_state=0).fit(X).cluster_centers_.ravel().tolist() == [0, 1, 2]


@every_estimator
@pytest.mark.filterwarnings("error")
def test_many_dimensions_do_not_collapse_by_default(estimator):
    X, y = load_digits(return_X_y=True)
    assert adjusted_rand_score(y, estimator(10, random_state=0).fit_predict(X)) > 0.5


def test_an_explicit_m_that_collapses_is_named():
    with pytest.warns(ConvergenceWarning, match="at m=2 some clusters have merged"):
        FuzzyCMeans(10, m=2, n_init=1, random_state=0).fit(load_digits().data)


def test_auto_m_is_halfway_to_the_bound():
    X = load_digits().data
    z = (X - X.mean(axis=0)) / np.linalg.norm(X - X.mean(axis=0), axis=1, keepdims=True)
    bound = 1 / (1 - 2 * np.linalg.norm(z, 2) ** 2 / len(z))
    assert FuzzyCMeans(10, n_init=1, random_state=0).fit(X).m_ == pytest.approx((1 + bound) / 2)
    assert FuzzyCMeans(3).fit(load_iris().data).m_ == 2


@every_estimator
def test_the_cluster_count_is_found(estimator):
    X, y = make_blobs(200, centers=[[0, 0], [9, 0], [0, 9], [9, 9], [20, 4]], random_state=0)
    assert adjusted_rand_score(y, estimator(random_state=0).fit_predict(X)) == 1


@pytest.mark.parametrize("estimator", [KernelFuzzyCMeans, HGAKFCM])
class TestKernel:
    def test_rows_out_of_reach_go_to_the_nearer_centre(self, estimator):
        model = estimator(2, random_state=0).fit(B)
        assert_array_equal(model.predict([[-60, -60], [70, 70]]), model.labels_[[0, 3]])

    def test_a_width_far_too_small_is_named(self, estimator):
        with pytest.warns(ConvergenceWarning, match=r"width is far too small \(gamma=1e\+06\)"):
            model = estimator(3, gamma=1e6, random_state=0).fit(np.arange(100.0)[:, None])
        assert np.isfinite(model.cluster_centers_).all()
        assert_allclose(model.membership_.sum(axis=1), 1)

    def test_outliers_take_no_centre(self, estimator):
        X, y = make_blobs(400, 4, centers=4, random_state=1)
        polluted = np.vstack([X, np.random.default_rng(0).normal(0, 200, (10, 4))])
        assert adjusted_rand_score(y, estimator(4, random_state=0).fit(polluted).predict(X)) == 1

    def test_small_distant_clusters_are_not_taken_for_outliers(self, estimator):
        X, y = make_blobs([500, 50, 50], centers=[[0, 0], [12, 0], [6, 11]], random_state=0)
        polluted = np.vstack([X, [[300, 0], [-200, 500], [0, -400]]])
        assert adjusted_rand_score(y, estimator(3, random_state=0).fit(polluted).predict(X)) == 1

    def test_the_width_follows_the_variance(self, estimator):
        model = estimator(2, gamma="variance", relative_width=0.5).fit(B)
        assert model.gamma_ == pytest.approx(2 / B.var(axis=0).sum())


def test_subspace_clusters_are_found_with_their_columns():
    rng, y = np.random.default_rng(0), np.arange(600) % 3
    X = rng.random((600, 15))
    for k in range(3):
        X[y == k, 3 * k : 3 * k + 3] = rng.normal(0.5, 0.03, (200, 3))
    model = FuzzySubspaceClustering(3, random_state=0).fit(X)
    assert adjusted_rand_score(y, model.labels_) > 0.9
    assert_array_equal(model.feature_weights_[model.labels_[:3]].argmax(axis=1) // 3, [0, 1, 2])


def test_the_genetic_search_holds_up_on_wide_data():
    X, y = make_blobs(300, 1500, centers=5, cluster_std=25, random_state=0)
    assert adjusted_rand_score(y, HGAKFCM(5, max_generations=5, random_state=0).fit_predict(X)) == 1


@every_estimator
def test_zero_weights_are_absent_rows(estimator):
    X, weights = G.copy(), np.ones(25)
    X[[2, 9, 20]], weights[[2, 9, 20]] = 1e6, 0
    weighted = estimator(3, random_state=0).fit(X, sample_weight=weights)
    absent = estimator(3, random_state=0).fit(X[weights > 0])
    assert_array_equal(weighted.membership_[weights > 0], absent.membership_)
    assert weighted.partition_coefficient_ == pytest.approx(absent.partition_coefficient_)
    assert weighted.xie_beni_ == pytest.approx(absent.xie_beni_)


@pytest.mark.parametrize("estimator", [FuzzyCMeans, KernelFuzzyCMeans, FuzzySubspaceClustering])
def test_weights_are_repeats(estimator):
    counts = np.arange(25) % 4
    weighted = estimator(init=G[[1, 23]]).fit(G, sample_weight=counts)
    repeated = estimator(init=G[[1, 23]]).fit(G.repeat(counts, axis=0))
    assert_allclose(weighted.cluster_centers_, repeated.cluster_centers_)
    assert weighted.objective_ == pytest.approx(repeated.objective_)


@pytest.mark.parametrize("unit", [1e-305, 1e308])
def test_the_weights_unit_does_not_matter(unit):
    model = FuzzyCMeans(2, random_state=0).fit(B, sample_weight=np.full(6, unit))
    assert_allclose(model.cluster_centers_, [[0.333] * 2, [10.333] * 2], atol=1e-3)


@every_estimator
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_missing_values_are_refused(estimator, bad):
    X = np.where(B == 11, bad, B)
    for call in (estimator(2).fit, estimator(2).fit(B).predict):
        with pytest.raises(ValueError, match=r"NaN|infinity"):
            call(X)


@every_estimator
def test_nothing_else_is_touched(estimator):
    X, start, state = B.copy(), B[[0, 3]], np.random.get_state()[1].copy()  # noqa: NPY002
    model = estimator(init=start).fit(X)
    assert_array_equal(model.predict_proba(X), model.membership_)
    assert_array_equal(model.predict_proba(X), model.membership_)
    assert_array_equal(X, B)
    assert_array_equal(start, B[[0, 3]])
    assert_array_equal(np.random.get_state()[1], state)  # noqa: NPY002


def test_a_run_cut_short_warns():
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        FuzzyCMeans(3, max_iter=2, random_state=0).fit(G)


def test_frames_pipelines_and_searches():
    iris = load_iris(as_frame=True)
    names = iris.target_names[iris.target]
    search = GridSearchCV(
        make_pipeline(MinMaxScaler().set_output(transform="pandas"), KernelFuzzyCMeans(random_state=0)),
        {"kernelfuzzycmeans__n_clusters": [2, 3, 8]},
        scoring="adjusted_rand_score",
        cv=KFold(3, shuffle=True, random_state=0),
    ).fit(iris.data, names)
    model = search.best_estimator_[-1]
    assert model.n_clusters_ == 3
    with pytest.raises(ValueError, match="feature names"):
        model.predict(iris.data.iloc[:, ::-1])


def test_memory_stays_near_that_of_the_data_and_the_memberships():
    X = make_blobs(100_000, 8, centers=8, random_state=0)[0]
    model = FuzzyCMeans(8, random_state=0).fit(X[:500])
    tracemalloc.start()
    model.fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes + model.membership_.nbytes
