"""One trial: put a window's candidates in order, and only then look for the truth among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from proofbook.base.stats import t_interval, wilson
from proofbook.rectification.cohort.events import Indices
from proofbook.rectification.cohort.windows import Floats, Whole, Windows
from proofbook.rectification.scoring.answers import NOT_GIVEN, Answers

RATES = ("in_window", "top_1", "top_3", "top_1_tied", "top_3_tied", "coverage")
MEASURES = (
    "in_window",
    "top_1",
    "top_3",
    "top_1_tied",
    "top_3_tied",
    "mae_minutes",
    "coverage",
    "width_minutes",
)

Trials = dict[str, NDArray[Any]]  # a value for each case, by measure
Ranks = NDArray[np.uint16]

_CLOCKS = np.array([f"{minute // 60:02}:{minute % 60:02}".encode() for minute in range(1440)], object)
_LAST = np.iinfo(np.uint16).max


class TieBreaks(NamedTuple):
    """The SHA-256 of `benchmark_id:case_id:HH:MM`, worked out only for the candidates that need it."""

    prefixes: NDArray[np.object_]  # bytes, by case
    clock_minutes: Whole  # by case and candidate

    def at(self, cases: Indices, candidates: Indices) -> NDArray[np.uint64]:
        """The first 64 bits, which order them as their hex would."""
        texts = self.prefixes[cases] + _CLOCKS[self.clock_minutes[cases, candidates]]
        digests = [sha256(text).digest() for text in texts.tolist()]
        return np.frombuffer(b"".join(digests), ">u8")[::4].astype(np.uint64)


def tie_breaks(benchmark_id: str, case_ids: Sequence[str], windows: Windows) -> TieBreaks:
    prefixes = [f"{benchmark_id}:{each}:".encode(errors="backslashreplace") for each in case_ids]
    return TieBreaks(np.array(prefixes, object), windows.clock_minutes)


@dataclass(frozen=True)
class Order:
    """Candidates by case, the case being the last axis so that a window of all cases is reduced at once."""

    place: Ranks  # 0 for the first
    level: Ranks  # how many score higher

    @classmethod
    def of(cls, scores: Floats, ties: TieBreaks) -> "Order":
        """By score, then by tie-break. It is given nothing that says which candidate is true."""
        level = levels(scores)
        return cls.settling(level, ties, np.ones(level.shape, bool))

    @classmethod
    def settling(cls, level: Ranks, ties: TieBreaks, wanted: NDArray[np.bool_]) -> "Order":
        """Breaks only the ties among the `wanted` candidates. The others keep their level as their place."""
        cases, candidates = np.nonzero(wanted.T)
        groups = cases * len(level) + level[candidates, cases]
        tied = np.bincount(groups)[groups] > 1
        candidates, cases, groups = candidates[tied], cases[tied], groups[tied]
        # One key, with the group above the hash, sorts ten times as fast as `np.lexsort` does two.
        bits = level.size.bit_length()
        keys = groups.astype(np.uint64) << 64 - bits | ties.at(cases, candidates) >> bits
        order = np.argsort(keys, kind="stable")
        ahead = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
        place = level.copy()
        place[candidates[order], cases[order]] += ahead.astype(np.uint16)
        return cls(place, level)

    def of_candidates(self, chosen: Indices | slice) -> "Order":
        return Order(self.place[chosen], self.level[chosen])


def levels(scores: Floats) -> Ranks:
    """How many of its case's candidates score higher than each, by candidate and case."""
    order = np.argsort(-scores, axis=1)
    order += np.arange(len(scores))[:, None] * scores.shape[1]  # Flat indices are the faster to follow.
    falling = scores.take(order)
    higher = np.zeros(scores.shape, np.uint16)
    higher[:, 1:] = (falling[:, 1:] != falling[:, :-1]) * np.arange(1, scores.shape[1], dtype=np.uint16)
    level = np.empty_like(higher)
    level.ravel()[order] = np.maximum.accumulate(higher, axis=1)
    return np.ascontiguousarray(level.T)


def deciding(level: Ranks, minutes: Whole, down_to: int | None = None) -> NDArray[np.bool_]:
    """The candidates of one window whose ties `measure` depends on: the leaders, and the truth's equals.

    With `down_to`, a `rank` worse than that is only known to be so.
    """
    wanted: NDArray[np.bool_] = level == level.min(axis=0)
    if minutes[0] <= 0 <= minutes[-1]:
        truth = level[truth_index(minutes)]
        equals = level == truth
        wanted |= equals if down_to is None else equals & ((level < truth).sum(axis=0) < down_to)
    return wanted


def truth_index(minutes: Whole) -> NDArray[np.intp]:
    """The candidate nearest the recorded minute, along the first axis; the earlier when two are as near."""
    nearest: NDArray[np.intp] = np.abs(minutes).argmin(axis=0)
    return nearest


def percentile(scores: Floats, truth: NDArray[np.intp]) -> Floats:
    """The truth's mid-rank percentile for each case: 0.5 by chance, near 1 when it leads."""
    own = scores[np.arange(len(scores)), truth][:, None]
    shares: Floats = ((scores < own).sum(axis=1) + (scores <= own).sum(axis=1)) / (2 * scores.shape[1])
    return shares


def measure(order: Order, minutes: Whole, answers: Answers | None = None) -> Trials:
    """`minutes` are the candidates from the recorded time: one column for all cases, or a column for each."""
    place, level = order.place, order.level
    size, cases = len(place), np.arange(place.shape[1])
    column = cases if minutes.shape[1] > 1 else 0
    best = third = level.min(axis=0)
    leading = top_three = level == best
    leaders = in_top_three = _count(leading)
    for _ in range(2):
        # Take in the next level wherever fewer than three are in.
        next_level = np.maximum(level, top_three * np.uint16(_LAST)).min(axis=0)
        third = np.where(in_top_three < 3, next_level, third)
        top_three = level <= third
        in_top_three = _count(top_three)
    earliest, latest = size - 1 - _last(leading[::-1]), _last(leading)
    if answers:
        own = answers.earliest != NOT_GIVEN
        earliest, latest = np.where(own, answers.earliest, earliest), np.where(own, answers.latest, latest)
    spans = earliest >= 0

    winner = _last(place == place.min(axis=0))
    held = np.broadcast_to((minutes[0] <= 0) & (minutes[-1] >= 0), cases.shape)
    truth = np.broadcast_to(truth_index(minutes), cases.shape)
    rank = _count(place < place[truth, cases]) + 1
    true_level = level[truth, cases]
    return {
        "rank": rank * held,
        "choice": winner.astype(np.int16),
        "in_window": held,
        "top_1": held & (rank == 1),
        "top_3": held & (rank <= 3),
        "top_1_tied": held & (true_level == best),
        "top_3_tied": held & (true_level <= third),
        "mae_minutes": np.abs(minutes[winner, column]).astype(np.int16),
        "coverage": held & spans & (earliest <= truth) & (truth <= latest),
        "width_minutes": np.where(
            spans, minutes[latest, column] - minutes[earliest, column] + 1, np.nan
        ).astype(np.float32),
        "top_1_chance": held / size,
        "top_3_chance": held * 3 / size,
        "top_1_tied_chance": held * leaders / size,
        "top_3_tied_chance": held * in_top_three / size,
        "mae_minutes_chance": np.broadcast_to(np.abs(minutes).mean(axis=0), cases.shape),
        "coverage_chance": held * spans * (latest - earliest + 1) / size,
    }


def _count(holds: NDArray[np.bool_]) -> NDArray[np.int16]:
    # Here and below, most windows fit a byte, in which this is several times as fast.
    return np.asarray(holds.view(np.uint8).sum(axis=0, dtype=np.min_scalar_type(len(holds))), np.int16)


def _last(holds: NDArray[np.bool_]) -> Indices:
    numbers = np.arange(len(holds), dtype=np.min_scalar_type(len(holds)))
    return np.asarray((holds.view(np.uint8) * numbers[:, None]).max(axis=0), np.intp)


def joined(parts: Sequence[Trials]) -> Trials:
    """Parts of a cohort, end to end along the last axis."""
    return {name: np.concatenate([part[name] for part in parts], axis=-1) for name in parts[0]}


def summarise(trials: Trials) -> dict[str, float]:
    """Each measure over cases, with its 95% interval and chance level."""
    row: dict[str, float] = {"n": len(trials["rank"])}
    for name in MEASURES:
        values = trials[name]
        value, low, high = (
            wilson(int(values.sum()), len(values)) if name in RATES else t_interval(values[~np.isnan(values)])
        )
        chance = float(np.mean(trials.get(f"{name}_chance", np.nan)))
        row |= {name: value, f"{name}_low": max(low, 0.0), f"{name}_high": high, f"{name}_chance": chance}
    return row
