import codecs
import csv
import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofbook import InputError, read_table
from proofbook.base import files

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


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff"), min_size=1))
def test_utf8_is_never_taken_for_anything_else(text):
    assert files.decode(text.encode(), "f") == text


@pytest.mark.parametrize("text", ["a → b", "−5", "é", "naïve — “so”"])
def test_short_texts_keep_their_signs(text):
    for data in (text.encode(), codecs.BOM_UTF8 + text.encode(), text.encode("utf-16")):
        assert files.decode(data, "f") == text


@pytest.mark.parametrize("text", ["é", "Zoë", "José", "Müller – 5 €", "id,name\n1,Renée\n"])
@pytest.mark.parametrize("plain_start", [0, 11_000_000])
def test_windows_text_is_read_however_late_it_shows(text, plain_start):
    text = "a" * plain_start + text
    assert files.decode(text.encode("cp1252"), "f") == text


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


def test_yaml_scalars_stay_text():
    assert files.read_yaml(saved("a: 19:24\nb: 1.10\nc: no\nd:\ne: 2026-01-02")) == {
        "a": "19:24",
        "b": "1.10",
        "c": "no",
        "d": None,
        "e": "2026-01-02",
    }


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (files.read_yaml, "a: 1\nb: 2\na: 3", "line 3: .*'a' is given twice"),
        (files.read_yaml, "a: [1\nb: 2", "line 2: not valid YAML"),
        (files.read_yaml, "a:\n\tb: 1", "line 2: .*replace the tab"),
        (files.read_yaml, "a: 1\nb:\xa02\nc: 3", "replace the non-breaking space"),
        (files.read_yaml, "a: !!python/object/apply:os.getcwd []", "not valid YAML"),
        (files.read_yaml, "[" * 51 + "]" * 51, "limit of 50 levels"),
        (files.read_yaml, LAUGHS, "counting aliases"),
        (files.read_yaml, "&a [*a]", "counting aliases"),
        (files.read_json, '{"a": 1, "a": 2}', "'a' is given twice"),
        (files.read_json, '{"a": NaN}', "NaN is not a JSON value"),
        (files.read_json, '{\n"a": 1,}', "line 2"),
        (files.read_json, "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: str(value)[:20] if isinstance(value, str) else None,
)
def test_bad_yaml_and_json_are_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(saved(text))


def test_a_file_past_the_limit_is_refused_unread():
    with Path("huge.csv").open("wb") as file:
        file.truncate(files.MAX_BYTES + 1)
    with pytest.raises(InputError, match="over the limit of 200,000,000"):
        read_table("huge.csv")
