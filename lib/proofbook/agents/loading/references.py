"""The `@path` imports and the links in Markdown prose. Neither counts in code or in an HTML comment."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from proofbook.base import markdown

if TYPE_CHECKING:
    from markdown_it.token import Token

_IMPORT = re.compile(r"(?:^|(?<=\s))@((?:[\w.-]|~/|/)(?:[^\s\\]|\\ )*)")
# Where these do not occur there is nothing to find, and the slow inline parser is spared.
_IMPORT_SIGN, _LINK_SIGN = re.compile(r"(?<![^\W_])@"), re.compile(r"\[")
# An unindented line after a blank one starts afresh, unless a code fence or an HTML block is still open.
_FRESH_START = re.compile(rb"\n\r?\n(?=\S)|\Z")
_MAY_MATTER = re.compile(rb"[@<]|```|~~~")
_COMMENT = re.compile(rb"<!--(?:.*?-->|.*)", re.DOTALL)
_BLANK_LINES = re.compile(rb"(?:\r?\n)*")
_ELSEWHERE = re.compile(r"[a-z][a-z\d+.-]*:(?!\d+(-\d+)?$)|//|#|$", re.IGNORECASE)
_PATH = re.compile(r"(?:[\w.-]+/)+[\w.-]*\.[A-Za-z]\w{0,9}")
_PATH_SIGN = re.compile(r"`[\w.-]+/")


class Reference(NamedTuple):
    line: int
    target: str


class _Passage(NamedTuple):
    imports: list[Reference]
    comments: list[range]
    is_open: bool  # It ends inside a block that would swallow a heading.


@lru_cache(maxsize=16)
def imports(data: bytes) -> list[Reference]:
    """A path runs to the next whitespace, so `@a.md:` imports `a.md:`."""
    if (last := data.rfind(b"@")) < 0:
        return []
    found: list[Reference] = []
    above = counted_to = 0
    for start, passage in _passages(data, markdown.body_start(data), last):
        if passage.imports:
            above, counted_to = above + data.count(b"\n", counted_to, start), start
            found += [Reference(above + line, target) for line, target in passage.imports]
    return found


def block_comments(data: bytes, start: int = 0) -> list[range]:
    """The bytes, from `start` on, of HTML comments that are blocks of their own."""
    return [
        range(offset + each.start, offset + each.stop)
        for offset, passage in _passages(data, start, data.rfind(b"-->") if b"<!--" in data else -1)
        for each in passage.comments
    ]


def _passages(data: bytes, start: int, last: int) -> Iterator[tuple[int, _Passage]]:
    """Parsed pieces from `start` up to the one that holds the byte `last`, each with its offset.

    A history asks about every version of a file, and most of its pieces stood in an earlier version too.
    """
    retry = 0
    for edge in _FRESH_START.finditer(data, start) if start <= last else ():
        end = edge.end()
        if end < retry and end <= last:
            continue
        passage = _passage(data[start:end])
        if passage.is_open and end <= last:
            retry = 2 * end - start  # Doubling keeps a long fence from being parsed once a paragraph.
            continue
        yield start, passage
        if (start := end) > last:
            return


@lru_cache(maxsize=4096)
def _passage(data: bytes) -> _Passage:
    def targets(token: "Token") -> list[str]:
        found = _IMPORT.findall(token.content) if token.type == "text" else []
        return [each.partition("#")[0].replace("\\ ", " ") for each in found]

    if not _MAY_MATTER.search(data):
        return _Passage([], [], False)
    # The blank first line keeps an opening rule from being taken for front matter.
    source = b"\n%b\n\n# end" % data
    document = markdown.parse(source)
    comments = []
    for block in document.html_blocks:
        text = source[block.start : block.stop]
        if text.lstrip().startswith(b"<!--") and b"-->" in text:
            if _COMMENT.sub(b"", text).strip():
                spans = [each.span() for each in _COMMENT.finditer(text)]
                comments += [range(block.start + start - 1, block.start + end - 1) for start, end in spans]
            else:
                blank_lines = _BLANK_LINES.match(source, block.stop)
                comments.append(range(block.start - 1, min(blank_lines.end() - 1, len(data))))  # type: ignore[union-attr]
    return _Passage(
        [Reference(line - 1, target) for line, target in _find(document, _IMPORT_SIGN, targets)],
        comments,
        not document.headings or document.headings[-1].line <= source.count(b"\n"),
    )


def links(document: markdown.Document) -> list[Reference]:
    """The addresses of links and images that name a file: not the web, and not a place on the same page."""

    def targets(token: "Token") -> list[str]:
        # Cursor writes a path from the project's top as `mdc:path`.
        address = str(token.attrs.get("href") or token.attrs.get("src") or "").removeprefix("mdc:")
        return [] if _ELSEWHERE.match(address) else [address]

    return _find(document, _LINK_SIGN, targets)


def paths_in_code(document: markdown.Document) -> list[Reference]:
    """Code spans that are nothing but the path of a file in a folder, such as `docs/guide.md`."""

    def targets(token: "Token") -> list[str]:
        return [token.content] if token.type == "code_inline" and _PATH.fullmatch(token.content) else []

    return _find(document, _PATH_SIGN, targets)


def _find(
    document: markdown.Document, sign: re.Pattern[str], targets: Callable[["Token"], Iterable[str]]
) -> list[Reference]:
    found = []
    for first_line, prose in document.inlines(sign):
        row = cursor = 0
        for token in prose.children or []:
            found += [Reference(first_line + row, target) for target in targets(token)]
            if token.type in ("softbreak", "hardbreak"):
                row, cursor = row + 1, prose.content.find("\n", cursor) + 1
            elif token.type == "html_inline":
                row += token.content.count("\n")
            elif token.type == "code_inline":
                # The parser turns a line break inside a code span into a space.
                opened = prose.content.find(token.markup, cursor) + len(token.markup)
                cursor = prose.content.find(token.markup, opened + len(token.content)) + len(token.markup)
                row += prose.content.count("\n", opened, cursor)
    return found
