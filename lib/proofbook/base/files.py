"""Reads the files that people save: text, YAML, JSON and tables.

Each reader raises `InputError` with the file and the line. Parsers are imported where they are
used, because `gate`, `list` and `verify` come through here and must start quickly.
"""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Union

from proofbook.base.errors import InputError
from proofbook.base.phrases import listed

if TYPE_CHECKING:
    import pandas as pd

MAX_BYTES = 200_000_000
MAX_YAML_BYTES = 10_000_000
MAX_YAML_DEPTH = 50
MAX_YAML_VALUES = 1_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 1_000
MAX_TITLE_ROWS = 50
SEPARATORS = ",;\t|"

# Around a table that was copied out of Markdown.
FENCE = re.compile(r"```\w*")

# What breaks YAML and cannot be seen in an editor.
_UNSEEN = {"\t": "tab", "\xa0": "non-breaking space"}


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


def read_bytes(path: str | Path, limit: int = MAX_BYTES) -> bytes:
    file = Path(path)
    if not file.is_file():
        raise InputError(
            f"{path}: {'not a regular file' if file.exists() else 'no such file'}; check the path"
        )
    if (size := file.stat().st_size) > limit:
        raise InputError(f"{path}: {size:,} bytes is over the limit of {limit:,}; split the file")
    try:
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def decode(data: bytes, source: str | Path) -> str:
    """Text from bytes saved as UTF-8, UTF-16 or Windows-1252. Line endings are kept, a BOM is not."""
    from charset_normalizer import from_bytes

    # With the threshold off, a match is any strict decoding, so the sample that gets rated can be tiny.
    matches = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        threshold=float("inf"),
        steps=1,
        chunk_size=16,
        preemptive_behaviour=False,
    )
    # Not `best()`: nearly any bytes are valid Windows-1252, and it ranks that above UTF-8 for "a → b".
    match = min(matches, key=lambda each: each.encoding == "cp1252", default=None)
    if match is None:
        raise InputError(f"{source}: not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    return str(match)


def read_text(path: str | Path, limit: int = MAX_BYTES) -> str:
    return decode(read_bytes(path, limit), path)


def read_json(path: str | Path, limit: int = MAX_BYTES) -> Any:
    return parse_json(read_text(path, limit), path)


def parse_json(text: str, source: str | Path, allow_nan: bool = False) -> Any:
    """Strict JSON: a repeated key or a NaN is an error, since either can hide a result."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(mapping := dict(pairs)) < len(pairs):
            key = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise InputError(f"{source}: the key {key!r} is given twice in one object; keep one")
        return mapping

    def refuse(word: str) -> None:
        raise InputError(f"{source}: {word} is not a JSON value; write a number or null")

    try:
        return json.loads(text, object_pairs_hook=unique, parse_constant=None if allow_nan else refuse)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{source}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg})"
        ) from None
    except (RecursionError, ValueError):
        raise InputError(f"{source}: nested too deeply, or holds a number too long to read") from None


def read_yaml(path: str | Path) -> Any:
    return parse_yaml(read_text(path, MAX_YAML_BYTES), path)


def parse_yaml(text: str, source: str | Path) -> Any:
    """YAML whose scalars all stay text, null aside: only the caller knows what `19:24` or `1.10` means."""
    import yaml

    try:
        _check_yaml_size(text, source)
        return yaml.load(text, _text_loader())
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        near = "".join(text.split("\n")[max(line - 2, 0) : line])
        hint = next(
            (f"; replace the {name} with spaces" for sign, name in _UNSEEN.items() if sign in near), ""
        )
        raise InputError(f"{source}, line {line}: not valid YAML ({error.problem}){hint}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{source}: not valid YAML ({str(error).splitlines()[0]})") from None


def _check_yaml_size(text: str, source: str | Path) -> None:
    """Counts values as they would be once aliases are expanded, without building any."""
    import yaml

    total = 0
    opened: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    for event in yaml.parse(text, _text_loader()):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
            sizes[event.anchor] = MAX_YAML_VALUES  # An alias to a collection that holds it never ends.
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = total - before
        total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(opened) > MAX_YAML_DEPTH:
            raise InputError(f"{source}: nested deeper than the limit of {MAX_YAML_DEPTH} levels")
        if total > MAX_YAML_VALUES:
            raise InputError(f"{source}: over the limit of {MAX_YAML_VALUES:,} values, counting aliases")


@cache
def _text_loader() -> Any:
    import yaml

    class TextLoader(yaml.CSafeLoader):
        def construct_mapping(self, node: Any, deep: bool = False) -> Any:
            seen = set()
            for key, _ in node.value:
                if str(key.value) in seen:
                    problem = f"the key {key.value!r} is given twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(str(key.value))
            return super().construct_mapping(node, deep)

    TextLoader.yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.CSafeLoader.yaml_implicit_resolvers.items()
    }
    return TextLoader


def field_name(text: str) -> str:
    """'Birth Date' and 'birth-date' are both `birth_date`."""
    return re.sub(r"[\s_-]+", "_", text.strip().casefold())


def read_table(
    path: TableLike,
    required: Sequence[str] = (),
    aliases: Mapping[str, str] | None = None,
    limit: int = MAX_ROWS,
) -> "pd.DataFrame":
    """A delimited file as a frame of trimmed text, indexed by line number.

    The header is the first row that holds every `required` column, under any separator; titles
    above it, empty rows and repeats of it are skipped. Column names go through `field_name`, then `aliases`.
    More than `limit` rows are refused.
    """
    import pandas as pd

    def names(cells: list[str]) -> list[str]:
        return [(aliases or {}).get(name, name) for name in map(field_name, cells)]

    path = NamedFrame("given", path) if isinstance(path, pd.DataFrame) else path
    text = path.as_csv() if isinstance(path, NamedFrame) else read_text(path)
    tops = {separator: _top_rows(text, separator) for separator in SEPARATORS}
    if not any(tops.values()):
        raise InputError(f"{path}: the file is empty")
    separator, start, cells = max(
        ((separator, line, cells) for separator, rows in tops.items() for line, cells in rows),
        key=lambda row: (
            len(set(required) & set(names(row[2]))),
            _rows_that_fit(row[1], row[2], tops[row[0]]),
            -row[1],
        ),
    )
    header = names(cells)
    if missing := [name for name in required if name not in header]:
        raise InputError(f"{path}: no column named {listed(missing, 10)}; add it to the header row")
    if repeated := [name for name, count in Counter(header).items() if name and count > 1]:
        raise InputError(f"{path}, line {start}: the column {listed(repeated)} is given twice; keep one")
    width = len(header)
    if width > MAX_COLUMNS or max(text.count("\n"), text.count("\r")) > MAX_ROWS:
        raise InputError(f"{path}: over the limit of {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns")

    body: dict[int, list[str]] = {}
    try:
        for line, row in _rows(text, separator):
            if line <= start or row == cells:
                continue
            if any(row[width:]):
                raise InputError(
                    f"{path}, line {line}: more cells than the header's {width}; "
                    f"put quotes around a value that holds {separator!r}"
                )
            if len(body) == limit:
                raise InputError(f"{path}: over the limit of {limit:,} rows; split the file")
            body[line] = row[:width] + [""] * (width - len(row))
    except csv.Error as error:
        raise InputError(
            f"{path}, after line {max(body, default=start)}: {error}; check its quotes"
        ) from None
    frame = pd.DataFrame(list(body.values()), index=pd.Index(body, name="line"), columns=header, dtype=object)
    return frame[[name for name in header if name]]


def _rows(text: str, separator: str, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict
    )
    for row in reader:
        cells = [cell.strip() for cell in row]
        if any(cells) and not (len(cells) == 1 and FENCE.fullmatch(cells[0])):
            yield reader.line_num, cells


def _top_rows(text: str, separator: str) -> list[tuple[int, list[str]]]:
    return list(islice(_rows(text[: csv.field_size_limit()], separator, strict=False), MAX_TITLE_ROWS))


def _rows_that_fit(line: int, header: list[str], rows: list[tuple[int, list[str]]]) -> int:
    """How much of a table starts here: a header has several names, and rows as wide as itself below it."""
    names = sum(map(bool, header))
    return (names - 1) * sum(len(cells) == len(header) for at, cells in rows if at >= line)
