"""Front matter and settings files, read as leniently as the agents read them."""

import json
import re
import tomllib
from codecs import BOM_UTF8
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from proofbook.agents.loading.trees import Tree
from proofbook.base.errors import InputError
from proofbook.base.files import parse_yaml

# As in Claude Code, the closing dashes need no line of their own.
_FRONT_MATTER = re.compile(rb"---[ \t\r]*\n(.*?)---\s*", re.DOTALL)
_BARE_VALUE = re.compile(r"^([\w-]+):[ \t]+([^\s\"'|>].*?)\r?$", re.MULTILINE)
_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_COMMENT = re.compile(_STRING + r"|//.*|/\*(?s:.*?)(?:\*/|\Z)")
_LAST_COMMA = re.compile(_STRING + r"|,(?=\s*[]}])")


class Header(NamedTuple):
    """The fields of front matter or of a settings file, or else the `fault` that hides them."""

    fields: Mapping[str, Any]
    fault: str = ""

    def text(self, key: str) -> str:
        value = self.fields.get(key)
        return value.strip() if isinstance(value, str) else ""

    def value(self, *keys: str) -> Any:
        found: Any = self.fields
        for key in keys:
            found = found.get(key) if isinstance(found, Mapping) else None
        return found

    def texts(self, *keys: str) -> list[str]:
        """A value that may be one string or a list of them."""
        found = self.value(*keys)
        return [
            each for each in (found if isinstance(found, list) else [found]) if each and type(each) is str
        ]

    def number(self, key: str) -> Any:
        """A finite number that is not negative, or `None`."""
        found = self.fields.get(key)
        return found if type(found) in (int, float) and 0 <= found < 1e15 else None  # type: ignore[operator]


def front_matter_range(data: bytes) -> list[range]:
    match = _FRONT_MATTER.match(data)
    return [range(match.end())] if match else []


def front_matter(data: bytes) -> Header:
    """Front matter counts only at the very first byte."""
    if match := _FRONT_MATTER.match(data):
        return _fields(match[1].decode("utf-8", "replace"))
    if data.startswith(BOM_UTF8) and _FRONT_MATTER.match(data, len(BOM_UTF8)):
        return Header({}, "a byte order mark hides its front matter")
    if _FRONT_MATTER.match(data.lstrip()):
        return Header({}, "white space at the top hides its front matter")
    return Header({}, "its front matter is never closed" if data.startswith(b"---") else "")


def front_matter_past_a_bom(data: bytes) -> Header:
    return front_matter(data.removeprefix(BOM_UTF8))


@lru_cache(maxsize=4096)
def _fields(text: str) -> Header:
    """People write `description: Use when: x` and `paths: **/*.py`, so agents try again with values quoted."""
    quoted = _BARE_VALUE.sub(lambda match: f"{match[1]}: {json.dumps(match[2], ensure_ascii=False)}", text)
    for attempt in (text, quoted):
        try:
            fields = parse_yaml(attempt, "front matter")
        except InputError:
            continue
        return Header(fields if isinstance(fields, dict) else {})
    return Header({}, "its front matter is not valid YAML")


def settings(tree: Tree, path: str) -> Header:
    """A TOML file, or a JSON file that may have comments. One that is absent has no fields."""
    real = tree.file(path)
    return tree.parsed(real, _toml if path.endswith(".toml") else _json) if real else Header({})


def ignore_rules(tree: Tree, path: str) -> Callable[[str], bool] | None:
    """A test of paths from the folder of a file that is written like a .gitignore, if it is there."""
    real = tree.file(path)
    return tree.parsed(real, _ignore_rules) if real else None


@lru_cache(maxsize=256)
def _ignore_rules(data: bytes) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in data.decode("utf-8-sig", "replace").splitlines():
        with suppress(ValueError, re.error):  # Git passes over a line that is no pattern, too.
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return GitIgnoreSpec(patterns).match_file


@lru_cache(maxsize=16)
def _toml(data: bytes) -> Header:
    try:
        return Header(tomllib.loads(data.decode("utf-8-sig")))
    except (ValueError, RecursionError):
        return Header({}, "it is not valid TOML")


@lru_cache(maxsize=16)
def _json(data: bytes) -> Header:
    try:
        fields = json.loads(
            _LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", data.decode("utf-8-sig"))).strip() or "{}"
        )
    except (ValueError, RecursionError):
        return Header({}, "it is not valid JSON")
    return Header(fields if isinstance(fields, dict) else {})
