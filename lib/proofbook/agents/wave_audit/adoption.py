"""How far a team has got with waves, derived from the checks, and the five-part report that says so."""

from collections.abc import Mapping, Sequence

import pandas as pd

from proofbook.agents.wave_audit.waves import Wave
from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed

LEVELS = {
    "verified": "a real wave passed",
    "pending": "the ignore rules hold, but this wave has not run",
    "written": "the files are in place, but no wave has passed",
    "none": "neither a wave nor the workflow's files were found",
}
_BLIND_SPOTS = (
    "Writes to other ignored files, or outside the repository, are invisible to git, as is a change that was "
    "undone. Git does not record which agent wrote a file, and nothing here stops one from writing."
)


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
    causes = []
    if failed:
        causes.append(f"fails {counted(len(failed), 'check')}")
    if undecided:
        causes.append(f"leaves {counted(len(undecided), 'check')} open")
    outcome = " and ".join(causes) or f"passes {counted(len(_named(checks, 'pass')), 'check')}"
    return f"{wave.name if wave.is_named else 'The set-up for waves'} {outcome}"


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
    given = (
        "" if checks["counters"].status == "n/a" else " The counts of outside stores are as they were given."
    )
    parts = {
        "id": (wave.folder if wave.is_named else "no wave")
        + (f" since {wave.base:.10}" if wave.base else ""),
        "level": f"{reached}: {LEVELS[reached]}",
        "evidence": " ".join(
            f"{name} ({each.status}): {each.detail}" for name, each in checks.items() if each.status != "n/a"
        ),
        "tailored or skipped": " ".join(filter(None, tailored)),
        "caveats": _BLIND_SPOTS + given,
    }
    return pd.DataFrame(parts.items(), columns=["part", "statement"])
