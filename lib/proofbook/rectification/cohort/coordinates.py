"""Latitudes and longitudes, in decimal degrees or as astrologers write them."""

import re

from proofbook.base.spellings import parse_measurement

_NUMBER = r"\d+(?:[.,]\d+)?"
# 40n43, 40n43:30, 40n43'30 and 40n4330
_LETTER_INSIDE = re.compile(
    r"(\d{1,3})°? ?([NSEW]) ?(\d\d?(?:\.\d+)?)(?:[:'](\d\d?(?:\.\d+)?)|(?<=\d\d)(\d\d))?['\"]?"
)
# 40°43'30"N, N 40 43 30, -74:00 and 33.9S
_LETTER_OUTSIDE = re.compile(
    rf"([NSEW+-]?) ?({_NUMBER})(?:[°: ]+({_NUMBER})(?:[': ]+({_NUMBER}))?)?[°'\" ]*([NSEW]?)"
)
_MARKS = str.maketrans("º˚′’´″”−", "°°'''\"\"-")


def parse_degrees(text: str, hemispheres: str) -> float:
    """`hemispheres` is "NS" or "EW". The first of them is positive."""
    # A float is never handed the letter E: 12e01 is 12°01′ east.
    plain = text.replace(".", "", 1).removeprefix("-").isdecimal()
    value = float(text) if plain else _written(" ".join(text.upper().translate(_MARKS).split()), hemispheres)
    limit = 90 if hemispheres == "NS" else 180
    if abs(value) > limit or abs(value) == limit == 90:
        raise ValueError(f"is not between -{limit} and {limit} degrees")
    return value


def sexagesimal(whole: str, minutes: str | None, seconds: str | None) -> float:
    """Degrees or hours, from their parts."""
    given = [part for part in (whole, minutes, seconds) if part]
    parts = [float(part.replace(",", ".")) for part in given]
    if max(parts[1:], default=0) >= 60 or not all(map(str.isdecimal, given[:-1])):
        raise ValueError("has minutes or seconds of 60 or more, or a fraction before them")
    return sum(part / 60**place for place, part in enumerate(parts))


def _written(text: str, hemispheres: str) -> float:
    if match := _LETTER_INSIDE.fullmatch(text):
        side, size = match[2], sexagesimal(match[1], match[3], match[4] or match[5])
    elif match := _LETTER_OUTSIDE.fullmatch(text):
        side, size = match[1] + match[5], sexagesimal(match[2], match[3], match[4])
    else:
        return parse_measurement(text.removesuffix("°"))
    if side not in ("", "+", "-", *hemispheres):
        raise ValueError(f"takes a sign, or else the letter {hemispheres[0]} or {hemispheres[1]}")
    return -size if side in ("-", hemispheres[1]) else size
