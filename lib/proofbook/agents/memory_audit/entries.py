"""Tells the entries of a log, which grow old, from standing text, which does not."""

import re
from itertools import pairwise

from proofbook.agents.memory_audit.loaded import MemoryFile
from proofbook.base.markdown import Span

# A few dated headings among rules say when those were decided, and make no log.
LEAST_ENTRIES = 3

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_STAMPS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?<!\d)(?P<year>20\d\d)[-/.年](?P<month>\d\d?)(?:[-/.月](?P<day>\d\d?))?(?!\d)",
        rf"\b{_MONTH} (?:(?P<day>\d\d?)(?:st|nd|rd|th)?,? )?(?P<year>20\d\d)\b",
        rf"\b(?P<day>\d\d?) {_MONTH},? (?P<year>20\d\d)\b",
        r"\b(?:(?-i:S)|(?:session|entry|sprint|wave|round|run|iteration|cycle|day|week|PR) ?#?)(?P<number>\d{1,9})\b",
    )
]
_RULE = re.compile(
    r"\b(?:rules?|prohibit\w*|polic(?:y|ies)|conventions?|must|never|always|do not|don't)\b", re.IGNORECASE
)


def log_entries(file: MemoryFile) -> dict[Span, tuple[int, ...]]:
    """The spans that are entries, each with its date or number, which is empty where it has none.

    An entry's heading has a date or a number such as `S153`, and names no rule. In an instruction file the
    heading must start with that. In a MEMORY.md that is one list, every item that states no rule is an entry.
    """
    is_memory = file.path.rpartition("/")[2] == "MEMORY.md"
    levels = {heading.line: heading.level for heading in file.document.headings}
    entries: dict[Span, tuple[int, ...]] = {}
    parent: tuple[int, ...] | None = None
    is_under_rules = False
    for span in file.document.spans:
        level, is_rule = levels.get(span.line), bool(_RULE.search(span.heading))
        stamp = _stamp(span.heading, anywhere=is_memory)
        if level == 2:
            parent, is_under_rules = stamp, is_rule
        elif stamp is None:
            stamp = () if level is None and is_memory else parent
        if stamp is not None and not is_rule and not is_under_rules:
            entries[span] = stamp
    return entries if is_memory or len(entries) >= LEAST_ENTRIES else {}


def is_newest_on_top(entries: dict[Span, tuple[int, ...]]) -> bool:
    """Whether more steps down the file go back in time than forward."""
    steps = [
        (one, other) for one, other in pairwise(filter(None, entries.values())) if len(one) == len(other)
    ]
    return sum(one > other for one, other in steps) > sum(one < other for one, other in steps)


def _stamp(heading: str, anywhere: bool) -> tuple[int, ...] | None:
    text = re.sub(r"^\W+", "", heading)
    for pattern in _STAMPS:
        if match := pattern.search(text) if anywhere else pattern.match(text):
            if "number" in match.groupdict():
                return (int(match["number"]),)
            month = match["month"].casefold()
            number = _MONTHS.index(month) + 1 if month in _MONTHS else int(month)
            return int(match["year"]), number, int(match["day"] or 0)
    return None
