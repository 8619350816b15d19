"""The instant and the place that a written birth stands for."""

import json
import os
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pandas as pd
import pytest
import swisseph
from hypothesis import given
from hypothesis import strategies as st

from proofbook import InputError, read_cohort
from proofbook.base.spellings import parse_date
from proofbook.rectification.cohort import zones
from proofbook.rectification.cohort.coordinates import parse_degrees

NEW_YORK = {
    "case_id": "x",
    "birth_date": "1961-07-14",
    "birth_time": "09:42",
    "timezone": "America/New_York",
    "latitude": "40.7",
    "longitude": "-74",
    "event_domain": "career",
    "event_date": "2020",
}
OSLO = {"timezone": "Europe/Oslo", "latitude": "59.9", "longitude": "10.75"}
ENGLAND = {"timezone": "LMT", "latitude": "52.1", "longitude": "0"}
REPEATED_HOUR = {"birth_date": "1995-10-29", "birth_time": "01:30"}


def read(change, **options):
    return read_cohort(pd.DataFrame([NEW_YORK | change]), **options)


def instant(cohort):
    return str(cohort.births.start.astype("datetime64[s]")[0])


@pytest.mark.parametrize(
    ("change", "utc"),
    [
        (OSLO | {"birth_date": "1962-07-15", "birth_time": "12:00"}, "1962-07-15T10:00:00"),
        (OSLO | {"timezone": "Europe/Amsterdam", "birth_date": "1930-01-15"}, "1930-01-15T09:22:28"),
        (OSLO | {"birth_date": "1850-07-15", "longitude": "15"}, "1850-07-15T08:42:00"),
        (OSLO | {"birth_date": "1962-09-16", "birth_time": "02:30", "dst": "0"}, "1962-09-16T01:30:00"),
        (ENGLAND | {"birth_date": "1610-03-03", "calendar": "julian"}, "1610-03-13T09:42:00"),
        (ENGLAND | {"birth_date": "1700-02-29", "calendar": "O.S."}, "1700-03-11T09:42:00"),
        (ENGLAND | {"birth_date": "1500-03-03", "calendar": "Gregorian"}, "1500-03-03T09:42:00"),
        ({"timezone": "-5", "dst": "1"}, "1961-07-14T13:42:00"),
        ({"timezone": "-5", "dst": "No"}, "1961-07-14T14:42:00"),
        ({"timezone": "-5", "dst": "0:30"}, "1961-07-14T14:12:00"),
        ({"dst": "yes"}, "1961-07-14T13:42:00"),
        (REPEATED_HOUR | {"dst": "1"}, "1995-10-29T05:30:00"),
        (REPEATED_HOUR | {"dst": "0"}, "1995-10-29T06:30:00"),
        (
            ENGLAND | {"timezone": "Europe/Dublin", "birth_date": "1990-07-14", "dst": "1"},
            "1990-07-14T08:42:00",
        ),
        (
            ENGLAND | {"timezone": "Europe/Dublin", "birth_date": "1990-01-14", "dst": "0"},
            "1990-01-14T09:42:00",
        ),
        ({"birth_time": "24:00"}, "1961-07-15T04:00:00"),
        ({"timezone": "UTC", "longitude": "-150"}, "1961-07-14T09:42:00"),
        ({"timezone": "+14", "longitude": "-157.4"}, "1961-07-13T19:42:00"),
    ],
)
def test_a_birth_is_the_right_instant(change, utc):
    assert instant(read(change)) == utc


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"timezone": "+5"}, "does not fit the place.*sign of the offset or of the longitude"),
        ({"longitude": "74"}, "sign of the longitude is probably reversed"),
        ({"timezone": "Etc/GMT-5"}, "sign of an Etc/GMT name"),
        ({"timezone": "+00:00"}, "set timezone to UTC"),
        ({"timezone": "+5:30", "latitude": "77.2", "longitude": "8.5"}, "changed places"),
        ({"timezone": "IST"}, "ambiguous.*Asia/Kolkata"),
        ({"timezone": "PDT"}, "abbreviation.*America/Los_Angeles"),
        (ENGLAND | {"birth_date": "1582-10-14"}, "birth_date is before the Gregorian reform"),
        ({"calendar": "hebrew"}, "calendar is not julian or gregorian"),
        ({"calendar": "julian", "event_date": "1990-05-06"}, "state event_calendar"),
        ({"dst": "0"}, "dst disagrees with the history of America/New_York"),
        ({"timezone": "-5", "dst": "60"}, "dst is not yes, no"),
        (OSLO | {"birth_date": "1962-09-16", "birth_time": "02:30"}, r"twice.*\+02:00.*\+01:00"),
        (OSLO | {"birth_date": "1962-03-18", "birth_time": "02:30"}, "never happened"),
        ({"birth_time": "24:01"}, "not a time of day"),
        ({"latitude": "40e43"}, "letter N or S"),
        ({"latitude": "-40.7N"}, "takes a sign, or else"),
        ({"latitude": "40n63"}, "60 or more"),
        ({"event_precision": "day"}, "finer than the date"),
        ({"event_precision": "decade"}, "is not day, month or year"),
    ],
)
def test_a_birth_that_cannot_be_trusted_is_invalid(change, cause):
    with pytest.raises(InputError, match=cause):
        read(change)


@pytest.mark.parametrize(
    ("change", "day"),
    [
        ({"event_date": "1990-01-01", "event_precision": "Year"}, "1990"),
        ({"event_date": "1990-06-01", "event_precision": "month"}, "1990-06"),
        ({"event_date": "1890-12-25", "calendar": "julian"}, "1891-01-06"),
        ({"event_date": "1890-12-25", "calendar": "julian", "event_precision": "year"}, "1890"),
        ({"event_date": "1930-12-25", "calendar": "julian", "event_calendar": "gregorian"}, "1930-12-25"),
    ],
)
def test_an_event_has_its_stated_precision_and_calendar(change, day):
    assert read({"birth_date": "1870-04-10"} | change).cases[0].events[0].date == day


def test_a_manifest_states_calendar_and_dst_too():
    birth = {"date": "1890-07-02", "time": "09:42", "timezone_offset": -5, "latitude": 40.7, "longitude": -74}
    case = {"case_id": "x", "birth": birth | {"calendar": "julian", "dst": True}}
    Path("c.json").write_text(json.dumps({"cases": [case]}), encoding="utf-8")
    assert instant(read_cohort("c.json", need_events=False)) == "1890-07-14T13:42:00"


@given(st.integers(2_090_000, 2_500_000))
def test_julian_dates_convert_as_the_swiss_ephemeris_does(number):
    julian, gregorian = (swisseph.revjul(number, each)[:3] for each in (swisseph.JUL_CAL, swisseph.GREG_CAL))
    assert parse_date("{}-{}-{}".format(*julian), julian=True) == date(*gregorian).isoformat()


@given(
    st.integers(0, 179),
    st.integers(0, 59),
    st.integers(0, 59),
    st.sampled_from("ewEW"),
    st.sampled_from(
        [
            "{0}{3}{1:02}{2:02}",
            "{0}{3}{1}:{2:02}",
            "{0}{3}{1:02}'{2:02}",
            "{0}°{1}′{2}″{3}",
            "{0}° {1}' {2}\" {3}",
            "{3} {0} {1} {2}",
            "{0}:{1:02}:{2:02}{3}",
        ]
    ),
)
def test_degrees_minutes_and_seconds_in_any_spelling(degrees, minutes, seconds, side, form):
    size = degrees + minutes / 60 + seconds / 3600
    found = parse_degrees(form.format(degrees, minutes, seconds, side), "EW")
    assert found == pytest.approx(size if side in "eE" else -size)


@pytest.mark.parametrize(
    ("text", "degrees"),
    [("12e01", 12 + 1 / 60), ("74w00", -74), ("0°30′W", -0.5), ("-0:30", -0.5), ("1e-05", 1e-5)],
)
def test_a_longitude_is_never_taken_for_a_power_of_ten(text, degrees):
    assert parse_degrees(text, "EW") == pytest.approx(degrees)


def test_columns_that_were_not_used_are_listed():
    cohort = read({"Time Accuracy": "±5", "dst": "1"})
    assert cohort.unused_columns == ("time_accuracy",)
    assert "not used: time_accuracy" in cohort.description()


def test_a_domain_is_accepted_when_the_scorer_declares_it():
    rows = pd.DataFrame([NEW_YORK | {"event_domain": "Bereavement Parent"}, NEW_YORK | {"case_id": "y"}])
    declared = read_cohort(rows, domains=["bereavement_parent"])
    assert declared.events.domain_names[declared.events.domain[0]] == "bereavement_parent"
    assert read_cohort(rows, domains=["other"], skip_invalid=True).ids == ["y"]
    assert read_cohort(rows.replace("Bereavement Parent", "other"), domains=None).digest != declared.digest
    with pytest.raises(InputError, match="a scorer may declare others"):
        read_cohort(rows)


@pytest.mark.parametrize(
    ("change", "utc", "moved"),
    [
        ({}, "1961-07-14T13:42:00", ""),
        ({"timezone": "+5"}, "1961-07-14T04:42:00", ""),
        (ENGLAND | {"birth_date": "1500-03-03"}, "1500-03-03T09:42:00", ""),
        ({"dst": "unknown", "event_precision": "rough"}, "1961-07-14T13:42:00", ""),
        (OSLO | {"birth_date": "1962-03-18", "birth_time": "02:30"}, "1962-03-18T01:30:00", ""),
        (OSLO | {"birth_date": "1962-01-14"}, "1962-01-14T08:42:00", ""),
        (OSLO, "1961-07-14T07:42:00", "own history"),
        ({"timezone": "-5", "dst": "1"}, "1961-07-14T13:42:00", "dst"),
        ({"calendar": "julian"}, "1961-07-27T13:42:00", "Julian"),
        ({"longitude": "12e01"}, "1961-07-14T13:42:00", "12e01"),
        ({"event_date": "1990-01-01", "event_precision": "year"}, "1961-07-14T13:42:00", "event_precision"),
    ],
)
def test_a_cohort_sealed_in_format_1_still_opens_and_says_what_moved(change, utc, moved):
    cohort = read(change, format_1_seal=True)
    assert instant(cohort) == utc
    assert [moved in reason for reason in cohort.moved_since_format_1] == ([True] if moved else [])


def test_no_real_birth_is_refused_for_its_clock(shared_data):
    assert len(read_cohort(shared_data / "births-15k.csv", need_events=False)) == 15_567


def test_the_merged_zones_agree_with_debians_zoneinfo():
    system = Path(os.environ.get("ZONEINFO", "/usr/share/zoneinfo"))
    if (
        not (system / "tzdata.zi").is_file()
        or "backzone" not in (system / "tzdata.zi").read_text("utf-8")[:200]
    ):
        pytest.skip("this system's zoneinfo is not built with backzone")
    # Only Europe's: a system's release may be older than ours, and these histories are settled.
    for name in ("Amsterdam", "Copenhagen", "Luxembourg", "Monaco", "Oslo", "Stockholm", "Zagreb"):
        with (system / "Europe" / name).open("rb") as file:
            theirs = ZoneInfo.from_file(file)
        for hours in range(0, 70 * 8766, 173):
            moment = (datetime(1900, 1, 1, tzinfo=UTC) + timedelta(hours=hours)).astimezone(theirs)
            ours = zones.clocks(f"Europe/{name}", moment.replace(tzinfo=None))[moment.fold]
            assert ours.offset_seconds == moment.utcoffset().total_seconds(), (name, moment)
