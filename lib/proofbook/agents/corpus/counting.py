"""In how many documents a code occurs, and what a token is."""

import re
import string
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

import pandas as pd
from ahocorasick_rs import AhoCorasick, Implementation

from proofbook.agents.corpus.bundle import composed

# A letter or a digit, except in Thai, Chinese, Japanese and Korean, which set a code against the next word.
_ALNUM = r"[^\W_\u0e00-\u0e7f\u2e80-\u9fff\uac00-\ud7af]"
_ASCII_ALNUM = frozenset(string.ascii_letters + string.digits)
_TOKEN = re.compile(rf"{_ALNUM}+(?:[._-]{_ALNUM}+)*")
_SHAPE = re.compile(r"[\d_]")

# Characters searched at once. All their matches are held together, and `000` matches at every zero of a hex dump.
_PIECE = 50_000
# A DFA searches twice as fast, but takes up to a kilobyte for each character of the codes.
_DFA_CHARACTERS = 100_000


def count_documents(texts: Iterable[str], codes: Sequence[str]) -> pd.DataFrame:
    """For each code, how many texts hold it as a `token` and as a `substring`, in one pass over them.

    Matches must overlap: otherwise `12.1` would use up the text in which `12.15` is to be found.
    """
    patterns = list(map(composed, codes))
    lengths = list(map(len, patterns))
    automaton = AhoCorasick(
        patterns, implementation=Implementation.DFA if sum(lengths) <= _DFA_CHARACTERS else None
    )
    overlap = max(lengths, default=0)
    edges = [_edges("".join(mark for mark in "-/:" if mark in code)) for code in patterns]
    counts: dict[str, Counter[int]] = {"token": Counter(), "substring": Counter()}
    for text in map(composed, texts):
        whole, inside = set(), set()
        for at in range(0, len(text), _PIECE):
            piece = text[at : at + _PIECE + overlap]
            for index, start, end in automaton.find_matches_as_indexes(piece, overlapping=True):
                if index not in whole:
                    inside.add(index)
                    # Most matches run on into a word or a number, which shows without a regular expression.
                    if piece[end : end + 1] not in _ASCII_ALNUM:
                        opens, closes = edges[index]
                        if opens.match(text, at + start) and closes.match(text, at + end):
                            whole.add(index)
        counts["token"].update(whole)
        counts["substring"].update(inside)
    columns = {match: [found[index] for index in range(len(codes))] for match, found in counts.items()}
    return pd.DataFrame(columns, index=pd.Index(codes, name="code", dtype=object), dtype=int)


@cache
def _edges(own_marks: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """What may not stand before and after a code.

    A point or an underscore continues any token. A mark that the code itself uses continues it
    into a number: `CC-10` is not in `CC-10-2`, but is in `CC-10-compliant`.
    """
    before, after = rf"(?<!{_ALNUM})(?<!{_ALNUM}[._])", rf"(?![._]?{_ALNUM})"
    if own_marks:
        before, after = rf"{before}(?<!\d[{own_marks}])", rf"{after}(?![{own_marks}]\d)"
    return re.compile(before), re.compile(after)


def is_shaped(code: str) -> bool:
    """Whether a code looks like an identifier, by holding a digit or an underscore, and not like a word."""
    return bool(_SHAPE.search(code))


def shaped_tokens(texts: Iterable[str], min_length: int) -> set[str]:
    """The distinct identifier-shaped tokens that the texts offer to cite."""
    words: set[str] = set()
    for text in texts:
        words.update(text.split())
    tokens = _TOKEN.findall(composed(" ".join(filter(is_shaped, words))))
    return {token for token in tokens if len(token) >= min_length and is_shaped(token)}
