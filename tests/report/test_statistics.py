import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats as oracle

from kcx.report import statistics as stats


@given(st.integers(0, 1000), st.integers(3, 40))
def test_paired_comparison_is_scipys_t_test(seed, n):
    first, second = np.random.default_rng(seed).normal(size=(2, n))
    paired, expected = stats.compare(first.tolist(), second.tolist()), oracle.ttest_rel(first, second)
    assert min(paired.p_lower, paired.p_higher) == pytest.approx(expected.pvalue, rel=1e-3)
    assert paired.shift.interval == pytest.approx(tuple(expected.confidence_interval()), abs=1e-4)


def test_corrected_test_by_hand():
    # The variance is 1, so the squared error is 1/3 + n_test/n_train.
    assert stats.estimate([1.0, 2.0, 3.0], overlap=0.5).error == pytest.approx(math.sqrt(1 / 3 + 1 / 2))


def test_difference_is_welchs():
    first, second = [1.0, 4.0, 2.0, 8.0], [0.1, 0.5, 0.2, 0.3, 0.9]
    found = stats.difference(stats.estimate(first), stats.estimate(second))
    assert found.p_outside(0, 0) == pytest.approx(oracle.ttest_ind(first, second, equal_var=False).pvalue)


@pytest.mark.parametrize(("above", "below"), [(0, 6), (9, 2), (4, 4)])
def test_sign_test_is_the_binomial(above, below):
    assert stats.sign_test(above, below) == pytest.approx(oracle.binomtest(above, above + below).pvalue)


def test_holm_counts_unlisted_tests():
    assert stats.holm([0.02, 0.001], family=10) == pytest.approx([0.18, 0.01])


@pytest.mark.parametrize("unit", [1e-200, 1e-16, 1e200])
def test_units_do_not_change_a_comparison(unit):
    first, second = [1.0, 1.3, 1.1, 1.2], [1.5, 1.4, 1.6, 1.9]
    scaled = stats.compare([unit * v for v in first], [unit * v for v in second])
    assert scaled.p_lower == pytest.approx(stats.compare(first, second).p_lower)
