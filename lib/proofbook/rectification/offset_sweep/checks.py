"""What a sweep shows: its one test, its comparison with the controls, and the sentences for both."""

from pathlib import Path

import numpy as np
import pandas as pd

from proofbook.base.errors import InputError
from proofbook.base.files import read_table
from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed
from proofbook.base.spellings import parse_number
from proofbook.base.stats import t_interval
from proofbook.rectification.cohort.windows import Floats
from proofbook.rectification.offset_sweep.sweep import MIN_CASES_FOR_A_TEST, Sweep, side_of_zero

_ERROR_COLUMNS = dict.fromkeys(("error", "errors", "minutes", "offset", "offset_minutes"), "error_minutes")
_WEIGHT_COLUMNS = dict.fromkeys(("count", "n", "share", "probability", "frequency"), "weight")


def above_chance(sweep: Sweep) -> Check:
    """Does the truth rank higher with a case's own events than with a stranger's at the same ages?"""
    (_, first), *confirming = sweep.lifts.items()
    if not len(first):
        return Check("n/a", "No swept offset leaves the recorded minute inside the production window.")
    if len(first) < MIN_CASES_FOR_A_TEST:
        return Check("open", f"The test needs {MIN_CASES_FOR_A_TEST} cases, and there are {len(first)}.")
    if not first.any():
        return Check(
            "open", "The recorded minute ranks the same with a stranger's events: the events play no part."
        )

    def moved(lift: Floats) -> str:
        return "{:+.1f} percentile points (95% interval {:+.1f} to {:+.1f})".format(
            *np.multiply(t_interval(lift), 100)
        )

    detail = (
        f"Over {len(first):,} cases, having its own events rather than one stranger's moves a case's "
        f"recorded minute by {moved(first)}."
    )
    for strangers, lift in confirming:
        detail += f" Against {strangers} strangers each it is {moved(lift)}, so the finding"
        if side_of_zero(lift) == side_of_zero(first):
            return Check(side_of_zero(lift), f"{detail} stands.")
        detail += " does not hold up."
    return Check("open", detail)


def against_controls(sweep: Sweep) -> pd.DataFrame:
    """The scorer's `top_1` less each control's, case by case, over production windows that hold the truth."""
    plan, rows = sweep.plan, []
    if plan.holding:
        ours = sweep.outcomes["top_1"][[cell in plan.holding for cell in plan.windows]].mean(axis=0)
        for name, outcomes in sweep.control_outcomes.items():
            theirs = outcomes["top_1"][[cell in plan.holding for cell in plan.production]].mean(axis=0)
            side = {"pass": "better", "fail": "worse"}.get(side_of_zero(ours - theirs), "not distinguishable")
            rows.append((name, theirs.mean(), ours.mean(), *t_interval(ours - theirs), side))
    columns = ["control", "control_top_1", "scorer_top_1", "difference", "low", "high", "scorer_is"]
    return pd.DataFrame(rows, columns=columns).sort_values(
        "control_top_1", ascending=False, ignore_index=True, kind="stable"
    )


def headline(sweep: Sweep) -> str:
    plan, total = sweep.plan, len(sweep.plan.offsets)
    held = {radius: sum(abs(offset) <= radius for offset in plan.offsets) for radius in plan.radii}
    radius, lost = plan.production_radius, total - held[plan.production_radius]
    wider = pd.Series({f"±{each}": held[each] - held[radius] for each in plan.radii if each > radius})
    gains = [
        f"{listed(names.index)} recover{'s' * (len(names) == 1)} {'all' if gain == lost else gain or 'none'}"
        for gain, names in wider.groupby(wider)
    ]
    leaves = f"The truth leaves the ±{radius} minute window once a reported time is over {radius} minutes off"
    leaves += f", as at {lost} of {counted(total, 'offset')} swept" if lost else ", which no swept offset is"
    leaves += f"; {', '.join(gains)} of those" * bool(lost and gains)

    chance = {"pass": "does better than chance", "fail": "does worse than chance"}
    standing = chance.get(above_chance(sweep).status, "cannot be told from chance")
    for best in against_controls(sweep).head(1).itertuples():
        relation = (
            "cannot be told from"
            if best.scorer_is == "not distinguishable"
            else f"does {best.scorer_is} than"
        )
        standing += f", and {relation} the best control ({best.control})"
    cases = counted(len(sweep.case_ids), "case")
    return f"{leaves}. On {cases}, {sweep.scorer.name} {standing}. This is a sensitivity, not an accuracy."


def grid(summary: pd.DataFrame) -> pd.DataFrame:
    """Radius by offset, each cell `in_window / top_1 / coverage`."""
    cells = [f"{row.in_window:.2f} / {row.top_1:.2f} / {row.coverage:.2f}" for row in summary.itertuples()]
    table = summary.assign(cell=cells).pivot(index="radius_minutes", columns="offset_minutes", values="cell")
    return table.rename(columns="{:+}".format).rename_axis("radius by offset: in_window / top_1 / coverage")


def read_errors(path: Path) -> pd.Series:
    """Weights that sum to 1, by reporting error in minutes (reported less recorded)."""
    table = read_table(path, ["error_minutes"], _ERROR_COLUMNS | _WEIGHT_COLUMNS)

    def number(line: int, column: str, text: str) -> float:
        try:
            # A share such as 0.125 is never read as thousands, but a count such as 1,250 may be either.
            return float(parse_number(text.removesuffix("%")))
        except ValueError as error:
            raise InputError(f"{path}, line {line}: {column} {error}") from None

    errors, weights = (
        [number(line, column, text) for line, text in table[column].items()]
        if column in table
        else [1.0] * len(table)
        for column in ("error_minutes", "weight")
    )
    if not weights or min(weights) < 0 or not sum(weights):
        raise InputError(
            f"{path}: needs at least one error, and weights of zero or more that are not all zero"
        )
    return pd.Series(weights, index=errors).groupby(level=0).sum() / sum(weights)


def weighted(sweep: Sweep, errors: pd.Series) -> pd.DataFrame:
    """Each radius's rates under a distribution of reporting errors.

    An error beyond the radius is a miss. One within it counts as the nearest swept offset that is within it too.
    """
    cells, rows = np.array(list(sweep.plan.windows)), []
    for radius in sweep.plan.radii:
        inside = errors[np.abs(errors.index) <= radius]
        usable = np.flatnonzero((cells[:, 1] == radius) & (np.abs(cells[:, 0]) <= radius))
        if len(inside) and not len(usable):
            raise InputError(
                f"error_distribution has errors within ±{radius}, but no offset does; add one to offsets"
            )
        distance = np.abs(inside.index.to_numpy()[:, None] - cells[usable, 0])
        nearest = distance == distance.min(axis=1, keepdims=True, initial=np.inf)
        weights = inside.to_numpy() @ (nearest / nearest.sum(axis=1, keepdims=True))
        row = {"radius_minutes": radius, "n": len(sweep.case_ids), "in_window": inside.sum()}
        for name in ("top_1", "top_3", "coverage"):
            value, low, high = np.clip(t_interval(weights @ sweep.outcomes[name][usable]), 0, 1)
            chance = (weights @ sweep.outcomes[f"{name}_chance"][usable]).mean()
            row |= {name: value, f"{name}_low": low, f"{name}_high": high, f"{name}_chance": chance}
        rows.append(row)
    return pd.DataFrame(rows)
