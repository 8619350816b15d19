"""Words the evidence for each check of `grounding`. The notebook picks the rows that count against it."""

import pandas as pd

from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed, shortened


def corpus_size(documents: int, threshold: int, too_small: bool) -> Check:
    if too_small:
        return Check(
            "open",
            f"An inert code needs {threshold:,} documents and the corpus has {documents:,}, so a token that is "
            "everywhere would pass. Split the corpus into its documents.",
            cause="the corpus has too few documents for any code to be found inert",
        )
    return Check("pass", f"A code in {threshold:,} or more of the {counted(documents, 'document')} is inert.")


def all_grounded(codes: pd.DataFrame, failed: pd.DataFrame, too_small: bool, noun: str = "code") -> Check:
    if codes.empty:
        return Check("n/a", f"No {noun}s were given.")
    if len(failed):
        names = [
            f"{shortened(row.code, 40)} ({row.verdict.replace('_', ' ')})" for row in failed.itertuples()
        ]
        return Check(
            "fail", f"Not grounded: {len(failed):,} of {counted(len(codes), noun)}: {listed(names)}."
        )
    if too_small:
        return Check("open", f"Every {noun} is there, but none could have been found inert.")
    return Check("pass", f"Grounded: {len(codes):,} of {counted(len(codes), noun)}.")


def listing_budget(listings: pd.DataFrame, over: pd.DataFrame, budget: int) -> Check:
    largest = listings.loc[listings["windowed"].idxmax()]
    place = "the top directory" if largest["directory"] == "." else shortened(largest["directory"], 60)
    return Check(
        "fail" if len(over) else "pass",
        f"The largest default listing, of {place}, is {largest['windowed']:,} characters against a budget "
        f"of {budget:,}. Listed whole, {(listings['whole'] > budget).sum():,} of "
        f"{counted(len(listings), 'directory', 'directories')} would be over it.",
        cause=f"a listing of {place} is over the budget of {budget:,} characters",
    )


def no_guessed_paths(calls: pd.DataFrame, guessed: pd.DataFrame, incomplete: pd.DataFrame) -> Check:
    """`incomplete` holds the traces of which not every call is known."""
    if paths := sorted(set(guessed["path"])):
        cause = f"guessed {'at least ' if len(incomplete) else ''}{counted(len(paths), 'path')}"
        names = listed((shortened(path, 60) for path in paths), 3)
        return Check("fail", f"The agent {cause}: {names}.", cause=f"the agent {cause}")
    if len(incomplete):
        doubts = listed((f"{row.trace} ({row.note})" for row in incomplete.itertuples()), 3)
        detail = f"No guess was seen, but not every call is known: {doubts}."
        return Check("open", detail, cause="not all that the agent read is known")
    if reads := int(calls["path"].notna().sum()):
        return Check("pass", f"Every path in {counted(reads, 'call')} exists.")
    return Check("n/a", "No reads of the corpus were given.")
