"""Codex's own logs: items of the Responses API, and events that count the tokens of each request."""

from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Raw, Struct

from proofbook.agents.traces.parts import Count, Usage
from proofbook.agents.traces.responses import Item, ends_in_answer, model_runs
from proofbook.agents.traces.trace import Session, Turn


class Row(Struct):
    type: str = ""
    timestamp: str | None = None
    payload: Raw = Raw(b"{}")


class _Totals(Struct, frozen=True):
    input_tokens: Count = 0
    cached_input_tokens: Count = 0
    output_tokens: Count = 0


class _Counts(Struct):
    total_token_usage: _Totals | None = None
    last_token_usage: Usage | None = None
    model_context_window: Count | None = None


class _Event(Struct):
    type: str = ""
    info: Raw = Raw(b"null")


class _About(Struct):
    id: str | None = None
    cwd: str | None = None
    source: Any = None
    agent_role: str | None = None
    forked_from_id: str | None = None
    parent_thread_id: str | None = None


DECODER = msgspec.json.Decoder(Row)
_EVENT, _ABOUT, _ITEM = msgspec.json.Decoder(_Event), msgspec.json.Decoder(_About), msgspec.json.Decoder(Item)
_COUNTS = msgspec.json.Decoder(_Counts | None)


def read(rows: Iterable[Row], session: Session, with_calls: bool) -> None:
    """Fills `session`. A request is counted again whenever the rate limits change, under the same totals."""
    thread, compacted = "", False
    totals: _Totals | Usage | None = None
    items: list[Item] = []
    for row in rows:
        # A fork goes on to repeat its parent's description.
        if row.type == "session_meta" and session.id is None:
            thread = _describe(session, _ABOUT.decode(row.payload))
        elif row.type == "compacted":
            compacted = True
        elif row.type == "response_item" and with_calls:
            items.append(_ITEM.decode(row.payload))
        elif row.type == "event_msg":
            event = _EVENT.decode(row.payload)
            if event.type == "turn_aborted":
                items.append(Item(role="user"))
            counts = _COUNTS.decode(event.info) if event.type == "token_count" else None
            if not counts or not (usage := counts.last_token_usage) or not usage.context:
                continue
            if totals != (totals := counts.total_token_usage or usage):
                tokens = usage.context, usage.output_tokens, counts.model_context_window or None
                session.turns.append(Turn(repr(totals), thread, row.timestamp, *tokens, compacted))
                compacted = False
    session.calls = [item.call(session.folder) for item in items if item.is_call]
    if runs := model_runs(items):
        last = next(item for item in reversed(items) if item.is_from_model or item.is_to_model)
        session.answered = ends_in_answer(runs[-1], last.is_from_model)
        session.turns = session.turns or [Turn("", thread, None, None, None, None, False)] * len(runs)


def _describe(session: Session, about: _About) -> str:
    """Returns the thread of the file's turns. A sub-agent has its own file, and belongs to its parent."""
    kind = about.source.get("subagent") if isinstance(about.source, dict) else None
    spawn = kind.get("thread_spawn") if isinstance(kind, dict) else None
    parent = about.parent_thread_id or (spawn.get("parent_thread_id") if isinstance(spawn, dict) else None)
    session.id, session.folder = str(parent or about.id or ""), about.cwd
    session.is_fork, session.may_repeat = bool(about.forked_from_id), bool(about.forked_from_id or parent)
    if not kind:
        return ""
    thread = about.id or "sub-agent"
    if role := about.agent_role or (kind if isinstance(kind, str) else None):
        session.roles[thread] = role
    return thread
