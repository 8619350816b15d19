"""Keeps users' text as text: in a spreadsheet's cells, and in Markdown."""

import re

# A cell that already starts with a quote before such a sign gets one more, so the step can be undone.
_FORMULA = re.compile(r"'*[\s]*[=+\-@]|'*[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
_MARKUP = re.compile(r"[\\`*\[\]<>|&$~#!@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)")


def csv_text(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def from_csv_text(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def markdown_text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
