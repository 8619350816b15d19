"""The frame with a row for each run, how its cells are read, and the CSV that holds one."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

from proofbook.agents.round_comparison.kinds import OUTCOMES
from proofbook.agents.traces.unknowns import UNKNOWN
from proofbook.base.errors import InputError, unknown
from proofbook.base.files import field_name
from proofbook.base.phrases import folded, shortened
from proofbook.base.spellings import parse_number
from proofbook.base.tables import TableLike, read_table

MAX_RUNS = 500_000

STOPS = {"round_limit": "round limit", "token_cap": "token cap", "error": "error", "no_answer": "no answer"}
DEATHS = ("token_cap", "error")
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
RESERVED = (*COLUMNS, "unfinished", "cause", "label", "side", "comparable")

Parameters = tuple[tuple[str, str], ...]

_BLANKS = {"", UNKNOWN, "n/a", "na", "nan", "null", "none", "?", "–", "—", "_"}
_END_STATES = {name: name for name in ("finished", *STOPS)} | {
    **dict.fromkeys(("ok", "done", "completed", "success"), "finished"),
    **dict.fromkeys(("failed", "timeout"), "error"),
    "token_limit": "token_cap",
}
_VERDICTS = {name: name for name in ("rejected", "validated", "not_evaluated")}
_YES_OR_NO = {
    **dict.fromkeys(("true", "yes", "y", "pass", "passed", "resolved", "correct", "success", "c"), 1.0),
    **dict.fromkeys(("false", "no", "n", "fail", "failed", "unresolved", "incorrect", "failure", "i"), 0.0),
}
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
_SET_COLUMNS = ("set", "task", "task_id", "instance_id", "sample_id")
_NOT_PARAMETERS = {*COLUMNS, "repeat", "epoch", "date", "time", "cost", "cause", "comment", "remarks"} - {
    "parameters"
}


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


def amount_of(value: object, count: bool = False, decimal: str | None = None) -> float | None:
    if field_name(text := str(value)) in _BLANKS:
        return None
    try:
        number = float(parse_number(text, count=count, decimal=decimal if count else _decimal(text)))
    except ValueError as error:
        raise ValueError(f"{shortened(text, 40)!r} {error}") from None
    if not 0 <= number < 1e15:
        raise ValueError(f"{shortened(text, 40)!r} is negative, or too large to be true")
    return number


def score_of(value: object) -> float | None:
    """A number, a percentage, or a word for yes or no."""
    if (name := field_name(text := str(value))) in _BLANKS:
        return None
    if name in _YES_OR_NO:
        return _YES_OR_NO[name]
    digits = text.removesuffix("%").strip()
    try:
        number = float(parse_number(digits, decimal="," if digits.startswith("0,") else _decimal(digits)))
    except ValueError as error:
        raise ValueError(f"{shortened(text, 40)!r} {error}") from None
    if not abs(number) < 1e15:
        raise ValueError(f"{shortened(text, 40)!r} is too large to be true")
    return number / 100 if text.endswith("%") else number


def _decimal(text: str) -> str | None:
    """Timers give milliseconds, so 140.125 has a decimal point. Only 140,125 is in doubt."""
    return None if "," in text else "."


_READERS: dict[str, Callable[[str], object]] = {
    "round": name_of,
    "set": lambda cell: None if field_name(cell) in _BLANKS else name_of(cell),
    "end_state": end_state_of,
    "falsification": verdict_of,
    "wall_seconds": amount_of,
}


def read_run_table(source: TableLike, named: Collection[str] = (), round_name: str = "") -> pd.DataFrame:
    """Runs that were judged elsewhere. A column that is neither a result nor `named` as one is a parameter.

    With a `round_name`, the table is that one round.
    """
    aliases = {alias: name for alias, name in ALIASES.items() if alias not in named}
    table = read_table(source, [] if round_name else ["round"], aliases, MAX_RUNS)
    if (key := next((name for name in _SET_COLUMNS if name in table), None)) is None:
        raise InputError(f"{source}: no column named set or task; add it to the header row")
    table = table.rename(columns={key: "set"}).assign(**({"round": round_name} if round_name else {}))
    for line in table.index[table["round"] == ""][:1]:
        raise InputError(f"{source}, line {line}: the round is empty; give every run its round")
    scores = [name for name in dict.fromkeys([*OUTCOMES, *named]) if name in table and name not in RESERVED]
    columns: dict[str, Any] = {}
    # In a file, a count of 123.456 may be grouped by thousands. In a DataFrame it is a fraction.
    count_of = partial(amount_of, count=True, decimal=None if isinstance(source, str | Path) else ".")
    for name, read in (_READERS | dict.fromkeys(COUNTS, count_of) | dict.fromkeys(scores, score_of)).items():
        if name in table:
            columns[name] = _read_column(table[name], read, source)
    settings = table[[name for name in table if name not in (*_NOT_PARAMETERS, *scores)]]
    spelt = cache(lambda *cells: parameters_of(dict(zip(settings.columns, cells, strict=True))))
    columns["parameters"] = [spelt(*cells) for cells in settings.to_numpy()]
    columns["run"] = [cell or str(at) for at, cell in enumerate(table.get("run", [""] * len(table)), 1)]
    columns["note"] = list(table.get("note", [""] * len(table)))
    return run_frame(columns, source)


def _read_column(cells: pd.Series, read: Callable[[str], object], source: TableLike) -> list[object]:
    values = {}
    for line, cell in cells.drop_duplicates().items():
        try:
            values[cell] = read(cell)
        except ValueError as error:
            raise InputError(f"{source}, line {line}, column {cells.name}: {error}") from None
    return [values[cell] for cell in cells]


def run_frame(rows: list[dict[str, Any]] | dict[str, Any], source: object) -> pd.DataFrame:
    """A row for each run, with gaps for what is not known. `cause` says why a run is `unfinished`."""
    runs = pd.DataFrame(rows, dtype=object)
    if runs.empty:
        raise InputError(f"{source}: holds no runs")
    scores = scores_in(runs)
    runs = runs.reindex(columns=[*COLUMNS, *scores]).astype(object)
    runs = runs.astype(dict.fromkeys(["wall_seconds", *scores], float) | dict.fromkeys(COUNTS, "Int64"))
    left_rows = runs["unevaluated_rows"].fillna(0).gt(0) | runs["falsification"].eq("not_evaluated")
    # A run may reach its round limit with every row done, but one that died did not end its work.
    unchecked = runs["end_state"].eq("round_limit") & runs["unevaluated_rows"].isna()
    runs["unfinished"] = (left_rows | runs["end_state"].isin([*DEATHS, "no_answer"]) | unchecked).astype(bool)
    runs["cause"] = runs["end_state"].map(STOPS).fillna("cause not recorded").where(runs["unfinished"], "")
    return runs


def scores_in(runs: pd.DataFrame) -> list[str]:
    """The measures that are not built in."""
    return [name for name in runs if name not in RESERVED]
