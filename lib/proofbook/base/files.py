"""Reads the text files that people save, and YAML and JSON.

Each reader raises `InputError` with the file and the line. Parsers are imported where they are
used, because `gate`, `list` and `verify` come through here and must start quickly.
"""

import json
import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

from proofbook.base.errors import InputError

MAX_BYTES = 200_000_000
MAX_YAML_BYTES = 10_000_000
MAX_YAML_DEPTH = 50
MAX_YAML_VALUES = 1_000_000

_ENCODINGS = ("utf-8", "utf-16le", "utf-16be", "utf-32le", "utf-32be", "cp1252")

# What breaks YAML and cannot be seen in an editor.
_UNSEEN = {"\t": "tab", "\xa0": "non-breaking space"}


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
    if data.isascii():  # Spares `gate` and `verify` the import.
        return data.decode()
    from bs4.dammit import UnicodeDammit

    read = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"])
    if read.markup and (read.contains_replacement_characters or read.original_encoding not in _ENCODINGS):
        raise InputError(f"{source}: not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    return read.unicode_markup or ""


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
