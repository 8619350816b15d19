"""Tests each change between two rounds, and labels them all after one adjustment.

The design alone decides what is tested. Two sets or more are paired and tested together. Fewer than ten are
also tested one by one, since with more those tests would use up the adjustment and show nothing.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from proofbook.agents.round_comparison import noise
from proofbook.agents.round_comparison.kinds import Measure
from proofbook.agents.round_comparison.noise import Difference
from proofbook.agents.round_comparison.pairing import SIDES
from proofbook.base.paired import ALPHA, differences, holm
from proofbook.base.phrases import counted

BETTER, WORSE, WITHIN_NOISE, NOT_COMPARABLE = "better", "worse", "within noise", "not comparable"
NOT_MEASURED, NOT_ALONE = "noise not measured", "not tested alone"
WORST_FIRST = [WORSE, BETTER, WITHIN_NOISE, NOT_MEASURED, NOT_ALONE, NOT_COMPARABLE]
TOKEN_CAP = "dead on the token cap"
MANY_SETS = 10

_COUNTS = ("gained", "lost", "n_before", "n_after", "needed")
_COLUMNS = [
    *("level", "set", "measure", "before", "after", "difference", "low", "high", "p", "p_adjusted", "change"),
    *_COUNTS,
    *("gain", "worst_case", "best_case", "tolerance", "note"),
]


@dataclass
class _Test:
    """`confound` says why a change that is shown may be no change in the agent, and is empty if it holds up."""

    row: dict[str, Any]
    measure: Measure
    found: Difference | None = None
    notes: list[str] = field(default_factory=list)
    confound: Callable[[], str] | None = None


def set_means(runs: pd.DataFrame, measure: Measure) -> pd.DataFrame:
    """Each set's mean before and after, on the scale of the measure's test."""
    means = measure.scaled(runs[measure.name]).groupby([runs["label"], runs["side"]]).mean().unstack()
    return means.reindex(index=runs["label"].dropna().unique(), columns=SIDES).rename_axis(columns=None)


def tests(runs: pd.DataFrame, measures: Iterable[Measure], failure_rate: Measure) -> pd.DataFrame:
    """A row for each test. Its `level` is `overall`, `set` or `runs`, the last for the runs that failed.

    `gain` is the difference, signed so that a loss is negative, from its `worst_case` to its `best_case`.
    """
    paired = runs[runs["comparable"]]
    sets = paired["label"].nunique()
    family = list(_failures(runs, failure_rate))
    for measure in measures:
        if sets > 1:
            family.append(_overall(paired, measure))
        if sets < MANY_SETS:
            family += [_one_set(own, measure) for _, own in paired.groupby("label", sort=False)]
    adjusted = holm([test.found.p if test.found else math.nan for test in family])
    alpha = ALPHA / max(int(np.isfinite(adjusted).sum()), 1)
    rows = [_labelled(test, p, alpha) for test, p in zip(family, adjusted, strict=True)]
    numbers = [name for name in _COLUMNS if name not in ("level", "set", "measure", "change", "note")]
    frame = pd.DataFrame(rows, columns=_COLUMNS).astype(dict.fromkeys(numbers, float))
    return frame.astype(dict.fromkeys(_COUNTS, "Int64"))


def _labelled(test: _Test, p_adjusted: float, alpha: float) -> dict[str, Any]:
    row, found, measure, notes = test.row, test.found, test.measure, test.notes
    if found is None:
        return {"change": NOT_COMPARABLE, "note": "; ".join(notes)} | row
    change = WITHIN_NOISE
    if math.isnan(found.p):
        change, notes = NOT_MEASURED, ["one run a side, so noise was not measured", *notes]
    elif p_adjusted < ALPHA:
        change = BETTER if found.value * measure.sign > 0 else WORSE
        if test.confound and (doubt := test.confound()):
            change, notes = NOT_COMPARABLE, [*notes, doubt]
    needed = noise.sample_needed(found, measure.kind, alpha)
    if needed and change == WITHIN_NOISE:
        needed = max(needed, min(row["n_before"], row["n_after"]) + 1)  # What was run did not settle it.
    before, steps = row["before"], np.array([found.value, found.low, found.high])
    if measure.kind == "logarithmic":
        before = round(math.exp(before), 9)
        steps = before * np.expm1(steps.clip(max=100))
    difference, low, high = steps
    worst_case, best_case = (low, high) if measure.sign > 0 else (-high, -low)
    return row | {
        "before": before,
        "after": round(before + difference, 9) if measure.kind == "logarithmic" else row["after"],
        "difference": difference,
        "low": low,
        "high": high,
        "p": found.p,
        "p_adjusted": p_adjusted,
        "change": change,
        "needed": needed,
        "gain": measure.sign * difference + 0.0,
        "worst_case": worst_case + 0.0,
        "best_case": best_case + 0.0,
        "tolerance": measure.tolerance(before),
        "note": "; ".join(notes),
    }


def _task_sides(runs: pd.DataFrame, measure: Measure) -> list[np.ndarray]:
    return list(set_means(runs, measure).dropna().to_numpy().T)


def _repeat_sides(runs: pd.DataFrame, measure: Measure) -> list[np.ndarray]:
    values = measure.scaled(runs[measure.name])
    return [values[runs["side"] == side].dropna().to_numpy() for side in SIDES]


def _overall(runs: pd.DataFrame, measure: Measure) -> _Test:
    test = _test({"level": "overall", "set": "all"}, runs, measure, _task_sides, noise.across_tasks)
    before, after = _task_sides(runs, measure)
    gains = gains_of(before, after, measure)
    test.row |= {"gained": (gains > 0).sum(), "lost": (gains < 0).sum()}
    return test


def gains_of(before: Any, after: Any, measure: Measure) -> np.ndarray:
    """Positive for a change for the better, and 0 for one that is only rounding."""
    return np.asarray(measure.sign * differences(before, after))


def _one_set(runs: pd.DataFrame, measure: Measure) -> _Test:
    row = {"level": "set", "set": runs["label"].iloc[0]}
    return _test(row, runs, measure, _repeat_sides, noise.between_repeats)


def _test(
    row: dict[str, Any],
    runs: pd.DataFrame,
    measure: Measure,
    sides: Callable[[pd.DataFrame, Measure], list[np.ndarray]],
    compare: Callable[..., Difference],
) -> _Test:
    before, after = sides(runs, measure)
    row = row | {"measure": measure.name, "n_before": len(before), "n_after": len(after)}
    if not (len(before) and len(after)):
        return _Test(row, measure, notes=["unknown in every run of a round"])
    found = compare(before, after, measure.kind)
    stopped = runs.groupby("side")["unfinished"].agg(["sum", "size", "mean"]).loc[SIDES]
    notes = [
        f"{count:,} of {size:,} {side} left unfinished"
        for side, count, size, _ in stopped.itertuples()
        if count
    ]
    if missing := int(measure.scaled(runs[measure.name]).isna().sum()):
        notes.append(f"unknown in {counted(missing, 'run')}")

    def stopping_early() -> str:
        """A run that stops early is quick, cheap and invents little, and may have no score to count against it."""
        if found.value * measure.sign < 0 or stopped["mean"]["after"] <= stopped["mean"]["before"]:
            return ""
        values = runs[measure.name]
        fair = runs[~runs["unfinished"]]
        if measure.sign > 0:
            unscored = values.isna() & runs["unfinished"]
            fair = runs.assign(**{measure.name: values.mask(unscored, min(values.min(), 0))})
        holds = _holds(found, sides(fair, measure), partial(compare, kind=measure.kind))
        return "" if holds else "the gain may come from stopping early"

    return _Test(
        row | {"before": before.mean(), "after": after.mean()}, measure, found, notes, stopping_early
    )


def _holds(found: Difference, sides: list[np.ndarray], compare: Callable[..., Difference]) -> bool:
    """Whether a change also shows among some of the runs."""
    if not all(map(len, sides)):
        return False
    again = compare(*sides)
    return again.p < ALPHA and again.value * found.value > 0


def _failures(runs: pd.DataFrame, measure: Measure) -> Iterator[_Test]:
    """Among all the runs of each round, paired or not. What never happened is not tested."""
    unrecorded = int(runs["end_state"].isna().sum())
    notes = [] if runs["comparable"].all() else ["the rounds ran other sets or parameters"]
    notes += [f"end state unknown in {counted(unrecorded, 'run')}"] if unrecorded else []
    alike = runs["comparable"] & runs["end_state"].notna()

    def sides(hits: pd.Series) -> list[np.ndarray]:
        return [hits[runs["side"] == side].to_numpy(float) for side in SIDES]

    def other_runs(found: Difference, hits: pd.Series) -> str:
        holds = not notes or _holds(found, sides(hits[alike]), noise.between_shares)
        return "" if holds else "not shown among the runs that are alike"

    outcomes = {TOKEN_CAP: runs["end_state"].eq("token_cap"), "unfinished for any cause": runs["unfinished"]}
    for outcome, hits in outcomes.items():
        before, after = sides(hits)
        row = {
            "level": "runs",
            "set": "all",
            "measure": outcome,
            "before": before.mean(),
            "after": after.mean(),
        }
        row |= {"n_before": len(before), "n_after": len(after)}
        if hits.any():
            found = noise.between_shares(before, after)
            yield _Test(row, measure, found, notes, partial(other_runs, found, hits))
        elif unrecorded < len(runs):
            yield _Test(row | {"difference": 0, "p": 1, "change": WITHIN_NOISE}, measure, None, notes)
