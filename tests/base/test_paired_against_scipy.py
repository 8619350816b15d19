import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from proofbook.base.paired import holm, paired_test


def flips(gained, lost, same):
    return [0] * gained + [1] * lost + [1] * same, [1] * gained + [0] * lost + [1] * same


def by_scipy(differences, resamples=np.inf, **options):
    found = stats.permutation_test(
        (differences,), np.mean, permutation_type="samples", n_resamples=resamples, rng=5, **options
    )
    return found.pvalue


@settings(max_examples=40, deadline=None)
@given(st.integers(0, 60), st.integers(1, 60), st.integers(0, 300))
def test_mcnemar_is_the_exact_binomial_test_and_its_interval_agrees(gained, lost, same):
    found = paired_test(*flips(gained, lost, same))
    assert found.p == pytest.approx(stats.binomtest(gained, gained + lost).pvalue)
    assert (found.gained, found.lost) == (gained, lost)
    assert -1 <= found.low <= found.difference + 1e-9 <= found.high + 2e-9 <= 1 + 2e-9
    assert (found.p < 0.05) == (found.low > 0 or found.high < 0)


def test_with_every_case_changed_or_none_the_interval_is_clopper_and_pearsons():
    rose = stats.binomtest(14, 20).proportion_ci()
    assert paired_test(*flips(14, 6, 0)).low == pytest.approx(2 * rose.low - 1, abs=1e-6)
    unchanged, most = paired_test(*flips(0, 0, 50)), stats.binomtest(0, 50).proportion_ci().high
    assert (unchanged.p, unchanged.low, unchanged.high) == pytest.approx((1, -most, most))


@pytest.mark.parametrize(("rises", "falls", "n"), [(0.3, 0.1, 12), (0.05, 0.0, 20), (0.4, 0.4, 10)])
def test_the_interval_for_yes_or_no_covers_at_least_95_in_100(rises, falls, n):
    covered = 0
    for gained in range(n + 1):
        for lost in range(n + 1 - gained):
            counts = gained, lost, n - gained - lost
            before, after = flips(*counts)
            found, swapped = paired_test(before, after), paired_test(after, before)
            if min(found.p_worse(falls - rises), swapped.p_worse(rises - falls)) >= 0.025:
                covered += stats.multinomial.pmf(counts, n, [rises, falls, 1 - rises - falls])
    assert covered >= 0.95


@settings(max_examples=25, deadline=None)
@given(st.lists(st.integers(-9, 9), min_size=2, max_size=9), st.integers(0, 3))
def test_few_cases_get_the_exact_permutation_test_at_any_tolerance(tenths, tolerance):
    found = paired_test(np.full(len(tenths), 2), 2 + np.array(tenths) / 10)
    assert found.p == pytest.approx(by_scipy(tenths))
    shifted = np.array(tenths) + tolerance
    assert found.p_worse(tolerance / 10) == pytest.approx(by_scipy(shifted, alternative="less"))
    swapped = paired_test(2 + np.array(tenths) / 10, np.full(len(tenths), 2))
    assert swapped.p_worse(-tolerance / 10) == pytest.approx(by_scipy(shifted, alternative="greater"))


@pytest.mark.parametrize("n", [40, 600])
@pytest.mark.parametrize("shape", ["normal", "heavy", "sparse"])
def test_more_cases_agree_with_scipy_within_resampling_error(n, shape):
    random = np.random.default_rng(n)
    noise = {
        "normal": random.normal(size=n),
        "heavy": random.standard_cauchy(n),
        "sparse": random.integers(-3, 5, n) * (random.random(n) < 12 / n),
    }[shape]
    expected = by_scipy(noise, 4_000)
    error = 2 * math.sqrt(expected / 2 * (1 - expected / 2) * (1 / 4_000 + 1 / 10_000))
    assert paired_test(np.zeros(n), noise).p == pytest.approx(expected, abs=4 * error)


def test_very_many_cases_agree_with_the_t_test_whatever_their_order():
    before, after = np.random.default_rng(3).normal(size=(2, 100_000))
    found, expected = paired_test(before, after), stats.ttest_rel(after, before)
    assert found.p == pytest.approx(expected.pvalue, abs=0.03)
    assert (found.low, found.high) == pytest.approx(expected.confidence_interval(), abs=5e-4)
    assert paired_test(before[::-1], after[::-1]).p == found.p


def test_a_clear_difference_gets_a_p_that_survives_adjustment_and_is_never_under_the_exact_one():
    assert 2 / 2**45 <= paired_test(np.zeros(45), np.full(45, 2.0)).p < 1e-9


def test_lower_is_better_turns_gains_and_tolerances_round():
    found = paired_test(np.arange(10), np.arange(10) + 3, "lower")
    assert (found.difference, found.gained, found.lost) == (3, 0, 10)
    assert found.p_worse(2) < 0.001 < found.p_worse(3)
    swapped = paired_test(np.arange(10) + 3, np.arange(10), "lower")
    assert swapped.p_worse(-4) < 0.001 < swapped.p_worse(-3)


def test_missing_values_drop_their_pair_and_too_few_cases_have_no_interval():
    found = paired_test([1, np.nan, 3, 4], [2, 5, np.inf, 8])
    assert (found.n, found.before, found.after, found.p) == (2, 2.5, 5, 0.5)
    empty = paired_test([], [])
    assert np.isnan([found.low, found.high, empty.p, empty.low, empty.p_worse()]).all()


def test_holm_steps_down_and_passes_over_what_was_not_tested():
    assert holm([0.01, 0.04, np.nan, 0.03, 0.005]) == pytest.approx(
        [0.03, 0.06, np.nan, 0.06, 0.02], nan_ok=True
    )
    assert holm([0.01, 0.3], tests=6) == pytest.approx([0.06, 1])
    assert holm([]).size == 0
