"""Writes backzone.csv: `python build_backzone.py ZONEINFO`, with `zdump` on the path.

ZONEINFO is a folder of IANA's zones built with `backzone`, such as Debian's /usr/share/zoneinfo, and of the
same release as the installed tzdata package. The zones that are kept are those on which the two differ.
"""

import csv
import re
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import tzdata

PACKAGE = Path(tzdata.__file__).parent
CHANGE = re.compile(r"(\w+ +\d+ [\d:]+ \d+) UT = .* (\S+) isdst=(\d) gmtoff=(-?\d+)")


def periods(file: Path) -> list[tuple[str, str, str]]:
    """Until 1970: when each period begins in UTC, its offset in seconds, and its kind."""
    printed = subprocess.check_output(["zdump", "-V", "-c", "1000,1970", str(file.absolute())], text=True)
    rows = [
        (
            datetime.strptime(moment, "%b %d %H:%M:%S %Y").isoformat(),
            offset,
            "mean" if name == "LMT" else "summer" if summer == "1" else "standard",
        )
        for moment, name, summer, offset in CHANGE.findall(printed)
    ]
    if not rows:
        hours = subprocess.check_output(["zdump", "-i", "-c", "1000,1970", str(file.absolute())], text=True)
        return [("", str(int(hours.split("\t")[2]) * 3600), "standard")]
    # zdump prints the second before each change, and the second of it.
    return [("", *rows[0][1:]), *rows[1::2]]


def main(built: Path) -> None:
    version = (built / "tzdata.zi").read_text("utf-8").split()[2]
    if version != tzdata.IANA_VERSION:
        sys.exit(f"{built} is release {version}, and the tzdata package is {tzdata.IANA_VERSION}")
    with Path(__file__).with_name("backzone.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["zone", "from_utc", "offset_seconds", "kind"])
        for zone in sorted((PACKAGE / "zones").read_text("utf-8").split()):
            if (own := periods(built / zone)) != periods(PACKAGE / "zoneinfo" / zone):
                writer.writerows((zone, *period) for period in own)
    print(f"Set BACKZONE_VERSION in zones.py to {version}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
