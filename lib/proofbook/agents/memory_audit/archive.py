"""A dry run of moving a log's oldest entries to an archive. Nothing is written."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from typing import Literal

import pandas as pd

from proofbook.agents.loading import cuts
from proofbook.agents.loading.cuts import Load
from proofbook.agents.memory_audit import entries, spans
from proofbook.agents.memory_audit.loaded import MemoryFile
from proofbook.base.markdown import Span

# Stopping just under the cap would call for another move with the next entry.
LOW_WATER = 0.85
PROTECT = ("gotcha #", "anti-pattern", "recurring", "guard", "root-cause", "role baseline")

_PLAN_COLUMNS = [
    "loader",
    "path",
    "status",
    "bytes",
    "spans_moved",
    "bytes_freed",
    "bytes_after",
    "share_after",
]


def plan(
    files: list[MemoryFile],
    over_before: Collection[tuple[str, str]],
    protect: Sequence[str],
    keep_newest: int,
    newest: Literal["auto", "bottom", "top"],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each file over its cap, and the `fate` of each of their spans.

    `over_before` holds loaders and paths. An entry that holds a phrase of `protect`, in any case, stays.
    """
    phrases = [phrase.casefold() for phrase in protect if phrase]
    rows, parts = [], []
    for file in (each for each in files if each.load.lost_bytes):
        log = entries.log_entries(file)
        is_reversed = newest == "top" or (newest == "auto" and entries.is_newest_on_top(log))
        by_age = list(reversed(log) if is_reversed else log)
        older = by_age[: max(0, len(by_age) - keep_newest)]
        protected = {span for span in older if _holds(file.text(span).casefold(), phrases)}
        moved = _enough(file, [span for span in older if span not in protected])
        after, key = _load_without(file, moved), (file.loader.name, file.path)
        if not log:
            status = "not a log"
        elif after.lost_bytes:
            status = "value-floor" if protected else "keep-floor"
        else:
            status = "propose" if key in over_before else "watch"
        freed = sum(span.size for span in moved)
        rows.append((*key, status, len(file.data), len(moved), freed, len(file.data) - freed, after.share))

        fates = (
            dict.fromkeys(log, "newest")
            | dict.fromkeys(older, "stays")
            | dict.fromkeys(protected, "protected")
            | dict.fromkeys(moved, "move")
        )
        parts.append((*key, spans.PREAMBLE, 1, spans.preamble_bytes(file), "standing"))
        parts += [
            (*key, span.heading, span.line, span.size, fates.get(span, "standing"))
            for span in file.document.spans
        ]
    return (
        pd.DataFrame(rows, columns=_PLAN_COLUMNS),
        pd.DataFrame(parts, columns=["loader", "path", "heading", "line", "bytes", "fate"]),
    )


def _holds(text: str, phrases: list[str]) -> bool:
    return any(phrase in text for phrase in phrases)


def _enough(file: MemoryFile, movable: list[Span]) -> list[Span]:
    """The fewest of `movable`, in order, whose removal takes the file under the low-water mark; else all."""

    def is_low(count: int) -> bool:
        return (_load_without(file, movable[:count]).share or 0) < LOW_WATER

    return movable[: bisect_left(range(len(movable)), True, key=is_low)]


def _load_without(file: MemoryFile, moved: list[Span]) -> Load:
    ranges = [range(span.start, span.end) for span in sorted(moved, key=lambda span: span.start)]
    return cuts.load(cuts.without(file.data, ranges), file.source.rule, file.used)
