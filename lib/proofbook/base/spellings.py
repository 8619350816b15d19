"""Numbers, dates and clock times as people type them.

A `ValueError` gives the cause and the fix but never the value, which may be private.
The caller adds the place.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from typing import Literal

DateOrder = Literal["day first", "month first"]

_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?", re.IGNORECASE)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([., '’_])(\d{2,3}\1)*\d{3}")
_YEAR_FIRST = re.compile(r"(\d{4})(?:\.0|[-/.](\d\d?)(?:[-/.](\d\d?))?)?")
_YEAR_LAST = re.compile(r"(?:(\d\d?)[-/.] ?)?(\d\d?)[-/.] ?(\d{4})")
_MIDNIGHT = re.compile(r"[ T](0?0:00(:00(\.0+)?)?Z?|12:00(:00)? AM)$", re.IGNORECASE)
_CLOCK = re.compile(r"(\d\d?)[:.h](\d\d)(?::(\d\d))? ?(?:([ap])\.?m\.?)?", re.IGNORECASE)
_NAMED_MONTHS = [form.format(month) for month in ("%b", "%B") for form in ("%d {} %Y", "{} %d %Y", "{} %Y")]
_PROOFS_OF_ORDER = 3


def parse_number(text: str, *, count: bool = False, decimal: str | None = None) -> Decimal:
    """A number with a decimal point or comma and any grouping, at the precision written.

    `1.234` and `1,234` could each be two numbers. They are thousands for a `count`, follow the
    `decimal` mark when one is given, and are refused otherwise.
    """
    digits = " ".join(text.replace("−", "-").split())
    if _GROUPED.fullmatch(digits):
        marks = re.findall(r"[.,]", digits)
        if len(marks) == 1 and not count and decimal is None:
            raise ValueError("could hold a decimal mark or a thousands separator")
        if len(marks) != 1 or marks[0] != decimal:
            return Decimal(re.sub(r"[^\d+-]", "", digits))
    parts = re.fullmatch(r"(.+)([.,])(\d+)", digits)
    if parts and (whole := _GROUPED.fullmatch(parts[1])) and parts[2] != whole[1]:
        digits = f"{parts[1].replace(whole[1], '')}.{parts[3]}"
    if not _PLAIN.fullmatch(digits := digits.replace(",", ".")):
        raise ValueError("is not a number")
    number = Decimal(digits)
    if count and number != number.to_integral_value():
        raise ValueError("is not a whole number")
    return number


def parse_measurement(text: str) -> float:
    """A number too small to be written with a thousands separator, so that a comma is a decimal mark."""
    return float(parse_number(text.replace(",", "."), decimal="."))


def date_order(texts: Iterable[str]) -> DateOrder | None:
    """The order that a spreadsheet gave a whole file, when several dates prove it and none objects."""
    year_last = {text for text in texts if not text[:3].isdecimal()}
    pairs = [(int(m[1]), int(m[2])) for m in map(_YEAR_LAST.match, year_last) if m and m[1]]
    day_first, month_first = sum(first > 12 for first, _ in pairs), sum(second > 12 for _, second in pairs)
    if min(day_first, month_first) or max(day_first, month_first) < _PROOFS_OF_ORDER:
        return None
    return "day first" if day_first else "month first"


def parse_date(text: str, order: DateOrder | None = None, julian: bool = False) -> str:
    """ISO text to the precision written: `1992`, `1992-10` or `1992-10-03`.

    A whole date in the `julian` calendar comes back in the Gregorian.
    """
    if not julian and text[4::3] == "--" and len(text) == 10:
        try:
            date.fromisoformat(text)
            return text  # Most are so, and a cohort has hundreds of thousands.
        except ValueError:
            pass
    year, month, day = _date_parts(_MIDNIGHT.sub("", text.strip()), order)
    try:
        if julian and month is not None and day is not None:
            return _from_julian(year, month, day).isoformat()
        whole = date(year, 1 if month is None else month, 1 if day is None else day)
    except ValueError:
        raise ValueError("is not a date in the calendar") from None
    return whole.isoformat()[: 4 if month is None else 7 if day is None else 10]


def _from_julian(year: int, month: int, day: int) -> date:
    """Every fourth Julian year is a leap year, and its first day was 30 December of 1 BC in the Gregorian."""
    day_of_year = date(2000 if year % 4 == 0 else 2001, month, day).timetuple().tm_yday
    return date.fromordinal((year - 1) * 365 + (year - 1) // 4 + day_of_year - 2)


def _date_parts(text: str, order: DateOrder | None) -> tuple[int, int | None, int | None]:
    if match := _YEAR_FIRST.fullmatch(text):
        return int(match[1]), int(match[2]) if match[2] else None, int(match[3]) if match[3] else None
    if match := _YEAR_LAST.fullmatch(text):
        year, second = int(match[3]), int(match[2])
        if match[1] is None:
            return year, second, None
        first = int(match[1])
        if first != second and max(first, second) <= 12 and order is None:
            raise ValueError("could be day-first or month-first; write it as YYYY-MM-DD")
        day_first = first > 12 or (second <= 12 and order == "day first")
        return (year, second, first) if day_first else (year, first, second)
    words = " ".join(re.sub(r"[-/.,]|(?<=\d)(st|nd|rd|th)\b", " ", text).split())
    for form in _NAMED_MONTHS:
        with suppress(ValueError):
            named = datetime.strptime(words, form)
            return named.year, named.month, named.day if "%d" in form else None
    raise ValueError("is not a date with a four-digit year; write it as YYYY-MM-DD")


def parse_clock(text: str) -> time:
    """A time of day such as `19:24`, `19:24:00` or `7:24 PM`."""
    if match := _CLOCK.fullmatch(" ".join(text.split())):
        hour, half = int(match[1]), (match[4] or "").lower()
        if half and 1 <= hour <= 12:
            hour = hour % 12 + (12 if half == "p" else 0)
        elif half:
            hour = 24
        with suppress(ValueError):
            return time(hour, int(match[2]), int(match[3] or 0))
    raise ValueError("is not a time of day; write it as HH:MM")
