"""The headline of `memory-audit`."""

from collections.abc import Iterable, Mapping

import pandas as pd

from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed

Checks = Mapping[str, Check]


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
