from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_info, threadpool_limits

from kcx.methods.core import elementary
from kcx.methods.core.checks import check_distinct_rows, check_number
from kcx.methods.core.distances import gaussian_kernel, squared_distances
from kcx.methods.core.frame import Frame
from kcx.methods.core.threads import one_blas_thread, thread_count, thread_map


@pytest.mark.parametrize(
    ("name", "points"),
    [
        ("exp", np.linspace(-707, 709, 5001)),
        ("expm1", np.concatenate([-np.geomspace(1e-300, 900, 2001), np.geomspace(1e-300, 700, 2001)])),
        ("log", np.concatenate([np.geomspace(1e-307, 1e308, 5001), np.linspace(0.5, 2, 2001)])),
    ],
)
def test_elementary_functions_match_numpy(name, points):
    assert_allclose([getattr(elementary, name)(x) for x in points], getattr(np, name)(points), rtol=2e-15)


def test_exp_underflows_to_zero():
    assert [elementary.exp(x) for x in (0.0, -800.0, -np.inf)] == [1.0, 0.0, 0.0]


@pytest.mark.parametrize("n_columns", [1, 5, 60])
@pytest.mark.parametrize("origin", [0, 1e8])
def test_distances_match_scipy_even_far_from_the_origin(n_columns, origin):
    B = np.random.default_rng(0).normal(size=(600, n_columns)) + origin
    expected = cdist(B[:7], B, "sqeuclidean")
    assert_allclose(squared_distances(B[:7], B), expected, rtol=1e-11)
    assert_allclose(gaussian_kernel(B[:7], B, 0.1), np.exp(-0.1 * expected), rtol=1e-10)


@pytest.mark.parametrize("scale", [1e-150, 1, 1e300])
def test_frame_holds_rows_in_the_unit_box_and_returns_them(scale):
    X = np.random.default_rng(0).normal(size=(20, 3)) * scale
    frame = Frame.around(X)
    assert 0.5 <= np.abs(frame.enter(X)).max() <= 1
    assert_allclose(frame.leave(frame.enter(X)), X, rtol=1e-12)


def test_threads_follow_the_blas_limit_and_do_not_nest():
    with threadpool_limits(1):
        assert thread_count() == 1
    with threadpool_limits(2):
        assert thread_map(lambda item: (item, thread_count()), range(4)) == [(0, 1), (1, 1), (2, 1), (3, 1)]


@pytest.mark.parametrize("value", [1, np.nan, np.inf, True, "big", None, [2]])
def test_a_bad_number_is_refused_with_its_range(value):
    with pytest.raises(ValueError, match="m must be a number above 1"):
        check_number("m", value, above=1, also=["auto"])


def test_too_few_distinct_rows_are_counted():
    with pytest.raises(ValueError, match="has 2 distinct rows"):
        check_distinct_rows("n_clusters", 3, np.array([[0.0], [-0.0], [5], [5]]))


def test_overlapping_holds_give_blas_its_threads_back():
    with threadpool_limits(2):
        before = threadpool_info()
        with ThreadPoolExecutor(1) as other:
            with one_blas_thread:
                other.submit(one_blas_thread.__enter__).result()
            assert {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"} == {1}
            assert thread_count() == 2
            other.submit(one_blas_thread.__exit__).result()
        assert threadpool_info() == before
