"""The headline of `wave-audit`."""

from collections.abc import Mapping

import pandas as pd

from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed, shortened

Checks = Mapping[str, Check]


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
