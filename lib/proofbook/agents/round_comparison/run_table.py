"""The frame with a row for each run, how its cells are read, and the CSV that holds one."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from proofbook.agents.traces.unknowns import UNKNOWN
from proofbook.base.errors import InputError, unknown
from proofbook.base.files import field_name, read_table
from proofbook.base.phrases import folded, shortened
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

Parameters = tuple[tuple[str, str], ...]

_BLANKS = {"", UNKNOWN, "n/a", "na", "nan", "null", "none", "?", "–", "—", "_"}
_END_STATES = {name: name for name in ("finished", *STOPS)} | {
    **dict.fromkeys(("ok", "done", "completed", "success"), "finished"),
    **dict.fromkeys(("failed", "timeout"), "error"),
    "token_limit": "token_cap",
}
_VERDICTS = {name: name for name in ("rejected", "validated", "not_evaluated")}
ALIASES = {
    "context_set": "set",
    "seconds": "wall_seconds",
    "wall_time": "wall_seconds",
    "falsification_row": "falsification",
    "status": "end_state",
    "notes": "note",
    "run_id": "run",
    "id": "run",
}
_NOT_PARAMETERS = {*COLUMNS, "repeat", "date", "time", "cost", "cause", "comment", "remarks"} - {"parameters"}


def _spelling(value: object) -> str:
    """One spelling for equal values, so that `600,000` and `600000.0` are the same parameter."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(sorted(f"{key}: {_spelling(each)}" for key, each in value.items())) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_spelling, value)) + "]"
    text = " ".join(str(value).split())
    # Only whole numbers are respelled: 1.10 may be another version than 1.1, and 1.250 a fraction.
    with suppress(ValueError):
        return f"{int(parse_number(text, count=True, decimal='.' if text[1:2] == '.' else None)):,}"
    return text.lower() if text.lower() in ("true", "false") else text


def name_of(value: object) -> str:
    """Of a round, a set or a row: letter case, and the `.0` that a spreadsheet adds, make no difference."""
    text = folded(str(value))
    return text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text


def parameters_of(given: Mapping[str, object]) -> Parameters:
    return tuple(
        sorted((field_name(key), _spelling(each)) for key, each in given.items() if each not in (None, ""))
    )


def _word(kind: str, words: Mapping[str, str], value: object) -> str | None:
    if (name := field_name(str(value))) in _BLANKS:
        return None
    if name not in words:
        raise ValueError(unknown(kind, shortened(str(value), 40), set(words.values())))
    return words[name]


def end_state_of(value: object) -> str | None:
    return _word("end state", _END_STATES, value)


def verdict_of(value: object) -> str | None:
    return _word("verdict", _VERDICTS, value)


def amount_of(value: object, count: bool = False) -> float | None:
    if field_name(text := str(value)) in _BLANKS:
        return None
    try:
        # Timers give milliseconds, so 140.125 is a time with a decimal point. Only 140,125 is in doubt.
        number = float(parse_number(text, count=count, decimal=None if count or "," in text else "."))
    except ValueError as error:
        raise ValueError(f"{shortened(text, 40)!r} {error}") from None
    if not 0 <= number < 1e15:
        raise ValueError(f"{shortened(text, 40)!r} is negative, or too large to be true")
    return number


_READERS: dict[str, Callable[[str], object]] = {
    "end_state": end_state_of,
    "falsification": verdict_of,
    "wall_seconds": amount_of,
    **dict.fromkeys(COUNTS, partial(amount_of, count=True)),
}


def read_run_table(path: str | Path) -> pd.DataFrame:
    """Runs that were judged elsewhere. A column that is not a result is a parameter."""
    table = read_table(path, ["round", "set"], ALIASES, MAX_RUNS)
    rows: list[dict[str, Any]] = []
    for line, cells in table.to_dict("index").items():
        if not cells["round"]:
            raise InputError(f"{path}, line {line}: the round is empty; give every run its round")
        row = {
            "run": cells.get("run") or str(len(rows) + 1),
            "round": name_of(cells["round"]),
            "set": None if field_name(cells["set"]) in _BLANKS else name_of(cells["set"]),
            "parameters": parameters_of({key: cells[key] for key in cells.keys() - _NOT_PARAMETERS}),
            "note": cells.get("note", ""),
        }
        for column, read in _READERS.items():
            try:
                row[column] = read(cells.get(column, ""))
            except ValueError as error:
                raise InputError(f"{path}, line {line}, column {column}: {error}") from None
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
