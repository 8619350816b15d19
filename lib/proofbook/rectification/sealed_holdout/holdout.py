"""A scorer on a holdout: windows that do not give the truth away, confirmation, and shuffled events."""

import hmac
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from proofbook.base.errors import InputError
from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed
from proofbook.base.stats import wilson
from proofbook.rectification.cohort.cohorts import Cohort
from proofbook.rectification.cohort.events import Events, Indices
from proofbook.rectification.cohort.windows import Floats, Whole, Windows, window_minutes
from proofbook.rectification.scoring import trials
from proofbook.rectification.scoring.answers import NONE, NOT_GIVEN, Answers
from proofbook.rectification.scoring.scorers import Scorer, Scoring
from proofbook.rectification.scoring.trials import MEASURES, Order, Trials

MAX_PAIRINGS = 20_000_000

MARGIN = 0.2
EDGE_MINUTES = 5
MIN_EVENTS, MIN_DOMAINS = 4, 3
SIGNIFICANCE = 0.05


@dataclass(frozen=True, repr=False)
class Evaluation:
    scorer: Scorer
    case_ids: list[str]
    placed: Trials  # what the gates are judged on
    centred: Trials  # as published results are

    @property
    def rules(self) -> dict[str, str]:
        """Whose rule gave the interval and the confirmation."""
        return {
            name: "the scorer's" if self.placed[name].any() else "built in"
            for name in ("interval_rule", "confirmation_rule")
        }

    @property
    def figures(self) -> pd.DataFrame:
        """By measure, on the placed windows."""
        outcome, count = self.placed, len(self.case_ids)
        confirmed, wrong = int(outcome["confirmed"].sum()), int(outcome["falsely_confirmed"].sum())
        by_construction = np.nan if outcome["confirmation_rule"].any() else 1.0
        rows = _rows(outcome) | {
            "false_confirmation": (*wilson(wrong, confirmed), 1 - outcome["top_1_chance"].mean(), confirmed),
            "insufficient_rejected": (
                *wilson(int(outcome["rejected_on_one_event"].sum()), count),
                by_construction,
                count,
            ),
            "confirmation_coverage": (*wilson(confirmed, count), np.nan, count),
        }
        return _frame(rows)

    @property
    def both_ways(self) -> pd.DataFrame:
        frames = {"placed": _frame(_rows(self.placed)), "truth-centred": _frame(_rows(self.centred))}
        return pd.concat(frames, names=["windows"]).reset_index()

    @property
    def trials(self) -> pd.DataFrame:
        """A row for each case. It is empty for a control, whose errors can give a birth minute away."""
        names = [
            "offset_minutes",
            "rank",
            "mae_minutes",
            "coverage",
            "width_minutes",
            "confirmed",
            "falsely_confirmed",
        ]
        frame = pd.DataFrame({"case_id": self.case_ids} | {name: self.placed[name] for name in names})
        return frame.head(0) if self.scorer.is_control else frame


def _rows(outcome: Trials) -> dict[str, tuple[float, ...]]:
    summary = trials.summarise(outcome)
    return {
        name: (*(summary[name + part] for part in ("", "_low", "_high", "_chance")), summary["n"])
        for name in MEASURES[1:]
    }


def _frame(rows: dict[str, tuple[float, ...]]) -> pd.DataFrame:
    return pd.DataFrame.from_dict(rows, "index", columns=["value", "low", "high", "chance", "n"]).rename_axis(
        "measure"
    )


class _Part(NamedTuple):
    ids: list[str]
    births: Windows
    offsets: Whole  # of each case's placed window
    events: Events
    rows: Indices  # the case that each set of events is scored for


def _placement(cohort: Cohort, minutes: Whole, seed: int) -> Whole:
    """Offsets that put the truth at each candidate with equal chance. The scorer never sees the ids they hash."""
    key = f"{cohort.benchmark_id}:{seed}".encode(errors="replace")
    draws = (int.from_bytes(hmac.digest(key, each.encode(errors="replace"), "sha256")) for each in cohort.ids)
    return -minutes[[draw % len(minutes) for draw in draws]]


def evaluate(cohort: Cohort, scorer: Scorer, radius: int, step: int = 1, jobs: int = 1) -> Evaluation:
    minutes = window_minutes(0, radius, step)
    offsets, events = _placement(cohort, minutes, scorer.seed), cohort.events.within(scorer.domains)
    parts = [
        _Part(
            [cohort.ids[row] for row in rows],
            cohort.births.rows(rows),
            offsets[rows],
            events.sets(rows),
            np.arange(len(rows)),
        )
        for rows in scorer.batches(len(cohort), len(minutes))
    ]
    scored = scorer.map(partial(_evaluate_part, minutes, cohort.benchmark_id), parts, len(parts), jobs)
    return Evaluation(scorer, cohort.ids, *map(trials.joined, zip(*scored, strict=True)))


def _evaluate_part(minutes: Whole, benchmark_id: str, scorer: Scorer, part: _Part) -> tuple[Trials, Trials]:
    def tried(offsets: Whole) -> tuple[Scoring, Answers, Trials]:
        score = scorer.on(part.births.at(minutes, offsets), part.ids)
        answers = score(part.events)
        order = Order.of(answers.scores, trials.tie_breaks(benchmark_id, part.ids, score.windows))
        return score, answers, trials.measure(order, minutes[:, None] + offsets, answers)

    score, answers, placed = tried(part.offsets)
    confirmed = confirmations(score, part.events, answers)
    placed |= {
        "offset_minutes": part.offsets,
        "confirmed": confirmed != NONE,
        "falsely_confirmed": (confirmed != NONE) & (minutes[confirmed] != -part.offsets),
        "interval_rule": answers.earliest != NOT_GIVEN,
        "confirmation_rule": answers.confirmed != NOT_GIVEN,
    }
    first = part.events.where(part.events.position == 0)
    on_one = confirmations(score, first, score(first))
    return placed | {"rejected_on_one_event": on_one == NONE}, tried(np.zeros_like(part.offsets))[2]


def confirmations(score: Scoring, events: Events, answers: Answers) -> Indices:
    """The candidate confirmed in each window, or `NONE`: the scorer's own answer, else by the built-in rule."""
    leader = answers.scores.argmax(axis=1)
    second, top = np.sort(answers.scores, axis=1)[:, -2:].T
    steps = score.windows.steps
    from_edge = np.minimum(steps, steps[-1] - steps)[leader] / 60
    with np.errstate(invalid="ignore"):  # A scorer may rule every candidate out with minus infinity.
        # The slack keeps a lead of exactly 20%, such as 1 over 0.8, from being lost to rounding.
        holds = top - second >= MARGIN * np.maximum(np.abs(top), 1) * (1 - 1e-9)
    holds &= (
        (from_edge >= EDGE_MINUTES) & (events.counts >= MIN_EVENTS) & (events.domain_counts >= MIN_DOMAINS)
    )
    holds &= answers.confirmed == NOT_GIVEN

    hopeful = np.flatnonzero(holds)
    rows = hopeful[events.sets(hopeful).owner]
    without = score(events.sets(hopeful).each_left_out(), rows).scores
    alone = (without >= without[np.arange(len(rows)), leader[rows], None]).sum(axis=1) == 1
    holds[rows[~alone]] = False
    return np.where(answers.confirmed == NOT_GIVEN, np.where(holds, leader, NONE), answers.confirmed)


@dataclass(frozen=True)
class Shuffled:
    """The truth's mean percentile with each case's own events, and under each shuffle of them."""

    observed: float
    shuffles: Floats

    @property
    def p(self) -> float:
        return float(1 + (self.shuffles >= self.observed - 1e-12).sum()) / (1 + len(self.shuffles))

    @property
    def check(self) -> Check:
        if not len(self.shuffles):
            return Check("open", "No shuffles were run, so nothing shows that the events had a part.")
        return Check(
            "pass" if self.p < SIGNIFICANCE else "open",
            f"The recorded minute's mean percentile is {self.observed:.3f} with each case's own events, and "
            f"{self.shuffles.mean():.3f} over {counted(len(self.shuffles), 'shuffle')} of them: p = {self.p:.3g}.",
        )


def check_shuffles(shuffles: int, cohort: Cohort) -> None:
    if not 0 <= shuffles * len(cohort) <= MAX_PAIRINGS:
        raise InputError(f"shuffles times cases must be from 0 to {MAX_PAIRINGS:,}")


def shuffled(
    cohort: Cohort, scorer: Scorer, radius: int, step: int = 1, shuffles: int = 199, jobs: int = 1
) -> Shuffled:
    """Permutes events freely between cases. Derangements alone would flag too many null cohorts."""
    check_shuffles(shuffles, cohort)
    minutes, count = window_minutes(0, radius, step), len(cohort)
    offsets, events = _placement(cohort, minutes, scorer.seed), cohort.events.within(scorer.domains)
    donors = np.tile(np.arange(count, dtype=np.int32), (1 + shuffles, 1))
    np.random.default_rng(scorer.seed).permuted(donors[1:], axis=1, out=donors[1:])

    def pairs(rows: Indices) -> tuple[Indices, Indices]:
        """Each pair of case and donor once, and which of them each shuffle uses."""
        return np.unique(rows * count + donors[:, rows], return_inverse=True)

    def part(rows: Indices) -> _Part:
        case, donor = np.divmod(pairs(rows)[0], count)
        return _Part(
            [cohort.ids[row] for row in rows],
            cohort.births.rows(rows),
            offsets[rows],
            cohort.shuffled_events(events, donor, case),
            case - rows[0],
        )

    batches = scorer.batches(count, len(minutes) * min(count, 1 + shuffles))
    scored = scorer.map(partial(_percentiles, minutes), map(part, batches), len(batches), jobs)
    means = sum(each[pairs(rows)[1]].sum(axis=1) for each, rows in zip(scored, batches, strict=True)) / count
    return Shuffled(float(np.asarray(means)[0]), np.asarray(means)[1:])


def _percentiles(minutes: Whole, scorer: Scorer, part: _Part) -> Floats:
    scores = scorer.on(part.births.at(minutes, part.offsets), part.ids)(part.events, part.rows).scores
    return trials.percentile(scores, np.searchsorted(minutes, -part.offsets)[part.rows])


def headline(evaluation: Evaluation, gates: pd.DataFrame, events: Shuffled, diagnostic: str) -> str:
    """`diagnostic` is the label of a run that is not blind, and empty for one that is."""
    top = gates.loc["top_1"]
    failed = gates.index[gates["status"] == "fail"]
    outcome = (
        f"fails {len(failed)} of the {len(gates)} gates ({listed(failed)})"
        if len(failed)
        else "fails no gate"
    )
    part = "matter" if events.check.status == "pass" else "are not shown to matter"
    interval = f" ({top['low']:.0%} to {top['high']:.0%})"
    return (
        f"{f'This is {diagnostic}' if diagnostic else 'Blind evaluation'}. "
        f"On {counted(len(evaluation.case_ids), 'case')}, {evaluation.scorer.name} {outcome}: it puts the "
        f"recorded minute first in {top['value']:.0%} of windows{interval}, where chance gives "
        f"{top['chance']:.0%}. The events {part} (p = {events.p:.3g})."
    )
