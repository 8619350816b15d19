"""OpenAI's Responses API: whole responses, or the bare items that are sent back as the next input."""

from itertools import groupby
from typing import Any

from msgspec import Struct

from proofbook.agents.traces.parts import Block, Usage, call, free_text_call
from proofbook.agents.traces.trace import Call, Trace, is_answer, total

# The other kinds of call are run by the provider, whose answer may follow in the same response.
_RUN_BY_CALLER = {
    "function_call",
    "custom_tool_call",
    "computer_call",
    "local_shell_call",
    "shell_call",
    "apply_patch_call",
}


class Item(Struct):
    type: str = "message"
    role: str | None = None
    content: list[Block] | str | None = None
    phase: str | None = None
    status: str | None = None
    name: str | None = None
    arguments: Any = None
    input: Any = None
    action: Any = None
    operation: Any = None

    @property
    def is_call(self) -> bool:
        return self.type.endswith("_call")

    @property
    def is_from_model(self) -> bool:
        return self.is_call or self.type == "reasoning" or self.role == "assistant"

    @property
    def is_to_model(self) -> bool:
        return self.type.endswith("_call_output") or self.role == "user"

    def call(self, folder: str | None = None) -> Call:
        tool = self.name or self.type.removesuffix("_call")
        if self.type == "custom_tool_call":
            return free_text_call(tool, self.input, folder)
        if self.type in ("function_call", "mcp_call"):
            return call(tool, self.arguments, folder)
        return call(tool, self.arguments or self.action or self.operation or {}, folder)


def is_response(entry: Any) -> bool:
    return isinstance(entry, dict) and isinstance(entry.get("output"), list) and "type" not in entry


def holds(entries: list[Any]) -> bool:
    """Whether parsed JSON is in this format."""
    kinds = {str(each.get("type")) for each in entries if isinstance(each, dict)}
    return any(map(is_response, entries)) or any(kind == "reasoning" or "_call" in kind for kind in kinds)


class Response(Struct):
    id: str | None = None
    status: str | None = None
    output: list[Item] = []
    usage: Usage | None = None


def trace(entries: list[Response | Item]) -> Trace:
    """Bare items from the model make one turn, with no usage, until something is sent to it."""
    turns: dict[object, Response] = {}
    for at, entry in enumerate(entries):
        if isinstance(entry, Response):
            turns[(entry.id, entry.usage.context) if entry.id and entry.usage else at] = entry
    # Beside whole responses, a bare item from the model is a copy that was sent back to it.
    items = [each for each in entries if isinstance(each, Item)]
    responses = list(turns.values()) or [Response(output=run) for run in model_runs(items)]
    answered = False
    if responses and responses[-1].status in (None, "completed"):
        has_last_word = not (isinstance(entries[-1], Item) and entries[-1].is_to_model)
        answered = ends_in_answer(responses[-1].output, has_last_word)
    return Trace(
        tuple(item.call() for response in responses for item in response.output if item.is_call),
        len(responses),
        total(each.usage.tokens if each.usage else None for each in responses),
        "answered" if answered else "unanswered",
    )


def model_runs(items: list[Item]) -> list[list[Item]]:
    spoken = (each for each in items if each.is_from_model or each.is_to_model)
    return [list(run) for from_model, run in groupby(spoken, lambda each: each.is_from_model) if from_model]


def ends_in_answer(output: list[Item], has_last_word: bool) -> bool:
    """Whether the items of a last turn are an answer."""
    waiting = [each.name or each.type for each in output if each.type in _RUN_BY_CALLER]
    last = next((each for each in reversed(output) if each.role == "assistant"), None)
    is_final = last is not None and last.phase != "commentary" and last.status != "incomplete"
    blocks = last.content if last and isinstance(last.content, list) else []
    stop_reason = "refusal" if any(block.type == "refusal" for block in blocks) else None
    return is_answer(stop_reason, waiting, has_last_word and is_final)
