"""The five release gates, fixed before anyone looks."""

from typing import Any, NamedTuple

import pandas as pd

from proofbook.base.errors import InputError
from proofbook.rectification.cohort.cohorts import Cohort


class Gate(NamedTuple):
    threshold: float
    at_least: bool
    manifest_key: str


GATES = {
    "top_1": Gate(0.60, True, "top_1_rate_minimum"),
    "top_3": Gate(0.85, True, "top_3_rate_minimum"),
    "mae_minutes": Gate(2.0, False, "mean_absolute_minute_error_maximum"),
    "false_confirmation": Gate(0.05, False, "false_confirmation_rate_maximum"),
    "insufficient_rejected": Gate(0.90, True, "correct_insufficient_evidence_rejection_rate_minimum"),
}


def manifest_gates(cohort: Cohort | None) -> dict[str, float]:
    """The thresholds, with those of a manifest's `release_metrics` in place of ours."""
    given = (cohort and cohort.manifest.get("release_metrics")) or {}
    try:
        return {
            name: float(given.get(gate.manifest_key, given.get(name, gate.threshold)))
            for name, gate in GATES.items()
        }
    except (AttributeError, TypeError, ValueError):
        raise InputError("the manifest's release_metrics must map each gate to a number") from None


def judged(figures: pd.DataFrame, thresholds: dict[str, float]) -> pd.DataFrame:
    """The gates' rows of a frame of `value`, `low`, `high`, `chance` and `n`, with `rule` and `status`."""
    table = figures.loc[list(GATES)].assign(threshold=pd.Series(thresholds)).rename_axis("gate")
    at_least = pd.Series({name: gate.at_least for name, gate in GATES.items()})
    meets = (table["value"] >= table["threshold"]).where(at_least, table["value"] <= table["threshold"])
    status = meets.map({True: "pass", False: "fail"}).where(table["n"] > 0, "n/a")
    return table.assign(rule=at_least.map({True: "at least", False: "at most"}), status=status)


def passes_by_construction(row: Any) -> bool:
    """Of one of `judged(...).itertuples()`. The built-in rule confirms nothing on one event, whatever the scores."""
    return bool(row.Index == "insufficient_rejected" and row.chance == 1)
