"""Puts a trace's calls to the navigator again, to see what was served and what was guessed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache
from pathlib import PureWindowsPath
from typing import Any

import pandas as pd

from proofbook.agents.corpus.listings import characters
from proofbook.agents.corpus.navigator import Navigator, tidy
from proofbook.agents.corpus.verdicts import Rule, ground
from proofbook.agents.traces.formats import Call, Trace
from proofbook.agents.traces.unknowns import UNKNOWN
from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed, printable, shortened

_WINDOW = ("filter", "offset", "limit")
# Tool servers put their own name in front, as in `docs__read_file`.
_TOOL = re.compile(r"(?<![A-Za-z])(read_dir|read_file)$")


@dataclass(frozen=True)
class Step:
    """`outcome` is `served`, the name of a refusal, `unknown` arguments, or `other_tool`."""

    tool: str
    outcome: str
    path: str | None = None
    filter: Any = None
    offset: Any = None
    limit: Any = None
    characters: int | None = None
    beyond_window: bool | None = None


@dataclass(frozen=True)
class Replay:
    """`whole` is false for a trace that was cut off."""

    steps: tuple[Step, ...]
    whole: bool

    @property
    def opened(self) -> set[str | None]:
        return {step.path for step in self.steps if (step.tool, step.outcome) == ("read_file", "served")}

    @property
    def guesses(self) -> set[str | None]:
        return {step.path for step in self.steps if step.outcome == "unknown_path"}

    @property
    def unreadable(self) -> int:
        return sum(step.outcome == UNKNOWN for step in self.steps)

    @property
    def doubt(self) -> str:
        """Why counts of these steps are only lower bounds. Empty when they are exact."""
        causes = [] if self.whole else ["the trace is cut off"]
        if self.unreadable:
            causes.append(f"the arguments of {counted(self.unreadable, 'call')} are unknown")
        if self.steps and all(step.outcome == "other_tool" for step in self.steps):
            causes.append("no tool in the trace is read_dir or read_file")
        return listed(causes)


class Replayer:
    """Remembers the navigator's answers, since the runs of one agent repeat each other's calls."""

    def __init__(self, navigator: Navigator) -> None:
        self._navigator = navigator
        self._steps: dict[str, Step] = {}
        self._first_page = cache(
            lambda folder: {each["name"] for each in navigator.read_dir(folder)["entries"]}
        )

    def __call__(self, trace: Trace, stopped: bool = False) -> Replay:
        return Replay(tuple(map(self._remembered, trace.calls)), trace.is_whole(stopped))

    def _remembered(self, call: Call) -> Step:
        if (key := repr(call)) not in self._steps:
            self._steps[key] = self._step(call)
        return self._steps[key]

    def _step(self, call: Call) -> Step:
        if not (named := _TOOL.search(call.tool)):
            return Step(call.tool, "other_tool" if call.tool else UNKNOWN)
        tool, given = named[1], call.arguments
        if given is None or ("path" not in given and (tool == "read_file" or given.keys() - _WINDOW)):
            return Step(tool, UNKNOWN)
        path = tidy(given.get("path"))
        window = {name: given[name] for name in _WINDOW if name in given}
        if tool == "read_dir":
            answer = self._navigator.read_dir(path, **window)
            folder, names = path, {entry["name"] for entry in answer.get("entries", [])}
        else:
            answer = self._navigator.read_file(path)
            folder, _, name = path.rpartition("/")
            names = {name}
        outcome = answer.get("refused", "served")
        beyond = not names <= self._first_page(folder) if outcome == "served" else None
        return Step(tool, outcome, path, **window, characters=characters(answer), beyond_window=beyond)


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
        "refused": sum(step.path is not None for step in replay.steps) - len(served),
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
            | {"note": seen if replay.doubt else ""}
        )
    frame = pd.DataFrame(rows)
    return frame.astype(dict.fromkeys(frame.columns[1:-1], "Int64"))


def totals(replays: Mapping[str, Replay]) -> dict[str, int | None]:
    """The counts over all traces, and the size of the dearest call. One doubt makes them all unknown."""
    steps = tuple(step for replay in replays.values() for step in replay.steps)
    dearest = max((step.characters or 0 for step in steps), default=0)
    counts = _counts(Replay(steps, whole=True)) | {"dearest_call_characters": dearest}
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


def check_paths(replays: Mapping[str, Replay]) -> Check:
    guesses = sorted({str(path) for replay in replays.values() for path in replay.guesses})
    doubts = [f"{name} ({replay.doubt})" for name, replay in replays.items() if replay.doubt]
    if guesses:
        least, names = "at least " if doubts else "", (shortened(_public(path), 60) for path in guesses)
        return Check("fail", f"The agent guessed {least}{counted(len(guesses), 'path')}: {listed(names, 3)}.")
    if doubts:
        return Check("open", f"No guess was seen, but not every call is known: {listed(doubts, 3)}.")
    if not (calls := sum(step.path is not None for replay in replays.values() for step in replay.steps)):
        return Check("n/a", "No calls to the navigator were given.")
    return Check("pass", f"Every path in {counted(calls, 'call')} exists.")
