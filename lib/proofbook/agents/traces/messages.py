"""Lists of messages, as OpenAI's Chat Completions and Anthropic's Messages API give them.

The two differ only in where a message keeps its calls, and a conversation without calls could be either.
"""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from proofbook.agents.traces.parts import Block, Usage, call, free_text_call
from proofbook.agents.traces.trace import Call, Trace, is_answer, total
from proofbook.base.phrases import listed

_ROLES = ("system", "developer", "user", "assistant", "tool", "function")


class _Function(Struct):
    name: str = ""
    arguments: Any = None
    input: Any = None


class _ToolCall(Struct):
    id: str | None = None
    function: _Function | str | None = None
    custom: _Function | None = None
    # Inspect keeps these beside the function's name.
    arguments: Any = None
    parse_error: str | None = None

    @property
    def call(self) -> Call:
        if self.custom:
            return free_text_call(self.custom.name, self.custom.input)
        if isinstance(self.function, _Function):
            return call(self.function.name, self.function.arguments)
        # Inspect stores an empty mapping for arguments that it could not parse.
        return call(self.function or "", None if self.parse_error else self.arguments)


class _Choice(Struct):
    message: "Message | None" = None
    finish_reason: str | None = None


class Message(Struct):
    """A message, or OpenAI's whole response around one."""

    id: str | int | None = None
    role: str = ""
    content: list[Block] | str | None = None
    tool_calls: list[_ToolCall] | None = None
    function_call: _Function | None = None
    refusal: str | None = None
    choices: list[_Choice] = []
    usage: Usage | None = None
    stop_reason: str | None = None

    @property
    def unwrapped(self) -> "Message":
        if not self.choices or (message := self.choices[0].message) is None:
            return self
        return replace(message, id=self.id, usage=self.usage, stop_reason=self.choices[0].finish_reason)

    @property
    def blocks(self) -> list[Block]:
        return self.content if isinstance(self.content, list) else []

    @property
    def calls(self) -> list[tuple[str | None, Call, bool]]:
        """Each with its id, and whether it waits for the caller to run it."""
        found = [(each.id, each.call(), each.is_waiting) for each in self.blocks if each.is_call]
        found += [(each.id, each.call, True) for each in self.tool_calls or []]
        if self.function_call:
            found.append((None, call(self.function_call.name, self.function_call.arguments), True))
        return found

    @property
    def is_refusal(self) -> bool:
        return bool(self.refusal) or any(block.type == "refusal" for block in self.blocks)


def trace(messages: list[Message]) -> Trace:
    """A streamed message is saved as several rows with one id and one input. Its last row has its usage."""
    turns: dict[object, Message] = {}
    calls: dict[tuple[object, object], tuple[Call, bool]] = {}
    key: object = None
    for at, message in enumerate(messages):
        if message.role == "assistant":
            key = (message.id, message.usage.context) if message.id and message.usage else at
            turns[key] = message
            for call_id, each, is_waiting in message.calls:
                calls[key, call_id or len(calls)] = each, is_waiting
    answered = False
    if (last := turns.get(key)) and not last.is_refusal:
        waiting = [each.tool for (turn, _), (each, waits) in calls.items() if waits and turn == key]
        answered = is_answer(last.stop_reason, waiting, messages[-1] is last)
    return Trace(
        tuple(each for each, _ in calls.values()),
        len(turns),
        total(turn.usage.tokens if turn.usage else None for turn in turns.values()),
        "answered" if answered else "unanswered",
    )


def why_foreign(messages: list[Message]) -> str:
    """Why these are in neither format. Read as one, another format would seem to hold no calls."""
    if not messages or not all(message.role in _ROLES for message in messages):
        return f"not a list of messages whose roles are among {listed(_ROLES, len(_ROLES))}"
    if not all(block.type for message in messages for block in message.blocks):
        return "a block of content has no type"
    if any(message.role == "tool" for message in messages) and not any(each.calls for each in messages):
        return "holds results of tools, but neither tool_calls nor tool_use"
    return ""
