"""Turns whatever was given as `runs` into one frame: a table, recorded runs, or evaluation logs."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from proofbook.agents.corpus.bundle import FILE_PATTERNS
from proofbook.agents.corpus.navigator import Navigator
from proofbook.agents.round_comparison import records
from proofbook.agents.round_comparison.judge import judge
from proofbook.agents.round_comparison.logs import LOG_SUFFIXES, TOOLS, Log, read_log
from proofbook.agents.round_comparison.run_table import MAX_RUNS, name_of, read_run_table, run_frame
from proofbook.base import uses
from proofbook.base.digests import files_under
from proofbook.base.errors import InputError
from proofbook.base.phrases import listed, shortened, shown
from proofbook.base.tables import NamedFrame, TableLike

Runs: TypeAlias = TableLike | Sequence[TableLike]

TABLE = "the CSV"  # What judged the runs, when they came as a table.


@dataclass(frozen=True)
class Source:
    """`settings` holds, by round, what its logs say of how it was run and of its `limits`."""

    runs: pd.DataFrame
    judged_by: str
    in_order: bool = False
    settings: dict[str, dict[str, str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def read_runs(
    runs: Runs | None, answer_key: str | Path | None, corpus: str | Path | None, named: Collection[str]
) -> Source:
    """`named` are the columns of a table that the parameter `measures` names."""
    if runs is None and (answer_key or corpus):
        raise InputError("runs is missing; name the folder of recorded runs to judge")
    given: list[Any] = list(runs) if isinstance(runs, list | tuple) else [runs]
    if not given:
        raise InputError("runs is empty; name a table, a folder, or a log for each round")
    if runs is not None and not all(isinstance(each, str | PathLike | pd.DataFrame) for each in given):
        raise InputError("runs: give a path or a DataFrame, or a list with one for each round, earlier first")
    if len(given) > 1:
        source = _one_round_each([uses.table(f"runs_{at}", each) for at, each in enumerate(given, 1)], named)
    elif _is_table(place := uses.table("runs", given[0], or_example="round_comparison/runs.csv")):
        source = Source(read_run_table(place, named), TABLE)
    elif records.holds_records(path := Path(str(place))):
        return _judged_here(path, answer_key, corpus)
    else:
        source = _rounds_within(path)
    if answer_key or corpus:
        source.notes.append(
            "The answer key and the corpus were not used: only recorded runs are judged here."
        )
    return source


def _is_table(place: Path | NamedFrame) -> bool:
    return isinstance(place, NamedFrame) or not (place.is_dir() or place.suffix.lower() in LOG_SUFFIXES)


def _judged_here(folder: Path, answer_key: str | Path | None, corpus: str | Path | None) -> Source:
    key_file = uses.path("answer_key", answer_key) if answer_key else None
    keys = records.read_answer_key(key_file) if key_file else None
    navigator = Navigator(uses.path("corpus", corpus, patterns=FILE_PATTERNS)) if corpus else None
    return Source(judge(records.read_recorded(folder, key_file), keys, navigator, folder), "proofbook")


def _one_round_each(places: list[Path | NamedFrame], named: Collection[str]) -> Source:
    names = _round_names(places)
    if all(map(_is_table, places)):
        frames = [read_run_table(place, named, name) for name, place in zip(names, places, strict=True)]
        return Source(pd.concat(frames, ignore_index=True), TABLE, in_order=True)
    if any(map(_is_table, places)):
        raise InputError("runs: holds both tables and logs; give every round in the same form")
    notes: list[str] = []
    rounds = {
        name: [log for _, log in _logs(Path(str(place)), notes)]
        for name, place in zip(names, places, strict=True)
    }
    return _from_logs(rounds, True, notes)


def _round_names(places: list[Path | NamedFrame]) -> list[str]:
    """The files' own names or else their folders', if either tells them apart, and otherwise their places."""
    paths = [each for each in places if isinstance(each, Path)]
    for names in (
        [each.name if each.is_dir() else each.stem for each in paths],
        [each.parent.name for each in paths],
    ):
        if len(set(map(name_of, names)) - {""}) == len(places):
            return list(map(name_of, names))
    return [str(at + 1) for at in range(len(places))]


def _rounds_within(place: Path) -> Source:
    """Each log of a folder is a round, and so is each column of one promptfoo output."""
    notes: list[str] = []
    found = _logs(place, notes)
    is_one_file = len({name for name, _ in found}) == 1
    rounds: dict[str, list[Log]] = {}
    for name, log in found:
        own = log.name if is_one_file or log.tool != "promptfoo" else ""
        rounds.setdefault(name_of(own or name.rpartition(".")[0]), []).append(log)
    return _from_logs(rounds, is_one_file, notes)


def _logs(place: Path, notes: list[str]) -> list[tuple[str, Log]]:
    """With the name of each one's file. `notes` is told of files that are no logs."""
    names = [name for name in files_under(place) if name.lower().endswith(LOG_SUFFIXES)]
    files = {name: place / name for name in names} if place.is_dir() else {place.name: place}
    read = {name: read_log(file) for name, file in files.items()}
    if not any(read.values()):
        raise InputError(
            f"{place}: holds no recorded run, and no result for each task from {TOOLS}. Totals are not enough: "
            "give lm-evaluation-harness's samples (--log_samples), or the report of SWE-bench's harness"
        )
    if others := [name for name, logs in read.items() if not logs]:
        notes.append(f"Not read, since they hold no result for each task: {listed(others)}.")
    return [(name, log) for name, logs in read.items() for log in logs]


def _from_logs(rounds: dict[str, list[Log]], in_order: bool, notes: list[str]) -> Source:
    every_log = [log for logs in rounds.values() for log in logs]
    if sum(len(log.rows) for log in every_log) > MAX_RUNS:
        raise InputError(f"runs: over the limit of {MAX_RUNS:,} samples; compare fewer at once")
    # Two variants of a benchmark pair by id and content. Several in a round each number their tasks from 1.
    has_several = any(len({log.benchmark for log in logs}) > 1 for logs in rounds.values())
    rows = []
    for name, logs in rounds.items():
        for log in logs:
            for row in log.rows:
                task = f"{log.benchmark}/{row['set']}" if has_several else row["set"]
                rows.append({"run": task} | row | {"round": name, "set": task})
    if unread := sorted({name for log in every_log for name in log.unread}):
        notes.append(f"Some values of {listed(unread)} are not numbers, and count as unknown.")
    settings = {
        name: {
            "settings": _in_words(log.settings for log in logs),
            "limits": _in_words(log.limits for log in logs),
        }
        for name, logs in rounds.items()
    }
    return Source(
        run_frame(rows, "runs"), listed(sorted({log.tool for log in every_log})), in_order, settings, notes
    )


def _in_words(settings: Iterable[dict[str, Any]]) -> str:
    return listed(sorted({shortened(shown(dict(sorted(each.items()))), 200) for each in settings}), 3)
