"""The five release gates, fixed before anyone looks."""

from typing import NamedTuple

import pandas as pd

from proofbook.base.errors import InputError
from proofbook.base.findings import Check
from proofbook.base.phrases import counted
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


def gate_checks(table: pd.DataFrame, own_rule: bool) -> dict[str, Check]:
    checks = {}
    for row in table.itertuples():
        unit = "confirmation" if row.Index == "false_confirmation" else "case"
        interval = f"95% interval {row.low:.2f} to {row.high:.2f}, " * pd.notna(row.high)
        chance = f"; chance gives {row.chance:.2f}" * pd.notna(row.chance)
        gate = f"a gate of {row.rule} {row.threshold:g}"
        detail = f"{row.value:.2f} against {gate} ({interval}{counted(row.n, unit)}){chance}."
        if row.Index == "insufficient_rejected" and not own_rule:
            detail += " The built-in rule asks for 4 events, so this holds by construction."
        checks[row.Index] = Check(
            row.status, detail if row.n else "No minute was confirmed, so none was confirmed falsely."
        )
    return checks
