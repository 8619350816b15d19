"""Headroom as the agents themselves counted it, at each turn of their conversations."""

from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import numpy as np
import pandas as pd

from proofbook.agents.headroom.series import dated
from proofbook.agents.loading.tokens import WINDOW_TOKENS
from proofbook.agents.traces import Session, read_session
from proofbook.base import globs
from proofbook.base.errors import InputError
from proofbook.base.phrases import counted, listed, shortened

PATTERNS = ["**/*.jsonl"]
MAIN = "main"
MAX_TURNS = 1_000_000
# Claude Code does not log its window. A conversation that outgrew the usual one had this.
LONG_WINDOW = 1_000_000

# Codex's ids begin with the time, and this much of one reaches the millisecond.
_ID_CHARACTERS = 13
_COLUMNS = ["loader", "conversation", "agent", "time", "context_tokens", "output_tokens", "window_tokens"]
_FLAGS = ["after_compaction", "is_startup"]


@dataclass(frozen=True)
class Transcripts:
    """`unread` names each file that was not read whole. `projects` counts the folders that agents worked in."""

    turns: pd.DataFrame
    unread: pd.DataFrame
    projects: int


def read_transcripts(
    path: Path, loader: str = "auto", project: str | None = None, window_tokens: int | None = None
) -> Transcripts:
    """Each turn once, though a resumed or forked conversation repeats its parent's in a file of its own."""
    files = [path / name for name in globs.matching(path, PATTERNS)] if path.is_dir() else [path]
    rows: list[tuple[object, ...]] = []
    seen: set[str] = set()
    unread, folders, sessions = [], set(), 0
    # By name, which for Codex begins with the time, so that a parent comes before its forks.
    for file in sorted(filter(Path.is_file, files), key=lambda file: file.name):
        if (session := read_session(file)) is None:
            if file.stat().st_size:
                unread.append((file.name, "not a log of Claude Code or Codex, in UTF-8"))
            continue
        sessions += 1
        if loader not in ("auto", session.loader) or (project and not _is_in(session, project)):
            continue
        if session.bad_lines:
            unread.append((file.name, f"no valid row on line {listed(session.bad_lines, 3)}"))
        if own := _own_turns(session, file, seen):
            rows += own
            folders.add(session.folder)
        if len(rows) > MAX_TURNS:
            raise InputError(f"{path}: over the limit of {MAX_TURNS:,} turns; name a smaller folder")
    if not rows:
        raise InputError(f"{path}: {_why_empty(len(files), sessions, loader, project)}")
    turns = _numbered(pd.DataFrame(rows, columns=_COLUMNS + _FLAGS), window_tokens)
    return Transcripts(turns, pd.DataFrame(unread, columns=["file", "cause"]), len(folders - {None}))


def _is_in(session: Session, project: str) -> bool:
    return project in PureWindowsPath(session.folder or "").parts  # which also reads forward slashes


def _why_empty(files: int, sessions: int, loader: str, project: str | None) -> str:
    if not sessions:
        return (
            f"no log of Claude Code or Codex, in UTF-8, among {counted(files, '.jsonl file')}; "
            "they keep theirs in ~/.claude/projects and ~/.codex/sessions"
        )
    whose = "" if loader == "auto" else f" of {loader}"
    where = f" in a folder named {project!r}" if project else ""
    return f"{counted(sessions, 'log')}, but no turn{whose}{where} with a count of tokens"


def _own_turns(session: Session, file: Path, seen: set[str]) -> list[tuple[object, ...]]:
    """The turns with a count that no earlier file held. A thread's first is its start-up, unless it resumes."""
    rows: list[tuple[object, ...]] = []
    name, begun = _short(session.id or file.stem), set()
    for turn in session.turns:
        is_startup = turn.thread not in begun and not session.is_fork and not turn.after_compaction
        begun.add(turn.thread)
        if turn.context_tokens is None or (session.may_repeat and turn.id in seen):
            continue
        if turn.id:
            seen.add(turn.id)
        conversation = f"{name}/{_short(turn.thread)}" if turn.thread else name
        agent = shortened(session.roles.get(turn.thread, "sub-agent"), 60) if turn.thread else MAIN
        counts = turn.context_tokens, turn.output_tokens, turn.window_tokens
        rows.append(
            (session.loader, conversation, agent, turn.time, *counts, turn.after_compaction, is_startup)
        )
    return rows


def _short(name: str) -> str:
    """Enough of a UUID to find its file by. Any other name stays whole."""
    return name[:_ID_CHARACTERS] if len(name) == 36 and name.count("-") == 4 else name


def _numbered(turns: pd.DataFrame, window_tokens: int | None) -> pd.DataFrame:
    """In the order in which the conversations began, with each turn's number and headroom."""
    turns["time"] = pd.to_datetime(turns["time"], format="ISO8601", utc=True, errors="coerce").dt.floor("s")
    by_conversation = turns.groupby(["loader", "conversation"], sort=False)
    peak = by_conversation["context_tokens"].transform("max")
    implied = pd.Series(np.where(peak > WINDOW_TOKENS, LONG_WINDOW, WINDOW_TOKENS), turns.index)
    turns["window_tokens"] = window_tokens or turns["window_tokens"].astype(float).fillna(implied).astype(int)
    turns["began"], turns["order"] = by_conversation["time"].transform("min"), by_conversation.ngroup()
    turns = turns.sort_values(["began", "order"], kind="stable", ignore_index=True)
    turns = turns.assign(
        turn=turns.groupby("order").cumcount() + 1,
        headroom=turns["window_tokens"] - turns["context_tokens"],
        output_tokens=turns["output_tokens"].astype("Int64"),
    )
    turns["is_startup"] &= ~turns[["order", "is_startup"]].duplicated()
    return turns[[*_COLUMNS[:3], "turn", "time", "context_tokens", "headroom", *_COLUMNS[5:], *_FLAGS]]


def startup_points(turns: pd.DataFrame) -> pd.DataFrame:
    """A point for each main conversation's first turn.

    A line has one window, the smallest that its conversations had, so that its steps are changes of cost.
    """
    starts = turns[turns["is_startup"] & (turns["agent"] == MAIN)]
    window = starts.groupby("loader")["window_tokens"].transform("min")
    points = pd.DataFrame(
        {
            "loader": starts["loader"],
            "label": starts["conversation"],
            "headroom": window - starts["context_tokens"],
            "tokens": starts["context_tokens"],
        }
    )
    if starts["time"].isna().any():
        return points.assign(checkpoint=points.groupby("loader").cumcount()).reset_index(drop=True)
    seconds = (starts["time"] - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    return points.assign(**dated(seconds.tolist())).reset_index(drop=True)


def last_startups(turns: pd.DataFrame) -> pd.DataFrame:
    """The `startup_tokens` of each agent and each kind of sub-agent, when it last started."""
    starts = turns[turns["is_startup"]].groupby(["loader", "agent"], as_index=False)
    return starts["context_tokens"].last().rename(columns={"context_tokens": "startup_tokens"})


def beside_estimates(startups: pd.DataFrame, commits: pd.DataFrame, by_loader: bool) -> pd.DataFrame:
    """Each measured start-up, with the estimate for the last commit before it."""
    if "day" not in startups or startups.empty:
        return pd.DataFrame()
    measured = startups.rename(columns={"label": "conversation", "tokens": "measured_tokens"})
    estimated = commits.rename(columns={"label": "commit", "shared_tokens": "estimated_tokens"})
    by = ["loader"] if by_loader else []
    both = pd.merge_asof(
        measured,
        estimated[[*by, "day", "commit", "estimated_tokens"]].sort_values("day", kind="stable"),
        on="day",
        by=by or None,
    ).astype({"estimated_tokens": "Int64"})
    columns = ["loader", "conversation", "date", "commit", "measured_tokens", "estimated_tokens"]
    return both[columns].assign(other_tokens=both["measured_tokens"] - both["estimated_tokens"])
