"""Reads a coding agent's own log a line at a time, so that a large one needs little memory."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from proofbook.agents.traces import claude_code, codex
from proofbook.agents.traces.parts import decoded
from proofbook.agents.traces.trace import Session
from proofbook.base.errors import InputError

MAX_LINE_BYTES = 100_000_000

_FORMATS = {"claude-code": claude_code, "codex": codex}
_CLAUDE_CODE_KEYS = {"sessionId", "isSidechain", "leafUuid", "messageId", "parent_tool_use_id"}
_LINES_TO_RECOGNISE = 20


def read_session(path: Path, with_calls: bool = False) -> Session | None:
    """`None` for a file that is neither Claude Code's log nor Codex's. Without calls, no text is kept."""
    try:
        with path.open("rb", buffering=2**20) as file:
            return parse_session(iter(partial(file.readline, MAX_LINE_BYTES), b""), path, with_calls)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def parse_session(lines: Iterable[bytes], source: str | Path, with_calls: bool) -> Session | None:
    numbered, head = _numbered(lines, source), []
    for number, line in islice(numbered, _LINES_TO_RECOGNISE):
        head.append((number, line))
        if loader := _writer(line):
            break
    else:
        return None
    session, reader = Session(loader), _FORMATS[loader]

    def rows() -> Iterator[Any]:
        for number, line in chain(head, numbered):
            try:
                yield decoded(line, reader.DECODER)
            except (ValueError, RecursionError):
                if line.endswith(b"\n"):
                    session.bad_lines.append(number)
                else:
                    session.is_cut = True

    try:
        reader.read(rows(), session, with_calls)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: a row is not as {loader} writes it ({error})") from None
    return session


def _numbered(lines: Iterable[bytes], source: str | Path) -> Iterator[tuple[int, bytes]]:
    for number, line in enumerate(lines, 1):
        if len(line) >= MAX_LINE_BYTES:
            raise InputError(f"{source}, line {number}: over the limit of {MAX_LINE_BYTES:,} bytes a line")
        if not line.isspace():
            yield number, line


def _writer(line: bytes) -> str | None:
    row = None
    with suppress(ValueError, RecursionError):
        row = json.loads(line.decode("utf-8-sig", "replace"))
    if not isinstance(row, dict) or "type" not in row:
        return None
    if isinstance(row.get("payload"), dict):
        return "codex"
    has_message = row["type"] in ("user", "assistant") and isinstance(row.get("message"), dict)
    return "claude-code" if has_message or not _CLAUDE_CODE_KEYS.isdisjoint(row) else None
