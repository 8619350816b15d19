"""`offset_sweep`: a scorer tried at every reporting error and window radius."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

import pandas as pd
from matplotlib.figure import Figure

from proofbook.base import uses
from proofbook.base.errors import InputError
from proofbook.base.results import Result
from proofbook.base.stats import Interval
from proofbook.base.tables import TableLike
from proofbook.rectification.cohort.cohorts import Cohort
from proofbook.rectification.offset_sweep import choices, figures, reporting_errors, tables, wording
from proofbook.rectification.offset_sweep.outcomes import MIN_CASES_FOR_ROUND, score_cells
from proofbook.rectification.offset_sweep.plan import Plan
from proofbook.rectification.offset_sweep.thinning import Thinning
from proofbook.rectification.scoring.chance import PermutationTest, check_shuffles
from proofbook.rectification.scoring.scorers import Scorer
from proofbook.rectification.seal.looks import prepare
from proofbook.rectification.seal.settings import whole_number

MAX_TRIALS = 6_000_000

# A figure's footer has room for only so much.
_FIRST_IN_SCOPE = ("scorer", "ayanamsa", "node", "production_radius", "step_minutes", "cohort")


@dataclass(frozen=True, repr=False, eq=False)
class OffsetSweep(Result):
    """What `offset_sweep` measured. `TABLES` says what a row of each table is.

    Attributes
    ----------
    test
        The permutation test of chance, with `p`, `effect` and `detectable`.
    error_saved
        The share of guessing's error that the scorer saves, over all cells; negative when it errs more.
    cohort, scorer
        As loaded, ready for `inspect_case`.
    description
        The cohort's size, and what was left out of it.
    scope
        What the numbers hold for.

    Examples
    --------
    >>> result = pb.offset_sweep(offsets=0, radii=15)
    >>> result.cases.shape
    (45, 8)
    """

    TABLES: ClassVar[dict[str, str]] = {
        "sweep": "Each offset and radius",
        "cases": "Each case, in the production window with the least reporting error",
        "trials": "Each case at each offset and radius",
        "choices": "Each twentieth of each radius's window, with the share of first choices there",
        "zones": "The outer and the middle tenth of a window, with the share of first choices there",
        "controls": "The scorer and each control, at each offset of the production radius",
        "against_controls": "Each control, paired with the scorer by case",
        "weighted": "Each radius, under the given reporting errors",
        "invalid": "Each case that was left out, and why",
    }

    sweep: pd.DataFrame
    cases: pd.DataFrame
    trials: pd.DataFrame
    choices: pd.DataFrame
    zones: pd.DataFrame
    controls: pd.DataFrame
    against_controls: pd.DataFrame
    weighted: pd.DataFrame
    invalid: pd.DataFrame
    test: PermutationTest
    error_saved: Interval
    plan: Plan
    cohort: Cohort
    scorer: Scorer
    description: str
    scope: dict[str, Any]

    @property
    def reference(self) -> pd.Series:
        """The row of `sweep` for the production window with the least reporting error."""
        return self.sweep.iloc[list(self.plan.windows).index(self.plan.reference_cell)]

    @property
    def finding(self) -> str:
        return self.headline()

    def headline(self, beats_chance: bool | None = None) -> str:
        """The finding, with your verdict on the test of chance when you give one."""
        return wording.headline(self, beats_chance)

    def caption(self, beats_chance: bool | None = None) -> str:
        """Of the lead figure."""
        return wording.caption(self, beats_chance)

    def plot(self, beats_chance: bool | None = None) -> Figure:
        """The scorer against guessing, with a column for each radius."""
        title = wording.lead(self, beats_chance)
        return figures.sensitivity(self.sweep, self.choices, self.plan.production_radius, title)


def offset_sweep(
    cohort: TableLike | Cohort | None = None,
    scorer: str | Scorer = "dasha",
    *,
    scorer_root: str | Path | None = None,
    scorer_files: Sequence[str] | str | None = None,
    scorer_options: Mapping[str, Any] | None = None,
    offsets: Sequence[int] | int = (-30, -20, -15, -10, -8, -5, -3, 0, 3, 5, 8, 10, 15, 20, 30),
    radii: Sequence[int] | int = (15, 30, 60, 120),
    production_radius: int | None = None,
    step_minutes: int = 1,
    ayanamsa: str = "lahiri",
    node: Literal["mean", "true"] = "mean",
    domains: Sequence[str] | str | None = None,
    events_per_case: int | None = None,
    event_error_days: int = 0,
    error_distribution: TableLike | None = None,
    shuffles: int = 999,
    skip_invalid: bool = False,
    spend_seal: bool = False,
    benchmark_id: str = "proofbook",
    seed: int = 0,
    jobs: int | None = None,
) -> OffsetSweep:
    """Measures what happens to a birth-time rectification scorer when the reported time is wrong.

    Parameters
    ----------
    cohort
        Births and events, as a file or a DataFrame. Without one, the example.
    scorer
        "dasha", "centre", "round", "random", "module:function" or "path/to/file.py:function".
    scorer_root, scorer_files
        Where your scorer's imports start, and the files to hash from there. Both are found when not given.
    scorer_options
        Reaches your scorer as `request.options`. For dasha, its weights.
    offsets
        Reporting errors in minutes: reported time less recorded time.
    radii
        How far each window reaches either side of the reported time.
    production_radius
        The radius that you ship: 15, or else the smallest swept.
    step_minutes
        Between candidates.
    ayanamsa, node
        For dasha: the sidereal zodiac, and which lunar node is Rahu.
    domains
        Keeps only the events of these domains.
    events_per_case
        Keeps at most this many events of each case, drawn by `seed`.
    event_error_days
        Moves each event by up to this many days either way, drawn by `seed`.
    error_distribution
        A table of `error_minutes` and optional `weight`, by which to weight the offsets.
    shuffles
        Of the events, for the test of chance. 0 skips the test.
    skip_invalid
        Lists invalid cases in `invalid` instead of stopping.
    spend_seal
        Sweeps a sealed cohort before its blind run, which gives that run up.
    benchmark_id
        Salts the tie-break. A JSON manifest's own id is used instead.
    seed
        For everything that is drawn at random.
    jobs
        Processes. By default every core for a slow scorer of your own, and two for a large cohort.

    Examples
    --------
    >>> result = pb.offset_sweep(scorer="centre", offsets=[0, 5, 20], radii=15)
    >>> result.sweep[["offset_minutes", "in_window", "top_1", "mae_minutes"]]
       offset_minutes  in_window  top_1  mae_minutes
    0               0        1.0    1.0          0.0
    1               5        1.0    0.0          5.0
    2              20        0.0    0.0         20.0
    """
    plan = Plan.of(offsets, radii, production_radius, step_minutes)
    thinning = Thinning.of(domains, events_per_case, event_error_days)
    shuffles = whole_number("shuffles", shuffles)
    errors = None
    if error_distribution is not None:
        errors = reporting_errors.read_errors(uses.table("errors", error_distribution))
        reporting_errors.check_offsets(plan, errors)
    subject = prepare(
        "offset-sweep",
        cohort,
        scorer,
        plan.windows[plan.reference_cell],
        scorer_root=scorer_root,
        scorer_files=[scorer_files] if isinstance(scorer_files, str) else scorer_files,
        scorer_options=scorer_options,
        ayanamsa=ayanamsa,
        node=node,
        seed=seed,
        skip_invalid=skip_invalid,
        benchmark_id=benchmark_id,
        spend_seal=spend_seal,
    )
    people, model = subject.cohort, subject.scorer
    _check_size(len(people), plan, model)
    check_shuffles(shuffles, len(people))
    events = thinning.applied(people, model)

    windows = {"radii": plan.radii, "production_radius": plan.production_radius, "step_minutes": plan.step}
    outcomes, _ = subject.look(
        {"offsets": plan.offsets} | windows | thinning.settings,
        lambda ready: score_cells(people, events, ready, plan, shuffles, jobs),
        judged_on=lambda found: found.scorer.values(),
    )

    sweep = tables.by_cell(list(plan.windows), outcomes.scorer)
    # A control's errors can give a birth minute away, so it gets no row for any case.
    trials = tables.by_trial(plan, outcomes.scorer, [] if model.is_control else people.ids)
    interval_rule = "the scorer's" if outcomes.scorer["own_interval"].any() else "built in"
    scope = subject.scope | windows | thinning.settings | {"interval_rule": interval_rule}
    leading = {name: scope[name] for name in _FIRST_IN_SCOPE}
    return OffsetSweep(
        sweep=sweep,
        cases=tables.by_case(trials, plan.reference_cell, events.counts, outcomes.test.effects),
        trials=trials,
        choices=choices.by_position(plan, outcomes.scorer["choice"]),
        zones=choices.by_zone(plan, outcomes.scorer["choice"]),
        controls=tables.with_controls(plan, model.name, sweep, outcomes),
        against_controls=tables.against_controls(plan, outcomes),
        weighted=pd.DataFrame()
        if errors is None
        else reporting_errors.weighted(plan, outcomes.scorer, errors),
        invalid=people.invalid,
        test=outcomes.test,
        error_saved=tables.error_saved(outcomes.scorer),
        plan=plan,
        cohort=people,
        scorer=model,
        description=f"{subject.description} {thinning.description(events)}".strip(),
        scope=leading | scope,
    )


def _check_size(cases: int, plan: Plan, scorer: Scorer) -> None:
    if cases * len(plan.windows) > MAX_TRIALS:
        raise InputError(
            f"cases times offsets times radii is over the limit of {MAX_TRIALS:,} trials; sweep fewer"
        )
    if scorer.name == "round" and cases < MIN_CASES_FOR_ROUND:
        raise InputError(
            f"under {MIN_CASES_FOR_ROUND} cases, the errors of `round` would show a birth minute; add cases"
        )
