"""Checks, and the verdict and headline that follow from them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from proofbook.base.phrases import listed

Status = Literal["pass", "open", "fail", "n/a"]
Direction = Literal["higher", "lower"]

BEST_TO_WORST: tuple[Status, ...] = ("n/a", "pass", "open", "fail")
EXIT_CODES: dict[Status, int] = {"n/a": 0, "pass": 0, "open": 2, "fail": 3}


@dataclass(frozen=True)
class Check:
    """One judgement and the sentence behind it. With nothing to check it is `n/a`, never `pass`.

    Parameters
    ----------
    status
        "pass", "open", "fail" or "n/a".
    detail
        The evidence, as a sentence.
    cause
        A clause that joins the headline when the check is open or fails.
    p
        The p-value, for a check that passes when it is small.

    Examples
    --------
    >>> pb.Check("fail", "2 of 6 links lead nowhere.", cause="2 links are broken").status
    'fail'
    """

    status: Status
    detail: str
    cause: str = ""
    p: float | None = None


def worst(statuses: Iterable[Status]) -> Status:
    return max(statuses, key=BEST_TO_WORST.index, default="n/a")


def headline(finding: str, checks: Iterable[Check]) -> str:
    """The finding, then whatever keeps the verdict from being a pass, failures first."""
    ranked = sorted(checks, key=lambda check: -BEST_TO_WORST.index(check.status))
    causes = listed(dict.fromkeys(each.cause for each in ranked if each.cause and EXIT_CODES[each.status]))
    # A clause may start with a file's name, whose letter case must stay.
    sentence = causes[0].upper() + causes[1:] if causes.partition(" ")[0].isalpha() else causes
    return f"{finding} {sentence}." if causes else finding
