"""Reads a table from a delimited file, an Excel workbook or a DataFrame."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Union

from proofbook.base.errors import InputError
from proofbook.base.files import decode, field_name, read_bytes
from proofbook.base.phrases import listed
from proofbook.base.workbooks import is_workbook, read_sheets

if TYPE_CHECKING:
    import pandas as pd

MAX_ROWS = 2_000_000
MAX_COLUMNS = 1_000
MAX_TITLE_ROWS = 50
SEPARATORS = ",;\t|"
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")

# Around a table that was copied out of Markdown.
FENCE = re.compile(r"```\w*")

Row = tuple[int, list[str]]  # its line, and its cells


@dataclass(frozen=True, eq=False)
class NamedFrame:
    """A DataFrame given in place of a file. Messages call it by its role, and count its header as line 1."""

    role: str
    frame: "pd.DataFrame"

    def __str__(self) -> str:
        return f"the {self.role} DataFrame"

    def as_csv(self) -> str:
        return str(self.frame.to_csv(index=any(self.frame.index.names), float_format="%.15g"))


TableLike = Union[str, Path, "pd.DataFrame", NamedFrame]


def is_table(given: TableLike) -> bool:
    """Whether this is a DataFrame, or a path with one of `TABLE_SUFFIXES`."""
    return not isinstance(given, str | Path) or Path(given).suffix.lower() in TABLE_SUFFIXES


def read_table(
    path: TableLike,
    required: Sequence[str] = (),
    aliases: Mapping[str, str] | None = None,
    limit: int = MAX_ROWS,
) -> "pd.DataFrame":
    """Reads a table as a frame of trimmed text, indexed by line number.

    The header is the first row that holds every `required` column, under any separator or on any
    sheet. Titles above it, empty rows and repeats of it are skipped.

    Parameters
    ----------
    path
        A delimited text file, an `.xlsx` workbook or a DataFrame.
    required
        The columns that it must have. 'Birth Date' and 'birth-date' are both `birth_date`.
    aliases
        Other names for columns, each with the name to use.
    limit
        More rows than this are refused.

    Examples
    --------
    >>> pd.DataFrame({"Case ID": ["a"], "Score": [0.5]}).to_csv("scores.csv", index=False)
    >>> pb.read_table("scores.csv", required=["case_id"]).to_dict("index")
    {2: {'case_id': 'a', 'score': '0.5'}}
    """
    import pandas as pd

    def names(cells: list[str]) -> list[str]:
        return [(aliases or {}).get(name, name) for name in map(field_name, cells)]

    def held(cells: list[str]) -> int:
        return len(set(required) & set(names(cells)))

    path = NamedFrame("given", path) if isinstance(path, pd.DataFrame) else path
    if isinstance(path, NamedFrame):
        rows = _rows(path.as_csv(), ",", path)
    elif is_workbook(data := read_bytes(path)):
        rows = _best_sheet(read_sheets(data, path), held, len(set(required)), path)
    else:
        rows = _best_separator(decode(data, path), held, path)
    start, cells = next(rows, (0, []))
    if not cells:
        raise InputError(f"{path}: the file is empty")
    header = names(cells)
    if missing := [name for name in required if name not in header]:
        raise InputError(f"{path}: no column named {listed(missing, 10)}; add it to the header row")
    if repeated := [name for name, count in Counter(header).items() if name and count > 1]:
        raise InputError(f"{path}, line {start}: the column {listed(repeated)} is given twice; keep one")
    if (width := len(header)) > MAX_COLUMNS:
        raise InputError(f"{path}: over the limit of {MAX_COLUMNS:,} columns")

    body: dict[int, list[str]] = {}
    for line, row in rows:
        if row == cells:
            continue
        if len(row) > width and any(row[width:]):
            raise InputError(
                f"{path}, line {line}: more cells than the header's {width}; "
                "put quotes around a value that holds the separator"
            )
        if len(body) == limit:
            raise InputError(f"{path}: over the limit of {limit:,} rows; split the file")
        body[line] = row if len(row) == width else row[:width] + [""] * (width - len(row))
    frame = pd.DataFrame(list(body.values()), index=pd.Index(body, name="line"), columns=header, dtype=object)
    return frame[[name for name in header if name]]


def _best_separator(text: str, held: Callable[[list[str]], int], path: str | Path) -> Iterator[Row]:
    """The rows from the header on, under the separator that makes the most of a table."""
    if max(text.count("\n"), text.count("\r")) > MAX_ROWS:
        raise InputError(f"{path}: over the limit of {MAX_ROWS:,} rows; split the file")
    top = text[: csv.field_size_limit()]
    headers = {each: _likely_header(_rows(top, each, path, strict=False), held) for each in SEPARATORS}
    separator = max(headers, key=headers.__getitem__)
    return (row for row in _rows(text, separator, path) if row[0] >= -headers[separator][2])


def _best_sheet(
    sheets: Mapping[str, list[Row]], held: Callable[[list[str]], int], wanted: int, path: str | Path
) -> Iterator[Row]:
    """The rows from the header on, of the first sheet that holds the most required columns."""
    headers = {name: _likely_header(rows, held) for name, rows in sheets.items() if rows}
    whole = [repr(name) for name, header in headers.items() if header[0] == wanted]
    if wanted and len(whole) > 1:
        raise InputError(f"{path}: the sheets {listed(whole)} could each be the table; keep or show only one")
    best = max(headers, key=lambda name: headers[name][0], default="")
    return (row for row in sheets.get(best, []) if row[0] >= -headers[best][2])


def _likely_header(rows: Iterable[Row], held: Callable[[list[str]], int]) -> tuple[int, int, int]:
    """Ranks the best of the top rows: its required columns, how much of a table starts there, and -line."""
    top = list(islice(rows, MAX_TITLE_ROWS))

    def table_below(line: int, header: list[str]) -> int:
        # A header has several names, and rows as wide as itself below it.
        return (sum(map(bool, header)) - 1) * sum(
            len(cells) == len(header) for at, cells in top if at >= line
        )

    return max(((held(cells), table_below(line, cells), -line) for line, cells in top), default=(-1, 0, 0))


def _rows(text: str, separator: str, path: object, strict: bool = True) -> Iterator[Row]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict
    )
    trimmed = lru_cache(1024)(str.strip)  # Rows repeat their neighbours' cells, which then share memory.
    line = 0
    try:
        for row in reader:
            line, cells = reader.line_num, list(map(trimmed, row))
            if any(cells) and not (len(cells) == 1 and FENCE.fullmatch(cells[0])):
                yield line, cells
    except csv.Error as error:
        raise InputError(f"{path}, after line {line}: {error}; check its quotes") from None
