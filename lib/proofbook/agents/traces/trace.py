"""The shapes that every format is read into. What a file did not record is `None`, never 0."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Ending = Literal["answered", "unanswered", "truncated"]

# Reasons to stop, in any provider's words, after which the last text is not the agent's answer.
NO_ANSWER = {
    "length",
    "max_tokens",
    "model_length",
    "model_context_window_exceeded",
    "pause_turn",
    "refusal",
    "content_filter",
}
_FINAL_TOOLS = {"submit", "finish", "final_answer", "final_result"}


@dataclass(frozen=True)
class Call:
    """`reads` are the files that it opens, if this is one of a coding agent's own tools."""

    tool: str
    arguments: dict[str, Any] | None
    reads: tuple[str, ...] = ()


@dataclass(frozen=True)
class Trace:
    """`ending` tells a trace that stops before the agent's answer from a file that stops in mid-JSON."""

    calls: tuple[Call, ...]
    turns: int
    tokens: int | None
    ending: Ending

    def is_whole(self, stopped: bool = False) -> bool:
        """A run that is known to have been `stopped` has a whole trace even without an answer at its end."""
        return self.ending == "answered" or (stopped and self.ending == "unanswered")


class Turn(NamedTuple):
    """One request to the model. `thread` tells sub-agents apart, and is empty for the main agent."""

    id: str
    thread: str
    time: str | None
    context_tokens: int | None
    output_tokens: int | None
    window_tokens: int | None
    after_compaction: bool

    @property
    def tokens(self) -> int | None:
        if self.context_tokens is None or self.output_tokens is None:
            return None
        return self.context_tokens + self.output_tokens


@dataclass
class Session:
    """What one of a coding agent's own log files holds."""

    loader: str
    id: str | None = None
    folder: str | None = None  # where the agent worked
    turns: list[Turn] = field(default_factory=list)
    roles: dict[str, str] = field(default_factory=dict)  # the kind of sub-agent, by thread
    calls: list[Call] = field(default_factory=list)
    answered: bool = False
    may_repeat: bool = False  # whether it can hold copies of another file's turns
    is_fork: bool = False  # whether it is known to start from another conversation's history
    bad_lines: list[int] = field(default_factory=list)
    is_cut: bool = False  # whether its last line stops short

    @property
    def trace(self) -> Trace:
        """Sub-agents' calls and tokens count, since the run paid for them. Their turns do not."""
        turns = sum(not turn.thread for turn in self.turns) or len(self.turns)
        if self.is_cut:
            return Trace(tuple(self.calls), turns, None, "truncated")
        tokens = total(turn.tokens for turn in self.turns)
        return Trace(tuple(self.calls), turns, tokens, "answered" if self.answered else "unanswered")


def total(counts: Iterable[int | None]) -> int | None:
    """A sum with a term missing is not known."""
    terms = list(counts)
    return sum(filter(None, terms)) if terms and all(terms) else None


def is_answer(stop_reason: str | None, waiting: Sequence[str], has_last_word: bool) -> bool:
    """Whether an agent's last turn is its answer. `waiting` names the tools that it asked its caller to run."""
    if stop_reason in NO_ANSWER:
        return False
    return not _FINAL_TOOLS.isdisjoint(waiting) if waiting else has_last_word
