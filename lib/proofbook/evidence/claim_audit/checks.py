"""Words the findings of `claim-audit`. The notebook chooses the rows that fail a check or leave it open."""

import pandas as pd

from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed

_OUTCOMES = {
    "broke": "broke",
    "circular": "had no independent measure",
    "clock": "moved with the date",
    "unmeasured": "could not be measured",
}


def finding(entries: pd.DataFrame) -> str:
    """The clause that the headline, the figure's title and its caption share."""
    claims = entries.query("kind == 'claim'")
    counts = (claims if len(claims) else entries)["verdict"].value_counts()
    nouns = ("claim", "claims") if len(claims) else ("attempt or rerun", "attempts and reruns")
    held = f"{counts.get('held', 0):,} of {counted(counts.sum(), *nouns)} held when measured again"
    others = [f"{counts[verdict]:,} {outcome}" for verdict, outcome in _OUTCOMES.items() if verdict in counts]
    return f"{held}; {listed(others)}" if others else held


def report_finding(numbers: pd.DataFrame) -> str:
    """As `finding`, for a report that has no claims yet."""
    if numbers.empty:
        return "The report states no number"
    proposed = numbers["proposed"].notna().sum()
    return f"The report states {counted(len(numbers), 'number')}, and the draft proposes a measure for {proposed:,}"


def all_held(entries: pd.DataFrame, kind: str, *, failing: pd.DataFrame, unsettled: pd.DataFrame) -> Check:
    if entries.empty:
        return Check("n/a", f"There is no {kind} to measure.")
    groups = {"Broke": failing, "Not settled": unsettled}
    detail = " ".join(f"{word}: {listed(rows['id'])}." for word, rows in groups.items() if len(rows))
    if not detail:
        return Check("pass", f"{counted(len(entries), kind)} held.")
    # The finding has already counted the claims.
    cause = (
        f"{counted(len(failing), kind)} broke"
        if len(failing)
        else f"{counted(len(unsettled), kind)} stayed open"
    )
    return Check("fail" if len(failing) else "open", detail, "" if kind == "claim" else cause)


def decisions(rows: pd.DataFrame, *, failing: pd.DataFrame, unsettled: pd.DataFrame) -> Check:
    if rows.empty:
        return Check("n/a", "No claim states a decision that rests on it.")
    if len(failing):
        change = "measured value changes the decision of"
        return Check(
            "fail", f"The {change} {listed(failing['id'])}.", f"the {change} {listed(failing['id'], 3)}"
        )
    if len(unsettled):
        detail = f"No independent measure bears on the decision of {listed(unsettled['id'])}."
        return Check("open", detail, f"{counted(len(unsettled), 'decision')} could not be checked")
    return Check("pass", f"The measured values leave {counted(len(rows), 'decision')} as made.")


def coverage(numbers: pd.DataFrame, *, unsettled: pd.DataFrame) -> Check:
    if numbers.empty:
        return Check("n/a", "The report states no number.")
    if unsettled.empty:
        return Check("pass", f"A claim measures each of the report's {counted(len(numbers), 'number')}.")
    places = listed(f"{row.number} (line {row.line})" for row in unsettled.itertuples())
    share = f"{len(unsettled):,} of the report's {counted(len(numbers), 'number')}"
    cause = "no number is audited yet" if len(unsettled) == len(numbers) else f"nobody audited {share}"
    return Check("open", f"No claim measures {share}: {places}.", cause)
