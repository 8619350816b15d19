"""The scoring behind a sweep: a trial for every case in every cell, the controls, and the test of chance."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from proofbook.base.errors import InputError
from proofbook.base.second_core import can_fork, share, shared_array
from proofbook.rectification.cohort.events import Events, Indices
from proofbook.rectification.cohort.windows import Floats, Whole, Windows, window_minutes
from proofbook.rectification.offset_sweep.plan import Cell, Plan
from proofbook.rectification.scoring import chance, trials
from proofbook.rectification.scoring.answers import NOT_GIVEN
from proofbook.rectification.scoring.controls import CONTROLS
from proofbook.rectification.scoring.scorers import Scorer, Scoring, built_in
from proofbook.rectification.scoring.trials import Order, TieBreaks, Trials
from proofbook.rectification.scoring.workers import process_count

if TYPE_CHECKING:
    from proofbook.rectification.cohort.cohorts import Cohort

# Among fewer people, even the mean error of `round` would give a birth minute away.
MIN_CASES_FOR_ROUND = 5

_WORTH_A_SECOND_PROCESS = 1_000_000  # candidates
_POINTWISE_SAMPLE = 8
# These depend on the window alone, so one case's value is kept for all.
_ALIKE_IN_A_CELL = ("top_1_chance", "top_3_chance", "mae_minutes_chance")


class Outcomes(NamedTuple):
    scorer: Trials  # by cell and case
    controls: dict[str, Trials]  # by production cell and case; reported in aggregate only
    test: chance.PermutationTest


class _Part(NamedTuple):
    """Some cases, with all that scoring them needs."""

    ids: list[str]
    births: Windows
    events: Events
    pairings: chance.Pairings | None


def score_cells(
    cohort: "Cohort", events: Events, scorer: Scorer, plan: Plan, shuffles: int, jobs: int | None
) -> Outcomes:
    count = len(cohort)
    if jobs is None and not scorer.source:
        jobs = 1 if count * len(plan.all_minutes) < _WORTH_A_SECOND_PROCESS else 2
    if scorer.source and scorer.pointwise:
        _test_pointwise(cohort, events, scorer, plan.all_minutes)
    controls = [
        built_in(name, seed=scorer.seed)
        for name in CONTROLS
        if name != scorer.name and (name != "round" or count >= MIN_CASES_FOR_ROUND)
    ]
    design = chance.Design.of(
        cohort, events, window_minutes(0, plan.production_radius, plan.step), scorer.seed
    )
    batches = scorer.batches(count, max(len(plan.all_minutes), design.scores_each))
    work = partial(_score_part, plan, controls, cohort.benchmark_id)
    ours: Trials = {}
    theirs: dict[str, Trials] = {control.name: {} for control in controls}
    percentiles = shared_array((design.bounds[-1],), float)

    def part(rows: Indices) -> _Part:
        ids, pairings = [cohort.ids[row] for row in rows], design.pairings(rows) if shuffles else None
        return _Part(ids, cohort.births.rows(rows), events.sets(rows), pairings)

    def keep(rows: Indices, tried: list[Trials], own: Floats) -> None:
        """Each part is put in its place as it comes, or a large sweep would be held twice."""
        percentiles[design.bounds[rows[0]] :][: len(own)] = own
        for whole, some in zip([ours, *theirs.values()], tried, strict=True):
            _fill(whole, some, rows, count)

    def score_here(rows: Indices) -> None:
        keep(rows, *work(scorer, part(rows)))

    if not scorer.source and can_fork() and process_count(scorer, jobs) == 2:
        # A fork starts at once and sends nothing back. It cannot make the arrays, so the last part goes first.
        score_here(batches[-1])
        share([partial(score_here, rows) for rows in batches[:-1]], doing="Scoring")
    else:
        for number, scored in scorer.as_finished(work, map(part, batches), len(batches), jobs):
            keep(batches[number], *scored)
    return Outcomes(ours, theirs, design.test(percentiles, shuffles))


def _fill(whole: Trials, some: Trials, rows: Indices, cases: int) -> None:
    for name, values in some.items():
        shape = len(values), cases
        if name in _ALIKE_IN_A_CELL:
            whole[name] = np.broadcast_to(values, shape)
        else:
            if name not in whole:
                whole[name] = shared_array(shape, values.dtype)
            whole[name][:, _selection(rows)] = values


def _score_part(
    plan: Plan, controls: list[Scorer], benchmark_id: str, scorer: Scorer, part: _Part
) -> tuple[list[Trials], Floats]:
    """The scorer's trials, then each control's; and the percentiles for the test of chance."""
    windows = part.births.at(plan.all_minutes)
    ties, score = trials.tie_breaks(benchmark_id, part.ids, windows), scorer.on(windows, part.ids)
    tried = [_trials(score, part.events, plan, list(plan.windows), ties)]
    tried += [
        _trials(each.on(windows, part.ids), part.events, plan, plan.production, ties) for each in controls
    ]
    if not part.pairings:
        return tried, np.empty(0)
    return tried, part.pairings.percentiles(score.moved_to(part.pairings.windows))


def _trials(score: Scoring, events: Events, plan: Plan, cells: list[Cell], ties: TieBreaks) -> Trials:
    """By cell and case. A pointwise scorer is asked once for all cells."""
    groups = [cells] if score.scorer.pointwise else [[cell] for cell in cells]
    measured = [each for group in groups for each in _measured(score, events, plan, group, ties)]
    return {
        name: np.array([each[name][:1] if name in _ALIKE_IN_A_CELL else each[name] for each in measured])
        for name in measured[0]
    }


def _measured(
    score: Scoring, events: Events, plan: Plan, cells: list[Cell], ties: TieBreaks
) -> Iterator[Trials]:
    """Each cell's trials, from one request for each case."""
    windows = [plan.windows[cell] for cell in cells]
    minutes = np.unique(np.concatenate(windows))
    asked = np.searchsorted(plan.all_minutes, minutes)
    answers = score(events, only=asked if len(asked) < len(plan.all_minutes) else None)
    if len(cells) > 1 and not answers.are_scores_alone:
        raise InputError(
            f"scorer {score.scorer.name} gives some windows an interval or a confirmation; remove `pointwise`"
        )
    columns = [_selection(np.searchsorted(minutes, window)) for window in windows]
    level = trials.levels(answers.scores)
    wanted = np.zeros(level.shape, bool)
    down_to = 3 if score.scorer.is_control else None  # A control's ranks are never shown.
    for window, own in zip(windows, columns, strict=True):
        wanted[own] |= trials.deciding(level[own], window, down_to)
    order = Order.settling(level, ties._replace(clock_minutes=ties.clock_minutes[:, asked]), wanted)
    own_interval = {"own_interval": answers.earliest != NOT_GIVEN}
    for window, own in zip(windows, columns, strict=True):
        yield trials.measure(order.of_candidates(own), window[:, None], answers) | own_interval


def _selection(indices: Indices) -> Indices | slice:
    """A run of neighbours as a slice, which copies nothing."""
    return slice(indices[0], indices[-1] + 1) if indices[-1] - indices[0] + 1 == len(indices) else indices


def _test_pointwise(cohort: "Cohort", events: Events, scorer: Scorer, minutes: Whole) -> None:
    """All windows together are centred on the truth, which would hand it to a scorer that leans to the middle."""
    rows = np.unique(np.linspace(0, len(cohort) - 1, _POINTWISE_SAMPLE).astype(np.intp))
    ids, births, own = [cohort.ids[row] for row in rows], cohort.births.rows(rows), events.sets(rows)
    score = scorer.on(births.at(minutes), ids)
    whole = score(own).scores
    for columns in (np.arange(len(minutes) * 2 // 3), np.arange(len(minutes) * 2 // 5, len(minutes))):
        alone = score(own, only=columns).scores
        if (differs := ~np.isclose(alone, whole[:, columns], rtol=1e-9, atol=1e-12).all(axis=1)).any():
            raise InputError(
                f"scorer {scorer.name} says that it is pointwise, but case {ids[differs.argmax()]} scores "
                "differently in another window; remove `pointwise`"
            )
