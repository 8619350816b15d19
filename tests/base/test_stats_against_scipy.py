import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from proofbook.base.stats import t_interval, wilson


@given(st.integers(0, 500), st.integers(1, 500))
def test_wilson(hits, misses):
    for each in (hits, hits + misses):
        expected = stats.binomtest(each, hits + misses).proportion_ci(method="wilson")
        assert wilson(each, hits + misses)[1:] == pytest.approx(expected, abs=1e-12)


@given(st.lists(st.integers(-1000, 1000), min_size=2, unique=True))
def test_student(sample):
    expected = stats.ttest_1samp(sample, 0).confidence_interval()
    assert t_interval(sample)[1:] == pytest.approx(expected, abs=1e-9)
