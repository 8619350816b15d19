"""From a report to its numbers, a draft of claims, and the numbers that nobody audited."""

import json
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import proofbook as pb
from proofbook.evidence.claim_audit.reports import read_report
from proofbook.runs.verify import verify_run
from support import snapshot, write_files

FILES = {
    "src/app/main.py": "a\nb\nc\n",
    "src/app/util.py": "a\n",
    "tests/test_main.py": "def test_a(): ...\nasync def test_b(): ...\ndef helper(): ...\n",
    ".venv/lib/site-packages/other/main.py": "",
    "run.log": "Error one\nok\nERROR two\n",
    "scores.csv": "round,pass_rate\n1,0.5\n2,0.92\n",
    "eval.json": json.dumps({"best": {"recall": 0.7, "precision": 0.6}}),
    "out/results.json": json.dumps({"study": "s", "metrics": {"top_1": {"value": 0.25}, "n": {"value": 8}}}),
}


def numbers(text):
    write_files(".", {"report.md": text})
    return [(each.line, each.claimed) for each in read_report(Path("report.md"))]


@pytest.mark.parametrize(
    ("text", "claimed"),
    [
        ("We cut 8,679 B (**about 12%**), in 1.5s.", ["8,679 B", "about 12%", "1.5s"]),
        ("135+ tests, 13/13 green, 12 of 13 cases", ["135+ tests", "13/13", "12 of 13 cases"]),
        (
            "From 10-20 ms to <5 ms, by −3.5 or 2x, for $1,200",
            ["10", "20 ms", "<5 ms", "−3.5", "2x", "$1,200"],
        ),
        ("It is `42`, or 1.234.567, or 25 600.", ["42", "1.234.567", "25 600"]),
        ("On 2026-03-06, 6 March 2026 and March 6, 2026 at 12:30", []),
        (
            "Phase 2 has v1.2, 3.11.4, sha256, utf-8, N+1, #12, `f(3)`, a.py:7, the 2nd and https://x.test/5",
            [],
        ),
        ("## 2.1 Results\n\n1. One\n\n### 3. Next\n\n```python\nx = 5\n```", []),
        ("Sprints 1-3 are done:\n```\n1. Plan\n```", []),
        ("On 6\xa0March\xa02026, 4\xa0days", ["4 days"]),
        ("With n=500, p<0.05, r=-.35 and recall:0.8, F:92%", ["500", "<0.05", "-.35", "0.8", "92%"]),
        ("Use --jobs=4 on python:3.11 or localhost:8080/a?b=1", []),
        ("Line 85%, per step 0.35 s, and in May 12.5% on May 12", ["85%", "0.35 s", "12.5%"]),
        ("From 12->15, or >=90%, at 10× in 30sec", ["12", "15", ">=90%", "10×", "30sec"]),
        ("`98%` in 3 files, by `f(2)`", ["98%", "3 files"]),
        ("4 or more tests, and 5% or less", ["4 or more tests", "5% or less"]),
        ("Of 2024 300 are left", ["2024", "300"]),
        ("| # | File | Lines |\n|---|---|---|\n| 1 | a.py | 312 |", ["312"]),
        ("```\n13 passed in 0.5s\n```\n<p width=80>7 more</p>", ["13", "0.5s", "7"]),
    ],
)
def test_what_is_a_number(text, claimed):
    assert [each for _, each in numbers(text)] == claimed


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_each_number_has_its_line_and_sentence(ending):
    text = "---\nn: 9\n---\nWe ran 3 jobs. They\ntook 4 s, e.g. at night.\n\n| a |\n|---|\n| 5 |\n\n```\n\n6\n```"
    write_files(".", {"report.md": text.replace("\n", ending)})
    assert pb.claim_audit(report="report.md").numbers[["line", "number", "sentence"]].to_numpy().tolist() == [
        [4, "3 jobs", "We ran 3 jobs."],
        [5, "4 s", "They took 4 s, e.g. at night."],
        [9, "5", "5"],
        [13, "6", "6"],
    ]


@pytest.mark.parametrize(
    ("sentence", "verdicts"),
    [
        ("`src/app/main.py` (3 lines) and util.py (2 lines)", ["held", "broke"]),
        ("There are 4 lines in `src/`, in 2 files.", ["held", "held"]),
        ("The [entry point](src/app/main.py) is 6 B.", ["held"]),
        ("We wrote 2 new unit tests in tests/test_main.py.", ["held"]),
        ("`src/**/*.{py,js}` is 2 files.", ["held"]),
        ("run.log shows 0 errors.", ["broke"]),
        ("scores.csv has 2 rows, and the pass rate is 92%.", ["held", "held"]),
        ("In eval.json, recall is 0.6 and precision 0.6.", ["broke", "held"]),
        ("The run `out` has a top-1 of 25%.", ["held"]),
        ("| File | Lines |\n|---|---|\n| main.py | 3 |", ["held"]),
        ("| File | Lines of Code |\n|---|---|\n| main.py | ~3 |", ["held"]),
        ("### main.py\n\n- **Lines:** 3", ["held"]),
        ("**File:** `tests/test_main.py`\n**Total tests:** 2+", ["held"]),
        ("main.py (3 lines added)", ["unmeasured"]),
        ("`gone.py` has 3 lines.", ["unmeasured"]),
        ("`../report.md` has 1 line.", ["unmeasured"]),
        ("It took 3 lines.", ["unmeasured"]),
    ],
)
def test_the_draft_runs_as_it_stands(sentence, verdicts):
    before = snapshot(write_files("project", FILES | {"report.md": sentence}))
    draft = pb.claim_audit(report="project/report.md").draft
    assert snapshot("project") == before
    write_files("project", {"claims.yaml": draft})
    assert pb.claim_audit("project/claims.yaml").claims["verdict"].tolist() == verdicts


@given(st.text("12 ,./%+-|`*#:\n'\"{}ax<>[]()", max_size=30))
def test_any_report_gives_a_draft_that_claims_each_of_its_numbers(text):
    write_files(".", {"report.md": f"{text}\n\nAnd 0.5."})
    first = pb.claim_audit(report="report.md")
    if first.draft:
        write_files(".", {"claims.yaml": first.draft})
        second = pb.claim_audit("claims.yaml", report="report.md")
        assert (second.draft, len(second.entries)) == ("", len(first.numbers))


def test_a_claim_audits_one_number_and_only_with_a_measure(analyse, monkeypatch):
    monkeypatch.setattr(pb.Study, "file", lambda _, name: Path(name))
    report = "We fixed 3 bugs.\n\nThe main module has 3 lines.\n\nIt is 6 B, and took 7 s."
    claims = [
        {"id": "a", "text": "the main module", "claimed": 3, "measure": {"lines": "src/app/main.py"}},
        {"id": "line-1-1", "claimed": "7 s"},
    ]
    listing = json.dumps([each | {"source": "report.md"} for each in claims])
    write_files(".", FILES | {"report.md": report, "claims.yaml": listing})
    study = analyse("claim-audit", claims="claims.yaml", report="report.md")
    assert study.tables["unaudited"]["number"].tolist() == ["3 bugs", "6 B", "7 s"]
    assert study.statuses["coverage"] == "open"
    assert study.headline.endswith("Nobody audited 3 of the report's 4 numbers.")
    draft = yaml.safe_load(Path("claims.draft.yaml").read_bytes())
    assert [each["id"] for each in draft["claims"]] == ["line-1-2", "line-5-1"]


def test_a_report_alone_leaves_a_draft_in_the_run_folder(run):
    write_files(".", FILES | {"report.md": "main.py has 3 lines.\n\nIt took 7 s."})
    done = run("claim-audit", report="report.md")
    assert (done.verdict, done.results["example"]) == ("open", False)
    assert done.headline.startswith("The report states 2 numbers, and the draft proposes a measure for 1.")
    assert verify_run(done.folder)[0] == 0
    audit = pb.claim_audit(done.folder / "files/claims.draft.yaml", root=".")
    assert audit.claims["verdict"].tolist() == ["held", "unmeasured"]


def test_the_figure_of_a_report_marks_the_line_of_each_number():
    write_files(".", FILES | {"report.md": "main.py has 3 lines.\n\n## Time\n\nIt took 7 s, or 8."})
    marks = pb.claim_audit(report="report.md").plot().axes[0].collections
    assert [each.get_offsets()[:, 0].tolist() for each in marks] == [[1], [5, 5]]


def test_a_report_with_no_number_has_nothing_to_pass(analyse):
    write_files(".", {"report.md": "All is well."})
    assert analyse("claim-audit", report="report.md").verdict == "n/a"


def test_an_empty_report_is_refused():
    with pytest.raises(pb.InputError, match="the file is empty"):
        numbers("\n")


def test_too_many_numbers_are_refused():
    with pytest.raises(pb.InputError, match="limit of 20,000 numbers"):
        numbers("1, " * 20_001)
