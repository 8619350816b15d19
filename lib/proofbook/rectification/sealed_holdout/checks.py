"""The evidence behind each verdict of `sealed-holdout`, in words."""

from typing import Any

import pandas as pd

from proofbook.base.findings import Check, Status
from proofbook.base.phrases import counted, listed
from proofbook.rectification.seal.gates import passes_by_construction
from proofbook.rectification.sealed_holdout.measure import SealedHoldout
from proofbook.rectification.sealed_holdout.words import DIAGNOSTIC, LABELS


def blind(result: SealedHoldout, status: Status) -> Check:
    if result.objections:
        detail = f"{DIAGNOSTIC.capitalize()}, because {listed(result.objections)}."
    else:
        detail = "Cohort, scorer and settings match the seal, and this is the ledger's first evaluation."
    if attempts := result.look.count("attempt"):
        detail += f" Before it, {counted(attempts, 'attempt')} showed no result."
    if amendments := result.look.count("amendment"):
        detail += f" The sealed scorer was amended {counted(amendments, 'time')}, before any result was seen."
    return Check(status, detail)


def gate(row: Any) -> Check:
    """Of one of `gates.itertuples()`."""
    if not row.n:
        return Check(row.status, "No minute was confirmed, so none was confirmed falsely.")
    cases = counted(row.n, "confirmation" if row.Index == "false_confirmation" else "case")
    interval = f"95% interval {row.low:.2f} to {row.high:.2f}, " if pd.notna(row.high) else ""
    chance = f"; chance gives {row.chance:.2f}" if pd.notna(row.chance) else ""
    needed = f"a gate of {row.rule} {row.threshold:g}"
    detail = f"{LABELS[row.Index]}: {row.value:.2f} against {needed} ({interval}{cases}){chance}."
    if passes_by_construction(row):
        detail += " The built-in rule asks for 4 events, so this holds by construction."
    return Check(row.status, detail)


def events_matter(result: SealedHoldout, status: Status) -> Check:
    test = result.events
    return Check(
        status, test.evidence, cause=f"the events are not shown to matter (p = {test.p:.3g})", p=test.p
    )
