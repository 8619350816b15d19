"""Reads which way a gap between a reproduction and its original pushes the number."""

import re
from dataclasses import dataclass
from typing import Literal, cast

Direction = Literal["up", "down", "unknown"]

_WORD = r"(up|down|unknown)(?![\w'’]|[-‐‑–]\w)"
_JOIN = r"(?:[|/&]|(?:or|and|then|maybe)\b)"
_ARROW = re.compile("->|→")
_DIRECTION = re.compile(rf"\s*{_WORD}", re.IGNORECASE)
# "up or down" and "up, down" offer a choice; "down, up to 3%" and "up (unknown size)" go on in prose.
_SECOND = re.compile(rf"[\s,;(]*(?:(?:{_JOIN}\s*)+{_WORD}(?! to\b)|{_WORD}\s*(?:$|[^\w\s]))", re.IGNORECASE)
_EARLIER = re.compile(rf"(?:->|→)\s*{_WORD}(?:[\s,;]|{_JOIN})*$", re.IGNORECASE)
_MATTERS_IF = re.compile(r"\s*\(\s*matters\s+if\b", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"<[^<>]*>|todo|tbd|tbc|fixme|n/?a|x+|unknown|(a real )?hypothesis", re.IGNORECASE)


@dataclass(frozen=True)
class Gap:
    """`direction` is `None` when the text gives none that counts, and `fault` then says why."""

    text: str
    direction: Direction | None = None
    hypothesis: str = ""
    fault: str = ""


def read_gap(text: str) -> Gap:
    outside = _blank_parentheses(text)
    arrows = list(_ARROW.finditer(outside))
    if not arrows:
        return Gap(text, fault="has no arrow outside parentheses")
    word = _DIRECTION.match(text, arrows[-1].end())
    if not word:
        return Gap(text, fault="has no direction after its last arrow")
    if _SECOND.match(text, word.end()) or (
        arrows[1:] and _EARLIER.match(outside, arrows[-2].start(), arrows[-1].start())
    ):
        return Gap(text, fault="gives two directions")
    direction = cast(Direction, word[1].casefold())
    if direction != "unknown":
        return Gap(text, direction)
    hypothesis = _hypothesis(text, outside, word.end())
    if not re.search(r"[^\W\d_]", hypothesis) or _PLACEHOLDER.fullmatch(hypothesis.strip(" .:…?")):
        return Gap(text, fault="is unknown, with no hypothesis of when it matters")
    if _SECOND.match(outside, word.end()):
        return Gap(text, fault="gives two directions")
    return Gap(text, direction, hypothesis)


def _blank_parentheses(text: str) -> str:
    """`text` at the same length, with spaces for what is in parentheses and a tab where they close."""
    kept, depth = [], 0
    for character in text:
        depth += character == "("
        closes = character == ")" and depth == 1
        kept.append("\t" if closes else " " if depth else character)
        depth -= character == ")" and depth > 0
    return "".join(kept)


def _hypothesis(text: str, outside: str, start: int) -> str:
    opening = _MATTERS_IF.match(text, start)
    end = outside.find("\t", opening.end()) if opening else -1
    return text[opening.end() : end].strip() if opening and end >= 0 else ""
