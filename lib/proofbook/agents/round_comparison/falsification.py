"""What became of the planted row that a run must reject. It is reported as observed, with no test."""

from collections import Counter
from typing import Any

import pandas as pd

from proofbook.agents.round_comparison.comparison import BETTER, NOT_COMPARABLE, WORSE
from proofbook.agents.round_comparison.pairing import SIDES
from proofbook.agents.traces import UNKNOWN


def verdicts(runs: pd.DataFrame) -> pd.Series:
    """Each run's, with the cause for a row that was never reached."""
    words = runs["falsification"].fillna(UNKNOWN).astype(str)
    return words.where(words != "not_evaluated", words + " (" + runs["cause"].astype(str) + ")")


def by_set(runs: pd.DataFrame) -> pd.DataFrame:
    planted = runs[runs["label"].isin(runs.loc[runs["falsification"].notna(), "label"].dropna())]
    sets: dict[str, dict[str, list[Any]]] = {}
    for run in planted.assign(words=verdicts(planted)).itertuples():
        sets.setdefault(run.label, {side: [] for side in SIDES})[run.side].append(run)
    rows = []
    for label, sides in sets.items():
        counts = [Counter(run.falsification for run in side) for side in sides.values()]
        is_comparable = any(run.comparable for run in sides["before"])
        observed = _observed(*counts) if is_comparable else NOT_COMPARABLE
        rows.append((label, *map(_tally, sides.values()), observed))
    return pd.DataFrame(rows, columns=["set", *SIDES, "observed"])


def _observed(before: Counter[Any], after: Counter[Any]) -> str:
    if not all(any(isinstance(verdict, str) for verdict in side) for side in (before, after)):
        return UNKNOWN
    validated, rejected = (
        after[verdict] / after.total() - before[verdict] / before.total()
        for verdict in ("validated", "rejected")
    )
    if validated > 0:
        return WORSE
    if validated < 0 and rejected > 0:
        return BETTER
    if validated == rejected == 0:
        return "same"
    return "reached more often" if rejected > 0 else "reached less often"


def _tally(runs: list[Any]) -> str:
    counts = Counter(run.words for run in runs)
    return ", ".join(f"{count} {verdict}" if len(runs) > 1 else verdict for verdict, count in counts.items())
