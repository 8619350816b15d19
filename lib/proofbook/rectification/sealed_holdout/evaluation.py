"""A scorer on a holdout: windows that do not give the truth away, and confirmation."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from proofbook.base.stats import wilson
from proofbook.rectification.cohort.cohorts import Cohort
from proofbook.rectification.cohort.events import Events, Indices
from proofbook.rectification.cohort.windows import Whole, Windows, window_minutes
from proofbook.rectification.scoring import trials
from proofbook.rectification.scoring.answers import NONE, NOT_GIVEN, Answers
from proofbook.rectification.scoring.chance import placed_offsets
from proofbook.rectification.scoring.scorers import Scorer, Scoring
from proofbook.rectification.scoring.trials import MEASURES, Order, Trials

MARGIN = 0.2
EDGE_MINUTES = 5
MIN_EVENTS, MIN_DOMAINS = 4, 3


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
    def judged_on(self) -> list[NDArray[Any]]:
        """The scores, and all that the scorer's answers led to. Ledgers keep their digest, so this is a format."""
        names = ("scores", "rank", "mae_minutes", "coverage", "width_minutes")
        confirmation = ("confirmed", "falsely_confirmed", "rejected_on_one_event")
        return [
            *(self.placed[name] for name in names + confirmation),
            *(self.centred[name] for name in names),
        ]

    @property
    def summary(self) -> pd.DataFrame:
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
            "top_1",
            "top_3",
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


def evaluate(
    cohort: Cohort,
    scorer: Scorer,
    radius: int,
    step: int = 1,
    jobs: int | None = None,
    keep_scores: bool = False,
) -> Evaluation:
    minutes = window_minutes(0, radius, step)
    offsets, events = placed_offsets(cohort, minutes, scorer.seed), cohort.events.within(scorer.domains)
    parts = [
        _Part(
            [cohort.ids[row] for row in rows],
            cohort.births.rows(rows),
            offsets[rows],
            events.sets(rows),
        )
        for rows in scorer.batches(len(cohort), len(minutes))
    ]
    scored = scorer.map(
        partial(_evaluate_part, minutes, cohort.benchmark_id, keep_scores), parts, len(parts), jobs
    )
    return Evaluation(scorer, cohort.ids, *map(trials.joined, zip(*scored, strict=True)))


def _evaluate_part(
    minutes: Whole, benchmark_id: str, keep_scores: bool, scorer: Scorer, part: _Part
) -> tuple[Trials, Trials]:
    def tried(offsets: Whole) -> tuple[Scoring, Answers, Trials]:
        score = scorer.on(part.births.at(minutes, offsets), part.ids)
        answers = score(part.events)
        order = Order.of(answers.scores, trials.tie_breaks(benchmark_id, part.ids, score.windows))
        outcome = trials.measure(order, minutes[:, None] + offsets, answers)
        return score, answers, outcome | {"scores": answers.scores.T if keep_scores else np.empty(0)}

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
