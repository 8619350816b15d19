"""How far the recorded times have been rounded."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from proofbook.base.stats import wilson
from proofbook.rectification.cohort.cohorts import Cohort

# Among fewer people, a share of minutes on the hour would give a birth minute away.
MIN_CASES = 5
KINDS_BY_STEP = {60: ":00", 30: ":30", 15: ":15 or :45", 5: "other fives", 1: "any other"}

_STEPS = np.array(list(KINDS_BY_STEP))


def minute_table(cohorts: Mapping[str, Cohort | None]) -> pd.DataFrame:
    """How many recorded minutes fall on each kind of round number, beside the share of exact times that would."""
    chance = np.diff(1 / _STEPS, prepend=0)
    rows = []
    for role, cohort in cohorts.items():
        if cohort and len(cohort) >= MIN_CASES:
            minutes = np.array([case.birth.local.minute for case in cohort.cases])
            counts = np.bincount((minutes[:, None] % _STEPS == 0).argmax(axis=1), minlength=len(_STEPS))
            rows += [
                (role, kind, hits, len(cohort), *wilson(hits, len(cohort)), expected)
                for kind, hits, expected in zip(KINDS_BY_STEP.values(), counts, chance, strict=True)
            ]
    return pd.DataFrame(rows, columns=["of", "minute", "cases", "n", "share", "low", "high", "chance"])


def summary(minutes: pd.DataFrame) -> pd.DataFrame:
    """With `error_minutes`: the mean error that a scorer which found every true minute would still be charged.

    The times are taken as a mixture, each rounded to the nearest hour, half, quarter, five or minute.
    Rounding to the nearest s minutes errs by s/4 on average.
    """
    # The share of times that land on each kind of minute (rows) when rounded to each step (columns).
    landing = np.diff(np.minimum(_STEPS[None, :] / _STEPS[:, None], 1), axis=0, prepend=0)
    rows = []
    for role, kinds in minutes.groupby("of", sort=False):
        mixture = np.clip(np.linalg.solve(landing, kinds["share"]), 0, None)
        error = mixture @ np.where(_STEPS > 1, _STEPS / 4, 0) / mixture.sum()
        rows.append((role, kinds["n"].iloc[0], kinds["cases"].iloc[0], kinds["cases"].iloc[:-1].sum(), error))
    return pd.DataFrame(rows, columns=["of", "n", "on_hour", "on_fives", "error_minutes"])


def sentence(role: str, n: int, on_hour: int, on_fives: int) -> str:
    return (
        f"In the {role}, {on_hour / n:.1%} of {n:,} recorded times are on the hour and {on_fives / n:.1%} on a "
        "multiple of five minutes, where exact times would give 1.7% and 20%."
    )
