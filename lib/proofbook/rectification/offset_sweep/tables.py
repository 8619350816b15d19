"""A sweep's outcomes, which are arrays by cell and case, as tidy frames."""

import numpy as np
import pandas as pd

from proofbook.base.stats import Interval, t_interval
from proofbook.rectification.cohort.events import Indices
from proofbook.rectification.cohort.windows import Floats
from proofbook.rectification.offset_sweep.outcomes import Outcomes
from proofbook.rectification.offset_sweep.plan import Cell, Plan
from proofbook.rectification.scoring.trials import MEASURES, Trials, summarise

MIN_CASES_FOR_A_CLAIM = 10


def by_cell(cells: list[Cell], outcomes: Trials) -> pd.DataFrame:
    rows = [
        {"offset_minutes": cell.offset, "radius_minutes": cell.radius}
        | summarise({name: values[row] for name, values in outcomes.items()})
        for row, cell in enumerate(cells)
    ]
    return pd.DataFrame(rows)


def by_trial(plan: Plan, outcomes: Trials, case_ids: list[str]) -> pd.DataFrame:
    """Of the first cases, as many as there are ids."""
    cells, count = np.array(list(plan.windows), np.int16), len(case_ids)
    columns = {name: outcomes[name][:, :count].T.ravel() for name in ("rank", *MEASURES)}
    return pd.DataFrame(
        {
            "case_id": pd.Categorical.from_codes(np.arange(count).repeat(len(cells)), case_ids),
            "offset_minutes": np.tile(cells[:, 0], count),
            "radius_minutes": np.tile(cells[:, 1], count),
            **{
                name: values.view(np.int8) if values.dtype == bool else values
                for name, values in columns.items()
            },
            "rank": pd.arrays.IntegerArray(columns["rank"], columns["rank"] == 0),
        }
    )


def by_case(trials: pd.DataFrame, cell: Cell, event_counts: Indices, effects: Floats) -> pd.DataFrame:
    there = trials[(trials["offset_minutes"] == cell.offset) & (trials["radius_minutes"] == cell.radius)]
    cases = there[["case_id", "rank", "top_1", "top_3", "coverage", "mae_minutes"]].reset_index(drop=True)
    cases.insert(1, "events", event_counts[: len(cases)])
    return cases.astype({"case_id": str}).assign(effect=effects[: len(cases)].round(9))


def with_controls(plan: Plan, name: str, sweep: pd.DataFrame, outcomes: Outcomes) -> pd.DataFrame:
    frames = {name: sweep[sweep["radius_minutes"] == plan.production_radius]}
    frames |= {control: by_cell(plan.production, each) for control, each in outcomes.controls.items()}
    return pd.concat(frames, names=["scorer"]).reset_index(level=0).reset_index(drop=True)


def against_controls(plan: Plan, outcomes: Outcomes) -> pd.DataFrame:
    """The scorer's `top_1` less each control's, case by case, over production windows that hold the truth."""
    rows = []
    if holding := set(plan.holding_truth):
        ours = outcomes.scorer["top_1"][[cell in holding for cell in plan.windows]].mean(axis=0)
        for name, control in outcomes.controls.items():
            theirs = control["top_1"][[cell in holding for cell in plan.production]].mean(axis=0)
            difference = t_interval(ours - theirs)
            rows.append((name, theirs.mean(), ours.mean(), *difference, standing(difference, len(ours))))
    columns = ["control", "control_top_1", "scorer_top_1", "difference", "low", "high", "scorer_is"]
    table = pd.DataFrame(rows, columns=columns)
    return table.sort_values("control_top_1", ascending=False, ignore_index=True, kind="stable")


def error_saved(outcomes: Trials) -> Interval:
    """The share of guessing's error that the scorer saves, averaged over cells, with its interval over cases."""
    return t_interval(1 - (outcomes["mae_minutes"] / outcomes["mae_minutes_chance"]).mean(axis=0))


def error_standing(sweep: pd.DataFrame) -> pd.Series:
    """For each cell, how its mean error stands to guessing."""
    saved = [sweep["mae_minutes_chance"] - sweep[f"mae_minutes{end}"] for end in ("", "_high", "_low")]
    return pd.Series(map(standing, map(Interval, *saved), sweep["n"]), sweep.index)


def standing(advantage: Interval, cases: int) -> str:
    """On which side of zero a 95% interval lies."""
    if cases >= MIN_CASES_FOR_A_CLAIM and round(advantage.low, 9) > 0:
        return "better"
    if cases >= MIN_CASES_FOR_A_CLAIM and round(advantage.high, 9) < 0:
        return "worse"
    return "not distinguishable"
