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
_BLANK_LINE = re.compile(rb"\n\r?\n")
_ELSEWHERE = re.compile(r"[a-z][a-z\d+.-]*:(?!\d+(-\d+)?$)|//|#|$", re.IGNORECASE)
_PATHS_KEY = re.compile(r"^paths[ \t]*:", re.MULTILINE)


class Reference(NamedTuple):
    line: int
    target: str


def imports(data: bytes) -> tuple[Reference, ...]:
    """A path runs to the next whitespace, so `@a.md:` imports `a.md:`."""
    last = data.rfind(b"@")
    if last < 0:
        return ()
    # Nothing after this paragraph bears on the answer, and most edits in a history are down there.
    end = _BLANK_LINE.search(data, last)
    in_front_matter = end and data.lstrip(b"\xef\xbb\xbf").startswith(b"---") and b"\n---" not in data[:last]
    return _imports(data[: end.start()] if end and not in_front_matter else data)


@lru_cache(maxsize=512)
def _imports(data: bytes) -> tuple[Reference, ...]:
    def targets(token: "Token") -> list[str]:
        found = _IMPORT.findall(token.content) if token.type == "text" else []
        return [each.partition("#")[0].replace("\\ ", " ") for each in found]

    return tuple(_find(markdown.parse(data), _IMPORT_SIGN, targets))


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
