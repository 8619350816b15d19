"""Verdicts on codes, by how many documents hold them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

import pandas as pd

from proofbook.agents.corpus.bundle import composed
from proofbook.agents.corpus.counting import count_documents
from proofbook.base.errors import InputError, unknown
from proofbook.base.phrases import counted

Match = Literal["token", "substring"]
VERDICTS = ("absent", "inert", "too_short", "grounded")

MAX_CODES = 100_000
MAX_CODE_CHARACTERS = 200


@dataclass(frozen=True)
class Rule:
    """A code is inert when it is in `inert_documents` documents and in `inert_share` of them, or more."""

    match: Match = "token"
    min_length: int = 3
    inert_documents: int = 10
    inert_share: float = 0.05

    def __post_init__(self) -> None:
        if self.match not in get_args(Match):
            raise InputError(f"match: {unknown('kind of match', self.match, get_args(Match))}")
        if min(self.min_length, self.inert_documents) < 1:
            raise InputError("min_length and inert_documents must each be 1 or more")
        if not 0 <= self.inert_share <= 1:
            raise InputError("inert_share must be from 0 to 1; write 5% as 0.05")

    def threshold(self, total: int) -> int:
        """The fewest of `total` documents that make a code inert."""
        # In binary, 0.07 × 100 is a little over 7.
        return max(self.inert_documents, math.ceil(round(self.inert_share * total, 9)))

    def judge(self, code: str, documents: int, total: int) -> tuple[str, str]:
        """The verdict and its reason."""
        found, threshold = f"in {documents:,} of {counted(total, 'document')}", self.threshold(total)
        if len(code) < self.min_length:
            return "too_short", f"{found}; under {self.min_length} characters"
        if documents == 0:
            return "absent", found
        if documents >= threshold:
            return "inert", f"{found}; {threshold:,} or more identify nothing"
        return "grounded", found


def ground(texts: Sequence[str], codes: Sequence[str], rule: Rule) -> pd.DataFrame:
    """A row for each code: its `documents`, `verdict` and `reason`, and what each kind of match finds."""
    counts = count_documents(texts, codes)
    frame = pd.DataFrame({"code": pd.Series(codes, dtype=object)})
    for match in ("token", "substring"):
        judged = [rule.judge(code, count, len(texts)) for code, count in counts[match].items()]
        frame[f"{match}_documents"] = counts[match].to_numpy()
        frame[[f"{match}_verdict", f"{match}_reason"]] = pd.DataFrame(judged, columns=[0, 1], dtype=object)
    chosen = {name: frame[f"{rule.match}_{name}"] for name in ("documents", "verdict", "reason")}
    return frame.drop(columns=["token_reason", "substring_reason"]).assign(**chosen)


def distinct_codes(codes: Iterable[str], source: str | Path) -> list[str]:
    found = list(dict.fromkeys(filter(None, (composed(code.strip()) for code in codes))))
    if len(found) > MAX_CODES:
        raise InputError(f"{source}: over the limit of {MAX_CODES:,} codes; split the list")
    if long := next((code for code in found if len(code) > MAX_CODE_CHARACTERS), None):
        raise InputError(
            f"{source}: the code that starts {long[:20]!r} is over the limit of "
            f"{MAX_CODE_CHARACTERS} characters; list codes, not passages"
        )
    return found
