import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from proofbook.agents.round_comparison import noise


@given(st.integers(1, 8), st.integers(2, 8), st.integers(0, 999))
def test_intervals_are_the_more_cautious_of_students_and_welchs(first, second, seed):
    random = np.random.default_rng(seed)
    before, after = random.normal(100, 20, first), random.normal(80, 5, second)
    tests = [stats.ttest_ind(after, before, equal_var=equal) for equal in (True, first == 1)]
    expected = max(tests, key=lambda test: test.pvalue)
    found = noise.difference_of_means(before, after)
    assert (found.low, found.high, found.p) == pytest.approx(
        (*expected.confidence_interval(), expected.pvalue)
    )


@pytest.mark.parametrize("sizes", [(1, 1), (1, 2), (2, 2), (3, 3), (2, 8), (10, 10)])
@pytest.mark.parametrize(
    "draw", [lambda r, n: r.lognormal(4.5, 0.3, n), lambda r, n: r.poisson(1.0, n) * 1.0]
)
def test_pure_noise_is_rarely_called_a_change(sizes, draw):
    random = np.random.default_rng(0)
    called = [
        noise.difference_of_means(*(draw(random, size) for size in sizes)).beyond_noise for _ in range(1000)
    ]
    assert np.mean(called) < 0.075  # 5%, and 3.6 standard errors of this simulation


def test_a_threshold_from_one_repeat_calls_noise_a_change_half_the_time():
    before, after, first, repeat = np.random.default_rng(0).normal(100, 20, (4, 2000))
    assert np.mean(abs(after - before) > abs(repeat - first)) == pytest.approx(0.5, abs=0.04)
    runs = zip(before[:, None], np.column_stack([after, repeat]), strict=True)
    assert np.mean([noise.difference_of_means(*each).beyond_noise for each in runs]) == pytest.approx(
        0.05, abs=0.02
    )


@pytest.mark.parametrize(("repeats", "beyond"), [(2, False), (3, False), (4, True)])
def test_equal_repeats_go_to_a_permutation_test(repeats, beyond):
    before, after = np.full(repeats, 0.3), np.full(repeats, 0.1)
    found = noise.difference_of_means(before, after)
    expected = stats.permutation_test((before, after), lambda a, b: a.mean() - b.mean())
    assert (found.p, found.beyond_noise) == (pytest.approx(expected.pvalue), beyond)


@pytest.mark.parametrize("effect", [0.2, 0.5, 1, 2])
def test_repeats_needed_give_four_chances_in_five_by_the_noncentral_t(effect):
    def power(runs):
        return stats.nct.sf(stats.t.ppf(0.975, 2 * runs - 2), 2 * runs - 2, effect * (runs / 2) ** 0.5)

    needed = noise.repeats_for_means(10 * effect, 10)
    assert power(needed - 1) < 0.8 <= power(needed)


def test_repeats_needed_for_rates_give_fishers_test_its_power():
    runs = noise.repeats_for_rates(0.6, 0.1)
    tables = np.random.default_rng(0).binomial(runs, [0.6, 0.1], (300, 2))
    found = [noise.difference_of_rates(old, runs, new, runs).beyond_noise for old, new in tables]
    assert 0.75 < np.mean(found) < 0.93
