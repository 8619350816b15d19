"""Reads a list of codes: one a line, or the `code` column of a CSV."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from proofbook.agents.corpus.bundle import composed
from proofbook.base.errors import InputError
from proofbook.base.files import FENCE, MAX_TITLE_ROWS, SEPARATORS, field_name, read_table, read_text

MAX_CODES = 100_000
MAX_CODE_CHARACTERS = 200
MAX_CODES_BYTES = 20_000_000

_HEADERS = ("code", "codes")
_SEPARATOR = re.compile(f"[{SEPARATORS}]")


def given_codes(
    role: str, given: str | Path | list[str] | None, record: Callable[[str, str | Path], Path]
) -> list[str]:
    """The codes of a list, or of a file that goes through `record` before it is read."""
    if isinstance(given, str | Path):
        return read_codes(record(role, given))
    return distinct_codes(given or [], role)


def read_codes(path: str | Path) -> list[str]:
    """The distinct codes, in the order of the file."""
    lines = [line.strip().rstrip(SEPARATORS + " ") for line in read_text(path, MAX_CODES_BYTES).splitlines()]
    lines = [line for line in lines if line and not line.startswith("# ") and not FENCE.fullmatch(line)]
    cells = [line.removeprefix('"').removesuffix('"') for line in lines]
    # Outside a CSV, only the first line can be a header: further down, "code" is somebody's code.
    top = cells[: MAX_TITLE_ROWS if Path(path).suffix.lower() in (".csv", ".tsv") else 1]
    has_header = any(field_name(cell) in _HEADERS for cell in top)
    if has_header or any(map(_SEPARATOR.search, lines)):
        cells = list(read_table(path, ["code"], dict.fromkeys(_HEADERS, "code"))["code"])
    if not (codes := distinct_codes(cells, path)):
        raise InputError(f"{path}: holds no codes; write one a line, or a CSV with a column named code")
    return codes


def distinct_codes(codes: Iterable[str], source: str | Path) -> list[str]:
    found = list(dict.fromkeys(filter(None, (composed(code.strip()) for code in codes))))
    if len(found) > MAX_CODES:
        raise InputError(f"{source}: over the limit of {MAX_CODES:,} codes; split the list")
    if long := next((code for code in found if len(code) > MAX_CODE_CHARACTERS), None):
        raise InputError(
            f"{source}: the code that starts {long[:20]!r} is over the limit of "
            f"{MAX_CODE_CHARACTERS} characters; list codes, not passages"
        )
    return found
