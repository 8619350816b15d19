"""The tables, checks and headline of an audit of claims."""

from collections import Counter
from collections.abc import Sequence
from typing import get_args

import pandas as pd

from proofbook.base.findings import Check, Status
from proofbook.base.phrases import counted, listed
from proofbook.evidence.claim_audit.audits import Audit, Finding, Verdict

VERDICTS: tuple[Verdict, ...] = get_args(Verdict)

_UNSETTLED = ("circular", "clock", "unmeasured")


def _of_kind(audit: Audit, *kinds: str) -> list[Finding]:
    return [finding for finding in audit.findings if finding.claim.kind in kinds]


def _ids(findings: Sequence[Finding], *verdicts: str) -> list[str]:
    return [finding.claim.id for finding in findings if finding.verdict in verdicts]


def _tidy(value: float | str | None) -> int | float | str | None:
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value


def entry_table(audit: Audit) -> pd.DataFrame:
    """Every entry, of whatever kind, as it was written and as it was found."""
    rows = [
        each.claim.model_dump(include={"id", "kind", "text", "against", "claimed", "decision"})
        | {
            "source": ", ".join(each.claim.source),
            "verdict": each.verdict,
            "measured": _tidy(each.measured),
            "difference": _tidy(each.difference),
            "decision_changes": each.decision_changes,
            "evidence": each.evidence,
        }
        for each in audit.findings
    ]
    return pd.DataFrame(rows, dtype=object)


def rerun_table(audit: Audit) -> pd.DataFrame:
    rows = [
        (finding.claim.id, each.cell, each.first, each.second)
        for finding in audit.findings
        for each in finding.differences
    ]
    return pd.DataFrame(rows, columns=["id", "cell", "first", "second"])


def verdict_counts(audit: Audit) -> dict[str, int]:
    """Of the claims proper: attempts and reruns are the auditor's own."""
    counts = Counter(finding.verdict for finding in _of_kind(audit, "claim"))
    return {verdict: counts[verdict] for verdict in VERDICTS}


def scope(audit: Audit) -> dict[str, object]:
    facts = {"entries": len(audit.findings), "pinned_commit": audit.commit, "today": audit.today}
    return {name: value for name, value in facts.items() if value is not None}


def checks(audit: Audit) -> dict[str, Check]:
    return {
        "pin": audit.pin,
        "frozen": audit.frozen,
        "claims": _all_held(_of_kind(audit, "claim"), "claim"),
        "decisions": _decisions(audit),
        "attempts": _all_held(_of_kind(audit, "attempt"), "attempt"),
        "reruns": _all_held(_of_kind(audit, "rerun"), "rerun"),
    }


def _all_held(findings: Sequence[Finding], noun: str) -> Check:
    if not findings:
        return Check("n/a", f"The file holds no {noun}.")
    broke, unsettled = _ids(findings, "broke"), _ids(findings, *_UNSETTLED)
    parts = [f"{word}: {listed(ids)}." for word, ids in (("Broke", broke), ("Not settled", unsettled)) if ids]
    status: Status = "fail" if broke else "open" if unsettled else "pass"
    return Check(status, " ".join(parts) or f"{counted(len(findings), noun)} held.")


def _decisions(audit: Audit) -> Check:
    deciding = [finding for finding in audit.findings if finding.claim.decision]
    if not deciding:
        return Check("n/a", "No claim states a decision that rests on it.")
    if changed := [each.claim.id for each in deciding if each.decision_changes]:
        return Check("fail", f"The measured value changes the decision of {listed(changed)}.")
    if unsettled := [each.claim.id for each in deciding if each.decision_changes is None]:
        return Check("open", f"No independent measure bears on the decision of {listed(unsettled)}.")
    return Check("pass", f"The measured values leave {counted(len(deciding), 'decision')} as made.")


def headline(audit: Audit) -> str:
    words = {"clock": "moved with the date"}
    counts = verdict_counts(audit)
    sentences = []
    if total := sum(counts.values()):
        parts = [f"{count:,} {words.get(verdict, verdict)}" for verdict, count in counts.items() if count]
        sentences.append(f"{counted(total, 'claim')}: {listed(parts)}.")
    decisions = _decisions(audit)
    if decisions.status == "fail" or (decisions.status == "pass" and counts["broke"]):
        sentences.append(decisions.detail if decisions.status == "fail" else "No stated decision changes.")
    others = _of_kind(audit, "attempt", "rerun")
    broke, held = len(_ids(others, "broke")), len(_ids(others, "held"))
    if broke or not total:
        sentences.append(f"Attempts and reruns: {held:,} held and {broke:,} broke, of {len(others):,}.")
    if "fail" in (audit.pin.status, audit.frozen.status):
        sentences.insert(0, "The evidence is not as it was pinned.")
    return " ".join(sentences)
