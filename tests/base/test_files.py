import codecs
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofbook import InputError
from proofbook.base import files


def saved(content):
    Path("f").write_bytes(content if isinstance(content, bytes) else content.encode())
    return "f"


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


@pytest.mark.parametrize("data", [b"", codecs.BOM_UTF8])
def test_an_empty_file_is_empty_text(data):
    assert files.decode(data, "f") == ""


def test_another_encoding_is_refused_and_not_guessed():
    with pytest.raises(InputError, match="save it as UTF-8"):
        files.decode("名前、生年月日、場所".encode("shift_jis"), "f")
