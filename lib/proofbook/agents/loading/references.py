"""The `@path` imports and the links in Markdown prose. Neither counts in code or in an HTML comment."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from proofbook.base import markdown

if TYPE_CHECKING:
    from markdown_it.token import Token

_IMPORT = re.compile(r"(?:^|(?<=\s))@((?:[\w.-]|~/|/)(?:[^\s\\]|\\ )*)")
# Where these do not occur there is nothing to find, and the slow inline parser is spared.
_IMPORT_SIGN, _LINK_SIGN = re.compile(r"(?<![^\W_])@"), re.compile(r"\[")
# An unindented line after a blank one starts afresh, unless a code fence or an HTML block is still open.
_FRESH_START = re.compile(r"\n\r?\n(?=\S)|\Z")
_MAY_MATTER = ("@", "```", "~~~", "<")
_ELSEWHERE = re.compile(r"[a-z][a-z\d+.-]*:(?!\d+(-\d+)?$)|//|#|$", re.IGNORECASE)
_PATHS_KEY = re.compile(r"^paths[ \t]*:", re.MULTILINE)


class Reference(NamedTuple):
    line: int
    target: str


def imports(data: bytes) -> list[Reference]:
    """A path runs to the next whitespace, so `@a.md:` imports `a.md:`.

    A history asks this of every version of a file. So the file is parsed in passages, most of which an
    earlier version had too.
    """
    if b"@" not in data:
        return []
    text = data.decode("utf-8", "replace")
    body = markdown.split_front_matter(text)[1]
    found: list[Reference] = []
    above, start, retry, last = text.count("\n") - body.count("\n"), 0, 0, body.rfind("@")
    for edge in _FRESH_START.finditer(body):
        if start > last:
            break
        end, is_final = edge.end(), edge.end() > last
        if end < retry and not is_final:
            continue
        passage = body[start:end]
        inside, is_open = _passage(passage)
        if is_open and not is_final:
            retry = end + len(passage)  # Doubling keeps a long fence from being parsed once a paragraph.
            continue
        found += [Reference(above + line, target) for line, target in inside]
        above, start = above + passage.count("\n"), end
    return found


@lru_cache(maxsize=4096)
def _passage(text: str) -> tuple[list[Reference], bool]:
    """The imports in `text`, and whether it ends inside a block that would swallow a heading."""

    def targets(token: "Token") -> list[str]:
        found = _IMPORT.findall(token.content) if token.type == "text" else []
        return [each.partition("#")[0].replace("\\ ", " ") for each in found]

    if not any(sign in text for sign in _MAY_MATTER):
        return [], False
    # The blank first line keeps an opening rule from being taken for front matter.
    source = f"\n{text}\n\n# end"
    document = markdown.parse(source.encode())
    is_open = not document.headings or document.headings[-1].line <= source.count("\n")
    return [Reference(line - 1, target) for line, target in _find(document, _IMPORT_SIGN, targets)], is_open


def links(document: markdown.Document) -> list[Reference]:
    """Links and images that name a file: not a web address, and not a place on the same page."""

    def targets(token: "Token") -> list[str]:
        address = str(token.attrs.get("href") or token.attrs.get("src") or "")
        return [] if _ELSEWHERE.match(address) else [unquote(re.split("[#?]", address)[0])]

    return _find(document, _LINK_SIGN, targets)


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


def is_scoped(data: bytes) -> bool:
    """Whether a rule file has `paths:`, so that it loads only when the agent opens such a path."""
    if b"---" not in data[:6]:
        return False
    return bool(_PATHS_KEY.search(markdown.split_front_matter(data.decode("utf-8", "replace"))[0]))
