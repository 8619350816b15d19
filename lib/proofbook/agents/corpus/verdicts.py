"""Verdicts on codes, by how many documents hold them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from proofbook.agents.corpus.counting import count_documents, is_shaped
from proofbook.base.errors import InputError
from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed, shortened

Match = Literal["token", "substring"]
VERDICTS = ("absent", "inert", "too_short", "grounded")

_SWEEP_STEPS = 12


@dataclass(frozen=True)
class Rule:
    """A code is inert when it is in `inert_documents` documents and in `inert_share` of them, or more."""

    match: Match = "token"
    min_length: int = 3
    inert_documents: int = 10
    inert_share: float = 0.05

    def __post_init__(self) -> None:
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


def worst_first(verdicts: pd.DataFrame) -> pd.DataFrame:
    """The four columns that a reader needs, with the codes that failed on top."""
    order = verdicts.assign(rank=verdicts["verdict"].map(VERDICTS.index))
    order = order.sort_values(["rank", "documents"], ascending=[True, False], kind="stable")
    return order[["code", "documents", "verdict", "reason"]]


def substring_only(verdicts: pd.DataFrame) -> pd.DataFrame:
    """The codes that a substring check grounds, though no document holds them as a token."""
    wrong = verdicts[verdicts["substring_verdict"].eq("grounded") & verdicts["token_verdict"].eq("absent")]
    return wrong[["code", "substring_documents", "token_documents"]]


def ordinary_words(verdicts: pd.DataFrame) -> pd.DataFrame:
    """The grounded codes that are not shaped like identifiers."""
    shaped = verdicts["code"].map(is_shaped).astype(bool)
    return verdicts.loc[verdicts["verdict"].eq("grounded") & ~shaped, ["code", "documents"]]


def sweep(verdicts: pd.DataFrame, known_good: pd.DataFrame, rule: Rule, total: int) -> pd.DataFrame:
    """The verdicts at other thresholds, from 1 document to all of them."""
    in_force = rule.threshold(total)
    steps = np.unique([*np.geomspace(1, total, _SWEEP_STEPS).round().astype(int), in_force])
    found, good = _found(verdicts), _found(known_good)
    grounded = np.searchsorted(found, steps)
    return pd.DataFrame(
        {
            "threshold": steps,
            "share": steps / total,
            "grounded": grounded,
            "inert": len(found) - grounded,
            "known_good_inert": len(good) - np.searchsorted(good, steps),
            "in_force": steps == in_force,
        }
    )


def margin(verdicts: pd.DataFrame, rule: Rule, total: int) -> str:
    """How far the threshold can move before a verdict does."""
    found, threshold = _found(verdicts), rule.threshold(total)
    low, above = found[found < threshold].max(initial=0) + 1, found[found >= threshold]
    reach = f"from {low:,} to {above[0]:,}" if len(above) else f"of {low:,} or more"
    return f"The threshold is {counted(threshold, 'document')}; any {reach} gives the same verdicts"


def _found(verdicts: pd.DataFrame) -> np.ndarray:
    """The sorted counts of the codes whose verdict the threshold decides."""
    return np.sort(verdicts.loc[verdicts["verdict"].isin(["grounded", "inert"]), "documents"].to_numpy(int))


def check_grounded(verdicts: pd.DataFrame, rule: Rule, total: int, noun: str = "code") -> Check:
    if verdicts.empty:
        return Check("n/a", f"No {noun}s were given.")
    failed = worst_first(verdicts[verdicts["verdict"] != "grounded"])
    if len(failed):
        names = [f"{shortened(row.code, 40)} ({row.verdict})" for row in failed.itertuples()]
        return Check(
            "fail", f"Not grounded: {len(failed):,} of {counted(len(verdicts), noun)}: {listed(names)}."
        )
    if rule.threshold(total) > total:
        return Check("open", f"Every {noun} is there, but none could have been found inert.")
    return Check("pass", f"Grounded: {len(verdicts):,} of {counted(len(verdicts), noun)}.")


def check_corpus_size(rule: Rule, total: int) -> Check:
    threshold = rule.threshold(total)
    if threshold > total:
        return Check(
            "open",
            f"An inert code needs {threshold:,} documents and the corpus has {total:,}, so a token that is "
            "everywhere would pass. Split the corpus into its documents.",
        )
    return Check("pass", f"A code in {threshold:,} or more of the {counted(total, 'document')} is inert.")


def tally(verdicts: pd.DataFrame) -> str:
    counts = verdicts["verdict"].value_counts()
    return listed(f"{counts[name]:,} {name.replace('_', ' ')}" for name in VERDICTS if name in counts)


def headline(verdicts: pd.DataFrame, rule: Rule, total: int, others: Iterable[Check]) -> str:
    """The answer, and then whichever of the `others` failed, since that too turns the verdict red."""
    return " ".join(
        [_answer(verdicts, rule, total), *(each.detail for each in others if each.status == "fail")]
    )


def _answer(verdicts: pd.DataFrame, rule: Rule, total: int) -> str:
    documents = counted(total, "document")
    if verdicts.empty:
        return f"No codes were given, so only the navigation of the {documents} was measured."
    failed = verdicts[verdicts["verdict"] != "grounded"]
    grounded = len(verdicts) - len(failed)
    sentences = [
        f"{grounded:,} of {counted(len(verdicts), 'code')} {'is' if grounded == 1 else 'are'} grounded "
        f"in the {documents}" + (f", with {tally(failed)}." if len(failed) else ".")
    ]
    if rule.threshold(total) > total:
        sentences.append("The corpus has too few documents for any code to be found inert.")
    elif len(inert := worst_first(failed[failed["verdict"] == "inert"])):
        code, count = inert.iloc[0][["code", "documents"]]
        sentences.append(f"“{shortened(code, 40)}” is in {count:,} of them, so it identifies nothing.")
    if wrong := len(substring_only(verdicts)):
        does = "would ground" if rule.match == "token" else "grounds"
        sentences.append(f"A substring check {does} {counted(wrong, 'code')} found nowhere as a token.")
    return " ".join(sentences)
