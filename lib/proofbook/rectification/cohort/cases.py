"""One person: a recorded birth and dated events, checked field by field.

A complaint names the field and never its value, because errors are saved with a failed run.
"""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from proofbook.base.files import field_name
from proofbook.base.spellings import DateOrder, parse_clock, parse_date
from proofbook.rectification.cohort.coordinates import parse_degrees
from proofbook.rectification.cohort.events import DOMAINS, LAST_YEAR, PRECISIONS, TEXT_LENGTHS
from proofbook.rectification.cohort.offsets import check_fits_place, is_zone_name, utc_offset_seconds

MAX_CASES = 100_000
MAX_EVENTS = 500
GREGORIAN_REFORM = "1582-10-15"
LAST_JULIAN_YEAR = "1923"  # in Greece, the last country to change
PRECISION_USED = "the event_precision column is now used"

_IS_JULIAN = {
    **dict.fromkeys(["julian", "jul", "j", "old_style", "os"], True),
    **dict.fromkeys(["gregorian", "greg", "g", "new_style", "ns"], False),
}
_LENGTHS = dict(zip(PRECISIONS, TEXT_LENGTHS, strict=True))
_TOO_LATE = str(LAST_YEAR + 1)
_END_OF_DAY = re.compile(r"24[:.h]00(:00)?")
# What cohorts of format 1 could hold as a coordinate.
_DECIMAL_DEGREES = re.compile(r"[+−-]?[\d.,]+ ?°? ?[NSEWnsew]?")

T = TypeVar("T")


class Birth(NamedTuple):
    local: datetime  # in the Gregorian calendar
    utc_offset_seconds: int
    latitude: float
    longitude: float


class Event(NamedTuple):
    date: str  # ISO, to its precision
    domain: str
    independent_source: str  # empty when there is none, or it is the birth's own


@dataclass(frozen=True, slots=True)
class Case:
    id: str
    birth: Birth = field(repr=False)
    events: tuple[Event, ...] = field(repr=False)
    name: str = field(default="", repr=False)
    rating: str = ""
    source_type: str = ""


class Invalid(NamedTuple):
    case_id: str
    place: str
    reason: str


class WrittenBirth(NamedTuple):
    """A birth as its file has it. The fields are a cohort's columns."""

    birth_date: str
    birth_time: str
    timezone: str | float  # a number is in hours
    latitude: str
    longitude: str
    calendar: str = ""
    dst: str = ""


class WrittenEvent(NamedTuple):
    event_date: str
    event_domain: str
    event_precision: str = ""
    event_calendar: str = ""


@dataclass
class CaseReader:
    """Reads the births and events of one file. Its methods raise `ValueError` for what is invalid."""

    domains: Collection[str] | None = DOMAINS  # None allows any
    format_1_seal: bool = False
    order: DateOrder | None = None
    # Why the file's cases are not what they were when seals had format 1.
    moved: set[str] = field(default_factory=set)
    _known_domains: dict[str, str] = field(default_factory=dict)  # by spelling

    def birth(self, written: WrittenBirth) -> Birth:
        try:
            birth = self._birth(written)
        except ValueError:
            if not self.format_1_seal:
                raise
            # A sealed file cannot be corrected, so what was valid then is read as it was then.
            return self._birth(written._replace(calendar="", dst=""), backzone=False)
        self._note_moves(written, birth)
        return birth

    def event(self, written: WrittenEvent, source: str, birth: Birth | None, calendar: str = "") -> Event:
        """`calendar` is the birth's, which serves an event that states none."""
        if not (domain := self._known_domains.get(spelling := written.event_domain)):
            domain = self._known_domains[spelling] = _field("event_domain", spelling, self._domain)
        try:
            return Event(self._event_date(written, birth, calendar), domain, source)
        except ValueError:
            if not self.format_1_seal:
                raise
            return Event(self._event_date(WrittenEvent(*written[:2]), birth, ""), domain, source)

    def _birth(self, written: WrittenBirth, backzone: bool = True) -> Birth:
        local = local_time(written, self.order)
        self._note_calendar("birth_date", local.date().isoformat(), written.calendar)
        north = _field("latitude", written.latitude, parse_degrees, "NS")
        east = _field("longitude", written.longitude, parse_degrees, "EW")
        offset = utc_offset_seconds(local, written.timezone, east, written.dst, backzone)
        if not self.format_1_seal:
            check_fits_place(offset, written.timezone, north, east)
        return Birth(local, offset, north, east)

    def _event_date(self, written: WrittenEvent, birth: Birth | None, birth_calendar: str) -> str:
        text, _, precision, own_calendar = written
        length = _LENGTHS.get(precision.lower(), 11) if precision else 0
        # A month or a year is kept as written: the calendars are less than either apart.
        calendar = (own_calendar or birth_calendar) if length in (0, 10) else ""
        julian = bool(calendar) and _field(
            "event_calendar" if own_calendar else "calendar", calendar, _is_julian
        )
        day = _field("event_date", text, _date, self.order, julian)
        if length > len(day):
            raise ValueError("event_precision is not day, month or year, or is finer than the date")
        if 0 < length < len(day):
            day = day[:length]
            self.moved.add(PRECISION_USED)
        if len(day) == 10:
            self._note_calendar("event_date", day, calendar)
            if day[:4] > LAST_JULIAN_YEAR and julian and not own_calendar:
                raise ValueError(
                    f"event_date is after {LAST_JULIAN_YEAR} and the birth is Julian; state event_calendar"
                )
        if birth and int(day[:4]) <= birth.local.year and day < birth.local.isoformat()[: len(day)]:
            raise ValueError("event_date is before the birth")
        return day

    def _note_calendar(self, name: str, day: str, calendar: str) -> None:
        if not calendar and day < GREGORIAN_REFORM and not self.format_1_seal:
            raise ValueError(f"{name} is before the Gregorian reform; set calendar to julian or gregorian")
        if calendar and _is_julian(calendar):
            self.moved.add("dates in the Julian calendar are now converted")

    def _domain(self, text: str) -> str:
        name = field_name(text)
        if self.domains is not None and name not in self.domains:
            raise ValueError(f"is not one of {', '.join(self.domains)}; a scorer may declare others")
        if name not in DOMAINS:
            self.moved.add("events in a scorer's own domains are now read")
        return name

    def _note_moves(self, written: WrittenBirth, birth: Birth) -> None:
        zone, offset = written.timezone, birth.utc_offset_seconds
        plain = all(map(_DECIMAL_DEGREES.fullmatch, (written.latitude, written.longitude)))
        if not plain or _END_OF_DAY.fullmatch(written.birth_time):
            self.moved.add("spellings such as 12e01 and 24:00 are now read as astrologers mean them")
        if not written.dst and not is_zone_name(zone):
            return
        with suppress(ValueError):
            if utc_offset_seconds(birth.local, zone, birth.longitude, backzone=False) == offset:
                return
        with suppress(ValueError):
            if utc_offset_seconds(birth.local, zone, birth.longitude) == offset:
                self.moved.add("clocks before 1970 now follow each zone's own history")
                return
        self.moved.add("the dst column is now used")


def local_time(written: WrittenBirth, order: DateOrder | None = None) -> datetime:
    """What the clock on the wall showed, on its Gregorian date."""
    julian = bool(written.calendar) and _field("calendar", written.calendar, _is_julian)
    born = _field("birth_date", written.birth_date, _date, order, julian)
    if len(born) < 10:
        raise ValueError("birth_date has no day; write it as YYYY-MM-DD")
    if _END_OF_DAY.fullmatch(written.birth_time):
        return datetime.fromisoformat(born) + timedelta(days=1)
    return datetime.combine(date.fromisoformat(born), _field("birth_time", written.birth_time, _clock))


def _date(text: str, order: DateOrder | None, julian: bool) -> str:
    day = parse_date(text, order, julian)
    if not "1000" <= day < _TOO_LATE:
        raise ValueError(f"is outside the years 1000 to {LAST_YEAR}")
    return day


_clock = lru_cache(maxsize=2000)(parse_clock)


def _field(name: str, text: str, parse: Callable[..., T], *options: Any) -> T:
    if not text:
        raise ValueError(f"{name} is empty")
    try:
        return parse(text, *options)
    except ValueError as error:
        raise ValueError(f"{name} {error}") from None


@lru_cache(maxsize=100)
def _is_julian(calendar: str) -> bool:
    if calendar and (name := field_name(calendar.replace(".", ""))) not in _IS_JULIAN:
        raise ValueError("is not julian or gregorian")
    return bool(calendar) and _IS_JULIAN[name]
