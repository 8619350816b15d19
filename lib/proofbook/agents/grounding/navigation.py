"""The tables of what an agent did: each call, each trace, and what it could have seen."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import PureWindowsPath
from typing import Any

import pandas as pd

from proofbook.agents.corpus.navigator import Navigator
from proofbook.agents.corpus.replay import REFUSALS, Replay, Replayer, Step
from proofbook.agents.corpus.verdicts import Rule, ground
from proofbook.agents.traces import Trace
from proofbook.agents.traces.unknowns import UNKNOWN
from proofbook.base.phrases import printable


def replay_all(traces: Mapping[str, Trace], navigator: Navigator) -> dict[str, Replay]:
    replayer = Replayer(navigator)
    return {name: replayer(trace) for name, trace in traces.items()}


def call_table(replays: Mapping[str, Replay]) -> pd.DataFrame:
    rows = [(name, *vars(step).values()) for name, replay in replays.items() for step in replay.steps]
    frame = pd.DataFrame(rows, columns=["trace", *(field.name for field in fields(Step))], dtype=object)
    frame["path"] = frame["path"].map(_public, na_action="ignore")
    frame["filter"] = frame["filter"].map(lambda given: printable(str(given)), na_action="ignore")
    return frame.astype({"characters": "Int64"})


def _public(path: str) -> str:
    """An absolute path names the machine that the agent ran on, so only its last part is shown."""
    parsed = PureWindowsPath(path)  # which also reads forward slashes
    return printable(f"/…/{parsed.name}" if parsed.anchor and len(parsed.parts) > 2 else path or ".")


def _counts(replay: Replay) -> dict[str, int]:
    served = [step for step in replay.steps if step.outcome == "served"]
    return {
        "served": len(served),
        "refused": sum(step.outcome in REFUSALS for step in replay.steps),
        "distinct_guesses": len(replay.guesses),
        "reads_beyond_window": sum(step.tool == "read_file" and bool(step.beyond_window) for step in served),
    }


def trace_table(replays: Mapping[str, Replay]) -> pd.DataFrame:
    """A row for each trace. Unknown calls make the counts unknown, and `note` says what was seen."""
    rows: list[dict[str, Any]] = []
    for name, replay in replays.items():
        counts = _counts(replay)
        seen = f"{replay.doubt}; at least {counts['served']:,} served and {counts['refused']:,} refused"
        rows.append(
            {"trace": name, "calls": len(replay.steps) if replay.whole else None}
            | (dict.fromkeys(counts) if replay.doubt else counts)
            | {"note": "; ".join(filter(None, [seen if replay.doubt else "", replay.leak]))}
        )
    frame = pd.DataFrame(rows, columns=["trace", "calls", *_counts(Replay((), whole=True)), "note"])
    return frame.astype(dict.fromkeys(frame.columns[1:-1], "Int64"))


def totals(replays: Mapping[str, Replay]) -> dict[str, int | None]:
    """The counts over all traces, and the size of the largest answer. One doubt makes them all unknown."""
    steps = tuple(step for replay in replays.values() for step in replay.steps)
    largest = max((step.characters or 0 for step in steps), default=0)
    counts = _counts(Replay(steps, whole=True)) | {"dearest_call_characters": largest}
    known = not any(replay.doubt for replay in replays.values())
    return {name: count if known else None for name, count in counts.items()}


def if_only_opened(
    verdicts: pd.DataFrame, replays: Mapping[str, Replay], navigator: Navigator, rule: Rule
) -> pd.DataFrame:
    """Each code's verdict beside the one that it would get if the corpus were just the opened documents."""
    opened = set().union(*(replay.opened for replay in replays.values()))
    texts = [document.text for document in navigator.bundle.documents if document.path in opened]
    narrow = ground(texts, list(verdicts["code"]), rule)
    if any(replay.doubt for replay in replays.values()):
        narrow["reason"] += " known to be opened"
        narrow["verdict"] = narrow["verdict"].replace("absent", UNKNOWN)
    return pd.DataFrame(
        {
            "code": narrow["code"],
            "verdict": verdicts["verdict"].to_numpy(),
            "if_only_opened": narrow["verdict"],
            "reason": narrow["reason"],
        }
    )
