import numpy as np
import pytest
from scipy import stats

from proofbook.runs.index.choice import choose


def test_the_best_of_equals_flatters_itself_and_its_cross_validated_worth_does_not():
    random = np.random.default_rng(0)
    found = [choose(random.normal(size=(20, 30)), "higher", False) for _ in range(30)]
    assert stats.ttest_1samp([each.best for each in found], 0).pvalue < 1e-10
    assert stats.ttest_1samp([each.cross_validated for each in found], 0).pvalue > 0.01
    assert sum(each.low <= 0 <= each.high for each in found) >= 26
    assert sum(len(each.rivals) == 19 for each in found) >= 26


@pytest.mark.parametrize(("runs", "cases"), [(5, 100), (40, 100), (3, 20_000)])
@pytest.mark.parametrize(("better", "sign"), [("higher", 1), ("lower", -1)])
def test_a_planted_run_is_found_and_is_worth_its_own_mean(runs, cases, better, sign):
    values = np.random.default_rng(1).normal(size=(runs, cases))
    values[2] += sign * 2
    found, expected = choose(values, better, False), stats.ttest_1samp(values[2], 0).confidence_interval()
    assert (found.best_run, found.rivals) == (2, [])
    assert found.best == pytest.approx(found.cross_validated) == values[2].mean()
    assert (found.low, found.high) == pytest.approx(expected, abs=0.15 * (expected.high - expected.low))


def test_rivals_are_judged_over_all_pairs():
    """Eight gained and none lost has p = 1/128, which survives 3 tests and not the 10 pairs of 5 runs."""
    best, worse = [1.0] * 20, [0.0] * 8 + [1.0] * 12
    assert choose(np.array([best, *[worse] * 2]), "higher", True).rivals == []
    assert choose(np.array([best, *[worse] * 4]), "higher", True).rivals == [1, 2, 3, 4]


def test_the_order_of_level_runs_makes_no_difference_to_the_worth():
    values = (np.random.default_rng(2).random((8, 20)) < 0.2).astype(float)
    assert choose(values, "higher", True)[3:] == pytest.approx(choose(values[::-1], "higher", True)[3:])


def test_a_perfect_score_still_has_an_interval_and_a_few_cases_have_no_worth():
    found = choose(np.array([[1.0] * 20, [0.0] * 20]), "higher", True)
    assert found.low == pytest.approx(stats.binomtest(20, 20).proportion_ci(method="wilson").low)
    assert np.isnan(choose(np.eye(3), "higher", True).cross_validated)
