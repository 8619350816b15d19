import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from invented import HEADER, cohort_rows, save
from proofbook import InputError, read_cohort
from proofbook.rectification.cohort.events import Events

ROW = {
    "case_id": "a",
    "birth_date": "1961-08-24",
    "birth_time": "19:24",
    "timezone": "-10",
    "latitude": "21.3069",
    "longitude": "-157.8583",
    "event_domain": "career",
    "event_date": "1992-10-13",
}


def read(*changes, **options):
    return read_cohort(save(pd.DataFrame([ROW | each for each in changes or [{}]])), **options)


@pytest.mark.parametrize(
    "change",
    [
        {"birth_date": "8/24/1961"},
        {"birth_date": "24.08.1961"},
        {"birth_date": "24-Aug-1961", "event_date": "October 13th, 1992"},
        {"birth_date": "1961-08-24 00:00:00"},
        {"birth_time": "7:24:00 PM"},
        {"timezone": "UTC−10:00"},
        {"timezone": "-1000"},
        {"timezone": "-10,0"},
        {"timezone": "pacific/honolulu"},
        {"latitude": "21,3069", "longitude": "157.8583 W"},
        {"event_domain": " Career "},
    ],
    ids=str,
)
def test_other_spellings_are_the_same_case(change):
    assert read(change).digest == read().digest


def test_a_spreadsheets_file_is_the_same_cohort():
    rows = cohort_rows(12)
    saved = rows.sample(frac=1, random_state=1)
    for column in ("birth_date", "event_date"):
        saved[column] = pd.to_datetime(saved[column]).dt.strftime("%d.%m.%Y")
    text = saved.rename(columns=lambda name: name.replace("_", " ").title()).to_csv(
        sep=";", decimal=",", index=False, lineterminator="\r\n"
    )
    Path("saved.csv").write_bytes(f"Our cohort;;\r\n;;\r\n{text};;;\r\n".encode("utf-16"))
    assert read_cohort("saved.csv").digest == read_cohort(save(rows)).digest


def test_a_fault_in_a_birth_is_placed_on_its_first_line_though_other_cells_differ():
    rows = [{"birth_time": "25:00", "name": name} for name in ("A", "", "")]
    with pytest.raises(InputError, match="1 problem\n  case a, line 2: birth_time"):
        read(*rows)


def test_a_birth_given_on_one_row_serves_the_others():
    blank = dict.fromkeys(["birth_date", "birth_time", "timezone", "latitude", "longitude"], "")
    assert read(blank | {"event_date": "2001"}, {}).digest == read({}, {"event_date": "2001"}).digest


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            {
                "birth_date": "1995-10-29",
                "birth_time": "01:30",
                "timezone": "America/New_York",
                "event_date": "2020",
            },
            "happens twice.*-04:00.*-05:00",
        ),
        (
            {
                "birth_date": "1995-04-02",
                "birth_time": "02:30",
                "timezone": "America/New_York",
                "event_date": "2020",
            },
            "never happened",
        ),
        ({"birth_date": "04/08/1961"}, "birth_date could be day-first or month-first"),
        ({"birth_date": "1961-02-30"}, "not a date in the calendar"),
        ({"birth_date": "1961-08"}, "no day"),
        ({"event_date": "Oct-92"}, "four-digit year"),
        ({"event_date": "1961-07"}, "before the birth"),
        ({"birth_time": "25:00"}, "not a time of day"),
        ({"timezone": "Europe/Berln"}, "Europe/Berlin"),
        ({"timezone": "5.30"}, "decimal hours or hours and minutes"),
        ({"timezone": ""}, "timezone is empty"),
        ({"latitude": "121.3069"}, "between -90 and 90"),
        ({"longitude": "nan"}, "not a number"),
        ({"event_domain": "lottery"}, "is not one of"),
        ({"case_id": ""}, "case_id is empty"),
    ],
)
def test_an_invalid_case_names_its_line_and_cause_but_no_value(change, cause):
    with pytest.raises(InputError, match=f"line 2: .*{cause}") as caught:
        read(change)
    private = [(ROW | change)[name] for name in ("birth_date", "birth_time", "latitude")]
    assert not any(value in str(caught.value) for value in private)


def test_every_problem_is_listed_at_once_or_kept_for_the_report():
    rows = [
        {},
        {"case_id": "b", "event_domain": "", "event_date": ""},
        {"case_id": "c"},
        {"case_id": "c", "birth_time": "19:25"},
    ]
    with pytest.raises(InputError, match=r"(?s)2 problems.*case c.*disagree.*case b: has no events"):
        read(*rows)
    cohort = read(*rows, skip_invalid=True)
    assert (cohort.ids, sorted(cohort.invalid["case_id"])) == (["a"], ["b", "c"])


def test_future_events_shared_births_and_events_in_the_birth_year_are_valid():
    assert read({"event_date": "2090"}, {"case_id": "twin", "event_date": "1961"}).ids == ["a", "twin"]


def test_mean_time_keeps_the_calendar_that_the_place_had():
    birth = {"birth_date": "1860-08-24", "timezone": "America/Sitka", "longitude": "-135"}
    assert read(birth).births.utc_offset.item() == 15 * 3600


def test_a_json_manifest_is_the_same_cohort_as_its_csv():
    birth = {
        "date": "1961-08-24",
        "time": "19:24",
        "timezone_offset": -10.0,
        "latitude": 21.3069,
        "longitude": -157.8583,
    }
    case = {
        "case_id": "a",
        "birth": birth,
        "events": [{"domain": "career", "date": "1992-01-01", "precision": "year"}],
    }
    Path("c.json").write_text(json.dumps({"benchmark_id": "b1", "cases": [case]}), encoding="utf-8")
    assert (read_cohort("c.json").digest, read_cohort("c.json").benchmark_id) == (
        read({"event_date": "1992"}).digest,
        "b1",
    )
    Path("c.json").write_text(json.dumps({"cases": [case, case, 7]}), encoding="utf-8")
    with pytest.raises(InputError, match=r"(?s)entry 3.*more than once"):
        read_cohort("c.json")


def test_too_many_cases_are_refused():
    Path("big.csv").write_text(
        HEADER + "".join(f"{number},,,,,,,\n" for number in range(100_001)), encoding="utf-8"
    )
    with pytest.raises(InputError, match="over the limit of 100,000"):
        read_cohort("big.csv")


def test_printing_a_cohort_shows_no_birth():
    cohort = read()
    assert "1961" not in f"{cohort} {cohort.cases} {cohort.births} {cohort.events}"


def test_lent_events_keep_their_age_and_precision():
    events = Events.of([[("1980-03-10", "career"), ("1990-06", "family"), ("2000", "finance")]])
    moved = events.moved(np.array(["1960-01-01"], "datetime64[D]"), np.array(["1964-02-01"], "datetime64[D]"))
    assert moved.day.astype(str).tolist() == ["1984-04-10", "1994-07-15", "2004-07-01"]
