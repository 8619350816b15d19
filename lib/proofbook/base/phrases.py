"""Pieces of the sentences that are built from results."""

import re
from collections.abc import Iterable


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """'1 case', '1,200 cases'."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def is_or_are(count: int) -> str:
    return "is" if count == 1 else "are"


def listed(items: Iterable[object], most: int = 5) -> str:
    """'a, b and c', or 'a, b and 7 more' past `most` items."""
    names = [str(item) for item in items]
    if len(names) > most:
        names[most:] = [f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def shortened(text: str, width: int) -> str:
    """One line of at most `width` characters."""
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1] + "…"


def folded(text: str) -> str:
    """For comparing phrases: letter case and line wrapping make no difference."""
    return " ".join(text.casefold().split())


def shown(value: object) -> str:
    """A recorded value as a reader wants it: grouped digits, and no more decimals than matter."""
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
        case list() | tuple():
            return ", ".join(map(shown, value))
        case dict():
            return "; ".join(f"{key}: {shown(each)}" for key, each in value.items())
    return str(value)


def setting_text(value: object) -> str:
    """As `shown`, but with every digit and bracket, or two settings could read alike."""
    match value:
        case None:
            return "none"
        case float():
            return str(value)
        case list():
            return f"[{', '.join(map(setting_text, value))}]"
        case dict():
            return "{" + ", ".join(f"{key}: {setting_text(each)}" for key, each in value.items()) + "}"
    return shown(value) or '""'


def uncoloured(text: str) -> str:
    """Without a terminal's codes for colour and movement."""
    return re.sub(r"\x1b\[[\d;?]*[A-Za-z]", "", text)


def printable(text: str) -> str:
    """Without the control characters by which someone else's text could drive a terminal or break an SVG."""
    return re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)
