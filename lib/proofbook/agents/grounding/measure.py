"""The call `grounding`, and its result."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd
from matplotlib.figure import Figure

from proofbook.agents.corpus.bundle import FILE_PATTERNS
from proofbook.agents.corpus.counting import shaped_tokens
from proofbook.agents.corpus.navigator import Navigator
from proofbook.agents.corpus.verdicts import VERDICTS, Match, Rule, ground
from proofbook.agents.grounding import figures, navigation, sensitivity
from proofbook.agents.grounding.code_lists import Codes, given_codes
from proofbook.agents.grounding.listings import listing_costs
from proofbook.agents.traces import read_traces
from proofbook.base import uses
from proofbook.base.errors import InputError
from proofbook.base.phrases import counted, listed, shortened
from proofbook.base.results import Result


@dataclass(frozen=True, repr=False, eq=False)
class Grounding(Result):
    """What `grounding` found. `TABLES` says what a row of each table is.

    Attributes
    ----------
    documents
        How many the corpus has.
    shaped_tokens
        How many distinct identifier-shaped tokens they offer to cite.
    totals
        The counts of `traces` over all traces, each `None` if any trace leaves it unknown.

    Examples
    --------
    >>> result = pb.grounding()
    >>> result.codes.set_index("code").loc["RB-500", "verdict"]
    'inert'
    """

    TABLES: ClassVar[dict[str, str]] = {
        "codes": "each cited code, with those that failed on top",
        "must_ground": "each code that is known to be good",
        "substring_only": "each code that is grounded as a substring, but absent as a token",
        "ordinary_words": "each grounded code that is not shaped like an identifier",
        "thresholds": "the verdicts at each of several thresholds",
        "listings": "the characters that it takes to list each directory",
        "traces": "each trace, replayed",
        "calls": "each call of each trace",
        "opened_only": "each code's verdict if only the opened documents counted",
    }

    codes: pd.DataFrame
    must_ground: pd.DataFrame
    substring_only: pd.DataFrame
    ordinary_words: pd.DataFrame
    thresholds: pd.DataFrame
    listings: pd.DataFrame
    traces: pd.DataFrame
    calls: pd.DataFrame
    opened_only: pd.DataFrame
    documents: int
    shaped_tokens: int
    totals: dict[str, int | None]
    rule: Rule
    budget: int

    @property
    def threshold(self) -> int:
        """The fewest documents that make a code inert."""
        return self.rule.threshold(self.documents)

    @property
    def scope(self) -> dict[str, Any]:
        return {
            "documents": self.documents,
            "match": self.rule.match,
            "min_length": self.rule.min_length,
            "inert_from": self.threshold,
        }

    @property
    def summary(self) -> str:
        """The first clause of the finding, which is also the lead figure's title."""
        if self.codes.empty:
            return self.listing_summary
        counts = self.codes["verdict"].value_counts()
        grounded = counts.get("grounded", 0)
        failed = listed(
            f"{counts[name]:,} {name.replace('_', ' ')}"
            for name in VERDICTS
            if name in counts and name != "grounded"
        )
        return (
            f"{grounded:,} of {counted(len(self.codes), 'code')} {'is' if grounded == 1 else 'are'} grounded "
            f"in the {counted(self.documents, 'document')}" + (f", with {failed}" if failed else "")
        )

    @property
    def listing_summary(self) -> str:
        return (
            f"The largest listing is {self.listings['windowed'].max():,} characters a page, "
            f"and {self.listings['whole'].max():,} whole"
        )

    @property
    def threshold_summary(self) -> str:
        return sensitivity.margin(self.codes, self.rule, self.documents)

    @property
    def finding(self) -> str:
        if self.codes.empty:
            return f"No codes were given, so only navigation was measured. {self.summary}."
        sentences = [f"{self.summary}."]
        for row in self.codes[self.codes["verdict"] == "inert"].head(1).itertuples():
            sentences.append(
                f"“{shortened(row.code, 40)}” is in {row.documents:,} of them, so it identifies nothing."
            )
        if wrong := len(self.substring_only):
            does = "would ground" if self.rule.match == "token" else "grounds"
            sentences.append(f"A substring check {does} {counted(wrong, 'code')} found nowhere as a token.")
        return " ".join(sentences)

    def plot(self) -> Figure:
        """Each code by the documents that hold it or, with no codes, the cost of the listings."""
        if self.codes.empty:
            return figures.listings(self.listings, self.budget, self.summary)
        return figures.codes(self.codes, self.threshold, self.documents, self.summary)


def grounding(
    corpus: str | Path | None = None,
    codes: Codes | None = None,
    must_ground: Codes | None = None,
    traces: str | Path | None = None,
    *,
    match: Match = "token",
    min_length: int = 3,
    inert_documents: int = 10,
    inert_share: float = 0.05,
    budget: int = 1500,
) -> Grounding:
    """Counts the documents that hold each cited code, and replays what the agent read.

    Parameters
    ----------
    corpus
        A folder of Markdown documents. With no input at all, the bundled example is measured.
    codes
        The cited codes: a list, a file with one a line, or a CSV or DataFrame with a column named `code`.
    must_ground
        Codes that are known to be good, given in the same way.
    traces
        A recorded trace of the agent, or a folder of them.
    match
        "token", or "substring" to compare with.
    min_length
        A code with fewer characters is too short.
    inert_documents, inert_share
        A code is inert when it is in this many documents and in this share of them, or more.
    budget
        The characters that one default listing may cost.

    Examples
    --------
    >>> pb.grounding().summary
    '6 of 11 codes are grounded in the 20 documents, with 3 absent, 1 inert and 1 too short'
    """
    rule = Rule(match, min_length, inert_documents, inert_share)
    if budget < 1:
        raise InputError("budget must be 1 or more characters")
    if all(each is None for each in (corpus, codes, must_ground, traces)):
        example = uses.example("grounding")
        corpus, traces = example / "corpus", example / "trace.json"
        codes, must_ground = example / "codes.txt", example / "must_ground.txt"
    elif corpus is None:
        raise InputError("corpus is missing; name the folder of documents that the agent read")

    navigator = Navigator(uses.path("corpus", corpus, patterns=FILE_PATTERNS))
    texts = navigator.bundle.texts
    cited = ground(texts, given_codes("codes", codes), rule)
    known_good = ground(texts, given_codes("must_ground", must_ground), rule)
    ranked = _worst_first(cited)
    replays = navigation.replay_all(read_traces(uses.path("traces", traces)) if traces else {}, navigator)
    return Grounding(
        codes=ranked,
        must_ground=_worst_first(known_good),
        substring_only=sensitivity.substring_only(cited),
        ordinary_words=sensitivity.ordinary_words(cited),
        thresholds=sensitivity.sweep(cited, known_good, rule, len(texts)),
        listings=listing_costs(navigator),
        traces=navigation.trace_table(replays),
        calls=navigation.call_table(replays),
        opened_only=navigation.if_only_opened(
            ranked if replays else ranked.head(0), replays, navigator, rule
        ),
        documents=len(texts),
        shaped_tokens=len(shaped_tokens(texts, min_length)),
        totals=navigation.totals(replays) if replays else {},
        rule=rule,
        budget=budget,
    )


def _worst_first(verdicts: pd.DataFrame) -> pd.DataFrame:
    order = verdicts.assign(rank=verdicts["verdict"].map(VERDICTS.index))
    order = order.sort_values(
        ["rank", "documents"], ascending=[True, False], kind="stable", ignore_index=True
    )
    return order[["code", "documents", "verdict", "reason"]]
