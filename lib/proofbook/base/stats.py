"""The 95% intervals that every study quotes.

The distributions are scipy's, through `scipy.special`: importing `scipy.stats` would add half a second to a run.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri, stdtrit

Z_95 = float(ndtri(0.975))


class Interval(NamedTuple):
    value: float
    low: float
    high: float


def wilson(hits: float, n: int) -> Interval:
    """A rate with its score interval (Wilson 1927), which stays honest at 0 and at `n` hits."""
    if n == 0:
        return Interval(np.nan, np.nan, np.nan)
    centre = (hits + Z_95**2 / 2) / (n + Z_95**2)
    half = Z_95 * (hits * (n - hits) / n + Z_95**2 / 4) ** 0.5 / (n + Z_95**2)
    return Interval(hits / n, centre - half if hits else 0.0, centre + half if hits < n else 1.0)


def t_quantile(degrees_of_freedom: float) -> float:
    """Rounded, since its last bit differs between Linux and Windows, and tables would show that."""
    return round(float(stdtrit(degrees_of_freedom, 0.975)), 13)


def t_interval(sample: ArrayLike) -> Interval:
    """A mean with Student's interval. Under two values there is no interval, and its ends are NaN."""
    values = np.asarray(sample, dtype=float)
    if values.size < 2:
        return Interval(float(values[0]) if values.size else np.nan, np.nan, np.nan)
    mean = float(values.mean())
    half = t_quantile(values.size - 1) * float(values.std(ddof=1)) / values.size**0.5
    return Interval(mean, mean - half, mean + half)


def unpaired_difference(before: Mapping[str, Any], after: Mapping[str, Any]) -> Interval:
    """Of two independent metrics, from their own intervals (Newcombe 1998). One with none is taken as exact."""

    def arm(metric: Mapping[str, Any], end: str) -> float:
        return float(metric.get(end, metric["value"]) - metric["value"])

    value = after["value"] - before["value"]
    below = math.hypot(arm(after, "low"), arm(before, "high"))
    return Interval(value, value - below, value + math.hypot(arm(after, "high"), arm(before, "low")))


def p_above(estimate: Interval, size: float = 0) -> float:
    """One-sided, by the normal law, and 0.025 where `size` is the interval's lower end."""
    beyond, arm = estimate.value - size, estimate.value - estimate.low
    return float(ndtr(-Z_95 * beyond / arm)) if arm else float(beyond <= 0)
