"""Compares every zone's offsets from 1900 to 1969 with a zoneinfo folder: by default /usr/share/zoneinfo.

They agree when it is built with `backzone`, as Debian's is, and is of the same release as ours.
"""

import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from proofbook.rectification.cohort import zones

STEP = timedelta(days=9, hours=5)


def probes(zone: ZoneInfo):
    """Regular moments, and the second before and after each change between them."""
    moment = datetime(1900, 1, 1, tzinfo=UTC)
    while (after := moment + STEP).year < 1970:
        yield (low := moment)
        if low.astimezone(zone).utcoffset() != (high := after).astimezone(zone).utcoffset():
            while high - low > timedelta(seconds=1):
                middle = (low + (high - low) / 2).replace(microsecond=0)
                same = middle.astimezone(zone).utcoffset() == moment.astimezone(zone).utcoffset()
                low, high = (middle, high) if same else (low, middle)
            yield from (low, high)
        moment = after


def main(folder: Path) -> None:
    compared, differing = 0, set()
    for name in zones.zone_names().values():
        with (folder / name).open("rb") as file:
            theirs = ZoneInfo.from_file(file)
        for local in (moment.astimezone(theirs) for moment in probes(theirs)):
            ours = zones.clocks(name, local.replace(tzinfo=None))[local.fold :][:1]
            compared += 1
            if ours != [(local.utcoffset().total_seconds(), local.tzname() == "LMT")]:
                differing.add(name)
    print(f"{zones.DATA_VERSION}: {compared:,} moments in {len(zones.zone_names())} zones")
    print(f"{len(differing)} zones differ from {folder}", *sorted(differing))


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "/usr/share/zoneinfo"))
