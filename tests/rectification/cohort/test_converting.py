"""Other programs' files, with invented people in them."""

from pathlib import Path

import pandas as pd
import pytest
import swisseph
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from proofbook import InputError, convert_charts, read_cohort
from proofbook.cli import app
from support import write_files

JANE = "#A93:Roe,Jane,f,9.7.1961,9:42,Boston,MA (US)\n#B93:*,42n22,71w04,5hw00,1\n"
RAVI = (
    "10\n16\n1948\n14.199999999999999\n-5.300000\n-77.350000\n12.595000\n0.000000\n-5.500000\n-5.500000\n0\n"
)


def event(code, year, month="00", day="00", calendar="g"):
    date = f'<sbdate ccalendar="{calendar}" iyear="{year}" imonth="{month}" iday="{day}"/>'
    return f'<event sevcode="{code}"><event_data>{date}</event_data></event>'


def entry(
    number=1,
    day='ccalendar="g" iyear="1950" imonth="6" iday="15"',
    clock='ctimetype="d" stmerid="h4w" jd_ut="2433448.270833"',
    place='slati="40n4330" slong="74w00"',
    sex="f",
    rating="AA",
    events=(),
):
    return f"""<adb_entry adb_id="{number}"><public_data><name>Roe, Jane{number}</name>
    <gender csex="{sex}"/><roddenrating>{rating}</roddenrating>
    <bdata><sbdate {day}/><sbtime {clock}>14:30</sbtime><place {place}>Town</place></bdata>
    <bdata_alt><sbdate iyear="1951" imonth="1" iday="1"/><sbtime stmerid="h5w">01:00</sbtime></bdata_alt>
    </public_data><research_data><events>{"".join(events)}</events></research_data></adb_entry>"""


def export(*entries, prolog=""):
    text = f'<?xml version="1.0"?>{prolog}<astrodatabank_export>{"".join(entries)}</astrodatabank_export>'
    return write_files(".", {"adb.xml": text}) / "adb.xml"


def only_birth(file):
    births = read_cohort(convert_charts(file).cohort, need_events=False).births
    return str(births.start.astype("datetime64[s]")[0]), births.latitude.item(), births.longitude.item()


def saved(name, text):
    return write_files(".", {name: text}) / name


@pytest.mark.parametrize(
    ("changes", "utc", "longitude"),
    [
        ({}, "1950-06-15T18:30:00", -74),
        ({"clock": 'ctimetype="d" stmerid="h4w"'}, "1950-06-15T18:30:00", -74),
        ({"clock": 'jd_ut="2433448.27083"'}, "1950-06-15T18:30:00", -74),
        ({"clock": 'ctimetype="l" stmerid="m74w5"'}, "1950-06-15T19:26:20", -74),
        ({"clock": 'ctimetype="l"'}, "1950-06-15T19:26:00", -74),
        ({"day": 'ccalendar="j" iyear="1950" imonth="6" iday="2"'}, "1950-06-15T18:30:00", -74),
        (
            {"clock": 'stmerid="h11w"', "place": 'slati="40n4330" slong="182w30"'},
            "1950-06-16T01:30:00",
            177.5,
        ),
    ],
)
def test_an_astro_databank_entry_is_its_instant_and_place(changes, utc, longitude):
    assert only_birth(export(entry(**changes))) == (utc, 40.725, longitude)


def test_every_entry_and_event_is_kept_or_accounted_for():
    life = [
        event("Work : New Job", 1975, "03", "09"),
        event("Work : Prize", 1975, "03", "09"),
        event("Family : Change residence", 1980, "05"),
        event("Death of Mother", 1990),
        event("Crime : Arrest", 1991),
        event("Relationship : Marriage", 0),
        event("Family : Parents divorced", 1940),
        event("Death by Disease", 2001, "02", "03"),
        event("Work : Published/ Exhibited/ Released", 2005),
    ]
    done = convert_charts(
        export(
            entry(1, events=life),
            entry(2),
            entry(3, sex="e"),
            entry(4, clock='time_unknown="yes" stmerid="h4w"'),
            entry(5, clock='stmerid="h4w" jd_ut="2433458.270833"'),
            entry(6, clock='stmerid="h4e"'),
            entry(7, events=life),
            entry(8, rating="C"),
            "<deleted_records>7, 99</deleted_records>",
        ),
        ratings="aa",
    )
    assert done.cohort[["event_date", "event_domain"]].to_numpy().tolist() == [
        ["1975-03-09", "career"],
        ["1980-05", "relocation"],
        ["1990", "family"],
    ]
    charts = done.remarks[done.remarks["what"] == done.CHART].set_index("place")["reason"].sort_index()
    causes = ["no usable event", "an event", "unknown", "Julian day", "does not fit", "deleted", "not AA"]
    assert all(cause in reason for cause, reason in zip(causes, charts, strict=True))
    assert (done.remarks["what"] == done.EVENT).sum() == len(life) - 3
    assert "after the person's death" in str(done)
    assert "Roe" not in f"{done} {done.cohort.to_csv()}"


def test_a_table_of_codes_replaces_the_usual_one():
    life = [
        event(code, 1990 + at) for at, code in enumerate(["Work : Prize", "Crime : Arrest", "Crime : Trial"])
    ]
    codes = pd.DataFrame({"Code": ["crime", "Crime: trial"], "Domain": ["legal", ""]})
    done = convert_charts(export(entry(events=life)), codes)
    assert done.cohort["event_domain"].tolist() == ["legal"]
    assert "declares them will take the domains legal" in str(done)


@pytest.mark.parametrize(
    ("prolog", "body", "message"),
    [
        ('<!DOCTYPE a [<!ENTITY x "AA">]>', entry(rating="&x;"), "entities, which are refused"),
        ('<!DOCTYPE a [<!ENTITY x SYSTEM "other.txt">]>', entry(rating="&x;"), "entities, which are refused"),
        ("", entry()[:-5], "not valid XML"),
        ("", "<chart/>", "no <adb_entry>"),
        ("", "<a>" * 700_000, "within the limit of 2,000,000 bytes"),
    ],
    ids=["entity", "file entity", "cut short", "other XML", "endless entry"],
)
def test_bad_xml_is_refused(prolog, body, message):
    with pytest.raises(InputError, match=message):
        convert_charts(export(body, prolog=prolog))


@pytest.mark.parametrize(
    ("old", "new", "utc"),
    [
        ("", "", "1961-07-09T13:42:00"),
        ("00,1", "00,0", "1961-07-09T14:42:00"),
        ("00,1", "00,2", "1961-07-09T12:42:00"),
        ("5hw00,1", "4hw44,L", "1961-07-09T14:26:16"),
        ("5hw00,1", "0h,0", "1961-07-09T09:42:00"),
        ("1961", "1661j", "1661-07-19T13:42:00"),
        ("1961", "1561", "1561-07-19T13:42:00"),
        ("*,42", "2437490.1125,42", "1961-07-09T14:42:00"),
        ("*,42", "2437503.07083,42", "1961-07-22T13:42:00"),
        ("*,42", "2437900.5,42", "1961-07-09T13:42:00"),
        (",1\n", ",1\n#SUB1_ALT:^,^,^,^,9:22\n#B93:*,1n00,1e00,0h,0\n", "1961-07-09T13:42:00"),
    ],
)
def test_an_aaf_record_is_its_instant_and_place(old, new, utc):
    assert only_birth(saved("a.aaf", JANE.replace(old, new))) == (utc, 42.366667, -71.066667)


def test_a_record_that_contradicts_itself_is_pointed_out():
    assert "Julian day is of another date" in str(
        convert_charts(saved("a.aaf", JANE.replace("*", "2437900.5")))
    )


@given(st.integers(1600, 2020), st.integers(0, 86_399), st.integers(-47, 47))
def test_a_julian_day_alone_gives_the_offset(year, second, quarter_hours):
    julian_day = swisseph.julday(year, 3, 4, second / 3600 - quarter_hours / 4)
    clock = f"{second // 3600}:{second // 60 % 60:02}:{second % 60:02}"
    text = f"#A93:*,*,m,4.3.{year},{clock},*,*\n#B93:{julian_day:.5f},10n00,{quarter_hours * 3.75},*,*"
    cohort = read_cohort(convert_charts(saved("a.aaf", text)).cohort, need_events=False)
    assert cohort.births.utc_offset.item() == quarter_hours * 900


def test_jagannatha_hora_counts_east_as_negative_and_decimals_as_minutes():
    assert only_birth(saved("a.jhd", RAVI)) == ("1948-10-16T08:50:00", 12.991667, 77.583333)
    west = "6\n1\n1956\n9.300000000000001\n8.000000\n118.145667\n-34.031333\n"
    assert only_birth(saved("b.jhd", west)) == ("1956-06-01T17:30:00", -34.052222, -118.242778)


def test_the_command_joins_events_by_name_and_overwrites_nothing():
    events = (
        'name,event_domain,event_date\n"Roe, Jane",career,1988\nRavi Rao,family,1975-02\nNobody,career,1990\n'
    )
    write_files(
        ".", {"charts/a.aaf": JANE * 2, "charts/RaviRao.jhd": RAVI, "charts/bad.jhd": "?", "e.csv": events}
    )
    command = ["cohort", "charts", "--events", "e.csv", "--out", "cohort.csv"]
    printed = CliRunner().invoke(app, command).output
    assert "2 cases with 2 events" in printed
    assert all(
        cause in printed for cause in ("repeats an earlier", "bad.jhd", "no usable chart has its name")
    )
    assert [case.events[0].date for case in read_cohort("cohort.csv").cases] == ["1975-02", "1988"]
    assert "Roe" not in Path("cohort.csv").read_text("utf-8")
    assert "already exists" in str(CliRunner().invoke(app, command).exception)


def test_events_are_not_given_to_either_of_two_namesakes():
    events = pd.DataFrame({"name": ["Jane Roe"], "event_domain": "career", "event_date": "1988"})
    done = convert_charts(saved("a.aaf", JANE + JANE.replace("1961", "1962")), events)
    assert done.remarks["reason"].tolist() == ["several charts have its name"]


def test_a_name_stays_text_in_a_spreadsheet():
    saved("a.aaf", JANE.replace("Jane", "=1+1"))
    CliRunner().invoke(app, ["cohort", "a.aaf", "--names", "--out", "cohort.csv"])
    assert pd.read_csv("cohort.csv")["name"].item() == "'=1+1 Roe"
