import csv
import io
import zipfile
from datetime import date, datetime, time, timedelta
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofbook import InputError, read_table
from proofbook.base import files, tables, workbooks

CLEAN = [["case id", "note"], ["a", "Zoë, 5; x"], ["b", 'said "no"']]


def saved(content):
    Path("f").write_bytes(content if isinstance(content, bytes) else content.encode())
    return "f"


def delimited(rows, separator=",", end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end).writerows(rows)
    return text.getvalue()


@given(
    separator=st.sampled_from(",;\t|"),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    titles=st.sampled_from([[], [["Export"], []], [["Notes, March", ""], ["", ""]]]),
    header=st.sampled_from([["case id", "note"], ["Case-ID", " NOTE "], ["case_id", "note", ""]]),
)
def test_a_table_is_the_same_however_it_was_saved(separator, end, encoding, titles, header):
    text = delimited([*titles, header, CLEAN[1], ["", ""], CLEAN[2], []], separator, end)
    frame = read_table(saved(text.encode(encoding)), ["case_id"])
    assert frame.to_dict("list") == {"case_id": ["a", "b"], "note": ["Zoë, 5; x", 'said "no"']}
    assert list(frame.index) == [len(titles) + 2, len(titles) + 4]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("a,b\n1,2", "no column named id"),
        ("id,a,A\n1,2,3", "line 1: the column a is given twice"),
        ("id,a\n1,2\n3,4,5", "line 3: more cells than the header's 2"),
        ('id,a\n1,2\n3,"open\n4,5', "after line 2: .*check its quotes"),
        ("id," + ",".join(map(str, range(1000))), "over the limit"),
    ],
)
def test_a_bad_table_is_refused_with_its_place(text, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(text), ["id"])


def test_a_markdown_fence_is_no_row():
    assert read_table(saved("```csv\nid\na\n```\n"), ["id"])["id"].tolist() == ["a"]


def test_a_file_past_the_limit_is_refused_unread():
    with Path("huge.csv").open("wb") as file:
        file.truncate(files.MAX_BYTES + 1)
    with pytest.raises(InputError, match="over the limit of 200,000,000"):
        read_table("huge.csv")


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save("f.xlsx")
    return "f.xlsx"


def test_a_workbook_reads_as_its_csv_does():
    rows = [["Export"], [], *CLEAN]
    book = workbook(notes=[["Read me", "first"]], data=rows, hidden=CLEAN)
    assert read_table(book, ["case_id"]).equals(read_table(saved(delimited(rows)), ["case_id"]))


def test_cells_read_as_what_they_hold():
    held = {
        "1961-08-04": date(1961, 8, 4),
        "1961-08-05": datetime(1961, 8, 5),
        "1961-08-04 19:24:00": datetime(1961, 8, 4, 19, 24),
        "19:24:00": time(19, 24),
        "24:00:00": timedelta(days=1),
        "1990": 1990,
        "0.3": 0.1 + 0.2,
        "TRUE": True,
        "007": "007",
        "1880-02-14": date(1880, 2, 14),
        "1880-02-14 09:30:00": datetime(1880, 2, 14, 9, 30),
        "00:00:00": time(0, 0),
        "#N/A": "#N/A",
    }
    frame = read_table(workbook(data=[["value"], *([cell] for cell in held.values())]))
    assert frame["value"].tolist() == list(held)


def test_a_negative_time_keeps_its_sign():
    book = openpyxl.load_workbook(workbook(data=[["offset"], [-10 / 24]]))
    book["data"]["A2"].number_format = "h:mm"
    book.save("f.xlsx")
    assert read_table("f.xlsx")["offset"].item() == "-10:00:00"


def test_two_sheets_that_could_be_the_table_are_refused():
    with pytest.raises(InputError, match="'old' and 'new' could each be the table"):
        read_table(workbook(old=CLEAN, new=CLEAN), ["case_id"])


def test_a_far_cell_is_refused_before_the_sheet_is_filled_in():
    with pytest.raises(InputError, match="limit of 20,000,000 cells"):
        read_table(workbook(data=[*CLEAN, *[[]] * 1300, {"XFD": "stray"}]))


def test_a_workbook_is_limited_by_its_unpacked_size(monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 100_000)
    with zipfile.ZipFile(workbook(data=CLEAN), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 100_000)
    with pytest.raises(InputError, match="bytes unpacked"):
        read_table("f.xlsx")


def test_a_damaged_or_old_workbook_is_named_as_such():
    for data in (Path(workbook(data=CLEAN)).read_bytes()[:900], b"\xd0\xcf\x11\xe0" + bytes(600)):
        with pytest.raises(InputError, match=r"save it as \.xlsx or CSV"):
            read_table(saved(data))


def test_the_header_of_a_dataframe_is_never_guessed():
    assert read_table(pd.DataFrame({"note": ["a;b;c", "d;e;f"]}))["note"].tolist() == ["a;b;c", "d;e;f"]


def test_a_table_is_known_by_its_suffix():
    assert all(map(tables.is_table, ["a.csv", Path("a.TSV"), "a.xlsx", pd.DataFrame()]))
    assert not any(map(tables.is_table, ["a.json", "csv"]))
