import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from proofbook.base import markdown

PIECES = [
    "## a",
    "### é中😀",
    "# top",
    "text",
    "",
    "```",
    "---",
    "===",
    "- item",
    "  - inner",
    "> ## q",
    "\ufeff",
]
ENDINGS = ["\n", "\r\n", "\r", "\x0b", "\x0c", "\x85", "\u2028"]
lines = st.tuples(st.sampled_from(PIECES) | st.text(max_size=5), st.sampled_from(ENDINGS[:2] * 5 + ENDINGS))
files = st.lists(lines.map(lambda pair: "".join(pair).encode()) | st.binary(max_size=4), max_size=30).map(
    b"".join
)


def headings(text):
    return [(span.heading, span.line) for span in markdown.spans(text.encode())]


@given(files)
@example(b"## a\r## b\n\xff## c\n## d")
def test_preamble_and_spans_are_the_whole_file_for_any_text_and_line_ending(data):
    spans = markdown.spans(data)
    preamble = spans[0].start if spans else len(data)
    assert preamble + sum(span.size for span in spans) == len(data)
    for span in spans:
        assert span.size > 0
        assert data.count(b"\n", 0, span.start) == span.line - 1
        assert span.start == 0 or data[span.start - 1 : span.start] == b"\n"


@pytest.mark.parametrize(("ending", "sizes"), [("\n", [10, 7]), ("\r\n", [12, 8])])
def test_spans_are_bytes_as_on_disk(ending, sizes):
    text = "top\n## 中\né\n### b!\n".replace("\n", ending)
    assert [span.size for span in markdown.spans(text.encode())] == sizes


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## a\n```\n## code\n```\n## b\n", [("a", 1), ("b", 5)]),
        ("## a\n\n    ## code\n", [("a", 1)]),
        ("Underlined\n---\ntext\n", [("Underlined", 1)]),
        ("---\nname: x\n## comment\n---\n## a\n", [("a", 5)]),
        ("\ufeff---\r\nname: x\r\n---\r\n## a ##\r\n", [("a", 4)]),
        ("\ufeff## a\n", [("a", 1)]),
        ("# one\n## two\n### three\n#### four\n##none\n", [("two", 2), ("three", 3)]),
        ("## a\n> ## quoted\n\n<!--\n## hidden\n-->\n", [("a", 1)]),
        ("## a\rb\n## c\u2028## d\n", [("a b", 1), ("c ## d", 2)]),
        ("# Index\n- one\n  - inner\n\n1. two\n", [("one", 2), ("two", 5)]),
        ("- item\n## a\n", [("a", 2)]),
        ("", []),
    ],
)
def test_headings_are_those_of_commonmark(text, expected):
    assert headings(text) == expected


def test_a_deep_list_does_not_hide_the_headings_after_it():
    deep = "".join(f"{'  ' * depth}- item\n" for depth in range(15))
    assert headings(f"## a\n{deep}\n## b\n") == [("a", 1), ("b", 18)]


def test_prose_comes_with_its_line_and_its_reference_links():
    document = markdown.parse(b"# Title\n\nplain\n\nsee [this][x]\n\n[x]: a.md\n")
    [(line, prose)] = document.inlines(re.compile(r"\["))
    assert (line, prose.children[1].attrs) == (5, {"href": "a.md"})


def test_front_matter_must_be_closed():
    assert markdown.split_front_matter("---\na: 1\n---\nbody") == ("a: 1\n", "body")
    assert markdown.split_front_matter("---\na: 1\n") == ("", "---\na: 1\n")
