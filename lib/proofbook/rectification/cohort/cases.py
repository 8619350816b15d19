"""One person: a recorded birth and dated events, checked field by field.

A complaint names the field and never its value, because errors are saved with a failed run.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import lru_cache
from typing import NamedTuple, TypeVar

from proofbook.base.files import field_name
from proofbook.base.spellings import DateOrder, parse_clock, parse_date, parse_measurement
from proofbook.rectification.cohort.events import DOMAINS, LAST_YEAR
from proofbook.rectification.cohort.zones import hours_as_seconds, utc_offset_seconds

MAX_EVENTS = 500

T = TypeVar("T")


class Birth(NamedTuple):
    local: datetime
    utc_offset_seconds: int
    latitude: float
    longitude: float


class Event(NamedTuple):
    date: str  # ISO, to its precision
    domain: str
    independent_source: str  # empty when there is none, or it is the birth's own


@dataclass(frozen=True)
class Case:
    id: str
    birth: Birth = field(repr=False)
    events: tuple[Event, ...] = field(repr=False)
    name: str = field(default="", repr=False)
    rating: str = ""
    source_type: str = ""


def read_birth(
    day: str, clock: str, zone: str | float, latitude: str, longitude: str, order: DateOrder | None = None
) -> Birth:
    """A `zone` that is a number is in hours."""
    born = _field("birth_date", day, lambda text: _date(text, order))
    if len(born) < 10:
        raise ValueError("birth_date has no day; write it as YYYY-MM-DD")
    local = datetime.combine(date.fromisoformat(born), _field("birth_time", clock, parse_clock))
    north = _field("latitude", latitude, lambda text: _degrees(text, "NS", 90))
    east = _field("longitude", longitude, lambda text: _degrees(text, "EW", 180))
    if zone == "":
        raise ValueError("timezone is empty")
    offset = utc_offset_seconds(local, zone, east) if isinstance(zone, str) else hours_as_seconds(zone)
    return Birth(local, offset, north, east)


def read_event(
    day: str, domain: str, source: str, birth: Birth | None, order: DateOrder | None = None
) -> Event:
    name = _field("event_domain", domain, _domain)
    happened = _field("event_date", day, lambda text: _date(text, order))
    if birth and happened < birth.local.date().isoformat()[: len(happened)]:
        raise ValueError("event_date is before the birth")
    return Event(happened, name, source)


def _field(name: str, text: str, parse: Callable[[str], T]) -> T:
    if not text:
        raise ValueError(f"{name} is empty")
    try:
        return parse(text)
    except ValueError as error:
        raise ValueError(f"{name} {error}") from None


def _date(text: str, order: DateOrder | None) -> str:
    day = parse_date(text, order)
    if not 1000 <= int(day[:4]) <= LAST_YEAR:
        raise ValueError(f"is outside the years 1000 to {LAST_YEAR}")
    return day


@lru_cache(maxsize=100)
def _domain(text: str) -> str:
    if field_name(text) not in DOMAINS:
        raise ValueError(f"is not one of {', '.join(DOMAINS)}")
    return field_name(text)


def _degrees(text: str, hemispheres: str, limit: int) -> float:
    lettered = re.fullmatch(rf"([\d.,]+) ?°? ?([{hemispheres}])", text.upper())
    value = parse_measurement(lettered[1] if lettered else text.removesuffix("°"))
    if abs(value) > limit or abs(value) == limit == 90:
        raise ValueError(f"is not between -{limit} and {limit} degrees")
    return -value if lettered and lettered[2] == hemispheres[1] else value
