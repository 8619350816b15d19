"""Checks, and the verdict that follows from them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Status = Literal["pass", "open", "fail", "n/a"]

BEST_TO_WORST: tuple[Status, ...] = ("n/a", "pass", "open", "fail")
EXIT_CODES: dict[Status, int] = {"n/a": 0, "pass": 0, "open": 2, "fail": 3}


@dataclass(frozen=True)
class Check:
    """One judgement and the sentence behind it. With nothing to check it is `n/a`, never `pass`."""

    status: Status
    detail: str


def worst(statuses: Iterable[Status]) -> Status:
    return max(statuses, key=BEST_TO_WORST.index, default="n/a")
