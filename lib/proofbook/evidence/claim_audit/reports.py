"""Finds the numbers of a Markdown report, each with its sentence and line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from proofbook.base.errors import InputError
from proofbook.base.files import read_text
from proofbook.base.markdown import MAX_NESTING, split_front_matter
from proofbook.evidence.claim_audit.claims import MAX_CLAIMS
from proofbook.evidence.claim_audit.quantities import OPEN_END, QUALIFIER, read_claimed

MAX_REPORT_BYTES = 1_000_000
MAX_SENTENCE = 400  # characters; a longer one is cut into pieces

_MONTH = (
    r"(?-i:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?\b"
_LABELS = (
    "phase|step|stage|part|section|chapter|table|figure|task|issue|week|option|level|tier|round|line|port"
    "|sprint|milestone|version|python|node|rfc|iso|http"
)
# After a label or a month, as in "per step 0.35 s" and "in May 12%", a unit still makes a quantity.
_NO_UNIT = r"(?! ?(?:%|(?-i:[mµn]?s|[kMG]i?B)\b))"
_CODE = re.compile(r"`([^`]*)`")
_BARE_QUANTITY = re.compile(r"[~\d][\d,. ]*(?:%|[a-z]{0,5})", re.IGNORECASE)
# Digits that name something and measure nothing.
_NOT_A_QUANTITY = re.compile(
    "|".join(
        [
            r"\b[a-z]+://\S+",
            r"(?:--|[?&])\w[\w-]{0,40}=\S+",  # an option
            r"[^\W\d]:\d++(?![.,]\d++%|%|(?<=:0)[.,]\d)[\d.:-]*",  # a.py:7 and python:3.11, but not recall:0.8
            r"\b\d{4}-\d\d(?:-\d\d(?:T[\d:.+Z-]+)?)?\b|\b\d\d?/\d\d?/\d{4}\b",
            rf"\b(?:{_DAY} )?{_MONTH},? \d{{4}}\b|\b{_DAY} {_MONTH}",
            rf"\b{_MONTH} {_DAY}(?![.,]\d){_NO_UNIT}(?:, \d{{4}})?",
            r"\b\d\d?:\d\d(?::\d\d)?\b",
            r"\b\d+\.(?!\d{3}\.\d{3}\b)\d+(?:\.[\dx]+)+\+?",  # a version, but not 1.234.567
            rf"\b(?:{_LABELS})(?:s? \d+[-–]\d++| \d[\d.]*+){_NO_UNIT}",
            r"^\W*\d{1,2}(?:\.\d{1,2})*[.)] |\d\ufe0f?\u20e3",  # an item's own number
        ]
    ),
    re.IGNORECASE,
)
_DIGITS = r"(?:[1-9]\d{0,2}(?: \d{3}(?!\d))+|\.?\d+)(?:[.,]\d+)*"
_UNITS = (
    r"[kKMG]i?B|kb|mb|gb|[kKMB]|[mµn]?s|secs?|mins?|hrs?|[hmx]|fps|pp|pts?|LOC"
    r"|percent|thousand|million|billion|line|file|test"
)
# A sign may touch the word before it, as in "p<0.05", but is no bound when it is the head of an arrow.
_BOUND = rf"(?:(?<!\w)|(?=[<>≤≥≈]))(?<![-=])(?i:{QUALIFIER}) ?"
_NUMBER = re.compile(
    rf"(?P<claimed>(?:{_BOUND})?(?<![\w.,#/\\@^$€£¥])(?<![^\W\d][-+])"
    rf"(?:(?<![^\s(=])[−+-])?[$€£¥]?(?>{_DIGITS}(?:(?:/| / | of | out of ){_DIGITS})?)(?>(?:e[+-]?\d+)?)"
    rf"\+?(?: ?%|×| ?(?:{_UNITS})\b)?\+?(?:{OPEN_END})?)(?![\w\\]|\.[^\W\d]|/\d)"
)
# The plural that a number counts, as in "12 new unit tests".
_NOUN = re.compile(
    r"(?: (?!(?:and|or|to|in|for|with|from|the|of|on|by|at|is|are|was)\b)[a-z-]+){0,2}? ([a-z]+[^\Wsuia]s)\b",
    re.IGNORECASE,
)
# The word for it in a label or a column's name, as in "Total tests: 12" and "Lines of code".
_LABEL = re.compile(r"\b([^\W\d]+)(?: count| of \w+)?\W*:\W*$", re.IGNORECASE)
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\bvs\.)(?<!e\.g\.)(?<!i\.e\.)(?<!pprox\.)(?<!^\d\.)(?<!^\d\d\.)\s+"
)
_HARD_BREAK = "\r"  # The parser leaves none in the text.
_PLAIN_BLOCKS = ("", "text", "txt", "console", "plaintext")


@dataclass(frozen=True)
class Mention:
    """A number in a report. `claimed` is how a claims file writes it, and `start` its place in `sentence`."""

    line: int
    claimed: str
    sentence: str
    start: int
    noun: str  # what it counts, in lower case, where that is said
    context: tuple[str, ...]  # the texts that it stands under, nearest first


@dataclass(frozen=True)
class _Passage:
    """A paragraph, heading, table row or line of output. A row has its table's `columns`."""

    line: int
    text: str
    context: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()


def read_report(path: Path) -> list[Mention]:
    text = read_text(path, MAX_REPORT_BYTES).replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise InputError(f"{path}: the file is empty")
    mentions: list[Mention] = []
    for passage in _passages(re.sub("[\xa0\u2009\u202f]", " ", text)):
        for sentence in _sentences(passage):
            mentions += _mentions(sentence)
            if len(mentions) > MAX_CLAIMS:
                raise InputError(f"{path}: over the limit of {MAX_CLAIMS:,} numbers; split the report")
    return mentions


def _passages(text: str) -> Iterator[_Passage]:
    body = split_front_matter(text)[1]
    first_line = 1 + text.count("\n") - body.count("\n")
    # By depth: the heading, then the paragraphs and list items that are still open.
    above: dict[int, str] = {}
    columns: tuple[str, ...] = ()
    cells: list[str] = []
    opener, line = "", first_line
    for token in MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).enable("table").parse(body):
        line = first_line + token.map[0] if token.map else line
        if token.type == "inline" and opener in ("th_open", "td_open"):
            cells.append(_plain(token).replace("|", "/"))
        elif token.type == "inline":
            depth, words = 0 if opener == "heading_open" else token.level, _plain(token)
            if depth == 0:
                words = re.sub(r"^\W*\d{1,2}(\.\d{0,2})+ ", "", words)
            above = {level: each for level, each in above.items() if level < depth}
            yield _Passage(line, words, tuple(reversed(above.values())))
            above[depth] = words[-MAX_SENTENCE:]
        elif token.type == "tr_close":
            if opener == "th_open":
                columns = tuple(cells)
            yield _Passage(line, " | ".join(cells), columns=columns)
            cells = []
        elif token.type == "html_block" or (
            token.type in ("fence", "code_block") and token.info.strip() in _PLAIN_BLOCKS
        ):
            content = _without_tags(token.content) if token.type == "html_block" else token.content
            for at, row in enumerate(content.split("\n"), line + 1 if token.type == "fence" else line):
                yield _Passage(at, row)
        opener = token.type if token.nesting == 1 else opener


def _without_tags(html: str) -> str:
    return re.sub(r"<[^<>]*>", lambda tag: " " + "\n" * tag[0].count("\n"), html)


def _plain(inline: Token) -> str:
    """The words without their emphasis. A line that starts in bold is a statement of its own."""
    pieces: list[str] = []
    targets: list[str] = []
    for token in inline.children or []:
        if token.type == "strong_open" and pieces[-1:] == ["\n"]:
            pieces[-1] = _HARD_BREAK
        elif token.type in ("softbreak", "hardbreak"):
            pieces.append("\n" if token.type == "softbreak" else _HARD_BREAK)
        elif token.type == "link_open":
            targets.append(str(token.attrs["href"]))
        elif token.type == "link_close" and not re.match(r"#|\w+:", target := targets.pop()):
            pieces.append("" if target in "".join(pieces[-1:]) else f" (`{target}`)")
        elif token.type in ("text", "code_inline") and token.content:
            pieces.append(f"`{token.content}`" if token.type == "code_inline" else token.content)
    return "".join(pieces)


def _sentences(passage: _Passage) -> Iterator[_Passage]:
    """Each keeps its line breaks, and has the sentences before it in its context."""
    text = passage.text if passage.columns else _SENTENCE_END.sub("\0\\g<0>", passage.text)
    line, before = passage.line, passage.context
    for whole in text.replace(_HARD_BREAK, "\0\n").split("\0"):
        for piece in re.findall(rf"(?s).{{1,{MAX_SENTENCE}}}(?!\S)|.{{1,{MAX_SENTENCE}}}", whole):
            indent = len(piece) - len(piece.lstrip())
            yield replace(
                passage, line=line + piece.count("\n", 0, indent), text=piece.strip(), context=before
            )
            line, before = line + piece.count("\n"), (piece, *before[:8])


def _masked(sentence: str) -> str:
    """At the same length, with underscores over what is no quantity. Code is none, unless it is only one."""
    prose = _CODE.sub(
        lambda code: code[0] if _BARE_QUANTITY.fullmatch(code[1]) else "_" * len(code[0]), sentence
    )
    return _NOT_A_QUANTITY.sub(lambda match: "_" * len(match[0]), prose)


def _mentions(passage: _Passage) -> Iterator[Mention]:
    sentence = passage.text.replace("\n", " ")
    masked = _masked(sentence)
    for match in _NUMBER.finditer(masked):
        claimed, plural = match["claimed"], _NOUN.match(masked, match.end())
        unit = re.search(r"[^\W\d]+$", re.sub(OPEN_END, "", claimed))
        column = passage.columns[sentence.count(" | ", 0, match.start()) :][:1]
        if column and column[0].casefold() in ("#", "no", "no.", "id"):
            continue
        label = _LABEL.search(sentence[max(match.start() - 60, 0) : match.start()]) or _LABEL.search(
            f"{''.join(column)}:"
        )
        noun = unit[0] if unit else plural[1] if plural else label[1] if label else ""
        if plural and not unit and plural[0] == f" {noun}" and "%" not in claimed:
            claimed += f" {noun}"
        try:
            read_claimed(claimed, decimal=".")
        except ValueError:
            continue
        line = passage.line + passage.text.count("\n", 0, match.start())
        yield Mention(line, claimed, sentence, match.start(), noun.casefold(), passage.context)


def decimal_mark(mentions: Sequence[Mention]) -> str | None:
    """The mark that the report's own numbers prove, as 0.5 and 12.25 do and 1.234 does not."""
    marks = {mark for each in mentions for mark in re.findall(r"\d([.,])\d\d?(?!\d|[.,]\d)", each.claimed)}
    return marks.pop() if len(marks) == 1 else None


def words(text: str) -> set[str]:
    """For comparing a sentence with a name or with another sentence."""
    return set(re.findall(r"[^\W_]+", text.casefold()))
