"""Reads Astro-Databank's XML export, an entry at a time, since a whole one is hundreds of megabytes."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from sys import intern
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

import defusedxml.ElementTree

from proofbook.base.errors import InputError
from proofbook.rectification.cohort.cases import WrittenBirth
from proofbook.rectification.cohort.converting.charts import (
    NO_TIME,
    NOT_A_PERSON,
    Chart,
    CodedEvent,
    Unusable,
    offset_by_julian_day,
)
from proofbook.rectification.cohort.coordinates import sexagesimal
from proofbook.rectification.cohort.offsets import SECONDS_PER_DEGREE

SOURCE = "Astro-Databank"
MAX_BYTES = 2_000_000_000
MAX_ENTRY_BYTES = 2_000_000
MAX_ENTRIES = 300_000

_CHUNK_BYTES = 65_536
_CALENDARS = {"g": "gregorian", "j": "julian"}
# h5w30 is in hours, with any summer time included, and m9e59 is the meridian of a mean time.
_MERIDIAN = re.compile(r"([hm])(\d{1,3})([ew])(\d\d?)?(\d\d)?")
_PAST_THE_DATE_LINE = re.compile(r"(18\d)([ew])(\d\d?)?(\d\d)?")


def read(path: Path) -> list[Chart | Unusable]:
    found: list[tuple[str, Chart | Unusable]] = []
    withdrawn: set[str] = set()
    for element in _entries(path):
        if element.tag == "deleted_records":
            withdrawn.update(re.findall(r"\d+", " ".join(element.itertext())))
            continue
        if len(found) == MAX_ENTRIES:
            raise InputError(f"{path}: over the limit of {MAX_ENTRIES:,} entries; split the file")
        place = f"entry {len(found) + 1}"
        try:
            found.append((element.get("adb_id", ""), _chart(element, place)))
        except ValueError as error:
            found.append(("", Unusable(place, str(error))))
    if not found:
        raise InputError(f"{path}: holds no <adb_entry>, so it is not an export of Astro-Databank")
    return [
        Unusable(chart.place, "the export lists it as deleted") if number in withdrawn else chart
        for number, chart in found
    ]


def is_own_death(code: str) -> bool:
    return code.casefold().startswith(("death by", "death,"))


def _entries(path: Path) -> Iterator[Element]:
    if (size := path.stat().st_size) > MAX_BYTES:
        raise InputError(f"{path}: {size:,} bytes is over the limit of {MAX_BYTES:,}; split the file")
    parser: XMLPullParser[Element] = XMLPullParser()
    unfinished = 0
    try:
        with path.open("rb") as file:
            # Entities can be declared only above the root, so the safe but slow parser need read no further.
            next(defusedxml.ElementTree.iterparse(io.BytesIO(file.read(MAX_ENTRY_BYTES)), ["start"]))
            file.seek(0)
            while chunk := file.read(_CHUNK_BYTES):
                if (unfinished := unfinished + len(chunk)) > MAX_ENTRY_BYTES:
                    raise InputError(
                        f"{path}: no <adb_entry> ends within the limit of {MAX_ENTRY_BYTES:,} bytes"
                    )
                parser.feed(chunk)
                for *_, element in parser.read_events():
                    if isinstance(element, Element) and element.tag in ("adb_entry", "deleted_records"):
                        yield element
                        element.clear()
                        unfinished = 0
        parser.close()
    except defusedxml.DefusedXmlException:
        raise InputError(f"{path}: declares XML entities, which are refused; an export has none") from None
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path}: not valid XML ({error}); use the export as it was downloaded") from None


def _chart(entry: Element, place: str) -> Chart:
    public = _child(entry, "public_data")
    data = _child(public, "bdata")
    day, clock, where = (_child(data, tag) for tag in ("sbdate", "sbtime", "place"))
    rating = _text(_child(public, "roddenrating")).upper()
    if (
        _child(public, "gender").get("csex") == "e"
        or _child(public, "datatype").get("sdatatype") == "Mundane"
    ):
        raise ValueError(NOT_A_PERSON)
    if clock.get("time_unknown", "no") != "no" or "unknown" in _text(clock).lower() or rating in ("X", "XX"):
        raise ValueError(NO_TIME)
    birth = WrittenBirth(
        _date(day),
        _text(clock),
        "",
        where.get("slati", ""),
        _longitude(where.get("slong", "")),
        _calendar(day),
    )
    offset, doubt = _stated_offset(clock.get("stmerid", "")), ""
    if julian_day := clock.get("jd_ut"):
        stated, offset = offset, offset_by_julian_day(birth, julian_day, offset)
        if offset is None:
            raise ValueError("its Julian day is not that of its date and time")
        if stated is not None and abs(offset - stated) >= 60:
            doubt = "its Julian day was followed, where its time zone gives another instant"
    if offset is None and clock.get("ctimetype") != "l":
        raise ValueError("it has no time zone that can be read, and no Julian day")
    dates = ((event, next(event.iter("sbdate"), _ABSENT)) for event in entry.iter("event"))
    return Chart(
        place,
        birth._replace(timezone="LMT" if offset is None else offset / 3600),
        _text(_child(public, "sflname")) or _text(_child(public, "name")),
        rating,
        SOURCE,
        [CodedEvent(intern(event.get("sevcode", "")), _date(on), _calendar(on)) for event, on in dates],
        doubt,
    )


_ABSENT = Element("absent")


def _child(element: Element, tag: str) -> Element:
    return _ABSENT if (found := element.find(tag)) is None else found


def _text(element: Element) -> str:
    return (element.text or "").strip()


def _date(element: Element) -> str:
    """A month or day that is not known is written as 0."""
    parts = [element.get(name, "") for name in ("iyear", "imonth", "iday")]
    year, *rest = parts if parts[0] else _text(element).split("/")
    while rest and not rest[-1].strip("0"):
        rest.pop()
    return "-".join([year.zfill(4), *(part.zfill(2) for part in rest)]) if year.strip("0") else ""


def _calendar(element: Element) -> str:
    letter = element.get("ccalendar", "")
    return _CALENDARS.get(letter, letter)


def _longitude(text: str) -> str:
    """The western Aleutians are written as more than 180 degrees west."""
    match = _PAST_THE_DATE_LINE.fullmatch(text)
    if not match:
        return text
    rest = 360 - sexagesimal(match[1], match[3], match[4])
    return f"{rest if match[2] == 'w' else -rest:.6f}"


def _stated_offset(meridian: str) -> float | None:
    if not (match := _MERIDIAN.fullmatch(meridian)):
        return None
    seconds = sexagesimal(match[2], match[4], match[5]) * (3600 if match[1] == "h" else SECONDS_PER_DEGREE)
    return seconds if match[3] == "e" else -seconds
