import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from proofbook.agents.round_comparison import noise

COUNTS = st.lists(st.integers(0, 9), min_size=2, max_size=6).map(lambda each: np.array(each, float))


@settings(max_examples=30)
@given(st.integers(1, 8), st.integers(2, 8), st.integers(0, 999))
def test_logarithms_take_the_more_cautious_of_students_test_and_welchs(first, second, seed):
    random = np.random.default_rng(seed)
    before, after = random.normal(5, 0.4, first), random.normal(4.8, 0.1, second)
    tests = [stats.ttest_ind(after, before, equal_var=equal) for equal in (True, first == 1)]
    expected = max(tests, key=lambda test: test.pvalue)
    found = noise.between_repeats(before, after, "logarithmic")
    assert (found.low, found.high, found.p) == pytest.approx(
        (*expected.confidence_interval(), expected.pvalue)
    )


@given(COUNTS, COUNTS)
def test_counts_take_the_permutation_test_whose_interval_is_what_it_does_not_reject(before, after):
    def p(shift):
        return stats.permutation_test(
            (before + shift, after), lambda a, b, axis: b.mean(axis) - a.mean(axis), vectorized=True
        ).pvalue

    found = noise.between_repeats(before, after, "count")
    assert found.p == pytest.approx(p(0))
    if np.isnan(found.low):
        assert p(-100) >= 0.05
    else:
        assert max(p(found.low - 1e-6), p(found.high + 1e-6)) < 0.05 <= min(p(found.low), p(found.high))


def test_past_ten_thousand_arrangements_the_seeded_test_is_near_the_exact_one():
    before, after = np.repeat([0.0, 1], [14, 6]), np.repeat([0.0, 1], [7, 13])
    found = noise.between_repeats(before, after, "rate")
    assert found.p == pytest.approx(stats.fisher_exact([[14, 6], [7, 13]]).pvalue, abs=0.01)


def test_the_interval_of_two_shares_is_newcombes_published_one():
    found = noise.between_shares(np.repeat([1.0, 0], [48, 32]), np.repeat([1.0, 0], [56, 14]))
    assert (found.low, found.high) == pytest.approx((0.0524, 0.3339), abs=1e-4)


def test_four_successes_a_side_do_not_show_that_a_rate_held():
    assert noise.between_repeats(np.ones(4), np.ones(4), "rate").low < -0.4


@pytest.mark.parametrize("sizes", [(1, 2), (2, 8), (5, 5)])
@pytest.mark.parametrize("kind", ["logarithmic", "count"])
def test_pure_noise_is_rarely_called_a_change(sizes, kind):
    random = np.random.default_rng(0)
    draw = (
        (lambda n: random.normal(4.5, 0.3, n))
        if kind == "logarithmic"
        else (lambda n: random.poisson(2, n) * 1.0)
    )
    called = [noise.between_repeats(*map(draw, sizes), kind).p < 0.05 for _ in range(300)]
    assert np.mean(called) < 0.09  # 5%, and three standard errors of this simulation


@pytest.mark.parametrize(("effect", "repeats", "tasks"), [(0.2, 394, 199), (0.5, 64, 34), (0.8, 26, 15)])
def test_the_sample_needed_is_that_of_the_published_power_tables(effect, repeats, tasks):
    needed = [
        noise.sample_needed(noise.Difference(effect, scatter=1, changed=changed), "logarithmic", 0.05)
        for changed in (None, 1)
    ]
    assert needed == [repeats, tasks]


def test_the_tasks_needed_give_the_exact_test_its_power():
    before, after = np.repeat([0.0, 1, 1], [54, 25, 421]), np.repeat([1.0, 0, 1], [54, 25, 421])
    tasks = noise.sample_needed(noise.across_tasks(before, after, "rate"), "rate", 0.05)
    gained, lost, _ = np.random.default_rng(0).multinomial(tasks, [0.108, 0.05, 0.842], 4000).T
    assert 0.78 < np.mean(2 * stats.binom.cdf(lost, gained + lost, 0.5) < 0.05) < 0.86


def test_the_repeats_needed_give_fishers_test_its_power():
    found = noise.between_shares(np.repeat([1.0, 0], [6, 4]), np.repeat([1.0, 0], [1, 9]))
    runs = noise.sample_needed(found, "rate", 0.05)
    tables = np.random.default_rng(0).binomial(runs, [0.6, 0.1], (200, 2))
    shown = [stats.fisher_exact([each, runs - each]).pvalue < 0.05 for each in tables]
    assert 0.75 < np.mean(shown) < 0.97
