"""The best of several runs over the same cases, and how much of its lead is luck."""

import math
from typing import NamedTuple

import numpy as np

from proofbook.base.findings import Direction
from proofbook.base.paired import ALPHA, holm, p_against_each
from proofbook.base.stats import wilson

FOLDS = 10
_SPLITS = 20  # into folds, each with its own share of the bootstrap
_RESAMPLES_A_SPLIT = 50
_MOST_BLOCKS = 500  # More cases than this are split and resampled in random blocks.


class Choice(NamedTuple):
    best_run: int
    best: float
    rivals: list[int]  # the other runs that cannot be told from it
    cross_validated: float
    low: float
    high: float


def choose(values: np.ndarray, better: Direction, yes_or_no: bool) -> Choice:
    """`values` has a row for each run and a column for each case, with none missing."""
    sign = 1 if better == "higher" else -1
    runs, cases = values.shape
    means = values.mean(axis=1)
    best = int(np.argmax(sign * means))
    others = np.delete(np.arange(runs), best)
    # The best was picked by these same data, so any pair of runs might have been the one to be tested.
    pairs = math.comb(runs, 2)
    p = p_against_each(values[best], values[others], ALPHA / (pairs - runs + 2))
    rivals = others[holm(p, pairs) >= ALPHA].tolist()
    if cases < FOLDS:
        return Choice(best, float(means[best]), rivals, math.nan, math.nan, math.nan)

    estimates = sign * _cross_validated(sign * values)
    worth = float(estimates[:, 0].mean())
    low, high = np.quantile(estimates[:, 1:], [ALPHA / 2, 1 - ALPHA / 2]).tolist()
    if yes_or_no:
        # Near 0 or 1 a bootstrap finds too little scatter, and at either it finds none.
        plain = wilson(float(np.clip(worth, 0, 1)) * cases, cases)
        low, high = min(low, plain.low), max(high, plain.high)
    return Choice(best, float(means[best]), rivals, worth, low, high)


def _cross_validated(scores: np.ndarray) -> np.ndarray:
    """For each split: the held-out mean of choosing the highest, on the cases and then on each resample.

    A resample is a weight for each case. So all the copies of a case stay in one fold, and none helps to
    choose the run that it then scores.
    """
    random = np.random.default_rng(0)
    cases = scores.shape[1]
    blocks = min(cases, _MOST_BLOCKS)
    starts = np.arange(blocks) * cases // blocks
    sums = np.add.reduceat(scores[:, random.permutation(cases)], starts, axis=1).T
    sizes = np.diff(starts, append=cases)
    rounding = 1e-9 * np.abs(sums).max()
    estimates = []
    for _ in range(_SPLITS):
        resamples = random.multinomial(blocks, np.full(blocks, 1 / blocks), _RESAMPLES_A_SPLIT)
        weights = np.vstack([np.ones(blocks), resamples])
        totals, earned = weights @ sums, np.zeros(len(weights))
        for fold in np.array_split(random.permutation(blocks), FOLDS):
            held_out = weights[:, fold] @ sums[fold]
            rest = totals - held_out
            chosen = rest >= rest.max(axis=1, keepdims=True) - rounding  # Runs that are level share the fold.
            earned += held_out.sum(axis=1, where=chosen) / np.count_nonzero(chosen, axis=1)
        estimates.append(earned / (weights @ sizes))
    return np.array(estimates)
