"""The headline of `headroom`."""

from collections.abc import Iterable, Mapping

from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed

Checks = Mapping[str, Check]


def headroom(trend: str, claim: str, shortfall: int | None, expect: str | None, checks: Checks) -> str:
    causes = {
        "monotonic": f"it was expected to keep {expect}",
        "target": f"it is {counted(shortfall or 0, 'token')} short of the target",
        "history": "a shallow clone hides the earlier history",
        "readings": "some readings in the logs are in doubt",
    }
    return _joined(f"{trend}.", _sentence(_that_apply(causes, checks)), claim)


def _that_apply(causes: Mapping[str, str], checks: Checks) -> list[str]:
    """The causes of the checks that fail, then of those that are open."""
    return [
        cause
        for status in ("fail", "open")
        for name, cause in causes.items()
        if name in checks and checks[name].status == status
    ]


def _sentence(clauses: Iterable[str]) -> str:
    text = listed(clauses)
    return text and f"{text[0].upper()}{text[1:]}."


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
