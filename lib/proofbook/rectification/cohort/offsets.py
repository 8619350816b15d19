"""From the clock on the wall at a birth to its offset from UTC.

A `ValueError` gives the cause and the fix, and never the time or the place.
"""

import re
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

from proofbook.base.errors import nearest
from proofbook.base.phrases import listed
from proofbook.rectification.cohort import zones

MAX_OFFSET_HOURS = 16
MAX_HOURS_FROM_SOLAR = 4.5
SECONDS_PER_DEGREE = 240

_DAY = 86_400
_OFFSET = re.compile(r"(?:utc|gmt)?([+-]?)(?:(\d\d?):?(\d\d)(?::(\d\d))?|(\d\d?(?:\.\d+)?))")
_UNIVERSAL = {"utc", "ut", "uct", "z", "gmt", "universal", "zulu"}
_SAVINGS = {
    **dict.fromkeys(["no", "n", "false", "standard"], 0),
    **dict.fromkeys(["yes", "y", "true", "dst"], 3600),
}


def utc_offset_seconds(
    local: datetime, zone: str | float, longitude: float, dst: str = "", backzone: bool = True
) -> int:
    """`zone` is an IANA name, `LMT`, a written offset or a number of hours.

    `dst` is added to an offset. A name has its own summer time, which `dst` must agree with.
    """
    saving = _saving_seconds(dst) if dst else None
    mean_time = round(longitude * SECONDS_PER_DEGREE)
    meaning = _meaning(zone) if isinstance(zone, str) else _hours_as_seconds(zone)
    if not isinstance(meaning, str):
        return (mean_time if meaning is None else meaning) + (saving or 0)
    clock = _clock(meaning, local, saving, backzone)
    if clock.is_mean_time:
        # The zone's figure is that of its city. It still tells on which side of the date line the calendar was.
        return mean_time + round((clock.offset_seconds - mean_time) / _DAY) * _DAY
    return clock.offset_seconds


def is_zone_name(zone: str | float) -> bool:
    return isinstance(zone, str) and isinstance(_meaning(zone), str)


def check_fits_place(offset: int, zone: str | float, latitude: float, longitude: float) -> None:
    """No civil clock has been far from the sun, so one that is comes from a slip in the record."""

    def fits(degrees_east: float) -> bool:
        apart = (offset - degrees_east * SECONDS_PER_DEGREE + _DAY / 2) % _DAY - _DAY / 2
        return abs(apart) <= MAX_HOURS_FROM_SOLAR * 3600

    if fits(longitude) or _folded(str(zone)).removeprefix("etc/") in _UNIVERSAL:
        return
    if offset == 0:
        cause = "if the time is universal time, set timezone to UTC"
    elif fits(-longitude) and "etc/gmt" in _folded(str(zone)):
        cause = "the sign of an Etc/GMT name is reversed, so write the offset as +HH:MM with east positive"
    elif fits(-longitude) and is_zone_name(zone):
        cause = "the sign of the longitude is probably reversed: east is positive"
    elif fits(-longitude):
        cause = "the sign of the offset or of the longitude is probably reversed: east is positive in both"
    elif fits(latitude) and abs(longitude) < 90:
        cause = "latitude and longitude may have changed places"
    else:
        cause = "check timezone and longitude"
    raise ValueError(
        f"the clock does not fit the place, being over {MAX_HOURS_FROM_SOLAR} hours from solar time; {cause}"
    )


def written(seconds: int) -> str:
    """An offset as +HH:MM, with its seconds if it has any."""
    minutes, rest = divmod(abs(seconds), 60)
    text = f"{'-' if seconds < 0 else '+'}{minutes // 60:02}:{minutes % 60:02}"
    return f"{text}:{rest:02}" if rest else text


def _clock(zone: str, local: datetime, saving: int | None, backzone: bool) -> zones.Clock:
    clocks = zones.clocks(zone, local, backzone)
    if not clocks:
        raise ValueError(
            f"the birth time never happened in {zone}, as the clocks went forward; check the record"
        )
    if saving is not None:
        clocks = [
            clock
            for fold, clock in enumerate(clocks)
            if zones.is_summer_time(zone, local, fold) == (saving > 0)
        ]
    if not clocks:
        raise ValueError(
            f"dst disagrees with the history of {zone}; leave it empty, or set timezone to the standard offset"
        )
    if len(clocks) > 1:
        first, second = (written(clock.offset_seconds) for clock in clocks)
        raise ValueError(
            f"the birth time happens twice in {zone}, as the clocks went back; "
            f"set timezone to {first} for the first or {second} for the second"
        )
    return clocks[0]


def _folded(zone: str) -> str:
    return zone.strip().lstrip("'").casefold().replace("−", "-")


@lru_cache(maxsize=4096)
def _meaning(zone: str) -> int | str | None:
    """A fixed offset in seconds, the name of a zone, or None for local mean time."""
    name = _folded(zone)
    if name == "lmt":
        return None
    if name in _UNIVERSAL:
        return 0
    if match := _OFFSET.fullmatch(name.replace(" ", "").replace(",", ".")):
        return _fixed_offset(match)
    if known := zones.zone_names().get(name.replace(" ", "_")):
        return known
    raise ValueError(_unknown(name))


@lru_cache(maxsize=4096)
def _unknown(name: str) -> str:
    if not name:
        return "timezone is empty"
    advice = "use an IANA name, an offset such as +05:30, or LMT"
    if len(meant := zones.zones_abbreviated(name) if len(name) <= 5 else []) > 1:
        return f"timezone is an ambiguous abbreviation, used in {listed(meant)}; {advice}"
    if meant:
        return f"timezone is an abbreviation; use a name such as {meant[0]}, or an offset such as +05:30"
    # A few letters are close to many short names, and none of them is a likely slip.
    close = nearest(name, zones.zone_names().values()) if len(name) > 5 else None
    return f"timezone is not known; {f'did you mean {close}?' if close else advice}"


def _fixed_offset(match: re.Match[str]) -> int:
    sign, hours, minutes, seconds, decimal = match.groups()
    if decimal and decimal.partition(".")[2].rstrip("0") in ("3", "45"):
        raise ValueError("timezone could be decimal hours or hours and minutes; write it as +HH:MM")
    if max(int(minutes or 0), int(seconds or 0)) > 59:
        raise ValueError("timezone has more than 59 minutes or seconds; write it as +HH:MM")
    size = float(decimal) if decimal else int(hours) + int(minutes) / 60 + int(seconds or 0) / 3600
    return _hours_as_seconds(-size if sign == "-" else size)


def _hours_as_seconds(hours: float) -> int:
    if not abs(hours) <= MAX_OFFSET_HOURS:
        raise ValueError(f"timezone is more than {MAX_OFFSET_HOURS} hours from UTC")
    return round(hours * 3600)


def _saving_seconds(dst: str) -> int:
    if (name := _folded(dst)) in _SAVINGS:
        return _SAVINGS[name]
    with suppress(ValueError):
        if (match := _OFFSET.fullmatch(name.replace(",", "."))) and 0 <= (
            found := _fixed_offset(match)
        ) <= 7200:
            return found
    raise ValueError("dst is not yes, no, or the hours that the clocks were put forward, from 0 to 2")
