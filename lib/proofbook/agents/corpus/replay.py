"""Puts a trace's calls to the corpus again, to see what was served and what was guessed."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from typing import Any

from proofbook.agents.corpus.bundle import is_document_name
from proofbook.agents.corpus.navigator import Navigator, characters, clean_path
from proofbook.agents.traces import Call, Trace
from proofbook.agents.traces.unknowns import UNKNOWN
from proofbook.base.phrases import counted, listed

REFUSALS = ("unknown_path", "is_directory", "is_document", "bad_window")

_WINDOW = ("filter", "offset", "limit")
# Tool servers put their own name in front, as in `docs__read_file`.
_TOOL = re.compile(r"(?<![A-Za-z])(read_dir|read_file)$")
_IN_ANY_PROJECT = {"readme.md", "agents.md", "claude.md", "changelog.md", "contributing.md"}
_ELSEWHERE = re.compile(r"/|~|\.\./|[A-Za-z]:")


@dataclass(frozen=True)
class Step:
    """`outcome` is `served`, the name of a refusal, `unknown` arguments, or `other_tool`.

    An agent's own tools can also read a verdict that is `withheld`, or a file `outside` the documents.
    """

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
        return {step.path for step in self.steps if step.outcome == "served" and step.tool != "read_dir"}

    @property
    def guesses(self) -> set[str | None]:
        return {step.path for step in self.steps if step.outcome == "unknown_path"}

    @property
    def leak(self) -> str:
        """An agent's own tools can open what the navigator withholds."""
        seen = {step.path for step in self.steps if step.outcome == "withheld"}
        return f"read {counted(len(seen), 'withheld verdict')}" if seen else ""

    @property
    def unreadable(self) -> int:
        return sum(step.outcome == UNKNOWN for step in self.steps)

    @property
    def doubt(self) -> str:
        """Why counts of these steps are only lower bounds. Empty when they are exact."""
        causes = [] if self.whole else ["the trace is cut off"]
        if self.unreadable:
            causes.append(f"the arguments of {counted(self.unreadable, 'call')} are unknown")
        if self.steps and all(step.outcome in ("other_tool", "outside") for step in self.steps):
            causes.append("no call in the trace is seen to read the corpus")
        return listed(causes)


class Replayer:
    """Remembers the navigator's answers, since the runs of one agent repeat each other's calls."""

    def __init__(self, navigator: Navigator) -> None:
        self._navigator = navigator
        self._folders = set(navigator.directories) - {""}
        self._steps: dict[str, Step] = {}
        self._first_page = cache(
            lambda folder: {each["name"] for each in navigator.read_dir(folder)["entries"]}
        )

    def __call__(self, trace: Trace, stopped: bool = False) -> Replay:
        top = self._top_of_corpus({path for call in trace.calls for path in call.reads})
        steps = []
        for call in trace.calls:
            steps += [self._own_read(call.tool, path, top) for path in call.reads] or [self._remembered(call)]
        return Replay(tuple(steps), trace.is_whole(stopped))

    def _top_of_corpus(self, paths: set[str]) -> str | None:
        """How an agent's own paths into the corpus start. The log may be from another machine.

        A folder with the corpus's name comes first, and then the one under which most paths are documents.
        """
        named: set[str] = set()
        fits: Counter[str] = Counter()
        for path in map(clean_path, paths):
            for cut in [0, *(at + 1 for at, character in enumerate(path) if character == "/")]:
                start, rest = path[:cut], path[cut:]
                if start and f"/{start}".endswith(f"/{self._navigator.bundle.name}/"):
                    named.add(start)
                if self._navigator.document(rest) and rest.casefold() not in _IN_ANY_PROJECT:
                    fits[start] += len(paths)
                elif rest.rpartition("/")[0] in self._folders:
                    fits[start] += 1
        return max(
            sorted(named or fits, key=lambda each: (len(each), each)), key=fits.__getitem__, default=None
        )

    def _own_read(self, tool: str, given: str, top: str | None) -> Step:
        path = clean_path(given)
        is_inside = top is not None and path.startswith(top) and not _ELSEWHERE.match(path[len(top) :])
        if not (is_inside and is_document_name(path)):
            return Step(tool, "outside")
        if document := self._navigator.document(path := path.removeprefix(top or "")):
            return Step(tool, "served", path, characters=len(document.text))
        return Step(tool, "withheld" if path in self._navigator.bundle.withheld else "unknown_path", path)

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
        path = clean_path(given.get("path"))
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
