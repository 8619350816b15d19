"""What the formats have in common: counts of tokens, blocks of content, and how JSON becomes them.

Each declares only the fields that are read, and msgspec skips the rest without building it. All fields are
optional, since a file can be cut off anywhere.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from proofbook.agents.traces.reading_tools import files_read
from proofbook.agents.traces.trace import Call
from proofbook.base.errors import InputError

T = TypeVar("T")
Count = Annotated[int, Meta(ge=0, le=10**15)]


class Usage(Struct):
    prompt_tokens: Count | None = None
    completion_tokens: Count | None = None
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None
    cache_read_input_tokens: Count | None = None
    total_tokens: Count | None = None

    @property
    def context(self) -> int | None:
        """No request costs nothing, so a zero is a placeholder for usage that was not reported."""
        if self.input_tokens is None:
            return self.prompt_tokens or None
        # OpenAI counts cached tokens within the input, and Anthropic beside it.
        cached = (self.cache_creation_input_tokens or 0) + (self.cache_read_input_tokens or 0)
        return self.input_tokens + cached or None

    @property
    def tokens(self) -> int | None:
        if self.total_tokens:
            return self.total_tokens
        received = self.completion_tokens if self.output_tokens is None else self.output_tokens
        return None if self.context is None or received is None else self.context + received


class Block(Struct):
    """A piece of a message's content."""

    type: str = ""
    id: str | None = None
    name: str | None = None
    input: Any = None
    # Inspect's words for a tool that the provider ran.
    tool_type: str | None = None
    arguments: Any = None

    @property
    def is_call(self) -> bool:
        return self.type in ("tool_use", "server_tool_use", "mcp_tool_use")

    @property
    def is_waiting(self) -> bool:
        """The result of a tool that the provider runs comes in the same message."""
        return self.type == "tool_use" and not self.tool_type

    def call(self, folder: str | None = None) -> Call:
        if self.tool_type:
            return free_text_call(self.name or self.tool_type, self.arguments)
        return call(self.name or "", self.input, folder)


def call(tool: str, arguments: Any, folder: str | None = None) -> Call:
    """`arguments` is a mapping or its JSON. `folder` is where the agent worked."""
    if isinstance(arguments, str):
        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments)
    if not isinstance(arguments, dict):
        return Call(tool, None)
    return Call(tool, arguments, files_read(tool, arguments, folder))


def free_text_call(tool: str, text: Any, folder: str | None = None) -> Call:
    """For a tool whose input need not be JSON."""
    found = call(tool, text, folder)
    return Call(tool, {"input": text}) if found.arguments is None and isinstance(text, str) else found


def decoded(data: bytes, decoder: "msgspec.json.Decoder[T]") -> T:
    """Raises `ValueError` or `RecursionError` for what is not JSON of the decoder's shape."""
    try:
        return decoder.decode(data)
    except msgspec.ValidationError:
        raise
    except msgspec.DecodeError:
        # Agents write NaN, and cut text in the middle of a surrogate pair. Only Python's parser reads those.
        value = json.loads(data, parse_constant=lambda _: None)
        return decoder.decode(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def converted(data: Any, kind: type[T], source: str | Path) -> T:
    try:
        return msgspec.convert(data, kind, strict=False)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: not a trace that can be read ({error})") from None
