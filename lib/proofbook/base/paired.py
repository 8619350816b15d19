"""The paired test behind every "did it get better?", and Holm's adjustment for asking more than once."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, betainc, betaincinv, ndtr

from proofbook.base.findings import Direction

ALPHA = 0.05

_RESAMPLES = 9_999
_ENUMERATED = 14  # Up to this many cases, every arrangement of signs is counted.
_RESAMPLED = 256  # Past this many, the less extreme differences are summed by the central limit theorem.
_SHARES = (np.arange(512) + 0.5) / 512  # The midpoint rule over a distribution's quantiles.

# Given a size, the one-sided p against "the true mean difference is at most this size".
Tail = Callable[[float], float]


@dataclass(frozen=True)
class PairedTest:
    """How the same cases changed. `difference` is after less before, and `gained` counts those that improved.

    `p` is two-sided, and is under 0.05 just when the 95% interval from `low` to `high` leaves out 0.
    With too few cases for any p to be that small, a permutation test's interval has NaN ends.
    """

    n: int
    before: float
    after: float
    gained: int
    lost: int
    better: Direction
    _rise: Tail = field(repr=False)
    _fall: Tail = field(repr=False)
    _reach: float = field(repr=False)

    @property
    def difference(self) -> float:
        return self.after - self.before

    @cached_property
    def p(self) -> float:
        return min(1.0, 2 * min(self._rise(0), self._fall(0))) if self.n else math.nan

    @cached_property
    def low(self) -> float:
        return _lower_limit(self._rise, self._reach)

    @cached_property
    def high(self) -> float:
        return 0.0 - _lower_limit(self._fall, self._reach)

    def p_worse(self, tolerance: float = 0) -> float:
        """One-sided, and small when it got worse by more than `tolerance`."""
        return (self._fall if self.better == "higher" else self._rise)(tolerance)


def paired_test(
    before: ArrayLike, after: ArrayLike, better: Direction = "higher", *, yes_or_no: bool | None = None
) -> PairedTest:
    """Exact McNemar for yes-or-no values, and otherwise a seeded permutation test of the mean difference.

    A case that lacks a finite value on either side is left out. Unless `yes_or_no` says, values that are
    all 0 or 1 count as yes-or-no; `p` does not hang on that, since McNemar's is their permutation test.
    """
    sides = np.array([before, after], dtype=float)
    old, new = sides = sides[:, np.isfinite(sides).all(axis=0)]
    if not (n := len(old)):
        return PairedTest(0, math.nan, math.nan, 0, 0, better, _untested, _untested, math.nan)
    changes = differences(old, new)
    rose, fell = int((changes > 0).sum()), int((changes < 0).sum())
    rise: Tail
    fall: Tail
    if yes_or_no is not False and _is_binary(sides):
        rise, fall, reach = partial(_mcnemar, rose, fell, n), partial(_mcnemar, fell, rose, n), 1.0
    else:
        ordered = np.sort(changes)  # So that the order of the cases makes no difference.
        means = _subset_means(ordered)
        rise, fall = partial(_permutation, ordered, means), partial(_permutation, -ordered, -means)
        reach = float(np.abs(ordered).max())
    gained, lost = (rose, fell) if better == "higher" else (fell, rose)
    return PairedTest(n, float(old.mean()), float(new.mean()), gained, lost, better, rise, fall, reach)


def p_against_each(one: np.ndarray, others: np.ndarray, needed: float) -> list[float]:
    """The two-sided p between `one` and each row of `others`, where only a p under `needed` will matter.

    When that is less than resampling can resolve, only the bound on the tail could decide, so none is done.
    """
    if needed > 2 / (1 + _RESAMPLES) or (_is_binary(one) and _is_binary(others)):
        return [paired_test(each, one).p for each in others]
    return [min(1.0, 2 * _tail_bound(each), 2 * _tail_bound(-each)) for each in differences(others, one)]


def differences(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """After less before, where rounding in the last digits is no change."""
    change = after - before
    return np.where(np.abs(change) > 1e-12 * np.abs(before), change, 0)


def holm(p_values: ArrayLike, tests: int | None = None) -> np.ndarray:
    """Each p adjusted for the others (Holm 1979). NaN is no test, and stays NaN.

    `tests` is the size of the whole family, when only some of its p-values are given.
    """
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(p.shape, np.nan)
    remaining = max(tests or 0, len(order)) - np.arange(len(order))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * remaining))
    return adjusted


def _is_binary(values: np.ndarray) -> bool:
    return bool(((values == 0) | (values == 1)).all())


def _untested(size: float) -> float:
    return math.nan


def _mcnemar(rose: int, fell: int, n: int, size: float) -> float:
    """At 0 the sign test of the cases that changed; elsewhere its melded form (Fay and Lumbard 2021).

    The difference is (share that changed) × (2 × share of those that rose − 1), and each share takes the
    Clopper-Pearson distribution that is least favourable to a rise.
    """
    changed = rose + fell
    if size == 0:
        return float(bdtr(fell, changed, 0.5)) if rose else 1.0
    if size < -1:
        return 0.0
    if not rose:
        return 1.0 if size > 0 else float(bdtr(changed, n, -size))
    share = _clopper_pearson(changed + (size < 0), n)
    return float(np.mean(betainc(rose, fell + 1, np.clip((1 + size / share) / 2, 0, 1))))


@lru_cache(maxsize=4)
def _clopper_pearson(hits: int, n: int) -> np.ndarray:
    """Quantiles of the lower limit for a share. The upper limit is the lower one with a hit more."""
    return np.ones(1) if hits > n else np.asarray(betaincinv(hits, n - hits + 1, _SHARES))


def _permutation(changes: np.ndarray, subset_means: np.ndarray, size: float) -> float:
    """Swapping some pairs gives a sum as high as the one seen just when their mean difference is at most `size`.

    So one set of subset means serves every size, and the interval too (Hartigan 1969).
    """
    rounding = 1e-12 * np.abs(changes[[0, -1]]).max()
    as_high = np.count_nonzero(~(subset_means > size + rounding))  # Swapping none, a NaN mean, counts too.
    p = float(as_high) / len(subset_means)
    # Resampling resolves no p under 1 in 10,000, which is too coarse to adjust for many tests.
    if as_high < 10 and len(changes) > _ENUMERATED:
        p = min(p, _tail_bound(changes - size))
    return p


def _tail_bound(changes: np.ndarray) -> float:
    """No sum of random signs has a tail over 3.18 times the normal one (Bentkus and Dzindzalieva 2015)."""
    length = np.linalg.norm(changes)
    return 3.18 * float(ndtr(-changes.sum() / length)) if length else 1.0


def _subset_means(changes: np.ndarray) -> np.ndarray:
    """The mean of each random half of the differences, led by NaN for the empty one."""
    by_extremity = changes[np.argsort(-np.abs(changes - np.median(changes)), kind="stable")]
    extreme, rest = by_extremity[:_RESAMPLED], by_extremity[_RESAMPLED:]
    subsets, sizes = _subsets(len(extreme))
    sums = subsets @ extreme
    if len(rest):
        random = np.random.default_rng(1)
        taken = np.r_[0, random.binomial(len(rest), 0.5, _RESAMPLES)]
        scatter = np.r_[0, random.normal(0, rest.std() * math.sqrt(len(rest)) / 2, _RESAMPLES)]
        sums, sizes = sums + taken * rest.mean() + scatter, sizes + taken
    return np.asarray(sums / np.where(sizes, sizes, np.nan))


@lru_cache(maxsize=2)
def _subsets(n: int) -> tuple[np.ndarray, np.ndarray]:
    """A row of 0s and 1s for each subset of `n` cases, the empty one first, and the size of each."""
    if n <= _ENUMERATED:
        subsets = np.arange(2**n)[:, None] >> np.arange(n) & 1
    else:
        subsets = np.random.default_rng(0).integers(0, 2, (1 + _RESAMPLES, n), dtype=np.uint8)
        subsets[0] = 0
    return subsets.astype(float), subsets.sum(axis=1, dtype=float)


def _lower_limit(tail: Tail, reach: float) -> float:
    """The least difference that the test does not reject, by bisection. No difference is beyond `reach`."""
    if not tail(-2 * reach - 1) < ALPHA / 2:
        return math.nan
    rejected, kept = -reach, reach
    for _ in range(40):
        middle = (rejected + kept) / 2
        rejected, kept = (middle, kept) if tail(middle) < ALPHA / 2 else (rejected, middle)
    return round(kept / reach, 9) * reach + 0.0 if reach else 0.0
