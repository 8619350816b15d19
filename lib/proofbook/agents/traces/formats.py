"""Reads OpenAI chat, Anthropic messages and Inspect logs into one `Trace`.

What a file did not record is `None` here, never 0 or an empty mapping.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, NonNegativeInt
from pydantic_core import from_json

from proofbook.base.digests import files_under
from proofbook.base.errors import InputError
from proofbook.base.files import read_text
from proofbook.base.phrases import listed
from proofbook.base.schemas import validated

MAX_TRACE_BYTES = 200_000_000
MAX_TRACE_FILES = 10_000

Ending = Literal["answered", "unanswered", "truncated"]

_SUFFIXES = (".json", ".jsonl", ".eval")
_OUT_OF_TOKENS = {"length", "max_tokens", "model_length", "model_context_window_exceeded"}
_FINAL_TOOLS = {"submit", "finish", "final_answer", "final_result"}
_ROLES = ("system", "developer", "user", "assistant", "tool")
_FORMATS = "OpenAI chat messages, Anthropic messages or an Inspect JSON log"


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict[str, Any] | None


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


class _Part(BaseModel):
    """The few fields that are read. All are optional, since a file can be cut off anywhere."""


class _Usage(_Part):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None
    input_tokens: NonNegativeInt | None = None
    output_tokens: NonNegativeInt | None = None
    cache_creation_input_tokens: NonNegativeInt | None = None
    cache_read_input_tokens: NonNegativeInt | None = None
    total_tokens: NonNegativeInt | None = None

    @property
    def tokens(self) -> int | None:
        """No request costs nothing, so a zero is a placeholder for usage that was not reported."""
        if self.total_tokens:
            return self.total_tokens
        # OpenAI counts cached tokens within the prompt, and Anthropic beside it.
        cached = (self.cache_creation_input_tokens or 0) + (self.cache_read_input_tokens or 0)
        sent = self.prompt_tokens if self.input_tokens is None else self.input_tokens + cached
        received = self.completion_tokens if self.output_tokens is None else self.output_tokens
        return None if not sent or received is None else sent + received


class _Function(_Part):
    name: str = ""
    arguments: Any = None


class _ToolCall(_Part):
    function: _Function | str = ""
    arguments: Any = None
    parse_error: str | None = None

    @property
    def call(self) -> Call:
        if isinstance(self.function, _Function):
            return _call(self.function.name, self.function.arguments)
        # Inspect stores an empty mapping for arguments that it could not parse.
        return _call(self.function, None if self.parse_error else self.arguments)


class _Block(_Part):
    type: str = ""
    name: str = ""
    input: Any = None


class _Choice(_Part):
    message: "_Message | None" = None
    finish_reason: str | None = None


class _Message(_Part):
    """A message, or OpenAI's whole response around one."""

    role: str = ""
    content: list[_Block] | str | None = None
    tool_calls: list[_ToolCall] | None = None
    choices: list[_Choice] = []
    usage: _Usage | None = None
    stop_reason: str | None = None

    @property
    def unwrapped(self) -> "_Message":
        if not self.choices or (message := self.choices[0].message) is None:
            return self
        return message.model_copy(update={"usage": self.usage, "stop_reason": self.choices[0].finish_reason})

    @property
    def blocks(self) -> list[_Block]:
        return self.content if isinstance(self.content, list) else []

    @property
    def calls(self) -> list[Call]:
        uses = [_call(block.name, block.input) for block in self.blocks if block.type == "tool_use"]
        return [each.call for each in self.tool_calls or []] + uses


class _Chat(_Part):
    messages: list[_Message] = []
    usage: _Usage | None = None


class _Output(_Part):
    usage: _Usage | None = None
    choices: list[_Message] = []


class _Event(_Part):
    event: str = ""
    error: Any = None
    output: _Output | Any = Field(default=None, union_mode="left_to_right")


class _Sample(_Part):
    messages: list[_Message] = []
    output: _Output | None = None
    events: list[_Event] = []
    model_usage: dict[str, _Usage] = {}
    error: Any = None


class _Log(_Part):
    samples: list[_Sample] | None = None


def read_traces(path: str | Path) -> dict[str, Trace]:
    """The traces of a file, or of the files under a folder, by name. An Inspect log has one a sample."""
    root = Path(path)
    names = [name for name in files_under(root) if name.lower().endswith(_SUFFIXES)]
    if len(names) > MAX_TRACE_FILES:
        raise InputError(f"{path}: over the limit of {MAX_TRACE_FILES:,} trace files; name a smaller folder")
    found: dict[str, Trace] = {}
    for name, file in ({name: root / name for name in names} if root.is_dir() else {root.name: root}).items():
        data, truncated = _parsed(file)
        if isinstance(data, dict) and "round" in data and "messages" not in data:
            data = data.get("trace")  # A recorded run, which holds its trace or names another file.
            if not isinstance(data, list | dict):
                continue
        traces = parse_traces(data, file, truncated)
        found |= {f"{name}#{at}" if len(traces) > 1 else name: each for at, each in enumerate(traces, 1)}
    if not found:
        raise InputError(f"{path}: holds no trace; save {_FORMATS} as .json or .jsonl")
    return found


def parse_traces(data: Any, source: str | Path, truncated: bool = False) -> list[Trace]:
    if isinstance(data, dict) and "eval" in data:
        traces = list(map(_sample_trace, validated(_Log, data, source).samples or []))
        if not traces and not truncated:
            raise InputError(f"{source}: this Inspect log has no samples; run it again with samples logged")
    else:
        whole = isinstance(data, dict) and "messages" in data
        chat = validated(
            _Chat, data if whole else {"messages": data if isinstance(data, list) else [data]}, source
        )
        messages = [message.unwrapped for message in chat.messages]
        if not truncated and (fault := _foreign(messages)):
            raise InputError(f"{source}: {fault}; expected {_FORMATS}")
        trace = _trace(messages)
        traces = [replace(trace, tokens=trace.tokens or _total([chat.usage]))]
    if truncated:
        traces[-1:] = [replace(traces[-1] if traces else _trace([]), tokens=None, ending="truncated")]
    return traces


def _foreign(messages: list[_Message]) -> str:
    """Why these are in none of the formats. Read as one, another format would seem to hold no calls."""
    if not messages or not all(message.role in _ROLES for message in messages):
        return f"not a list of messages whose roles are among {listed(_ROLES)}"
    if not all(block.type for message in messages for block in message.blocks):
        return "a block of content has no type"
    if any(message.role == "tool" for message in messages) and not any(each.calls for each in messages):
        return "holds results of tools, but neither tool_calls nor tool_use"
    return ""


def _parsed(file: Path) -> tuple[Any, bool]:
    """A file's JSON or JSON Lines, and whether it stops short. What stands before the cut is kept."""
    if file.suffix.lower() == ".eval":
        raise InputError(
            f"{file}: convert this log with `inspect log convert --to json`, and give the result"
        )
    text = read_text(file, MAX_TRACE_BYTES).strip()
    if not text:
        return [], True
    if file.suffix.lower() == ".jsonl":
        text = "[" + ",\n".join(filter(str.strip, text.split("\n")))
        with suppress(ValueError, RecursionError):
            return json.loads(text + "]"), False
    try:
        return json.loads(text), False
    except (ValueError, RecursionError) as error:
        cause = f"line {error.lineno}: {error.msg}" if isinstance(error, json.JSONDecodeError) else "too deep"
    with suppress(ValueError):
        if _ends_early(text):
            return from_json(text, allow_partial=True), True
    raise InputError(f"{file}: not valid JSON ({cause}); a file with one message a line must end in .jsonl")


def _ends_early(text: str) -> bool:
    """Tells a cut from a fault in the middle, which a partial parse would pass over in silence."""
    try:
        from_json(text)
    except ValueError as error:
        return str(error).startswith("EOF")
    return False


def _call(tool: str, arguments: Any) -> Call:
    if isinstance(arguments, str):
        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments)
    return Call(tool, arguments if isinstance(arguments, dict) else None)


def _total(usages: Iterable[_Usage | None]) -> int | None:
    """A sum with a term missing is not known."""
    counts = [usage.tokens if usage else None for usage in usages]
    return sum(filter(None, counts)) if counts and all(counts) else None


def _trace(messages: list[_Message]) -> Trace:
    turns = [message for message in messages if message.role == "assistant"]
    answered = False
    if turns and turns[-1].stop_reason not in _OUT_OF_TOKENS:
        last = {call.tool for call in turns[-1].calls}
        answered = bool(last & _FINAL_TOOLS) if last else messages[-1] is turns[-1]
    calls = tuple(call for turn in turns for call in turn.calls)
    tokens = _total(turn.usage for turn in turns)
    return Trace(calls, len(turns), tokens, "answered" if answered else "unanswered")


def _sample_trace(sample: _Sample) -> Trace:
    trace = _trace(sample.messages)
    requests = [event.output for event in sample.events if event.event == "model" and not event.error]
    # Inspect's own total passes over a request that reported no usage.
    reported = all(isinstance(output, _Output) and _total([output.usage]) for output in requests)
    stops = {choice.stop_reason for choice in sample.output.choices} if sample.output else set()
    return replace(
        trace,
        tokens=_total(sample.model_usage.values()) if reported else None,
        ending="unanswered" if sample.error or stops & _OUT_OF_TOKENS else trace.ending,
    )
