"""A study's report, for a reader who has only that file."""

import base64
import hashlib
import re

import pandas as pd
import pytest
from markdown_it import MarkdownIt

import proofbook as pb
from proofbook.study import pages, report, summary


def words(element):
    return " ".join(element.text.split())


def test_the_first_screen_has_the_answer_the_verdict_and_its_check(reported):
    def steps(study):
        study.check("readable", True, "All of it.")
        study.check("in_budget", False, "2 over.")
        study.check("settled", "open", "Too few.")
        study.check("on_time", False, "Late.")

    _, page = reported(steps, "It is over.")
    assert words(page.select_one(".question")) == "Does it hold?"
    assert words(page.select_one(".answer")) == (
        "It is over. Verdict fail At least one check was not met. "
        "The check in budget decided it: 2 over. Also failed: on time."
    )


def test_a_term_is_explained_once_where_it_first_appears(reported):
    def steps(study):
        study.terms({"harvest": "a", "node": "b", "cap": "c", "runway": "d", "lost bytes": "e", "span": "f"})
        study.scope(node="mean")
        study.check("fits", True, "Capacity is fine.")
        study.metric("runway", 1)
        study.table("sizes", pd.DataFrame({"lost_bytes": [1], "runway": [2]}))

    _, page = reported(steps, "All is harvested.")
    explained = [[term.text for term in each("dt")] for each in page.select(".terms")]
    assert explained == [["harvest"], ["node"], ["runway"], ["lost bytes"], ["cap", "span"]]
    assert page.header.select_one(".terms dd").text == "a"


@pytest.mark.parametrize(
    ("metric", "worded"),
    [
        ({"value": 2 / 45, "low": 0.0123, "high": 0.1483, "n": 45}, ["4.4%", "1.2% to 14.8%", ""]),
        (
            {"value": 8.2889, "low": 6.294, "high": 10.28, "chance": 7.686, "unit": "min"},
            ["8.3 min", "6.3 to 10.3", "7.7"],
        ),
        ({"value": 0.31, "low": 0.2, "high": 0.42, "n": 10}, ["0.31", "0.20 to 0.42", ""]),
        ({"value": -134573}, ["−134,573", "", ""]),
        ({"value": None}, ["n/a", "", ""]),
    ],
)
def test_a_metric_has_the_digits_that_its_interval_supports(metric, worded):
    assert summary.worded(metric) == worded


def test_the_policy_allows_the_pages_one_script_and_no_request(reported):
    _, page = reported(lambda _: None)
    (script,) = page.select("script:not([type])")
    digest = base64.b64encode(hashlib.sha256(script.string.encode()).digest()).decode()
    assert page.select_one("[http-equiv]")["content"].split("; ") == [
        "default-src 'none'",
        "img-src data:",
        "style-src 'unsafe-inline'",
        f"script-src 'sha256-{digest}'",
        "base-uri 'none'",
        "form-action 'none'",
    ]


def test_the_page_says_how_to_check_and_repeat_it(reported):
    run, page = reported(lambda _: None)
    assert f"proofbook {run.stamp.versions['proofbook']}" in page.footer.text
    assert "proofbook verify report.html" in page.footer.text
    assert page.find("h2", string="To repeat it").find_next("pre").text == run.stamp.command
    assert not pages.is_altered(run.report)
    run.report.write_bytes(run.report.read_bytes().replace(b"It holds", b"It fails"))
    assert pages.is_altered(run.report)


def test_a_table_too_long_to_show_still_travels_whole(reported):
    run, page = reported(lambda study: study.table("long", pd.DataFrame({"n": range(2001)})))
    assert len(page("tr")) < 20
    assert pages.embedded_table(run.report, "long") == (run.folder / "tables/long.csv").read_bytes()


@pytest.mark.parametrize("limit", ["MAX_TABLE_BYTES", "MAX_ALL_TABLES_BYTES"])
def test_a_table_past_a_limit_is_named_and_costs_only_itself(reported, monkeypatch, limit):
    def steps(study):
        study.table("large", pd.DataFrame({"n": range(100)}))
        study.table("small", pd.DataFrame({"n": [1]}))

    monkeypatch.setattr(report, limit, 100)
    _, page = reported(steps)
    assert [each["download"] for each in page.select("a[download]")] == ["small.csv"]
    assert "Too large to travel in this file. It is tables/large.csv" in page.text


def test_a_wide_table_carries_the_labels_for_its_records(reported):
    frame = pd.DataFrame([range(16)], columns=["a'}<b>", *(f"mean_error_{at}" for at in range(15))])
    _, page = reported(lambda study: study.table("wide", frame))
    labels = re.findall(r"--c\d+:'([^']*)'", page.select_one(".wide table")["style"])
    assert labels[:2] == ["a   b :", "mean error 0:"] and len(labels) == len(page.select(".wide td")) == 16


def test_a_phone_is_served_the_narrow_drawing_or_else_pans(reported):
    def steps(study):
        figure, axes = pb.canvas("Roomy", 2)
        axes.plot([1, 2])
        study.figure("roomy", figure, "It holds. Up is good.")
        figure, axes = pb.canvas("Crowded", 2)
        for x in (0.3, 0.45):
            axes.text(x, 0.5, "some words")
        study.figure("crowded", figure, "Words.")

    run, page = reported(steps)
    roomy, crowded = page("figure")
    narrow = base64.b64decode(roomy.source["srcset"].partition(",")[2])
    assert narrow == (run.folder / "figures/narrow/roomy.png").read_bytes()
    assert roomy.figcaption.text == "Up is good."
    assert not crowded.source and crowded.select_one(".pan img")["style"] == "--width:699px"


def test_the_markdown_reads_well_alone(reported):
    def steps(study):
        study.terms({"cap": "A *limit*.", "unused": "Not here."})
        study.check("within_cap", False, "2 over.")
        study.figure("lead", pb.canvas("Lead", 1.5)[0], "A figure.")

    compact = pd.DataFrame([range(16)] * 25, columns=[f"part_{at}" for at in range(16)])
    run, _ = reported(steps, compact=compact)
    text = (run.folder / "report.md").read_text(encoding="utf-8")
    html = MarkdownIt("commonmark").enable("table").render(text)
    assert re.findall("<th>(.*)</th>", html) == [f"part {at}" for at in range(8)]
    assert "<img" not in html and "<a " not in html and "Not here" not in html
    for said in (
        "<strong>fail</strong>: at least one check was not met",
        "<strong>fail</strong> within cap: 2 over.",
        "5 more rows and 8 more columns",
        "<em>cap</em>: A *limit*.",
        f"Run {run.stamp.id} of proofbook",
    ):
        assert said in html


def test_a_tables_cells_stay_text(reported):
    text = "</td><script>alert(1)</script>"
    _, page = reported(lambda study: study.table("texts", pd.DataFrame({text: [text]}), text))
    assert [page.select_one(f".table {tag}").text for tag in ("b", "th", "td")] == [text] * 3
