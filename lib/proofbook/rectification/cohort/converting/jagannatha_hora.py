"""Reads a chart saved by Jagannatha Hora: month, day, year, time, offset, longitude and latitude, one a line.

East is negative, and the first two decimals of a number are minutes: 14.205 is 14:20:30.
"""

from collections.abc import Iterator
from pathlib import Path

from proofbook.base.files import read_text
from proofbook.rectification.cohort.cases import WrittenBirth
from proofbook.rectification.cohort.converting.charts import Chart, Unusable

MAX_BYTES = 1_000_000


def read(path: Path) -> Iterator[Chart | Unusable]:
    fields = read_text(path, MAX_BYTES).split()
    try:
        month, day, year = map(int, fields[:3])
        clock, west, longitude, latitude = map(_seconds, fields[3:7])
    except (ValueError, OverflowError):
        yield Unusable("", "it does not start with a date, a time, an offset, a longitude and a latitude")
        return
    yield Chart(
        "",
        WrittenBirth(
            f"{year:04}-{month}-{day}",
            f"{clock // 3600}:{clock // 60 % 60:02}:{clock % 60:02}",
            -west / 3600,
            f"{latitude / 3600:.6f}",
            f"{-longitude / 3600:.6f}",
        ),
        path.stem,
    )


def _seconds(text: str) -> int:
    value = float(text.replace(",", "."))
    # Rounded first, since 14:20 is saved as 14.199999999999999.
    whole, minutes = divmod(round(abs(value) * 100, 6), 100)
    if minutes >= 60:
        raise ValueError
    seconds = round(whole * 3600 + minutes * 60)
    return -seconds if value < 0 else seconds
