"""Words the findings of `repro-layers`. The notebook chooses the rows that fail a check or leave it open."""

import pandas as pd

from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed

# For each gate: what a pass shows, and what a failure adds to the headline.
_GATES = {
    "G1": (
        "Each number has its own layer, and those under the floor are named.",
        "a manifest does not give each number a valid layer",
    ),
    "G2": ("Each gap has a direction.", "a gap has no direction"),
    "G3": (
        "The split has a digest wherever it is claimed, and no evidence is only asserted.",
        "evidence is only asserted, or the split has no valid digest",
    ),
    "G4": ("The data has a digest wherever it is claimed.", "the data has no valid digest"),
    "G5": (
        "The metric's definition has a digest wherever it is claimed.",
        "the metric has no definition with a valid digest",
    ),
}


def finding(numbers: pd.DataFrame) -> str:
    """The clause that the headline, the figure's title and its caption share."""
    if numbers.empty:
        return "There is no number to compare, so no layer is earned"
    in_full, unaligned = (int(numbers["layer"].eq(layer).sum()) for layer in ("L3", "L0"))
    parts = [f"{in_full:,} of {counted(len(numbers), 'number')} can be compared with the original in full"]
    if in_part := len(numbers) - in_full - unaligned:
        parts.append(f"{in_part:,} in part")
    if unaligned:
        parts.append(f"{unaligned:,} not at all")
    return listed(parts)


def readable(manifests: pd.DataFrame, *, failing: pd.DataFrame) -> Check:
    if names := list(failing["manifest"].unique()):
        cause = f"{len(names):,} of {counted(len(manifests), 'manifest')} cannot be read"
        return Check("fail", f"Not a manifest that can be read: {listed(names, 3)}.", cause)
    return Check("pass", f"Read {counted(len(manifests), 'manifest')}.")


def gate(name: str, *, failing: pd.DataFrame, applies: bool) -> Check:
    promise, cause = _GATES[name]
    if failing.empty:
        return Check("pass", promise) if applies else Check("n/a", "No number calls on this gate.")
    first = failing.iloc[0]
    place = ", ".join(first[["manifest", "row"]].dropna())
    more = f" And {len(failing) - 1:,} more." if len(failing) > 1 else ""
    return Check("fail", f"{place}: {first['detail']}.{more}", cause)


def open_questions(gaps: pd.DataFrame, *, unsettled: pd.DataFrame) -> Check:
    if len(unsettled):
        names = unsettled["id"].unique()
        cause = f"it is unknown which way a gap pushes {listed(names, 3)}"
        return Check("open", f"The direction of a gap is unknown for {listed(names)}.", cause)
    return Check("pass", "No gap is marked unknown.") if len(gaps) else Check("n/a", "No gap is listed.")
