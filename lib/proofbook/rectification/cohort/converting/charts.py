"""What the reader of each format gives, and the Julian day that two of them check their clocks by."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from proofbook.rectification.cohort.cases import WrittenBirth, local_time
from proofbook.rectification.cohort.offsets import MAX_OFFSET_HOURS

NO_TIME = "the birth time is unknown"
NOT_A_PERSON = "it is the chart of an event, not of a person"

_J2000, _J2000_DAY = datetime(2000, 1, 1, 12), 2_451_545
_JULIAN_DAY_ERROR_SECONDS = 1.5  # It is often written to five decimals.


class CodedEvent(NamedTuple):
    code: str
    date: str
    calendar: str


class Chart(NamedTuple):
    place: str  # in its file
    birth: WrittenBirth
    name: str
    rating: str = ""
    source: str = ""
    events: Sequence[CodedEvent] = ()
    doubt: str = ""  # what its own record disagrees about


class Unusable(NamedTuple):
    place: str
    reason: str


def offset_by_julian_day(birth: WrittenBirth, julian_day: str, stated_seconds: float | None) -> int | None:
    """The offset from UTC at which the birth is that instant, or None if no offset makes it so."""
    local = local_time(birth)
    try:
        seconds = (local - _J2000) / timedelta(seconds=1) - (float(julian_day) - _J2000_DAY) * 86_400
    except ValueError:
        return None
    if not abs(seconds) <= MAX_OFFSET_HOURS * 3600:
        return None
    expected = round(seconds / 60) * 60 if stated_seconds is None else stated_seconds
    return round(expected if abs(seconds - expected) <= _JULIAN_DAY_ERROR_SECONDS else seconds)
