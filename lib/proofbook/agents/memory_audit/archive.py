"""A dry run of moving a file's oldest entries to an archive. Nothing is written."""

from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from proofbook.agents.loading import rules, trees
from proofbook.agents.loading.projects import Project
from proofbook.agents.loading.rules import Loader
from proofbook.agents.memory_audit import loaded as audit
from proofbook.agents.memory_audit.loaded import PREAMBLE, MemoryFile
from proofbook.base.errors import InputError
from proofbook.base.markdown import Span

# Stopping just under the cap would call for another move with the next entry.
LOW_WATER = 0.85


@dataclass(frozen=True)
class Plan:
    """`files` has a row for each file over its cap, and `parts` the `fate` of each of their spans."""

    files: pd.DataFrame
    parts: pd.DataFrame

    @property
    def moves(self) -> pd.DataFrame:
        return self.parts[self.parts["fate"] == "move"].drop(columns="fate")


def over_at(project: Project, commit: str | None, loader: Loader, files: list[MemoryFile]) -> set[str]:
    """The paths that were over their cap at a commit, which is read only if one of `files` is over now."""
    if not commit or not any(file.load.lost for file in files):
        return set()
    earlier = audit.measure(trees.at_commit(project.root, commit), loader)
    return {file.path for file in earlier if file.load.lost}


def over_in_run(results: Mapping[str, Any], files: pd.DataFrame, loader: Loader) -> set[str]:
    """The paths that an earlier audit found over their cap."""
    if (earlier := results["scope"].get("loader")) != loader.name:
        raise InputError(f"previous: that run audited the loader {earlier}, not {loader.name}; name another")
    return set(files["path"][files["status"].isin(audit.OVER)])


def plan(
    files: list[MemoryFile],
    over_before: Collection[str],
    protect: Sequence[str],
    keep_newest: int = 5,
    newest: Literal["bottom", "top"] = "bottom",
) -> Plan:
    """A span is protected when its text holds one of the phrases in `protect`, in any letter case."""
    if keep_newest < 0:
        raise InputError("keep_newest cannot be negative")
    phrases = [phrase.casefold() for phrase in protect if phrase]
    rows, parts = [], []
    for file in (each for each in files if each.load.lost):
        by_age = file.spans if newest == "bottom" else file.spans[::-1]
        older = by_age[: max(0, len(by_age) - keep_newest)]
        protected = {span for span in older if _holds(file.text(span).casefold(), phrases)}
        moved = _enough(file, [span for span in older if span not in protected])
        remaining = _without(file.data, moved)
        after = rules.load(remaining, file.source.rule, file.used)
        if after.lost:
            status = "value-floor" if protected else "keep-floor"
        else:
            status = "propose" if file.path in over_before else "watch"
        freed = len(file.data) - len(remaining)
        rows.append((file.path, status, len(file.data), len(moved), freed, len(remaining), after.share))

        fates = (
            dict.fromkeys(older, "stays")
            | dict.fromkeys(protected, "protected")
            | dict.fromkeys(moved, "move")
        )
        parts.append((file.path, PREAMBLE, 1, file.preamble_bytes, "preamble"))
        parts += [
            (file.path, span.heading, span.line, span.size, fates.get(span, "newest")) for span in file.spans
        ]
    return Plan(
        pd.DataFrame(
            rows,
            columns=["path", "status", "bytes", "spans_moved", "bytes_freed", "bytes_after", "share_after"],
        ),
        pd.DataFrame(parts, columns=["path", "heading", "line", "bytes", "fate"]),
    )


def _holds(text: str, phrases: list[str]) -> bool:
    return any(phrase in text for phrase in phrases)


def _enough(file: MemoryFile, movable: list[Span]) -> list[Span]:
    """The fewest of `movable`, in order, whose removal takes the file under the low-water mark; else all."""

    def is_low(count: int) -> bool:
        load = rules.load(_without(file.data, movable[:count]), file.source.rule, file.used)
        return (load.share or 0) < LOW_WATER

    return movable[: bisect_left(range(len(movable)), True, key=is_low)]


def _without(data: bytes, spans: list[Span]) -> bytes:
    edges = [0, *sorted(edge for span in spans for edge in (span.start, span.end)), len(data)]
    return b"".join(data[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
