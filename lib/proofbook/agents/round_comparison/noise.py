"""One test for each kind of measure, fixed before any value is seen, and the sample that it would need.

Values arrive on the scale of their test, so time and tokens are logarithms here.
"""

import math
import warnings
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, count
from typing import Any

import numpy as np

from proofbook.agents.round_comparison.kinds import Kind
from proofbook.base.paired import ALPHA, differences, paired_test
from proofbook.base.stats import unpaired_difference, wilson

POWER = 0.8

_ARRANGEMENTS = 10_000
_VALUES_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Difference:
    """After less before, with its 95% interval and two-sided p. What the sample cannot give is NaN.

    `scatter` is the standard deviation of a repeat, or of a task's change. `changed` is the share of tasks
    that changed at all, and `None` for repeats, which are not paired.
    """

    value: float
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan
    scatter: float = math.nan
    changed: float | None = None


def across_tasks(before: np.ndarray, after: np.ndarray, kind: Kind) -> Difference:
    """Of the same tasks in both rounds: the paired permutation test, or the paired t-test of logarithms."""
    from scipy import stats

    changes = differences(before, after)
    if len(changes) < 2:
        return Difference(float(changes.mean()))
    if kind == "logarithmic":
        low, high, p = _t_test(stats.ttest_1samp, changes, 0)
    else:
        test = paired_test(before, after, yes_or_no=None if kind == "rate" else False)
        low, high, p = test.low, test.high, test.p
    return Difference(float(changes.mean()), low, high, p, changes.std(ddof=1), float(np.mean(changes != 0)))


def between_repeats(before: np.ndarray, after: np.ndarray, kind: Kind) -> Difference:
    """Of one set's runs: a permutation test, or a t-test of logarithms. One run a side gives neither."""
    from scipy import stats

    # Equal values are then exactly 0, and so is their scatter.
    old, new = np.sort(before - before[0]), np.sort(after - before[0])
    value, freedom = float(new.mean() - old.mean()), len(old) + len(new) - 2
    if not freedom:
        return Difference(value)
    if kind == "logarithmic":
        # Student's test is misled by unequal scatter, and Welch's by two runs that happen to agree.
        variants = (True, False) if min(len(old), len(new)) > 1 else (True,)
        tests = [_t_test(stats.ttest_ind, new, old, equal_var=equal) for equal in variants]
        low, high, p = max(tests, key=lambda test: (test[2], test[1]))
    else:
        low, high, p = _permutation_test(old, new)
    if kind == "rate" and np.isin([*before, *after], [0, 1]).all():
        low, high = _newcombe(before, after)
    return Difference(value, low, high, p, math.sqrt((old.var() * len(old) + new.var() * len(new)) / freedom))


def between_shares(before: np.ndarray, after: np.ndarray) -> Difference:
    """Of yes-or-no values that are not paired, by Fisher's exact test."""
    from scipy import stats

    p = stats.fisher_exact([[side.sum(), len(side) - side.sum()] for side in (before, after)]).pvalue
    scatter = float(np.concatenate([before, after]).std())
    return Difference(float(after.mean() - before.mean()), *_newcombe(before, after), float(p), scatter)


def sample_needed(found: Difference, kind: Kind, alpha: float) -> int | None:
    """The tasks, or runs a side, that would show a true change of this size four times in five."""
    from scipy import stats

    if math.isnan(found.scatter) or abs(found.value) <= 1e-6 * found.scatter:
        return None
    groups = 2 if found.changed is None else 1
    effect = abs(found.value) / max(found.scatter, abs(found.value) / 20) / math.sqrt(groups)

    def has_power(n: int) -> bool:
        freedom = groups * (n - 1)
        return bool(stats.nct.sf(stats.t.isf(alpha / 2, freedom), freedom, effect * math.sqrt(n)) >= POWER)

    by_normal = int(((stats.norm.isf(alpha / 2) + stats.norm.ppf(POWER)) / effect) ** 2)
    needed = bisect_left(range(by_normal + 30), True, lo=max(by_normal, 2), key=has_power)
    if kind == "logarithmic":
        return needed
    if kind == "rate":
        needed += math.ceil(2 / abs(found.value))  # The continuity correction of an exact test.
    # However clear the change, a permutation test needs enough arrangements to give so small a p.
    if found.changed is None:
        return max(needed, next(n for n in count(2) if math.comb(2 * n, n) > 2 / alpha))
    return max(needed, math.ceil((math.floor(math.log2(2 / alpha)) + 1) / found.changed))


def _t_test(test: Any, *samples: Any, **options: Any) -> tuple[float, float, float]:
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # About repeats that are equal.
        result = test(*samples, **options)
        low, high = result.confidence_interval()
    return (0.0, 0.0, 1.0) if math.isnan(result.pvalue) else (float(low), float(high), float(result.pvalue))


def _permutation_test(before: np.ndarray, after: np.ndarray) -> tuple[float, float, float]:
    """Exact up to 10,000 arrangements, and seeded past that. scipy's gives no interval, and refuses a lone run.

    An arrangement swaps some runs between the rounds. It gives a difference as high as the one seen just when
    the swapped runs' own mean difference is at most 0, so the quantiles of that are also the interval.
    """
    values, size = np.concatenate([before, after]), len(before)
    sums, swapped = np.concatenate(
        [(values[each].sum(1), (each >= size).sum(1)) for each in _arrangements(size, len(values))], axis=1
    )
    shifts = np.sort((sums - before.sum())[swapped > 0] / swapped[swapped > 0])
    rounding, total = 1e-12 * np.abs(values).max(), len(sums)
    fewer = min(np.sum(shifts <= rounding), np.sum(shifts >= -rounding))
    unswapped = total - len(shifts)
    p = min(1.0, 2 * float(fewer + unswapped) / total)
    if (rank := math.ceil(total * ALPHA / 2) - unswapped) < 1:
        return math.nan, math.nan, p
    return float(shifts[rank - 1]), float(shifts[-rank]), p


def _arrangements(size: int, runs: int) -> Iterator[np.ndarray]:
    """Batches with a row for each choice of the runs that count as earlier. The first is the true one."""
    if runs <= _ARRANGEMENTS and math.comb(runs, size) <= min(_ARRANGEMENTS, _VALUES_AT_ONCE // size):
        yield np.array(list(combinations(range(runs), size)))
        return
    yield np.arange(size)[None]
    random, batch = np.random.default_rng(0), max(1, _VALUES_AT_ONCE // runs)
    for start in range(1, _ARRANGEMENTS, batch):
        rows = min(batch, _ARRANGEMENTS - start)
        yield random.permuted(np.tile(np.arange(runs), (rows, 1)), axis=1)[:, :size]


def _newcombe(before: np.ndarray, after: np.ndarray) -> tuple[float, float]:
    """The interval of a difference of two shares, from each one's Wilson interval."""
    _, low, high = unpaired_difference(*(wilson(side.sum(), len(side))._asdict() for side in (before, after)))
    return low, high
