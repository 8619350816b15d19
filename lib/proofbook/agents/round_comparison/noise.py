"""Whether two samples differ by more than their own scatter, and how many repeats it would take to know."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from scipy.special import stdtr, stdtrit

from proofbook.base.stats import Z_95, t_quantile

ALPHA = 0.05
POWER = 0.8

# With no scatter at all, four runs a side are the fewest that an exact test can tell apart: p = 2 / 70.
_REPEATS_WITHOUT_SCATTER = 4
_Z_POWER = NormalDist().inv_cdf(POWER)


@dataclass(frozen=True)
class Difference:
    """After less before. An exact test gives a `p` without an interval, and single runs give neither."""

    value: float
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan

    @property
    def beyond_noise(self) -> bool:
        return self.p < ALPHA


def scatter(samples: list[np.ndarray]) -> float:
    """The pooled standard deviation of repeats about their own means. NaN when nothing was repeated."""
    repeated = [sample for sample in samples if len(sample) > 1]
    if not repeated:
        return math.nan
    squares = sum(_variance(sample) * (len(sample) - 1) for sample in repeated)
    return math.sqrt(squares / sum(len(sample) - 1 for sample in repeated))


def _variance(sample: np.ndarray) -> float:
    """Exactly 0 for equal values, whose mean need not equal them in floating point."""
    return float((sample - sample[0]).var(ddof=1))


def difference_of_means(before: np.ndarray, after: np.ndarray) -> Difference:
    """The more cautious of Student's test and Welch's.

    Student's is misled by unequal scatter. Welch's is misled by two runs that happen to agree:
    against eight, it calls pure noise a change about one time in ten.
    """
    value, spread = float(np.mean(after - before[0]) - np.mean(before - before[0])), scatter([before, after])
    sizes = len(before), len(after)
    if math.isnan(spread):
        return Difference(value)
    if spread == 0:
        # Equal repeats give an interval of no width. Instead: how often would a shuffle split them so?
        return Difference(value, p=min(1.0, 2 / math.comb(sum(sizes), sizes[0])) if value else 1.0)
    tests = [_t_test(value, spread * math.sqrt(1 / sizes[0] + 1 / sizes[1]), sum(sizes) - 2)]
    if min(sizes) > 1:
        shares = [_variance(side) / len(side) for side in (before, after)]
        freedom = sum(shares) ** 2 / sum(
            each**2 / (size - 1) for each, size in zip(shares, sizes, strict=True)
        )
        tests.append(_t_test(value, math.sqrt(sum(shares)), freedom))
    return max(tests, key=lambda test: (test.p, test.high))


def _t_test(value: float, error: float, freedom: float) -> Difference:
    half = t_quantile(freedom) * error
    return Difference(value, value - half, value + half, 2 * float(stdtr(freedom, -abs(value) / error)))


def repeats_for_means(difference: float, spread: float) -> int | None:
    """Runs a side that would show a true difference of this size four times in five."""
    if difference == 0 or math.isnan(spread):
        return None
    if spread == 0:
        return _REPEATS_WITHOUT_SCATTER
    ratio = 2 * (spread / difference) ** 2
    # The normal approximation is a lower bound, within a few runs of the answer.
    least = max(2, math.floor(ratio * (Z_95 + _Z_POWER) ** 2))
    enough = (
        runs
        for runs in range(least, least + 10)
        if runs >= ratio * (t_quantile(2.0 * runs - 2) + stdtrit(2.0 * runs - 2, POWER)) ** 2
    )
    return next(enough, least)


def difference_of_rates(hits_before: int, before: int, hits_after: int, after: int) -> Difference:
    """By Fisher's exact test, two-sided."""
    from scipy.stats import fisher_exact  # Half a second, which `grounding` should not pay.

    p = fisher_exact([[hits_before, before - hits_before], [hits_after, after - hits_after]]).pvalue
    return Difference(hits_after / after - hits_before / before, p=float(p))


def repeats_for_rates(before: float, after: float) -> int | None:
    """The same for two rates, by Fleiss's formula with its continuity correction."""
    if (gap := abs(after - before)) == 0:
        return None
    mean = (before + after) / 2
    apart = math.sqrt(before * (1 - before) + after * (1 - after))
    plain = (Z_95 * math.sqrt(2 * mean * (1 - mean)) + _Z_POWER * apart) ** 2 / gap**2
    return math.ceil(plain / 4 * (1 + math.sqrt(1 + 4 / (plain * gap))) ** 2)
