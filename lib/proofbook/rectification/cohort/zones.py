"""From the clock on the wall at a birth to its offset from UTC."""

import re
from datetime import datetime, timedelta
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from proofbook.base.errors import nearest

MAX_OFFSET_HOURS = 16
_SECONDS_PER_DEGREE = 240
_DAY = 86_400
_OFFSET = re.compile(r"(?:utc|gmt)?([+-]?)(?:(\d\d?):?(\d\d)(?::(\d\d))?|(\d\d?(?:\.\d+)?))")


def utc_offset_seconds(local: datetime, zone: str, longitude: float) -> int:
    """`zone` is an IANA name, an offset or `LMT`. A `ValueError` gives the cause and never the time."""
    name = zone.strip().lstrip("'").casefold().replace("−", "-")
    mean_time = round(longitude * _SECONDS_PER_DEGREE)
    if name == "lmt":
        return mean_time
    if (fixed := _fixed_offset(name)) is not None:
        return fixed
    first, second = (local.replace(tzinfo=_zone(name), fold=fold) for fold in (0, 1))
    before, after = (round((each.utcoffset() or timedelta()).total_seconds()) for each in (first, second))
    if before > after:
        raise ValueError(
            f"the birth time happens twice in {zone}, as the clocks went back; "
            f"set timezone to {_written(before)} for the first or {_written(after)} for the second"
        )
    if before < after:
        raise ValueError(
            f"the birth time never happened in {zone}, as the clocks went forward; check the record"
        )
    if first.tzname() == "LMT":
        # The zone's figure is that of its city. It still tells on which side of the date line the calendar was.
        return mean_time + round((before - mean_time) / _DAY) * _DAY
    return before


def hours_as_seconds(hours: float) -> int:
    if not abs(hours) <= MAX_OFFSET_HOURS:
        raise ValueError(f"timezone is more than {MAX_OFFSET_HOURS} hours from UTC")
    return round(hours * 3600)


@cache
def _fixed_offset(name: str) -> int | None:
    match = _OFFSET.fullmatch("0" if name == "z" else name.replace(" ", "").replace(",", "."))
    if not match:
        return None
    sign, hours, minutes, seconds, decimal = match.groups()
    if decimal and decimal.partition(".")[2].rstrip("0") in ("3", "45"):
        raise ValueError("timezone could be decimal hours or hours and minutes; write it as +HH:MM")
    if max(int(minutes or 0), int(seconds or 0)) > 59:
        raise ValueError("timezone has more than 59 minutes or seconds; write it as +HH:MM")
    size = float(decimal) if decimal else int(hours) + int(minutes) / 60 + int(seconds or 0) / 3600
    return hours_as_seconds(-size if sign == "-" else size)


@cache
def _zone_names() -> dict[str, str]:
    return {name.casefold(): name for name in files("tzdata").joinpath("zones").read_text("utf-8").split()}


@cache
def _zone(name: str) -> ZoneInfo:
    """From the tzdata package, whose version is stamped, rather than from the system's copy."""
    known = _zone_names().get(name.replace(" ", "_"))
    if known is None:
        close = nearest(name, _zone_names().values())
        advice = f"did you mean {close}?" if close else "use an IANA name, an offset such as +05:30, or LMT"
        raise ValueError(f"timezone is not known; {advice}")
    with files("tzdata").joinpath("zoneinfo", *known.split("/")).open("rb") as file:
        return ZoneInfo.from_file(file, known)


def _written(seconds: int) -> str:
    minutes, rest = divmod(abs(seconds), 60)
    return f"{'-' if seconds < 0 else '+'}{minutes // 60:02}:{minutes % 60:02}" + f":{rest:02}" * bool(rest)
