"""Says what changed, in the sentences that the headline, the figures and the checks share."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from proofbook.agents.round_comparison.comparison import BETTER, NOT_COMPARABLE, NOT_MEASURED, WORSE
from proofbook.agents.round_comparison.kinds import Measure
from proofbook.agents.round_comparison.pairing import SIDES
from proofbook.agents.round_comparison.run_table import DEATHS
from proofbook.base.phrases import counted, listed, shortened

_NAMES_CHARACTERS = 50


def largest_first(tests: pd.DataFrame, measures: Mapping[str, Measure]) -> pd.DataFrame:
    """The measures' changes: those beyond noise on top, regressions first, then by size against the values."""
    rows = tests[tests["level"].ne("runs") & tests["difference"].notna()]
    keys = pd.DataFrame(
        {
            "change": rows["change"].map({WORSE: 0, BETTER: 1, NOT_COMPARABLE: 3}).fillna(2),
            "level": rows["level"] != "overall",
            "outcome": [not measures[name].is_outcome for name in rows["measure"]],
            "of_few": rows["n_after"] < rows.groupby("level")["n_after"].transform("max") / 2,
            "size": -(rows["difference"].abs() / rows[SIDES].abs().max(axis=1)).fillna(0).round(9),
        }
    )
    return rows.loc[keys.sort_values(list(keys), kind="stable").index]


def change(row: Any, measure: Measure, noun: str) -> str:
    """Of one row of the tests, such as "Resolved rose from 65.4% to 71.2% over 500 tasks, which is …"."""
    before, after = measure.shown(row.before), measure.shown(row.after)
    name = f"{noun} {row.set}" if row.set.isdigit() else shortened(row.set, 40)
    place = f"over {counted(row.n_after, noun)}" if row.level == "overall" else f"in {name}"
    subject = shortened(measure.averaged.capitalize(), 40)
    if before == after and row.change not in (BETTER, WORSE):
        return f"{subject} stayed at {before} {place}"
    verdict = {
        BETTER: ", which is better beyond noise",
        WORSE: ", which is worse beyond noise",
        NOT_MEASURED: ", but with one run a side noise was not measured",
        NOT_COMPARABLE: ", which may come from stopping early",
    }.get(row.change, ", which cannot be told from noise")
    return f"{subject} {'rose' if row.difference > 0 else 'fell'} from {before} to {after} {place}{verdict}"


def evidence(row: Any, noun: str) -> str:
    """What follows `change` in the headline."""
    parts = [f"{row.gained:,} gained, {row.lost:,} lost"] if row.level == "overall" else []
    if pd.notna(row.p):
        parts.append(p_value(row.p))
        if p_value(row.p_adjusted) != p_value(row.p):
            parts[-1] += f", adjusted {p_value(row.p_adjusted).removeprefix('p ').removeprefix('= ')}"
    if row.change not in (BETTER, WORSE, NOT_COMPARABLE) and pd.notna(row.needed):
        unit = f"{noun}s" if row.level == "overall" else "runs a side"
        parts.append(f"showing it would take about {row.needed:,} {unit}")
    return f" ({'; '.join(parts)})" if parts else ""


def p_value(p: float) -> str:
    return "p < 0.0001" if p < 0.0001 else f"p = {p:.2g}"


def deaths(runs: pd.DataFrame, failures: pd.DataFrame) -> str:
    """Of the runs that died, and of those that were left unfinished for another cause."""
    sides = [runs[runs["side"] == side] for side in SIDES]
    died = [int(side["end_state"].isin(DEATHS).sum()) for side in sides]
    stopped = [int(side["unfinished"].sum()) - count for side, count in zip(sides, died, strict=True)]
    sentences = []
    if any(died):
        before, after = (f"{count:,} of {len(side):,}" for side, count in zip(sides, died, strict=True))
        sentences.append(f"Runs that died: {before} before, {after} after")
    if any(stopped):
        runs_left = "Others" if any(died) else "Runs"
        sentences.append(f"{runs_left} left unfinished: {stopped[0]:,} before, {stopped[1]:,} after")
    shown = [each for each in failures["change"] if each in (BETTER, WORSE)]
    return ". ".join(sentences) + (f", and failures are {shown[-1]} beyond noise" if shown else "")


def sets(names: pd.Series, noun: str = "set") -> str:
    """By name where that is short, and otherwise by their number."""
    named = listed((shortened(name, 40) for name in names.head(10)), 10)
    return named if len(names) <= 10 and len(named) <= _NAMES_CHARACTERS else counted(len(names), noun)


def tested(tests: pd.DataFrame) -> str:
    """Names rows of the tests, as in "wall seconds in street, resolved overall and runs dead on the token cap"."""
    names = []
    for (level, measure), rows in tests.groupby(["level", "measure"], sort=False):
        words = shortened(measure.replace("_", " "), 40)
        place = {"overall": f"{words} overall", "runs": f"runs {words}"}
        names.append(place.get(level) or f"{words} in {sets(rows['set'])}")
    return listed(names)
