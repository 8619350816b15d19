"""Each study's answer in a sentence or two, naming whatever keeps its verdict from being a pass."""

from collections.abc import Iterable, Mapping

import pandas as pd

from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed, shortened

Checks = Mapping[str, Check]


def headroom(trend: str, claim: str, shortfall: int | None, expect: str | None, checks: Checks) -> str:
    causes = {
        "monotonic": f"it was expected to keep {expect}",
        "target": f"it is {counted(shortfall or 0, 'token')} short of the target",
        "history": "a shallow clone hides the earlier history",
        "readings": "some readings in the logs are in doubt",
    }
    return _joined(f"{trend}.", _sentence(_that_apply(causes, checks)), claim)


def memory_audit(
    cuts: str, pointers: Mapping[str, int], phrases: pd.DataFrame, duties: pd.DataFrame, checks: Checks
) -> str:
    followed = counted(pointers["total"], "pointer")
    broken = f"{pointers['failed']:,} of {followed} {_is(pointers['failed'])} broken"
    unloaded, overdue = int((~phrases["loads"]).sum()), int(duties["overdue"].sum())
    causes = {
        "pointers": broken if pointers["failed"] else "a symbolic link leads out of the project",
        "required": f"{counted(unloaded, 'required phrase')} {_is(unloaded)} not loaded",
        "cadence": f"{counted(overdue, 'duty', 'duties')} {_is(overdue)} overdue",
        "stores": "an agent's memory is split between stores",
        "encoding": "not every file is UTF-8",
    }
    sound = f"{pointers['resolved']:,} of {followed} resolve." * (checks["pointers"].status == "pass")
    return _joined(cuts, _sentence(_that_apply(causes, checks)), sound)


def wave_audit(outcome: str, level: str, subs: pd.DataFrame, changes: pd.DataFrame, checks: Checks) -> str:
    outside = checks["contained"].status
    paths = [shortened(path, 60) for path in changes["path"][changes["counts_as"] == outside]]
    changed = f"{listed(paths, 2)} {'changed' if outside == 'fail' else 'may have changed'} outside the wave"
    missed = int((~(subs["in_harvest"] & subs["in_memory"])).sum())
    causes = {
        "scaffold": checks["scaffold"].detail[:1].lower() + checks["scaffold"].detail[1:].removesuffix("."),
        "ignored": shortened(checks["ignored"].detail.removesuffix("."), 200),
        "contained": changed if paths else "no base was given",
        "harvested": f"{missed:,} of {counted(len(subs), 'sub file')} {_is(missed)} not harvested",
        "counters": "an outside store changed",
    }
    found = "; ".join(_that_apply(causes, checks))
    return f"{outcome}{': ' * bool(found)}{found}. Its level is {level}."


def _that_apply(causes: Mapping[str, str], checks: Checks) -> list[str]:
    """The causes of the checks that fail, then of those that are open."""
    return [
        cause
        for status in ("fail", "open")
        for name, cause in causes.items()
        if name in checks and checks[name].status == status
    ]


def _is(count: int) -> str:
    return "is" if count == 1 else "are"


def _sentence(clauses: Iterable[str]) -> str:
    text = listed(clauses)
    return text and f"{text[0].upper()}{text[1:]}."


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
