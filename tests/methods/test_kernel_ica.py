import tracemalloc

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.decomposition import FastICA, KernelPCA
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_limits

from kcx import KernelICA
from kcx.methods.ensemble.fastica import unmixing_matrix
from kcx.methods.ensemble.whitening import whiten


def mixture(rows, mixing=((1, 0.5), (0.6, 1))):
    random = np.random.default_rng(0)
    sources = np.c_[random.uniform(-2, 2, rows), random.laplace(size=rows)]
    return sources, sources @ np.array(mixing)


def recovered(sources, found):
    return np.abs(np.corrcoef(sources.T, found.T)[:2, 2:]).max(axis=1).min()


@pytest.mark.parametrize("rows", [60, 400, 3000])
def test_components_are_white_and_transform_repeats_them(rows):
    X = np.random.default_rng(0).uniform(size=(rows, 3))
    model = KernelICA(7, gamma=0.7, random_state=0)
    found = model.fit_transform(X)
    np.testing.assert_allclose(found.mean(axis=0), 0, atol=1e-9)
    np.testing.assert_allclose(found.T @ found / rows, np.eye(7), atol=1e-9)
    np.testing.assert_allclose(model.transform(X), found, atol=1e-7)


@pytest.mark.parametrize("rows", [50, 400])
def test_whitening_of_new_rows_is_kernel_pca(rows):
    X, new = np.split(np.random.default_rng(0).uniform(size=(rows + 20, 3)), [rows])
    peer = KernelPCA(4, kernel="rbf", gamma=0.5, eigen_solver="dense").fit(X)
    expected = peer.transform(new) / peer.transform(X).std(axis=0)
    np.testing.assert_allclose(np.abs(whiten(X, X, 0.5, 4)[0](new)), np.abs(expected), atol=1e-6)


def test_nystroem_finds_the_exact_subspace():
    X = np.random.default_rng(0).uniform(size=(800, 4))
    exact, approximate = (KernelICA(4, gamma=0.5, n_landmarks=n).fit_transform(X) for n in (800, 100))
    assert np.linalg.svd(exact.T @ approximate / len(X))[1].min() > 0.999


def test_deflation_matches_scikit_learn():
    random = np.random.default_rng(0)
    whitened = np.linalg.qr(random.laplace(size=(1500, 4)) @ random.normal(size=(4, 4)))[0] * np.sqrt(1500)
    # Orthonormal starts near the answer: the peer does not project a start before its first step.
    settings = {"algorithm": "deflation", "whiten": False, "fun": "exp", "tol": 1e-13}
    expected = FastICA(**settings, random_state=0).fit(whitened).components_
    found, _ = unmixing_matrix(whitened, expected + 0.1 * random.normal(size=(4, 4)), 200, 1e-13)
    np.testing.assert_allclose(np.abs(found @ expected.T), np.eye(4), atol=1e-5)


@pytest.mark.parametrize("rows", [600, 4000])
@pytest.mark.parametrize("mixing", [((1, 0.5), (0.6, 1)), ((1, 0.9), (0.9, 1)), ((100, 1), (-50, 3))])
def test_a_known_mixture_is_separated(rows, mixing):
    sources, X = mixture(rows, mixing)
    assert recovered(sources, KernelICA(random_state=0).fit_transform(X)) > 0.98


@pytest.mark.parametrize("place", [0, 2])
@pytest.mark.parametrize("n_components", ["auto", 2])
def test_a_constant_column_does_not_hide_a_source(place, n_components):
    sources, X = mixture(600)
    found = KernelICA(n_components, random_state=0).fit_transform(np.insert(X, place, 0.1, axis=1))
    assert recovered(sources, found) > 0.95


@pytest.mark.parametrize("change", [lambda X: X * 1e-8, lambda X: X * 1e150, lambda X: X + 1e9])
def test_units_and_origin_do_not_matter(change):
    X = mixture(200)[1]
    expected = KernelICA(random_state=0).fit_transform(X)
    np.testing.assert_allclose(
        KernelICA(random_state=0).fit(change(X)).transform(change(X)), expected, atol=1e-4
    )


def test_columns_in_very_different_units_stay_white():
    found = (model := KernelICA(random_state=0)).fit(X := load_wine().data).transform(X)
    np.testing.assert_allclose(found.T @ found / len(X), np.eye(model.n_components_), atol=1e-4)


def test_components_are_capped_by_rank():
    assert (
        KernelICA("columns", gamma=0.1).fit(np.random.default_rng(0).uniform(size=(5, 9))).n_components_ == 4
    )
    assert KernelICA(3).fit([[0], [0], [5], [5]]).n_components_ == 1
    with pytest.raises(ValueError, match="2 distinct rows, but the data has 1"):
        KernelICA().fit([[5], [5]])


def test_a_rare_row_among_many_repeats_is_a_landmark():
    X = np.r_[np.zeros((5000, 1)), [[1.0]]]
    assert KernelICA(random_state=0).fit_transform(X).std() == pytest.approx(1)


def test_widths_that_cannot_work_are_named():
    X = np.arange(100.0)[:, None]
    with pytest.warns(UserWarning, match="gamma is too large"):
        model = KernelICA(2, gamma=1e6).fit(X)
    assert np.isfinite(model.transform(X + 0.5)).all()
    with pytest.raises(ValueError, match="gamma is too small"):
        KernelICA(gamma=1e-30).fit(X)


def test_many_rows_need_no_square_matrix_and_ignore_the_thread_count():
    sources, X = mixture(100_000)
    with threadpool_limits(1):
        expected = KernelICA(random_state=0).fit_transform(X)
    with threadpool_limits(2):
        tracemalloc.start()
        found = KernelICA(random_state=0).fit_transform(X)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 50e6
    assert recovered(sources, found) > 0.99
    np.testing.assert_array_equal(found, expected)


def test_scikit_learn_checks():
    check_estimator(KernelICA(), on_skip=None)


def test_many_sources_are_separated():
    random = np.random.default_rng(0)
    sources = random.uniform(-1, 1, (8000, 30))
    found = KernelICA(random_state=0).fit_transform(sources @ np.linalg.qr(random.normal(size=(30, 30)))[0])
    assert np.abs(np.corrcoef(sources.T, found.T)[:30, 30:]).max(axis=1).min() > 0.98
