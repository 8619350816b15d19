"""The offset sweep: a trial for every case, reporting error and window radius."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from proofbook.base.errors import InputError
from proofbook.base.findings import Status
from proofbook.base.stats import t_interval
from proofbook.rectification.cohort.cohorts import Cohort
from proofbook.rectification.cohort.events import Events, Indices
from proofbook.rectification.cohort.windows import Floats, Whole, Windows, window_minutes
from proofbook.rectification.scoring import trials
from proofbook.rectification.scoring.answers import NOT_GIVEN, Answers
from proofbook.rectification.scoring.controls import CONTROLS
from proofbook.rectification.scoring.scorers import Scorer, Scoring, built_in
from proofbook.rectification.scoring.trials import MEASURES, Order, Trials

MAX_CELLS = 2_000
MAX_TRIALS = 6_000_000
# Among fewer people, even the mean error of `round` would give a birth minute away.
MIN_CASES_FOR_ROUND = 5
MIN_CASES_FOR_A_TEST = 10
# A finding is tested again against as many strangers as this allows: every other case, up to 50 cases.
CONFIRMING_PAIRINGS = 2_500
MIN_STRANGERS = 4

_WORTH_A_SECOND_PROCESS = 2_000_000  # candidates
_POINTWISE_SAMPLE = 8


class Cell(NamedTuple):
    offset: int
    radius: int


@dataclass(frozen=True)
class Plan:
    offsets: tuple[int, ...]
    radii: tuple[int, ...]
    production_radius: int
    step: int

    @classmethod
    def of(
        cls, offsets: Sequence[int], radii: Sequence[int], production_radius: int | None = None, step: int = 1
    ) -> "Plan":
        if not 0 < len(set(offsets)) * len(set(radii)) <= MAX_CELLS:
            raise InputError(f"offsets times radii must make 1 to {MAX_CELLS:,} cells")
        if production_radius is None:
            production_radius = 15 if 15 in radii else min(radii)
        if production_radius not in radii:
            raise InputError(f"production_radius {production_radius} is not swept; add it to radii")
        return cls(tuple(sorted(set(offsets))), tuple(sorted(set(radii))), production_radius, step)

    @cached_property
    def windows(self) -> dict[Cell, Whole]:
        return {
            Cell(offset, radius): window_minutes(offset, radius, self.step)
            for radius in self.radii
            for offset in self.offsets
        }

    @cached_property
    def joint(self) -> Whole:
        """Every minute that is in any window."""
        return np.unique(np.concatenate(list(self.windows.values())))

    @property
    def settings(self) -> dict[str, object]:
        return {
            "offsets": self.offsets,
            "radii": self.radii,
            "production_radius": self.production_radius,
            "step_minutes": self.step,
        }

    @property
    def production(self) -> list[Cell]:
        return [Cell(offset, self.production_radius) for offset in self.offsets]

    @property
    def holding(self) -> list[Cell]:
        """The production windows that hold the recorded minute."""
        return [cell for cell in self.production if abs(cell.offset) <= cell.radius]

    @property
    def home(self) -> Cell:
        """The production window with the least reporting error."""
        return min(self.production, key=lambda cell: abs(cell.offset))


@dataclass(frozen=True, repr=False)
class Sweep:
    plan: Plan
    scorer: Scorer
    case_ids: list[str]
    outcomes: Trials  # by cell and case
    control_outcomes: dict[str, Trials]  # by production cell and case; reported in aggregate only
    # By number of strangers: each case's percentile of the truth with its own events, less their mean.
    lifts: dict[int, Floats]
    own_interval: bool

    @cached_property
    def summary(self) -> pd.DataFrame:
        return _summary(list(self.plan.windows), self.outcomes)

    def at(self, cell: Cell) -> pd.Series:
        return self.summary.iloc[list(self.plan.windows).index(cell)]

    @cached_property
    def controls(self) -> pd.DataFrame:
        """The scorer and each control at the production radius."""
        ours = self.summary[self.summary["radius_minutes"] == self.plan.production_radius]
        frames = {name: _summary(self.plan.production, each) for name, each in self.control_outcomes.items()}
        return (
            pd.concat({self.scorer.name: ours} | frames, names=["scorer"])
            .reset_index(level=0)
            .reset_index(drop=True)
        )

    @cached_property
    def trials(self) -> pd.DataFrame:
        """A row for each case and cell. It is empty for a control, whose errors can give a birth minute away."""
        cells, count = (
            np.array(list(self.plan.windows), np.int16),
            0 if self.scorer.is_control else len(self.case_ids),
        )
        columns = {name: self.outcomes[name][:, :count].T.ravel() for name in ("rank", *MEASURES)}
        return pd.DataFrame(
            {
                "case_id": pd.Categorical.from_codes(np.arange(count).repeat(len(cells)), self.case_ids),
                "offset_minutes": np.tile(cells[:, 0], count),
                "radius_minutes": np.tile(cells[:, 1], count),
                **{
                    name: values.view(np.int8) if values.dtype == bool else values
                    for name, values in columns.items()
                },
                "rank": pd.arrays.IntegerArray(columns["rank"], columns["rank"] == 0),
            }
        )


def _summary(cells: list[Cell], outcomes: Trials) -> pd.DataFrame:
    rows = [
        {"offset_minutes": cell.offset, "radius_minutes": cell.radius}
        | trials.summarise({name: values[row] for name, values in outcomes.items()})
        for row, cell in enumerate(cells)
    ]
    return pd.DataFrame(rows)


class _Part(NamedTuple):
    """Some cases, with all that scoring them needs."""

    ids: list[str]
    births: Windows
    own: Events
    lent: Events  # for each derangement in turn, a stranger's events for each case


class _Scored(NamedTuple):
    outcomes: list[Trials]  # the scorer's, then each control's
    lift: Floats
    own_interval: bool


def run_sweep(cohort: Cohort, scorer: Scorer, plan: Plan, jobs: int | None = None) -> Sweep:
    """By default a built-in scorer on a large cohort gets two processes, and anything else one."""
    count = len(cohort)
    if count * len(plan.windows) > MAX_TRIALS:
        raise InputError(
            f"cases times offsets times radii is over the limit of {MAX_TRIALS:,} trials; sweep fewer"
        )
    if jobs is None:
        jobs = 1 if scorer.source or count * len(plan.joint) < _WORTH_A_SECOND_PROCESS else 2
    events = cohort.events.within(scorer.domains)
    # Each turn of a shuffled ring is a derangement, and all its turns pair each case with every other.
    ring = np.random.default_rng(scorer.seed).permutation(count)
    if scorer.source and scorer.pointwise:
        _test_pointwise(cohort, events, scorer, plan.joint)

    def scored(plan: Plan, controls: list[str], derangements: int) -> list[_Scored]:
        donors = ring[(np.argsort(ring) + np.arange(1, derangements + 1)[:, None]) % count]
        parts = [
            _Part(
                [cohort.ids[row] for row in rows],
                cohort.births.rows(rows),
                events.sets(rows),
                cohort.shuffled_events(events, donors[:, rows].ravel(), np.tile(rows, derangements)),
            )
            for rows in scorer.batches(count, len(plan.joint))
        ]
        work = partial(
            _score_part, plan, [built_in(name, seed=scorer.seed) for name in controls], cohort.benchmark_id
        )
        return list(scorer.map(work, parts, len(parts), jobs))

    controls = [
        name for name in CONTROLS if name != scorer.name and (name != "round" or count >= MIN_CASES_FOR_ROUND)
    ]
    parts = scored(plan, controls, 1)
    ours, *theirs = map(trials.joined, zip(*(part.outcomes for part in parts), strict=True))
    lifts = {1: np.concatenate([part.lift for part in parts])}
    if side_of_zero(lifts[1]) != "open":
        # In a small cohort the draw of strangers can decide the test, so a finding must survive many draws.
        strangers = min(count - 1, max(MIN_STRANGERS, CONFIRMING_PAIRINGS // count))
        again = replace(
            plan, offsets=tuple(cell.offset for cell in plan.holding), radii=(plan.production_radius,)
        )
        lifts[strangers] = np.concatenate([part.lift for part in scored(again, [], strangers)])
    own_interval = any(part.own_interval for part in parts)
    return Sweep(
        plan, scorer, cohort.ids, ours, dict(zip(controls, theirs, strict=True)), lifts, own_interval
    )


def side_of_zero(differences: Floats) -> Status:
    """`pass` when the 95% t interval over cases lies above zero, `fail` when below, and otherwise `open`."""
    if len(differences) < MIN_CASES_FOR_A_TEST or np.ptp(differences) < 1e-12:
        return "open"
    _, low, high = t_interval(differences)
    return "pass" if low > 0 else "fail" if high < 0 else "open"


def _score_part(
    plan: Plan, controls: list[Scorer], benchmark_id: str, scorer: Scorer, part: _Part
) -> _Scored:
    joint = part.births.at(plan.joint)
    ties, score = trials.tie_breaks(benchmark_id, part.ids, joint), scorer.on(joint, part.ids)
    ours, answers = _tried(score, part.own, plan, list(plan.windows), ties)
    theirs = [_tried(each.on(joint, part.ids), part.own, plan, plan.production, ties)[0] for each in controls]

    lifts, rows = [], np.arange(len(part.lent.counts)) % len(part.ids)
    for cell, lent, _ in _answered(score, part.lent, rows, plan, plan.holding):
        truth = trials.truth_index(plan.windows[cell])
        strangers = trials.percentile(lent.scores, truth).reshape(-1, len(part.ids))
        lifts.append((trials.percentile(answers[cell].scores, truth) - strangers).mean(axis=0))
    own_interval = any((each.earliest != NOT_GIVEN).any() for each in answers.values())
    return _Scored([ours, *theirs], np.mean(lifts, axis=0) if lifts else np.empty(0), own_interval)


def _tried(
    score: Scoring, events: Events, plan: Plan, cells: list[Cell], ties: NDArray[np.uint64]
) -> tuple[Trials, dict[Cell, Answers]]:
    """The outcomes by cell and case, and the answers behind them."""
    answers, measured = {}, []
    for cell, answers[cell], order in _answered(score, events, None, plan, cells, ties):
        assert order
        measured.append(trials.measure(order, plan.windows[cell][:, None], answers[cell]))
    return {name: np.array([each[name] for each in measured]) for name in measured[0]}, answers


def _answered(
    score: Scoring,
    events: Events,
    rows: Indices | None,
    plan: Plan,
    cells: list[Cell],
    ties: NDArray[np.uint64] | None = None,
) -> Iterator[tuple[Cell, Answers, Order | None]]:
    """Each cell's answers and, given tie-breaks, their order. A pointwise scorer is asked once for all cells."""
    for group in filter(None, [cells] if score.scorer.pointwise else [[cell] for cell in cells]):
        minutes = np.unique(np.concatenate([plan.windows[cell] for cell in group]))
        asked = np.searchsorted(plan.joint, minutes)
        answers = score(events, rows, asked if len(asked) < len(plan.joint) else None)
        if len(group) > 1 and not answers.are_scores_alone:
            raise InputError(
                f"scorer {score.scorer.name} gives some windows an interval or a confirmation; remove `pointwise`"
            )
        order = None if ties is None else Order.of(answers.scores, ties[:, asked])
        for cell in group:
            own = _selection(np.searchsorted(minutes, plan.windows[cell]))
            yield cell, replace(answers, scores=answers.scores[:, own]), order and order.of_candidates(own)


def _selection(indices: Indices) -> Indices | slice:
    """A run of neighbours as a slice, which copies nothing."""
    return slice(indices[0], indices[-1] + 1) if indices[-1] - indices[0] + 1 == len(indices) else indices


def _test_pointwise(cohort: Cohort, events: Events, scorer: Scorer, joint: Whole) -> None:
    """The joint window is centred on the truth, so a scorer that leans to the middle would be handed the answer."""
    rows = np.unique(np.linspace(0, len(cohort) - 1, _POINTWISE_SAMPLE).astype(np.intp))
    ids, births, own = [cohort.ids[row] for row in rows], cohort.births.rows(rows), events.sets(rows)
    score = scorer.on(births.at(joint), ids)
    whole = score(own).scores
    for columns in (np.arange(len(joint) * 2 // 3), np.arange(len(joint) * 2 // 5, len(joint))):
        alone = score(own, only=columns).scores
        if (differs := ~np.isclose(alone, whole[:, columns], rtol=1e-9, atol=1e-12).all(axis=1)).any():
            raise InputError(
                f"scorer {scorer.name} says that it is pointwise, but case {ids[differs.argmax()]} scores "
                "differently in another window; remove `pointwise`"
            )
