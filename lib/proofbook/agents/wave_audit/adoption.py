"""How far a team has got with waves, derived from the checks, and the five-part report that says so."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from proofbook.agents.wave_audit.waves import Wave
from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed
from proofbook.base.schemas import Entry, validated

_MEANINGS = {
    "verified": "a real wave passed",
    "pending": "the ignore rules hold, but this wave has not run",
    "written": "the files are in place, but no more is shown",
    "none": "neither a wave nor the workflow's files were found",
}
_BLIND_SPOTS = (
    "Writes to other ignored files, or outside the repository, are invisible to git, as is a change that was "
    "undone. Git does not record which agent wrote a file, and nothing here stops one from writing."
)


class Counts(Entry):
    before: int
    after: int


def counter_table(counters: Mapping[str, Any] | None) -> pd.DataFrame:
    """Each store's counts, given as `{before: 3, after: 3}` or as `[3, 3]`."""
    named = {
        store: dict(zip(("before", "after"), pair, strict=True))
        if isinstance(pair, list) and len(pair) == 2
        else pair
        for store, pair in (counters or {}).items()
    }
    rows = [
        (store, each.before, each.after)
        for store, each in validated(dict[str, Counts], named, "counters").items()
    ]
    return pd.DataFrame(rows, columns=["store", "before", "after"])


def unchanged(counts: pd.DataFrame) -> Check:
    if counts.empty:
        return Check("n/a", "No counts of outside stores were given.")
    moved = [
        f"{row.store} from {row.before:,} to {row.after:,}"
        for row in counts.itertuples()
        if row.before != row.after
    ]
    if moved:
        return Check("fail", f"Outside stores changed: {listed(moved)}.")
    return Check("pass", f"The counts are equal before and after for {listed(counts['store'])}.")


def level(wave: Wave, checks: Mapping[str, Check], workflow: Sequence[str]) -> str:
    statuses = {check.status for check in checks.values()}
    if wave.subs and statuses <= {"pass", "n/a"}:
        return "verified"
    if not wave.subs and "fail" not in statuses:
        return "pending"
    return "written" if workflow or wave.folder in wave.waves else "none"


def _named(checks: Mapping[str, Check], status: str) -> list[str]:
    return [name for name, check in checks.items() if check.status == status]


def finding(wave: Wave, checks: Mapping[str, Check]) -> str:
    """One sentence, without its full stop."""
    failed, undecided = _named(checks, "fail"), _named(checks, "open")
    causes = [f"fails {counted(len(failed), 'check')}"] * bool(failed)
    causes += [f"leaves {counted(len(undecided), 'check')} open"] * bool(undecided)
    outcome = " and ".join(causes) or f"passes {counted(len(_named(checks, 'pass')), 'check')}"
    return f"{wave.name if wave.is_named else 'The set-up'} {outcome}"


def report(
    wave: Wave,
    checks: Mapping[str, Check],
    reached: str,
    roles: Mapping[str, str],
    allowed: Sequence[str],
    mode: str,
) -> pd.DataFrame:
    by_lead = listed(role for role, access in roles.items() if access == "read-only")
    tailored = [
        f"The wave folder is meant to be {mode}.",
        f"It may also change {listed(allowed, 20)}." if allowed else "It may change nothing else.",
        f"The lead writes for the read-only roles: {by_lead}." if by_lead else "",
        *(f"Skipped {name}: {checks[name].detail}" for name in _named(checks, "n/a")),
    ]
    given = " The counts of outside stores are as they were given." * (checks["counters"].status != "n/a")
    parts = {
        "id": (wave.folder if wave.is_named else "no wave")
        + (f" since {wave.base:.10}" if wave.base else ""),
        "level": f"{reached}: {_MEANINGS[reached]}",
        "evidence": " ".join(
            f"{name} ({each.status}): {each.detail}" for name, each in checks.items() if each.status != "n/a"
        ),
        "tailored or skipped": " ".join(filter(None, tailored)),
        "caveats": _BLIND_SPOTS + given,
    }
    return pd.DataFrame(parts.items(), columns=["part", "statement"])
