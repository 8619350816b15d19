"""Reads runs: a CSV with a row for each, or a folder of recorded runs, and the answer key."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import BeforeValidator, Field

from proofbook.agents.traces import Trace, parse_traces, read_traces
from proofbook.agents.unknowns import UNKNOWN
from proofbook.base.digests import files_under
from proofbook.base.errors import InputError, unknown
from proofbook.base.files import field_name, read_json, read_table, read_yaml
from proofbook.base.phrases import shortened
from proofbook.base.schemas import Entry, validated
from proofbook.base.spellings import parse_number

MAX_RUNS = 20_000
MAX_SETS = 1_000

STOPS = {"round_limit": "round limit", "token_cap": "token cap", "error": "error"}
COUNTS = (
    "invented_codes",
    "guessed_paths",
    "key_documents_opened",
    "concepts_named",
    "no_requirement",
    "tokens",
    "rounds_spent",
    "unevaluated_rows",
)
COLUMNS = ("run", "round", "set", "parameters", "end_state", "wall_seconds", *COUNTS, "falsification", "note")

_BLANKS = {"", UNKNOWN, "n/a", "na", "nan", "null", "none", "?", "–", "—", "_"}
_END_STATES = {name: name for name in ("finished", *STOPS)} | {
    **dict.fromkeys(("ok", "done", "completed", "success"), "finished"),
    **dict.fromkeys(("failed", "timeout"), "error"),
    "token_limit": "token_cap",
}
_VERDICTS = {name: name for name in ("rejected", "validated", "not_evaluated")}
_ALIASES = {
    "context_set": "set",
    "seconds": "wall_seconds",
    "wall_time": "wall_seconds",
    "falsification_row": "falsification",
    "status": "end_state",
    "notes": "note",
    "run_id": "run",
    "id": "run",
}
_NOT_PARAMETERS = {*COLUMNS, "repeat", "date", "time", "cost", "cause"} - {"parameters"}


def spelling(value: object) -> str:
    """One spelling for equal values, so that `600,000` and `600000.0` are the same parameter."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(sorted(f"{key}: {spelling(each)}" for key, each in value.items())) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(spelling, value)) + "]"
    text = " ".join(str(value).split())
    # Only whole numbers are respelled: 1.10 may be another version than 1.1, and 1.250 a fraction.
    with suppress(ValueError):
        return f"{int(parse_number(text, count=True, decimal='.' if text[1:2] == '.' else None)):,}"
    return text.lower() if text.lower() in ("true", "false") else text


def name_of(value: object) -> str:
    """Of a round, a set or a row: letter case, and the `.0` that a spreadsheet adds, make no difference."""
    text = " ".join(str(value).split()).casefold()
    return text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text


def _parameters(given: Mapping[str, object]) -> tuple[tuple[str, str], ...]:
    return tuple(
        sorted((field_name(key), spelling(each)) for key, each in given.items() if each not in (None, ""))
    )


def _word(kind: str, words: Mapping[str, str]) -> Callable[[object], str | None]:
    def read(value: object) -> str | None:
        if (name := field_name(str(value))) in _BLANKS:
            return None
        if name not in words:
            raise ValueError(unknown(kind, shortened(str(value), 40), set(words.values())))
        return words[name]

    return read


def _amount(value: object, count: bool = False) -> float | None:
    if field_name(str(value)) in _BLANKS:
        return None
    text = str(value)
    # Timers give milliseconds, so 140.125 is a time with a decimal point. Only 140,125 is in doubt.
    number = float(parse_number(text, count=count, decimal=None if count or "," in text else "."))
    if not 0 <= number < 1e15:
        raise ValueError("is negative, or too large to be true")
    return number


def _several(value: object) -> object:
    return [] if value is None else value if isinstance(value, list) else [value]


def _text(value: object) -> object:
    return str(value) if isinstance(value, int) else value


Name = Annotated[str, BeforeValidator(lambda value: None if value is None else name_of(value))]
Texts = Annotated[list[Annotated[str, BeforeValidator(_text)]], BeforeValidator(_several)]


class Citation(Entry):
    path: str = ""
    snippet: str = ""
    citation_scope: str | None = None


class Proposal(Entry):
    row: Name | None = None
    codes: Texts = Field(default_factory=list)
    text: str = ""
    citations: Annotated[list[Citation], BeforeValidator(_several)] = Field(default_factory=list)
    verdict: Annotated[str | None, BeforeValidator(_word("verdict", _VERDICTS))] = None


class Record(Entry):
    round: Name
    set: Name | None = None
    parameters: dict[str, Any] = Field(default_factory=dict)
    end_state: Annotated[str | None, BeforeValidator(_word("end state", _END_STATES))] = None
    wall_seconds: Annotated[float | None, BeforeValidator(_amount)] = None
    proposals: list[Proposal] | None = None
    trace: Any = None
    note: str = ""


class Key(Entry):
    """What a good run on one set opens, names and evaluates."""

    documents: Texts = Field(default_factory=list)
    concepts: Texts = Field(default_factory=list)
    rows: Annotated[list[Name], BeforeValidator(_several)] = Field(default_factory=list)
    falsification: Name | None = None


@dataclass(frozen=True)
class RecordedRun:
    name: str
    record: Record
    trace: Trace | None

    @property
    def stopped(self) -> bool:
        return self.record.end_state in STOPS

    @property
    def facts(self) -> dict[str, Any]:
        """The columns that need no judge."""
        given = self.record.model_dump(include={"round", "set", "end_state", "wall_seconds"})
        return given | {"run": self.name, "parameters": _parameters(self.record.parameters)}


def read_answer_key(path: str | Path) -> dict[str, Key]:
    return validated(dict[Name, Key], read_yaml(path), path)


def read_recorded(folder: str | Path, answer_key: str | Path | None = None) -> list[RecordedRun]:
    """Each JSON or YAML file must be a run, a trace or the key: a run passed over flatters its round."""
    root = Path(folder)
    names = [name for name in files_under(root) if name.lower().endswith((".json", ".yaml", ".yml"))]
    if len(names) > 2 * MAX_RUNS:
        raise InputError(f"{folder}: over the limit of {MAX_RUNS:,} runs and their traces; split the folder")
    runs, others, traces = [], {}, {Path(answer_key).resolve()} if answer_key else set()
    for name in names:
        file = root / name
        if file.resolve() in traces:
            continue
        try:
            data = read_json(file) if file.suffix.lower() == ".json" else read_yaml(file)
        except InputError as error:
            others[file.resolve()] = error
            continue
        if not isinstance(data, dict) or "round" not in map(field_name, map(str, data)):
            others[file.resolve()] = InputError(
                f"{file}: has no `round`, and is no run's trace; complete it or move it out of the folder"
            )
            continue
        record = validated(Record, {_ALIASES.get(field_name(str(key)), key): data[key] for key in data}, file)
        if isinstance(record.trace, str):
            traces.add((file.parent / record.trace).resolve())
        runs.append(RecordedRun(name.rpartition(".")[0], record, _trace(record, file, root)))
    for file, complaint in others.items():
        if file not in traces:
            raise complaint
    return runs


def _trace(record: Record, file: Path, root: Path) -> Trace | None:
    if record.trace is None:
        return None
    if not isinstance(record.trace, str):
        traces = parse_traces(record.trace, file)
    elif (path := file.parent / record.trace).resolve().is_relative_to(root.resolve()):
        traces = list(read_traces(path).values())
    else:
        raise InputError(
            f"{file}: its trace is outside the folder of runs, and so outside the stamp; move it in"
        )
    if len(traces) > 1:
        raise InputError(f"{file}: its trace holds {len(traces)} samples; give each run a log of one sample")
    return traces[0]


def read_run_table(path: str | Path) -> pd.DataFrame:
    """Runs that were judged elsewhere. A column that is not a result is a parameter."""
    table = read_table(path, ["round", "set"], _ALIASES)
    if len(table) > MAX_RUNS:
        raise InputError(f"{path}: over the limit of {MAX_RUNS:,} runs; split the file")
    readers: dict[str, Callable[[str], Any]] = {
        "end_state": _word("end state", _END_STATES),
        "falsification": _word("verdict", _VERDICTS),
        "wall_seconds": _amount,
        **dict.fromkeys(COUNTS, partial(_amount, count=True)),
    }
    rows: list[dict[str, Any]] = []
    for line, cells in table.to_dict("index").items():
        if not cells["round"]:
            raise InputError(f"{path}, line {line}: the round is empty; give every run its round")
        row = {
            "run": cells.get("run") or str(len(rows) + 1),
            "round": name_of(cells["round"]),
            "set": None if field_name(cells["set"]) in _BLANKS else name_of(cells["set"]),
            "parameters": _parameters({key: cells[key] for key in cells.keys() - _NOT_PARAMETERS}),
            "note": cells.get("note", ""),
        }
        for column, read in readers.items():
            try:
                row[column] = read(cells.get(column, ""))
            except ValueError as error:
                cause = (
                    f"{shortened(cells[column], 40)!r} {error}"
                    if column in ("wall_seconds", *COUNTS)
                    else error
                )
                raise InputError(f"{path}, line {line}, column {column}: {cause}") from None
        rows.append(row)
    return run_frame(rows, path)


def run_frame(rows: list[dict[str, Any]], source: str | Path) -> pd.DataFrame:
    """A row for each run, with gaps for what is not known. `cause` says why a run is `unfinished`."""
    if not rows:
        raise InputError(f"{source}: holds no runs")
    runs = pd.DataFrame(rows, columns=COLUMNS, dtype=object)
    runs = runs.astype({"wall_seconds": float} | dict.fromkeys(COUNTS, "Int64"))
    if runs["set"].nunique() > MAX_SETS:
        raise InputError(f"{source}: over the limit of {MAX_SETS:,} sets; split the runs")
    left_rows = runs["unevaluated_rows"].fillna(0).gt(0) | runs["falsification"].eq("not_evaluated")
    # A run may reach its round limit with every row done, but one that died did not end its work.
    died = runs["end_state"].isin(["token_cap", "error"])
    unchecked = runs["end_state"].eq("round_limit") & runs["unevaluated_rows"].isna()
    runs["unfinished"] = (left_rows | died | unchecked).astype(bool)
    runs["cause"] = runs["end_state"].map(STOPS).fillna("cause not recorded").where(runs["unfinished"], "")
    runs["cost"] = runs["tokens"].notna().map({True: "verified", False: "unverified"})
    return runs
