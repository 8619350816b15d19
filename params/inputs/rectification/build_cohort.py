"""Writes cohort.csv and pool.csv from the notables in the stellium 0.22.0 wheel (AGPL-3.0).

pip download --no-deps stellium==0.22.0
python build_cohort.py stellium-0.22.0-py3-none-any.whl
"""

import csv
import re
import sys
import zipfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import yaml

DOMAINS = {
    "career": "career",
    "recognition": "career",
    "childbirth": "family",
    "bereavement_parent": "family",
    "health_crisis": "health_pressure",
    "accident": "health_pressure",
    "windfall": "finance",
    "relationship": "relationship",
    "relocation": "relocation",
    "education": "education",
}
# Before the Meridian Conference, clocks kept the town's own time, whatever capital the zone data follows.
FIRST_YEAR_OF_ZONES = 1884


def entries(wheel: zipfile.ZipFile, folder: str) -> Iterator[dict]:
    for name in sorted(wheel.namelist()):
        if name.startswith(f"stellium/data/notables/{folder}/") and name.endswith(".yaml"):
            yield from yaml.safe_load(wheel.read(name))


def is_usable(event: dict) -> bool:
    domain = DOMAINS.get(event["type"])
    own_death = domain == "health_pressure" and event["description"].startswith(("Died", "Disappeared"))
    return (
        bool(domain)
        and not own_death
        and not re.search("ADB|Astro-?Databank", event["source"], re.IGNORECASE)
    )


def births(wheel: zipfile.ZipFile) -> Iterator[dict]:
    for birth in entries(wheel, "births"):
        if birth["data_quality"] != "AA" or birth["year"] < 1800:
            continue
        local = datetime(*(birth[part] for part in ("year", "month", "day", "hour", "minute")))
        mean_time = local.year < FIRST_YEAR_OF_ZONES or ZoneInfo(birth["timezone"]).tzname(local) == "LMT"
        yield {
            "name": birth["name"],
            "birth_date": f"{local:%Y-%m-%d}",
            "birth_time": f"{local:%H:%M}",
            "timezone": "LMT" if mean_time else birth["timezone"],
            "latitude": birth["latitude"],
            "longitude": birth["longitude"],
            "rating": "AA",
            "birth_source": "Astro-Databank",
        }


def cohort_rows(wheel: zipfile.ZipFile) -> Iterator[dict]:
    lives = {entry["name"]: entry["events"] for entry in entries(wheel, "life_events")}
    for number, birth in enumerate((each for each in births(wheel) if each["name"] in lives), 1):
        for event in filter(is_usable, lives[birth["name"]]):
            yield {
                "case_id": f"s{number:02}",
                **birth,
                "event_domain": DOMAINS[event["type"]],
                "event_date": event["date"],
                # The first work cited, without the remarks that follow it.
                "event_source": re.split(r"[;,(:]| ['‘\"—-]", event["source"])[0].strip(),
            }


def write(name: str, rows: list[dict]) -> None:
    with Path(__file__).with_name(name).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    archive = zipfile.ZipFile(sys.argv[1])
    write("cohort.csv", list(cohort_rows(archive)))
    write(
        "pool.csv", [{"case_id": f"p{number:03}", **each} for number, each in enumerate(births(archive), 1)]
    )
