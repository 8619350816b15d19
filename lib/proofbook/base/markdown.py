"""Markdown as CommonMark reads it, measured in the bytes that are on disk."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

_FRONT_MATTER = re.compile(
    r"\ufeff?---[ \t]*\r?\n(.*?)^(?:---|\.\.\.)[ \t]*\r?(?:\n|\Z)", re.DOTALL | re.MULTILINE
)


@dataclass(frozen=True)
class Span:
    """From a heading on `line` (counted from 1) up to the next: bytes `start` to `end`."""

    heading: str
    line: int
    start: int
    end: int

    @property
    def size(self) -> int:
        return self.end - self.start


def split_front_matter(text: str) -> tuple[str, str]:
    """The YAML between the opening rules, which is empty when there is none, and the text after it."""
    match = _FRONT_MATTER.match(text)
    return (match[1], text[match.end() :]) if match else ("", text.removeprefix("\ufeff"))


@cache
def _block_parser() -> MarkdownIt:
    return MarkdownIt("commonmark").disable("inline")


@cache
def _inline_parser() -> MarkdownIt:
    return MarkdownIt("commonmark")


def commonmark_source(text: str) -> str:
    """`text` with front matter blanked and only `\\n` ending a line, so line numbers stay the file's."""
    body = split_front_matter(text)[1]
    return "\n" * (text.count("\n") - body.count("\n")) + body.replace("\r\n", "\n").replace("\r", " ")


def blocks(text: str) -> list[Token]:
    return _block_parser().parse(commonmark_source(text))


def inlines(text: str, holding: str) -> Iterator[tuple[int, Token]]:
    """Each run of prose that holds the string `holding`, with its children parsed, after its first line."""
    definitions: dict[str, Any] = {}
    for token in _block_parser().parse(commonmark_source(text), definitions):
        if token.type == "inline" and token.map and holding in token.content:
            yield token.map[0] + 1, _inline_parser().parseInline(token.content, definitions)[0]


def spans(data: bytes) -> list[Span]:
    """A span for each level 2 or 3 heading or, in a file with none, for each top-level list item.

    What comes before the first is the preamble, so the preamble and the spans add up to the file.
    """
    text = data.decode("utf-8", "replace")
    tokens = blocks(text)
    starts = [
        (token.map[0], " ".join(following.content.split()))
        for token, following in pairwise(tokens)
        if token.map and token.type == "heading_open" and token.tag in ("h2", "h3") and token.level == 0
    ]
    if not starts:
        lines = text.split("\n")
        starts = [
            (token.map[0], " ".join(lines[token.map[0]].removeprefix("\ufeff").split()[1:]))
            for token in tokens
            if token.map and token.type == "list_item_open" and token.level == 1
        ]
    offsets = [0, *accumulate(len(line) + 1 for line in data.split(b"\n"))]
    edges = pairwise([*(offsets[line] for line, _ in starts), len(data)])
    return [Span(heading, line + 1, *edge) for (line, heading), edge in zip(starts, edges, strict=True)]
