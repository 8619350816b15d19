"""Finds the traces in a file or folder, and hands each to the reader of its format."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from proofbook.agents.traces import eval_archive, messages, responses
from proofbook.agents.traces.inspect_logs import sample_trace
from proofbook.agents.traces.parts import Usage, converted
from proofbook.agents.traces.sessions import parse_session, read_session
from proofbook.agents.traces.trace import Session, Trace
from proofbook.base.digests import files_under
from proofbook.base.errors import InputError
from proofbook.base.files import read_text

MAX_TRACE_BYTES = 200_000_000
MAX_TRACE_FILES = 10_000

_SUFFIXES = (".json", ".jsonl", ".eval")
# What Claude Code keeps beside its logs.
_NOT_TRACES = (".meta.json", "sessions-index.json")
_FORMATS = "OpenAI or Anthropic messages, OpenAI responses, or a log of Inspect, Claude Code or Codex"


def read_traces(path: str | Path) -> dict[str, Trace]:
    """The traces of a file, or of the files under a folder, by name. An Inspect log has one a sample."""
    root = Path(path)
    names = [name for name in files_under(root) if name.lower().endswith(_SUFFIXES)]
    if len(names) > MAX_TRACE_FILES:
        raise InputError(f"{path}: over the limit of {MAX_TRACE_FILES:,} trace files; name a smaller folder")
    files = {name: root / name for name in names if not name.endswith(_NOT_TRACES)}
    found: dict[str, Trace] = {}
    for name, file in (files if root.is_dir() else {root.name: root}).items():
        traces = _file_traces(file)
        found |= {f"{name}#{at}" if len(traces) > 1 else name: each for at, each in enumerate(traces, 1)}
    if not found:
        raise InputError(f"{path}: holds no trace; save {_FORMATS} as .json, .jsonl or .eval")
    return found


def _file_traces(file: Path) -> list[Trace]:
    if file.suffix.lower() == ".eval":
        return [sample_trace(sample, file) for sample in eval_archive.samples(file)]
    is_lines = file.suffix.lower() == ".jsonl" and file.is_file()
    if is_lines and (session := read_session(file, with_calls=True)):
        # Claude Code also leaves files of titles and snapshots, in which no agent ran.
        is_run = session.turns or session.folder or session.is_cut or session.bad_lines
        return [_session_trace(session, file)] if is_run else []
    data, truncated = _parsed(file)
    if isinstance(data, dict) and "round" in data and "messages" not in data:
        data = data.get("trace")  # A recorded run, which holds its trace or names another file.
        if not isinstance(data, list | dict):
            return []
    return parse_traces(data, file, truncated)


def parse_traces(data: Any, source: str | Path, truncated: bool = False) -> list[Trace]:
    """The traces in parsed JSON. `truncated` says that the file stopped short."""
    if isinstance(data, dict) and "eval" in data:
        samples = converted(data.get("samples") or [], list[dict[str, Any]], source)
        traces = [sample_trace(sample, source) for sample in samples]
        if not traces and not truncated:
            raise InputError(f"{source}: this Inspect log has no samples; run it again with samples logged")
    elif isinstance(data, dict) and "messages" in data:
        trace = _list_trace(converted(data["messages"], list[Any], source), source, truncated)
        traces = [
            replace(trace, tokens=trace.tokens or converted(data.get("usage") or {}, Usage, source).tokens)
        ]
    else:
        traces = [_list_trace(data if isinstance(data, list) else [data], source, truncated)]
    if truncated:
        traces[-1:] = [replace(traces[-1] if traces else messages.trace([]), tokens=None, ending="truncated")]
    return traces


def _list_trace(entries: list[Any], source: str | Path, truncated: bool) -> Trace:
    lines = (f"{json.dumps(entry, default=str)}\n".encode() for entry in entries)
    if any(isinstance(entry, dict) and "role" not in entry for entry in entries[:1]) and (
        session := parse_session(lines, source, with_calls=True)
    ):
        return _session_trace(session, source)
    if responses.holds(entries):
        return responses.trace(
            [
                converted(each, responses.Response, source)
                if responses.is_response(each)
                else converted(each, responses.Item, source)
                for each in entries
            ]
        )
    chat = [message.unwrapped for message in converted(entries, list[messages.Message], source)]
    if not truncated and (fault := messages.why_foreign(chat)):
        raise InputError(f"{source}: {fault}; expected {_FORMATS}")
    return messages.trace(chat)


def _session_trace(session: Session, source: str | Path) -> Trace:
    if session.bad_lines:
        raise InputError(
            f"{source}, line {session.bad_lines[0]}: not a valid row of this log; repair or remove it"
        )
    return session.trace


def _parsed(file: Path) -> tuple[Any, bool]:
    """A file's JSON or JSON Lines, and whether it stops short. What stands before the cut is kept."""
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
