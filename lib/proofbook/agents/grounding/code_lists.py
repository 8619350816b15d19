"""Reads a list of codes: one a line, or the `code` column of a CSV."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from proofbook.agents.corpus.counting import is_shaped
from proofbook.agents.corpus.verdicts import distinct_codes
from proofbook.base import uses
from proofbook.base.errors import InputError
from proofbook.base.files import field_name, read_text
from proofbook.base.tables import FENCE, MAX_TITLE_ROWS, SEPARATORS, TableLike, read_table

Codes: TypeAlias = str | Path | Iterable[str] | pd.DataFrame

MAX_CODES_BYTES = 20_000_000

_AS_TEXT = "give every code as text, since a number cannot tell 12.10 from 12.1"
_HEADERS = ("code", "codes")
_FILE_NAME = re.compile(r"[/\\]|\.[A-Za-z]+$")
_SEPARATOR = re.compile(f"[{SEPARATORS}]")


def given_codes(role: str, given: Codes | None) -> list[str]:
    """Text names a file, unless there is none and it could be one code, such as `CC-760` or `12.15`."""
    if isinstance(given, pd.DataFrame):
        if any(field_name(str(name)) in _HEADERS for name in given.select_dtypes("floating")):
            raise InputError(f"{role}: {_AS_TEXT}")
        return distinct_codes(_code_column(uses.table(role, given)), role)
    if isinstance(given, str) and not _FILE_NAME.search(given) and not Path(given).exists():
        given = [given] if is_shaped(given) else Path(given)
    if isinstance(given, str | Path):
        return read_codes(uses.path(role, given))
    codes = [] if given is None else list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(code, str) for code in codes):
        raise InputError(f"{role}: {_AS_TEXT}")
    return distinct_codes(codes, role)


def _code_column(table: TableLike) -> list[str]:
    return list(read_table(table, ["code"], dict.fromkeys(_HEADERS, "code"))["code"])


def read_codes(path: str | Path) -> list[str]:
    """The distinct codes, in the order of the file."""
    if Path(path).suffix.lower() == ".xlsx":
        return distinct_codes(_code_column(path), path)
    lines = [line.strip().rstrip(SEPARATORS + " ") for line in read_text(path, MAX_CODES_BYTES).splitlines()]
    lines = [line for line in lines if line and not line.startswith("# ") and not FENCE.fullmatch(line)]
    cells = [line.removeprefix('"').removesuffix('"') for line in lines]
    # Outside a CSV, only the first line can be a header: further down, "code" is somebody's code.
    top = cells[: MAX_TITLE_ROWS if Path(path).suffix.lower() in (".csv", ".tsv") else 1]
    has_header = any(field_name(cell) in _HEADERS for cell in top)
    if has_header or any(map(_SEPARATOR.search, lines)):
        cells = _code_column(path)
    if not (codes := distinct_codes(cells, path)):
        raise InputError(f"{path}: holds no codes; write one a line, or a CSV with a column named code")
    return codes
