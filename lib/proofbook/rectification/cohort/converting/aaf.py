"""Reads the Astrological Exchange Format (AAF), which astro.com and many programs export.

#A93:last name,first name,sex or "e" for an event,day.month.year,time,place,country
#B93:Julian day,latitude,longitude,standard offset,kind of time
"""

import re
from collections.abc import Iterator
from pathlib import Path

from proofbook.base.errors import InputError
from proofbook.base.files import read_text
from proofbook.rectification.cohort.cases import WrittenBirth
from proofbook.rectification.cohort.converting.charts import (
    NO_TIME,
    NOT_A_PERSON,
    Chart,
    Unusable,
    offset_by_julian_day,
)
from proofbook.rectification.cohort.coordinates import parse_degrees, sexagesimal
from proofbook.rectification.cohort.offsets import SECONDS_PER_DEGREE

MAX_BYTES = 50_000_000

_DATE = re.compile(r"(\d\d?)\.(\d\d?)\.(\d{1,4})([gj]?)")
_OFFSET = re.compile(r"(\d\d?)h?([ew]?)(\d\d?)?(?::(\d\d?(?:\.\d+)?))?([ew]?)")
# Standard, summer, war, double summer, half-hour summer, another meridian's and local mean time.
_HOURS_FORWARD = {"0": 0, "1": 1, "w": 1, "2": 2, "d": 2, "h": 0.5, "m": 0, "l": 0}


def read(path: Path) -> Iterator[Chart | Unusable]:
    records: list[tuple[int, list[list[str]]]] = []
    for number, line in enumerate(read_text(path, MAX_BYTES).splitlines(), 1):
        tag, _, rest = line.strip().partition(":")
        if tag.upper() == "#A93":
            records.append((number, []))
        if records and tag.upper() in ("#A93", "#B93"):
            records[-1][1].append([cell.strip() for cell in rest.split(",")])
    if not records:
        raise InputError(
            f"{path}: has no #A93: line, so it is not AAF; the other formats end in .xml or .jhd"
        )
    for number, lines in records:
        try:
            # A later #B93 belongs to another chart of the same person, such as an alternative time.
            if len(lines) < 2 or min(map(len, lines[:2])) < 5:
                raise ValueError("its #A93 or #B93 line is missing or cut short")
            yield _chart(f"line {number}", *lines[:2])
        except ValueError as error:
            yield Unusable(f"line {number}", str(error))


def _chart(place: str, civil: list[str], exact: list[str]) -> Chart:
    last, first, kind, day, clock = civil[:5]
    julian_day, latitude, longitude, zone, time_kind = exact[:5]
    if kind.lower() == "e":
        raise ValueError(NOT_A_PERSON)
    if clock in ("", "*"):
        raise ValueError(NO_TIME)
    if not (date := _DATE.fullmatch(day.lower())):
        raise ValueError("its date is not written as day.month.year")
    year, month, day_of_month = (int(date[group]) for group in (3, 2, 1))
    usual = "j" if (year, month, day_of_month) < (1582, 10, 15) else "g"
    clock = re.sub(r"(:\d\d:\d\d)\.\d+$", r"\1", clock)
    birth = WrittenBirth(
        f"{year:04}-{month}-{day_of_month}", clock, "", latitude, longitude, date[4] or usual
    )
    name = " ".join(part for part in (first, last) if part not in ("", "*"))
    stated = _stated_offset(zone.lower(), time_kind.lower(), longitude)
    doubt = ""
    if julian_day not in ("", "*"):
        for calendar in date[4] or (usual, "j"):
            dated = birth._replace(calendar=calendar)
            if (offset := offset_by_julian_day(dated, julian_day, stated)) is not None:
                if stated is not None and abs(offset - stated) >= 60:
                    doubt = "its Julian day was followed, where its time zone gives another instant"
                return Chart(place, dated._replace(timezone=offset / 3600), name, doubt=doubt)
        doubt = "its date, time and zone were followed, where its Julian day is of another date"
    if stated is None:
        raise ValueError("it has no time zone that can be read, and no Julian day that fits")
    return Chart(place, birth._replace(timezone=stated / 3600), name, doubt=doubt)


def _stated_offset(zone: str, time_kind: str, longitude: str) -> float | None:
    seconds = None
    if (match := _OFFSET.fullmatch(zone)) and time_kind in _HOURS_FORWARD:
        hours, side = sexagesimal(match[1], match[3], match[4]), match[2] + match[5]
        if side in ("e", "w") or not hours:
            seconds = ((-hours if side == "w" else hours) + _HOURS_FORWARD[time_kind]) * 3600
    if time_kind != "l":
        return seconds
    try:
        mean_time = parse_degrees(longitude, "EW") * SECONDS_PER_DEGREE
    except ValueError as error:
        raise ValueError(f"longitude {error}") from None
    # Programs cut a mean time's offset to whole minutes, or leave it out.
    return seconds if seconds and abs(seconds - mean_time) >= 60 else mean_time
