"""The one judge of recorded runs. It is never told which round a run is compared as."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from proofbook.agents.corpus.bundle import composed
from proofbook.agents.corpus.counting import count_documents
from proofbook.agents.corpus.navigator import Navigator, clean_path
from proofbook.agents.corpus.replay import Replayer
from proofbook.agents.corpus.verdicts import MAX_CODE_CHARACTERS, Rule, distinct_codes, ground
from proofbook.agents.round_comparison.records import Key, Proposal, RecordedRun
from proofbook.agents.round_comparison.run_table import run_frame
from proofbook.agents.traces import Trace
from proofbook.base.errors import InputError, unknown
from proofbook.base.phrases import counted, folded


def judge(
    runs: Sequence[RecordedRun],
    keys: Mapping[str, Key] | None,
    navigator: Navigator | None,
    source: str | Path = "runs",
) -> pd.DataFrame:
    """A row for each run. A measure that needs the key or the corpus is unknown without it."""
    for run in runs:
        if keys is not None and run.record.set and run.record.set not in keys:
            raise InputError(f"answer_key, for the run {run.name}: {unknown('set', run.record.set, keys)}")
    corpus = _Corpus(navigator, runs, keys or {}) if navigator else None
    rows = []
    for run in runs:
        key = (keys or {}).get(run.record.set or "", Key())
        row = run.facts | _spending(run)
        notes = [run.record.note]
        if (proposals := run.record.proposals) is not None:
            row |= _against_key(proposals, key) | (corpus.cited(proposals) if corpus else {})
        if corpus and run.trace:
            counts, note = corpus.navigated(run.trace, run.stopped, key)
            row |= counts
            notes.append(note)
        elif run.trace and not run.trace.is_whole(run.stopped):
            notes.append("the trace is cut off")
        rows.append(row | {"note": "; ".join(filter(None, notes))})
    return run_frame(rows, source)


def _spending(run: RecordedRun) -> dict[str, Any]:
    if run.trace and run.trace.is_whole(run.stopped):
        return {"tokens": run.trace.tokens, "rounds_spent": run.trace.turns}
    return {}


def _against_key(proposals: list[Proposal], key: Key) -> dict[str, Any]:
    row: dict[str, Any] = {}
    if key.concepts:
        # A citation that was not narrowed quotes the whole context, and so every concept in it.
        words = [each.text for each in proposals] + [
            citation.snippet
            for each in proposals
            for citation in each.citations
            if (citation.citation_scope or "").strip().casefold() == "narrowed"
        ]
        found = count_documents(map(folded, words), sorted(set(map(folded, key.concepts)) - {""}))
        row["concepts_named"] = int(np.count_nonzero(found["token"]))
    reached = [each for each in proposals if each.verdict != "not_evaluated"]
    expected = {*key.rows, key.falsification} | {each.row for each in proposals}
    unnamed = sum(each.row is None and each.verdict == "not_evaluated" for each in proposals)
    left = len(expected - {None} - {each.row for each in reached}) + unnamed
    if left or key.rows or key.falsification:
        row["unevaluated_rows"] = left
    if key.falsification:
        verdicts = {each.verdict for each in reached if each.row == key.falsification} or {"not_evaluated"}
        row["falsification"] = next(
            each for each in ("validated", None, "rejected", "not_evaluated") if each in verdicts
        )
    return row


def _codes(proposals: Sequence[Proposal]) -> set[str]:
    return {composed(code.strip()) for each in proposals for code in each.codes} - {""}


class _Corpus:
    """What the judge asks of the documents. The codes of all runs are counted in one pass."""

    def __init__(self, navigator: Navigator, runs: Sequence[RecordedRun], keys: Mapping[str, Key]) -> None:
        for name, key in keys.items():
            if missing := [path for path in key.documents if navigator.document(path) is None]:
                raise InputError(
                    f"answer_key, set {name}: {missing[0]!r} is not a document of the corpus; "
                    "write its path from the top of the corpus"
                )
        documents = navigator.bundle.documents
        proposals = [each for run in runs for each in run.record.proposals or []]
        # A passage that an agent gave as a code is not looked for, and so counts as invented.
        codes = distinct_codes(
            (code for code in _codes(proposals) if len(code) <= MAX_CODE_CHARACTERS), "runs"
        )
        verdicts = ground(navigator.bundle.texts, codes, Rule())
        self._grounded = set(verdicts.loc[verdicts["verdict"] == "grounded", "code"])
        typed = [each for each in documents if each.type == "requirement"]
        self._requirements = {each.path for each in typed or documents}
        self._replay = Replayer(navigator)

    def cited(self, proposals: list[Proposal]) -> dict[str, int]:
        made = [each for each in proposals if each.verdict != "not_evaluated"]
        return {
            "invented_codes": len(_codes(proposals) - self._grounded),
            "no_requirement": sum(
                self._requirements.isdisjoint(clean_path(citation.path) for citation in each.citations)
                for each in made
            ),
        }

    def navigated(self, trace: Trace, stopped: bool, key: Key) -> tuple[dict[str, int], str]:
        """The counts and a note. Where they cannot be known, the note says why not and what was seen."""
        replay = self._replay(trace, stopped)
        if replay.doubt:
            seen = f"; at least {counted(len(replay.guesses), 'path')} guessed" if replay.guesses else ""
            return {}, "; ".join(filter(None, [replay.doubt + seen, replay.leak]))
        counts = {"guessed_paths": len(replay.guesses)}
        if key.documents:
            counts["key_documents_opened"] = len(replay.opened & set(map(clean_path, key.documents)))
        return counts, replay.leak
