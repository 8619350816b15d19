"""Claude Code's own logs: a row for each block of a message, and each row repeats the message's usage."""

from collections.abc import Iterable

import msgspec
from msgspec import Raw, Struct

from proofbook.agents.traces.parts import Block, Usage
from proofbook.agents.traces.trace import Session, Turn, is_answer

# The model's name on a message that Claude Code wrote itself, such as an error.
_NO_MODEL = "<synthetic>"
_INTERRUPTED = b'"[Request interrupted by user'


class _Message(Struct):
    id: str | None = None
    model: str | None = None
    content: Raw = Raw(b"null")
    stop_reason: str | None = None
    usage: Usage | None = None


class Row(Struct, rename="camel"):
    type: str = ""
    subtype: str | None = None
    message: _Message | str | None = None
    timestamp: str | None = None
    cwd: str | None = None
    session_id: str | None = None
    uuid: str | None = None
    parent_uuid: str | None = None
    is_sidechain: bool | None = None
    agent_id: str | None = None
    attribution_agent: str | None = None
    is_compact_summary: bool | None = None
    is_aborted_mid_stream: bool | None = None
    # `claude --output-format stream-json` marks a sub-agent's rows with this instead.
    parent_tool_use_id: str | None = msgspec.field(default=None, name="parent_tool_use_id")


DECODER = msgspec.json.Decoder(Row)
_CONTENT = msgspec.json.Decoder(list[Block] | str | None)


def read(rows: Iterable[Row], session: Session, with_calls: bool) -> None:
    """Fills `session`. A resumed conversation's file starts with copies of the earlier one's rows."""
    session.may_repeat = True
    turns: dict[str | int, Turn] = {}
    threads: dict[str | None, str] = {}
    compacted: set[str] = set()
    calls = _Calls(session)
    has_begun = False
    for row in rows:
        if row.uuid and not has_begun:
            has_begun, session.is_fork = True, row.parent_uuid is not None
        thread = _thread(row, threads)
        if row.subtype == "compact_boundary" or row.is_compact_summary:
            compacted.add(thread)
        if row.type not in ("user", "assistant") or not isinstance(message := row.message, _Message):
            continue
        session.folder = session.folder or row.cwd
        session.id = row.session_id or session.id
        key = message.id or len(turns)
        if with_calls:
            calls.add(row, message, thread, key)
        if row.type == "user" or message.model == _NO_MODEL:
            continue
        if thread and row.attribution_agent:
            session.roles[thread] = row.attribution_agent
        usage, earlier = message.usage or Usage(), turns.get(key)
        if earlier is None:
            counts = usage.context, usage.output_tokens, None
            turns[key] = Turn(message.id or "", thread, row.timestamp, *counts, thread in compacted)
            if usage.context:
                compacted.discard(thread)
        elif usage.context:
            turns[key] = earlier._replace(context_tokens=usage.context, output_tokens=usage.output_tokens)
    session.turns = list(turns.values())


def _thread(row: Row, threads: dict[str | None, str]) -> str:
    """Early versions gave a sub-agent no id, so there its rows are told apart by where their chain starts."""
    if not row.is_sidechain:
        return row.parent_tool_use_id or ""
    if row.agent_id:
        return row.agent_id
    thread = threads.get(row.parent_uuid) or row.uuid or "sub-agent"
    threads[row.uuid or ""] = thread
    return thread


class _Calls:
    """Collects a session's calls, and follows whether its last turn is an answer."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.seen: set[tuple[str | int, str]] = set()
        self.waiting: dict[str | int, list[str]] = {}
        self.has_main_agent = False

    def add(self, row: Row, message: _Message, thread: str, key: str | int) -> None:
        if row.type == "user":
            # A command such as /exit is logged as a user's row too, and takes no answer back.
            if not thread and _INTERRUPTED in bytes(message.content)[:100]:
                self.session.answered = False
            return
        content = _CONTENT.decode(message.content)
        blocks = content if isinstance(content, list) else [Block("text")]
        waiting = self.waiting.setdefault(key, [])
        for block in blocks:
            if block.is_call and (not block.id or (key, block.id) not in self.seen):
                self.seen.add((key, block.id or ""))
                self.session.calls.append(block.call(self.session.folder))
                if block.is_waiting:
                    waiting.append(block.name or "")
        self.has_main_agent |= not thread
        if not thread or not self.has_main_agent:
            is_whole = message.model != _NO_MODEL and not row.is_aborted_mid_stream
            has_text = any(block.type == "text" for block in blocks)
            self.session.answered = is_whole and is_answer(message.stop_reason, waiting, has_text)
