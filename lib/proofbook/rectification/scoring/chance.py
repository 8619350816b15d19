"""The one test of chance: does the truth rank higher with a case's own events than with other people's?

Each case gets one window, placed at random around its recorded minute, and is scored there with the
events of every case in its block, moved to the same ages. Events are then shuffled within blocks. A liking
for the middle, the edges or round minutes is the same under every shuffle, so it cannot pass.
"""

import hmac
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import permutations
from math import factorial
from statistics import NormalDist
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from proofbook.base.errors import InputError
from proofbook.base.findings import Check
from proofbook.base.phrases import counted
from proofbook.base.stats import Interval, t_interval
from proofbook.rectification.cohort.events import Events, Indices
from proofbook.rectification.cohort.windows import Floats, Whole, Windows, window_minutes
from proofbook.rectification.scoring import trials

if TYPE_CHECKING:
    from proofbook.rectification.cohort.cohorts import Cohort
    from proofbook.rectification.scoring.scorers import Scorer, Scoring

SIGNIFICANCE = 0.05
POWER = 0.8
MIN_BLOCK = 5
MAX_SHUFFLES = 100_000

# Blocks shrink as the cohort grows, so that the scorer is asked about this many pairs of case and events.
_PAIRINGS = 2_500


@dataclass(frozen=True, eq=False)
class PermutationTest:
    """The truth's mean percentile with each case's own events, and under each shuffle of them."""

    observed: float  # from 0 to 1
    shuffles: Floats
    effects: Floats  # for each case: own events less other people's, in percentile points
    detectable: float  # the smallest effect that this cohort would show four times in five

    @classmethod
    def skipped(cls, cases: int) -> "PermutationTest":
        return cls(np.nan, np.empty(0), np.full(cases, np.nan), np.nan)

    @property
    def cases(self) -> int:
        return len(self.effects)

    @property
    def effect(self) -> Interval:
        """The mean over cases, with its 95% interval."""
        return t_interval(self.effects)

    @property
    def p(self) -> float:
        """One-sided. The cohort as it stands counts as one shuffle (Phipson and Smyth 2010)."""
        return float(1 + (self.shuffles >= self.observed - 1e-12).sum()) / (1 + len(self.shuffles))

    def __repr__(self) -> str:
        return self.evidence

    @property
    def evidence(self) -> str:
        if not len(self.shuffles):
            return "No shuffles were run, so nothing shows that the events had a part."
        if self.cases == 1:
            return "One case has no other person's events to be compared with."
        if not self.detectable:
            return "The recorded minute ranks the same with other people's events: the events play no part."
        value, low, high = self.effect
        return (
            f"Over {counted(self.cases, 'case')}, a person's own events rather than other people's move the "
            f"recorded minute by {value:+.1f} percentile points (95% interval {low:+.1f} to {high:+.1f}); "
            f"one-sided p = {self.p:.3g} from {counted(len(self.shuffles), 'shuffle')}. The smallest effect that "
            f"this cohort would show four times in five is {self.detectable:.1f} points."
        )

    def check(self, alpha: float = SIGNIFICANCE) -> Check:
        return Check("pass" if self.p < alpha else "open", self.evidence, p=self.p)


class Pairings(NamedTuple):
    """Some cases, each with its placed window and the events of everyone in its block."""

    ids: list[str]
    windows: Windows
    truth: Indices  # the candidate that is each case's recorded minute
    events: Events
    rows: Indices  # the case that each set of events is scored for

    def percentiles(self, score: "Scoring") -> Floats:
        """Of the truth, for each set of events. `score` is on these windows."""
        return trials.percentile(score(self.events, self.rows).scores, self.truth[self.rows])


@dataclass(frozen=True, repr=False)
class Design:
    """Where each case's window lies, and whose events it is scored with."""

    cohort: "Cohort"
    events: Events
    minutes: Whole
    offsets: Whole
    order: Indices  # the cases, block by block
    sizes: Indices  # of each block, ascending
    seed: int

    @classmethod
    def of(cls, cohort: "Cohort", events: Events, minutes: Whole, seed: int) -> "Design":
        count = len(cohort)
        blocks = max(count // max(_PAIRINGS // count, MIN_BLOCK), 1)
        sizes = (count + np.arange(blocks)) // blocks
        order = np.random.default_rng(seed).permutation(count)
        return cls(cohort, events, minutes, placed_offsets(cohort, minutes, seed), order, sizes, seed)

    @property
    def scores_each(self) -> int:
        """The most scores that one case needs."""
        return len(self.minutes) * int(self.sizes.max())

    @cached_property
    def _block(self) -> Indices:
        """Of each case."""
        return np.arange(len(self.sizes)).repeat(self.sizes)[np.argsort(self.order)]

    @cached_property
    def bounds(self) -> Indices:
        """Of each case's pairings, among those of all cases end to end."""
        return np.concatenate([[0], self.sizes[self._block].cumsum()])

    def pairings(self, cases: Indices) -> Pairings:
        block = self._block[cases]
        sizes, starts = self.sizes[block], (self.sizes.cumsum() - self.sizes)[block]
        rows = np.arange(len(cases)).repeat(sizes)
        place_in_block = np.arange(len(rows)) - (sizes.cumsum() - sizes)[rows]
        return Pairings(
            [self.cohort.ids[case] for case in cases],
            self.cohort.births.rows(cases).at(self.minutes, self.offsets[cases]),
            np.searchsorted(self.minutes, -self.offsets[cases]),
            self.cohort.shuffled_events(self.events, self.order[starts[rows] + place_in_block], cases[rows]),
            rows,
        )

    def test(self, percentiles: Floats, shuffles: int) -> PermutationTest:
        """From the percentiles of every case's pairings, end to end."""
        if not shuffles:
            return PermutationTest.skipped(len(self.order))
        sizes, starts = self.sizes.repeat(self.sizes), self.bounds[self.order]
        blocks = [
            percentiles[starts[sizes == size, None] + np.arange(size)].reshape(-1, size, size)
            for size in np.unique(sizes)
        ]
        test = within_blocks(blocks, shuffles, np.random.default_rng([self.seed, 1]))
        return replace(test, effects=test.effects[np.argsort(self.order)])


def placed_offsets(cohort: "Cohort", minutes: Whole, seed: int) -> Whole:
    """Offsets that put the truth at each candidate with equal chance. The scorer never sees the ids they hash."""
    key = f"{cohort.benchmark_id}:{seed}".encode(errors="replace")
    draws = (int.from_bytes(hmac.digest(key, each.encode(errors="replace"), "sha256")) for each in cohort.ids)
    return -minutes[[draw % len(minutes) for draw in draws]]


def check_shuffles(shuffles: int, cases: int) -> None:
    most = min(MAX_SHUFFLES, 1_000_000_000 // cases)
    if not 0 <= shuffles <= most:
        raise InputError(f"shuffles must be from 0 to {most:,}")


def permutation_test(
    cohort: "Cohort",
    scorer: "Scorer",
    radius: int,
    step: int = 1,
    shuffles: int = 199,
    jobs: int | None = None,
) -> PermutationTest:
    check_shuffles(shuffles, len(cohort))
    if not shuffles:
        return PermutationTest.skipped(len(cohort))
    minutes = window_minutes(0, radius, step)
    design = Design.of(cohort, cohort.events.within(scorer.domains), minutes, scorer.seed)
    batches = scorer.batches(len(cohort), design.scores_each)
    scored = scorer.map(_percentiles, map(design.pairings, batches), len(batches), jobs)
    return design.test(np.concatenate(scored), shuffles)


def _percentiles(scorer: "Scorer", part: Pairings) -> Floats:
    return part.percentiles(scorer.on(part.windows, part.ids))


def within_blocks(blocks: list[Floats], shuffles: int, random: np.random.Generator) -> PermutationTest:
    """Each array holds the blocks of one size, by block, case and whose events; a case's own are the diagonal."""
    count = sum(each.shape[0] * each.shape[1] for each in blocks)
    observed = sum(np.trace(each, axis1=1, axis2=2).sum() for each in blocks) / count
    shuffled = sum(map(partial(_shuffled_totals, shuffles, random), blocks)) / count
    lifts, variance = [], 0.0
    for each in blocks:
        others = max(each.shape[1] - 1, 1)
        # What is left when the ease of each window and the pull of each person's events are taken out.
        left = each - each.mean(axis=2, keepdims=True)
        left = (left - left.mean(axis=1, keepdims=True)) * 100 * each.shape[1] / others
        lifts.append(np.diagonal(left, axis1=1, axis2=2).ravel())
        variance += (left**2).sum() / others  # of their total over all shuffles (Hoeffding 1951)
    spread = round(variance**0.5 / count, 9)
    detectable = (NormalDist().inv_cdf(1 - SIGNIFICANCE) + NormalDist().inv_cdf(POWER)) * spread
    effects = np.concatenate(lifts) if spread else np.zeros(count)
    return PermutationTest(float(observed), np.asarray(shuffled), effects, float(detectable))


def _shuffled_totals(shuffles: int, random: np.random.Generator, blocks: Floats) -> Floats:
    """Any permutation may be drawn. Derangements alone would flag too many null cohorts."""
    totals, size = np.zeros(shuffles), blocks.shape[1]
    cases = np.arange(size)
    if factorial(size) <= shuffles:
        # A small block has few orders, so each is summed once and the sums are drawn from.
        orders = np.array(list(permutations(cases)))
        for block in blocks:
            totals += block[cases, orders].sum(axis=1)[random.integers(len(orders), size=shuffles)]
    else:
        for block in blocks:
            totals += block[cases, random.permuted(np.tile(cases, (shuffles, 1)), axis=1)].sum(axis=1)
    return totals
