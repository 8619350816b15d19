"""Checkpoints: the numbered stages of a team's work, labelled like `S153`."""

import re

_IN_NAME = re.compile(r"(?<![^\W_])S(\d{1,9})(?!\d)", re.IGNORECASE)
_IN_PROSE = re.compile(r"(?<![^\W_])S(\d{1,9})(?![^\W_])")
_LABEL = re.compile(r"([^\W\d]*)[ #-]?(\d{1,9})")


def in_name(name: str) -> int | None:
    """The checkpoint in a folder's name, such as `2026-03-02-s153-review`."""
    match = _IN_NAME.search(name)
    return int(match[1]) if match else None


def latest_in(text: str) -> int | None:
    return max(map(int, _IN_PROSE.findall(text)), default=None)


def numbers(labels: list[str]) -> list[int] | None:
    """The number of each label, when all are one and the same word followed by a number."""
    matches = [match for label in labels if (match := _LABEL.fullmatch(label.strip()))]
    if len(matches) < len(labels) or len({match[1].casefold() for match in matches}) > 1:
        return None
    return [int(match[2]) for match in matches]
