"""What a notebook records, as it reaches the run folder."""

import getpass
import hashlib
import json
import sys
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from PIL import Image

import proofbook as pb
from proofbook.study import cells, tables
from proofbook.study.csv_files import write_csv
from support import commit, findings, saved_text, write_files, write_study

HOSTILE = "=1+1 <script>alert(1)</script> $x^$ ![a](http://example.invalid/a.png) | *b*"
EVERYWHERE = """
import pandas as pd
figure, axes = pb.canvas(text)
axes.set_xlabel(pb.label(text, 100))
study.figure("main", figure, text)
study.table("texts", pd.DataFrame({text: [text], "number": [-1]}), text)
study.scope(text=text)
study.metric(text, 1)
study.check(text, True, text)
study.say(text)
"""


def tags(html):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def test_users_text_stays_text_in_every_output(run):
    done = run(write_study("mine.ipynb", EVERYWHERE, parameters="text = ''", headline="text"), text=HOSTILE)
    saved = saved_text(done.folder)
    page = tags(saved["report.html"])
    assert [about.get("type") for tag, about in page if tag == "script"] == ["application/json"] * 2 + [None]
    assert "alert(1)</script>" not in saved["report.html"]
    assert all(
        about.get(key, "data:").startswith(("data:", "#")) for _, about in page for key in ("src", "href")
    )
    pasted = tags(MarkdownIt("commonmark").enable("table").render(saved["report.md"]))
    assert not {"img", "script", "em", "a"} & {tag for tag, _ in pasted}
    assert HOSTILE in ElementTree.fromstring(saved["figures/main.svg"]).itertext()
    assert saved["tables/texts.csv"] == f"'{HOSTILE},number\n'{HOSTILE},-1\n"
    assert done.table("texts").to_dict("list") == {HOSTILE: [HOSTILE], "number": [-1]}
    with Image.open(done.folder / "figures/main.png") as image:
        assert f"mine · run {done.stamp.id}" in image.text["Description"]
        assert image.text["Description"].startswith("text =1+1")
    assert f"run {done.stamp.id}" in saved["figures/main.svg"]


@given(st.text("=+-@' \t1a"))
def test_no_cell_is_a_formula_and_each_can_be_read_back(text):
    saved = cells.csv_text(text)
    assert cells.from_csv_text(saved) == text
    assert not saved.lstrip(" ").startswith(("=", "+", "-", "@", "\t")) or saved[1:].isdigit()


@given(
    st.lists(
        st.tuples(st.text('a,;"\n\r é', min_size=1), st.floats(-1e9, 1e9), st.integers(-9, 9)), min_size=1
    )
)
def test_pandas_reads_back_a_written_table(rows):
    frame = pd.DataFrame(rows, columns=["text", "real", "whole"])
    write_csv(frame, Path("t.csv"))
    back = pd.read_csv("t.csv", dtype={"real": float})
    back["text"] = back["text"].map(cells.from_csv_text)
    pd.testing.assert_frame_equal(back, frame, rtol=1e-14)


def test_a_long_table_of_few_values_is_written_as_pandas_writes_it():
    rows = pd.RangeIndex(100_500)
    frame = pd.DataFrame({"arm": rows % 2, "note": pd.Categorical.from_codes(rows % 3 - 1, ["a,b", "c"])})
    frame = frame.assign(share=(rows % 7 + 0.5).where(rows % 11 > 0), row=rows, flag=rows % 5 > 0)
    write_csv(frame, Path("t.csv"))
    assert Path("t.csv").read_bytes() == frame.to_csv(index=False, lineterminator="\n").encode()


def test_a_table_is_whole_up_to_2000_rows():
    def shown(rows):
        return tables.html_table(pd.DataFrame({"n": range(rows)}), "long", "")

    assert shown(2000).count("<tr>") == 2001
    assert shown(2001).count("<tr>") < 20 and "2,001 rows" in shown(2001)


def test_the_stamp_names_code_data_and_checkout_but_not_the_machine(run, tmp_path, monkeypatch):
    head = commit("project", {"inside.txt": "a"})
    write_files(".", {"elsewhere/outside.txt": "b", "project/inside.txt": "edited"})
    monkeypatch.chdir("project")
    steps = """
import warnings
for path in (near, far, "absent.txt"):
    print(study.input("data", path, required=False))
warnings.warn(far)
"""
    write_study("mine.ipynb", steps, parameters="near = ''\nfar = ''\nn = 1")
    done = run("mine.ipynb", near=tmp_path / "project/inside.txt", far=tmp_path / "elsewhere/outside.txt")
    saved = saved_text(done.folder)
    statement = json.loads(saved["provenance.json"])
    assert statement["_type"] == "https://in-toto.io/Statement/v1"
    assert {each["name"]: each["digest"]["sha256"] for each in statement["subject"]} == {
        name: hashlib.sha256(text.encode()).hexdigest()
        for name, text in saved.items()
        if name != "provenance.json"
    }
    assert done.stamp.parameters == {"near": "inside.txt", "far": "outside.txt", "n": 1}
    assert [(each.name, each.digest) for each in done.stamp.inputs[1:]] == [
        ("inside.txt", hashlib.sha256(b"edited").hexdigest()),
        ("outside.txt", hashlib.sha256(b"b").hexdigest()),
        ("absent.txt", None),
    ]
    assert done.stamp.git == {"commit": head, "dirty": True}
    for private in (str(tmp_path), "elsewhere", sys.prefix, f"-of-{getpass.getuser()}"):
        assert not [name for name, text in saved.items() if private in text]


def test_the_id_follows_parameters_and_inputs_and_not_the_clock_or_the_folder(run, monkeypatch):
    def made(where, content, **parameters):
        monkeypatch.chdir(write_files(where, {"data.txt": content}))
        return run(write_study("mine.ipynb", "study.input('data', 'data.txt')"), **parameters)

    first, moved, edited, other = made("a", "1"), made("b", "1"), made("c", "2"), made("d", "1", n=2)
    assert first.stamp.id == moved.stamp.id and findings(first.folder) == findings(moved.folder)
    assert len({first.stamp.id, edited.stamp.id, other.stamp.id}) == 3


@pytest.mark.parametrize(
    ("statuses", "verdict"),
    [([], "n/a"), (["n/a", "pass"], "pass"), (["pass", "open"], "open"), (["fail", "open"], "fail")],
)
def test_the_verdict_is_the_worst_check(statuses, verdict):
    study = pb.Study("mine", {})
    for status in statuses:
        study.check(status, status)
    assert study.finish("done").verdict == verdict
