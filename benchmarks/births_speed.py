"""Converting an export and reading a cohort, each against only parsing the same file."""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import psutil

from proofbook import read_cohort
from rectification_workloads import invented_births, write_cohort

CODES = [
    "Work : New Job",
    "Relationship : Marriage",
    "Health : Acute illness",
    "Crime : Arrest",
    "Work : Prize",
]
# A real entry is mostly prose and categories, which the parser must still get through.
TEXT = f"<text_data><shortbiography>{'Some words of a life. ' * 60}</shortbiography></text_data>"
CATEGORIES = '<category cat_id="1" db_id="2" catnotes="">Vocation : Writers : Fiction</category>' * 8


def write_export(path: Path, entries: int) -> None:
    random = np.random.default_rng(0)
    with path.open("w", encoding="utf-8") as file:
        file.write('<?xml version="1.0" encoding="utf-8"?>\n<astrodatabank_export>\n')
        for number, birth in enumerate(invented_births(entries).itertuples()):
            year, month, day = birth.birth_date.split("-")
            julian_day = pd.Timestamp(f"{birth.birth_date} {birth.birth_time}").to_julian_date()
            side = "w" if birth.longitude < 0 else "e"
            events = "".join(
                f'<event sevcode="{CODES[random.integers(5)]}"><event_data><sbdate ccalendar="g" '
                f'iyear="{int(year) + age}" imonth="{age % 13:02}" iday="00"/></event_data></event>'
                for age in random.integers(15, 65, random.integers(0, 9))
            )
            file.write(
                f'<adb_entry adb_id="{number}"><public_data><name>Person, N{number}</name><gender csex="f"/>'
                f'<roddenrating>AA</roddenrating><bdata><sbdate ccalendar="g" iyear="{year}" imonth="{month}" '
                f'iday="{day}"/><sbtime stmerid="h{abs(birth.timezone)}{side}" '
                f'jd_ut="{julian_day - birth.timezone / 24:.6f}">{birth.birth_time}</sbtime>'
                f'<place slati="{number % 60}n{number % 59:02}" slong="{int(abs(birth.longitude))}{side}30"/>'
                f"</bdata></public_data>{TEXT}<research_data><categories>{CATEGORIES}</categories>"
                f"<events>{events}</events></research_data></adb_entry>\n"
            )
        file.write("</astrodatabank_export>\n")


def seconds(call, *arguments) -> float:
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def parse_only(path: Path) -> None:
    for _, element in ElementTree.iterparse(path):
        if element.tag == "adb_entry":
            element.clear()


def convert(path: Path) -> tuple[float, int]:
    """The command's seconds and peak bytes."""
    command = [sys.executable, "-m", "proofbook", "cohort", path, "--out", path.with_suffix(".csv")]
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    assert process.returncode == 0
    return time.perf_counter() - start, peak


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for entries in (7_000, 70_000):
            write_export(path := Path(folder, f"{entries}.xml"), entries)
            (taken, peak), baseline = convert(path), seconds(parse_only, path)
            print(
                f"proofbook cohort, {entries:,} entries ({path.stat().st_size / 1e6:.0f} MB): {taken:.1f} s and "
                f"{peak / 1e6:.0f} MB, {taken / baseline:.1f} times the {baseline:.1f} s of parsing alone"
            )
        for cases in (1_000, 10_000):
            csv = write_cohort(Path(folder, "cohort.csv"), invented_births(cases), 3)
            pd.read_csv(csv).to_excel(workbook := Path(folder, "cohort.xlsx"), index=False)
            text, cells, baseline = (
                seconds(read_cohort, csv),
                seconds(read_cohort, workbook),
                seconds(partial(pd.read_excel, engine="openpyxl"), workbook),
            )
            print(
                f"read_cohort, {cases:,} cases: CSV {text:.2f} s; .xlsx {cells:.2f} s, "
                f"{cells / baseline:.2f} of the {baseline:.2f} s of pandas with openpyxl alone"
            )


if __name__ == "__main__":
    main()
