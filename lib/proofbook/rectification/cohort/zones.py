"""The history of the clocks in a named zone, the same on every platform.

It comes from the tzdata package, never from the system. That package gives some hundred zones a
neighbour's history before 1970, so theirs is taken from IANA's `backzone`: see data/README.md.
"""

import csv
from bisect import bisect
from collections import defaultdict
from datetime import datetime, timedelta
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

import tzdata

BACKZONE_VERSION = "2026f"
DATA_VERSION = f"IANA {tzdata.IANA_VERSION} with backzone {BACKZONE_VERSION}"

_DAY = timedelta(days=1)


class Clock(NamedTuple):
    offset_seconds: int
    is_mean_time: bool  # before the place kept a standard time


class _Period(NamedTuple):
    start: datetime
    end: datetime
    offset_seconds: int
    kind: str


def clocks(zone: str, local: datetime, backzone: bool = True) -> list[Clock]:
    """Each way in which the zone's clocks showed `local`: none if they skipped it, two if they went back."""
    if backzone and (periods := _periods(zone, local)) is not None:
        return [Clock(period.offset_seconds, period.kind == "mean") for period in periods]
    first, second = (
        Clock(round((moment.utcoffset() or timedelta()).total_seconds()), moment.tzname() == "LMT")
        for moment in (local.replace(tzinfo=_zone(zone), fold=fold) for fold in (0, 1))
    )
    if first.offset_seconds == second.offset_seconds:
        return [first]
    return [first, second] if first.offset_seconds > second.offset_seconds else []


def is_summer_time(zone: str, local: datetime, fold: int = 0) -> bool:
    """Of `clocks(zone, local)[fold]`."""
    if periods := _periods(zone, local):
        return periods[fold].kind == "summer"
    # Ireland and Morocco are on record as having their standard time in summer, and a negative saving.
    savings = (datetime(local.year, month, 15, tzinfo=_zone(zone)).dst() for month in range(1, 13))
    least = min(timedelta(), *(saving or timedelta() for saving in savings))
    return (local.replace(tzinfo=_zone(zone), fold=fold).dst() or timedelta()) > least


@cache
def zone_names() -> dict[str, str]:
    """By their names in lower case."""
    return {name.casefold(): name for name in files("tzdata").joinpath("zones").read_text("utf-8").split()}


@cache
def zones_abbreviated(letters: str) -> list[str]:
    """A well-known zone for each offset that an abbreviation such as IST has stood for."""
    table = files("tzdata").joinpath("zoneinfo", "zonenow.tab").read_text("utf-8")
    found: dict[timedelta | None, str] = {}
    for year in (2020, 1975, 1944):
        for name in (line.split("\t")[2] for line in table.splitlines() if not line.startswith("#")):
            for moment in (datetime(year, month, 15, tzinfo=_zone(name)) for month in (1, 7)):
                if moment.tzname() == letters.upper():
                    found.setdefault(moment.utcoffset(), name)
    return sorted(set(found.values()))


@cache
def _zone(name: str) -> ZoneInfo:
    with files("tzdata").joinpath("zoneinfo", *name.split("/")).open("rb") as file:
        return ZoneInfo.from_file(file, name)


def _periods(zone: str, local: datetime) -> list[_Period] | None:
    """Those of the zone's own history that hold `local`, or None where the package has that history."""
    if local.year >= 1970 or not (history := _backzone().get(zone)):
        return None
    first, last = (bisect(history, local + span, key=lambda each: each.start) for span in (-_DAY, _DAY))
    return [
        period
        for period in history[first - 1 : last]
        if period.start <= local - timedelta(seconds=period.offset_seconds) < period.end
    ]


@cache
def _backzone() -> dict[str, list[_Period]]:
    histories: dict[str, list[_Period]] = defaultdict(list)
    _, *rows = csv.reader((Path(__file__).parent / "data" / "backzone.csv").read_text("utf-8").splitlines())
    for zone, since, offset, kind in rows:
        start = datetime.fromisoformat(since) if since else datetime.min
        if history := histories[zone]:
            history[-1] = history[-1]._replace(end=start)
        history.append(_Period(start, datetime.max, int(offset), kind))
    return dict(histories)
