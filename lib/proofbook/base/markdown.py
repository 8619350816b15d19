"""Markdown as CommonMark reads it, measured in the bytes that are on disk."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise, zip_longest
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# Past this the parser skips the rest of the file. Its own default is reached by a list ten deep.
MAX_NESTING = 100

_FRONT_MATTER = re.compile(
    r"\ufeff?---[ \t]*\r?\n(.*?)^(?:---|\.\.\.)[ \t]*\r?(?:\n|\Z)", re.DOTALL | re.MULTILINE
)


class Heading(NamedTuple):
    text: str
    level: int
    line: int
    start: int


@dataclass(frozen=True)
class Span:
    """From a heading on `line` up to the next: bytes `start` to `end`."""

    heading: str
    line: int
    start: int
    end: int

    @property
    def size(self) -> int:
        return self.end - self.start


@dataclass(frozen=True)
class Document:
    """What one parse finds. Lines count from 1, and only `\\n` ends one.

    There is a span for each level 2 or 3 heading or, in a file with none, for each top-level list item.
    What comes before the first is the preamble, so the preamble and the spans add up to the file.
    """

    headings: list[Heading]
    spans: list[Span]
    html_blocks: list[range]  # the bytes of those at the top level
    _prose: list[tuple[int, str]]
    _definitions: dict[str, Any]

    def inlines(self, sign: re.Pattern[str]) -> Iterator[tuple[int, "Token"]]:
        """The first line and the parsed text of each run of prose in which `sign` occurs."""
        for line, text in self._prose:
            if sign.search(text):
                yield line, _parser(inline=True).parseInline(text, self._definitions)[0]


def split_front_matter(text: str) -> tuple[str, str]:
    """The YAML between the opening rules, which is empty when there is none, and the text after it."""
    match = _FRONT_MATTER.match(text)
    return (match[1], text[match.end() :]) if match else ("", text.removeprefix("\ufeff"))


def body_start(data: bytes) -> int:
    """The offset of the text, past a byte order mark and front matter."""
    if not data.startswith((b"---", BOM_UTF8)):
        return 0
    body = split_front_matter(data.decode("utf-8", "surrogateescape"))[1]
    return len(data) - len(body.encode("utf-8", "surrogateescape"))


def parse(data: bytes) -> Document:
    text = data.decode("utf-8", "replace")
    body = split_front_matter(text)[1].replace("\r\n", "\n").replace("\r", " ")
    # Blank lines stand in for the front matter, so that line numbers stay the file's.
    source = "\n" * (text.count("\n") - body.count("\n")) + body
    offsets = [0, *accumulate(len(line) + 1 for line in data.split(b"\n"))]
    definitions: dict[str, Any] = {}
    headings, prose, sections, items, html = [], [], [], [], []
    tokens = _parser(inline=False).parse(source, definitions)
    for token, following in zip_longest(tokens, tokens[1:]):
        row = token.map[0] if token.map else 0
        if token.type == "inline":
            prose.append((row + 1, token.content))
        elif token.type == "heading_open":
            heading = Heading(" ".join(following.content.split()), int(token.tag[1]), row + 1, offsets[row])
            headings.append(heading)
            if heading.level in (2, 3) and token.level == 0:
                sections.append((row, heading.text))
        elif token.type == "list_item_open" and token.level == 1:
            items.append(row)
        elif token.type == "html_block" and token.level == 0 and token.map:
            html.append(range(offsets[row], min(offsets[token.map[1]], len(data))))
    if not sections:
        lines = source.split("\n")
        sections = [(row, " ".join(lines[row].split()[1:])) for row in items]
    edges = pairwise([*(offsets[row] for row, _ in sections), len(data)])
    found = [Span(name, row + 1, *edge) for (row, name), edge in zip(sections, edges, strict=True)]
    return Document(headings, found, html, prose, definitions)


def spans(data: bytes) -> list[Span]:
    return parse(data).spans


@cache
def _parser(inline: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    if inline:
        return MarkdownIt("commonmark")
    return MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).disable("inline")
