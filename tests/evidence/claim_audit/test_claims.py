"""Verdicts, spellings and measures of `claim-audit`."""

import json
from datetime import date
from decimal import ROUND_HALF_EVEN, Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import proofbook as pb
from proofbook import InputError
from proofbook.base import uses
from proofbook.evidence.claim_audit import readings
from proofbook.runs.verify import verify_run
from support import PROJECT, analysed, saved_text, snapshot, write_files

EXAMPLE = PROJECT / "params" / "inputs" / "claim_audit"
FILES = {
    "cap.md": "x" * 25_600,
    "notes.md": "intro\n## Één\nabc\n### Two\nERROR a\nERROR b\n",
    "logs/a.log": "ERROR\r\nok\r\n",
    "logs/old/b.log": "ERROR ERROR",
    "v.json": json.dumps(
        {"ratio": 1.2414, "pct": 92.3, "runs": [{"f1": 0.5}], "a.b": 3, "day": "2026-03-02T23:00Z"}
    ),
    "tests.json": json.dumps({"passed": 12, "all": 13, "rate": 0.92, "full": 1.0, "one": 1, "said": "12/13"}),
    "t.csv": "Weekly scores\n\nRound;Model;Pass Rate\n1;a;85%\n2;a;92%\n2;b;92,5%\n",
    "run/results.json": json.dumps({"metrics": {"top_1": {"value": 0.05}, "none": {"value": None}}}),
}
SIZE, RATIO = {"size": "cap.md"}, {"json": "v.json", "at": "ratio"}


def written(*entries, files=FILES, top=None):
    """The parameters of an audit of these entries."""
    claims = [{"id": f"c{at}", "source": "report.md"} | entry for at, entry in enumerate(entries)]
    write_files(".", {"claims.yaml": json.dumps({"claims": claims} | (top or {}))})
    write_files("root", files | {"report.md": ""})
    return {"claims": "claims.yaml", "root": "root", "today": "2026-03-07"}


def audited(*entries, files=FILES, top=None, **options):
    return pb.claim_audit(**written(*entries, files=files, top=top), **options)


def found(claimed, measure, files=FILES, top=None, **keys):
    return audited({"claimed": claimed, "measure": measure, **keys}, files=files, top=top).entries.iloc[0]


def tally(key, **more):
    return {"json": "tests.json", "at": key, **more}


def test_example_shows_every_verdict_and_touches_nothing():
    before = snapshot(EXAMPLE)
    study = analysed("claim-audit")
    rows = study.tables["claims"].set_index("id")[["verdict", "measured", "difference"]]
    assert rows.T.to_dict("list") == {
        "archived-as-checked": ["circular", 8679, 0],
        "archived-on-disk": ["broke", 8638, -41],
        "size-after": ["broke", 30218, 4],
        "pass-rate": ["held", pytest.approx(1200 / 13), pytest.approx(4 / 13)],
        "pass-rate-trend": ["broke", "flat", 0],
        "last-pull": ["clock", 5, 1],
        "nightly-errors": ["unmeasured", None, None],
        "archive-left-behind": ["held", 0, 0],
        "rounds-repeat": ["held", 0, None],
    }
    assert study.tables["decisions"]["decision_changes"].tolist() == [False]
    assert study.tables["falsification_log"]["id"].tolist() == ["archive-left-behind"]
    assert snapshot(EXAMPLE) == before
    assert [study.metrics[verdict]["value"] for verdict in ("held", "broke", "circular")] == [1, 3, 1]
    figure, caption = study.figures["verdicts"]
    assert study.headline == caption == " ".join(figure.get_suptitle().split()) + "."
    assert caption.startswith("1 of 7 claims held when measured again; 3 broke")
    rows_by_column = [each.get_offsets()[:, 1].tolist() for each in figure.axes[0].collections]
    assert rows_by_column == [[3, 7, 8], [1, 2, 4], [0], [5], [6]]


@pytest.mark.parametrize(
    ("measure", "value"),
    [
        (SIZE, 25_600),
        ({"size": "notes.md", "line": 2}, 8),
        ({"size": "notes.md", "heading": "## Één"}, 13),
        ({"lines": "notes.md"}, 6),
        ({"lines": "logs\\old\\b.log"}, 1),
        ({"count": "logs", "pattern": "ERROR"}, 3),
        ({"count": "logs/*.log", "pattern": "^ERROR$"}, 1),
        ({"files": "**/*.log"}, 2),
        ({"files": "logs/*.txt"}, 0),
        ({"files": "{cap,notes,gone}.md"}, 2),
        ({"files": "{logs,run}/*.{log,json}"}, 2),
        ({"count": "logs/{a,old/b}.log", "pattern": "ERROR"}, 3),
        ({"text": "v.json", "pattern": r'"f1": ([\d.]+)'}, 0.5),
        ({"json": "v.json", "at": "runs[0].f1"}, 0.5),
        ({"json": "v.json", "at": "/a.b"}, 3),
        ({"csv": "t.csv", "column": "pass rate", "where": {"Round": 2, "model": "b"}}, 0.925),
        ({"csv": "t.csv", "column": "pass_rate", "where": {"model": "a"}, "row": -1}, 0.92),
        ({"run": "run", "metric": "top_1"}, 0.05),
        ({"days_since": {"json": "v.json", "at": "day"}}, 5),
        ({"expression": "max(a − 600, 0) / 1000", "of": {"a": SIZE}}, 25),
    ],
)
def test_measure(measure, value):
    finding = found(value, measure)
    assert (finding.verdict, finding.measured) == ("held", value)


@pytest.mark.parametrize(
    ("measure", "cause"),
    [
        (None, "no measure"),
        ({"size": "gone.md"}, "no such file"),
        ({"files": "gone/*.md"}, "no such folder"),
        ({"count": "logs/*.txt", "pattern": "ERROR"}, "no file matches"),
        ({"count": "notes.md", "pattern": "("}, "not a regular expression"),
        ({"count": "notes.md", "pattern": "(a{999}){999}"}, "repeats more than"),
        ({"size": "notes.md", "line": 7}, "only 6 lines"),
        ({"size": "notes.md", "heading": "Three"}, "0 headings"),
        ({"text": "t.csv", "pattern": r"(\d+)%"}, "3 values"),
        ({"json": "v.json", "at": "runs.1"}, "nothing at"),
        ({"json": "notes.md", "at": "a"}, "not valid JSON"),
        ({"csv": "t.csv", "column": "pass_rate"}, "3 rows"),
        ({"csv": "t.csv", "column": "pass_rat", "row": 1}, "did you mean 'pass_rate'"),
        ({"run": "run", "metric": "none"}, "not one number"),
        ({"expression": "a / 0", "of": {"a": SIZE}}, "divides by zero"),
        ({"expression": "a ** a", "of": {"a": SIZE}}, "plain arithmetic"),
        ({"expression": "a.real", "of": {"a": SIZE}}, "plain arithmetic"),
        ({"expression": "len('a')"}, "plain arithmetic"),
    ],
)
def test_missing_evidence_is_never_a_pass(measure, cause):
    finding = found(0, measure)
    assert finding.verdict == "unmeasured"
    assert cause in finding.evidence


@pytest.mark.parametrize(
    ("entry", "check", "status"),
    [
        ({"measure": SIZE}, "claims", "pass"),
        ({}, "claims", "open"),
        ({"measure": SIZE, "source": "cap.md"}, "claims", "open"),
        ({"measure": RATIO, "clock": True}, "claims", "open"),
        ({"measure": RATIO, "kind": "attempt"}, "attempts", "fail"),
        ({"kind": "rerun", "claimed": None, "files": ["v.json", "tests.json"]}, "reruns", "fail"),
    ],
)
def test_only_what_held_passes_its_check(entry, check, status):
    statuses = analysed("claim-audit", **written({"claimed": "25600"} | entry)).statuses
    assert {name: each for name, each in statuses.items() if each != "n/a"} == {check: status}


def test_a_slow_pattern_is_given_up(monkeypatch):
    monkeypatch.setattr(readings, "MAX_PATTERN_SECONDS", 0.05)
    assert "took over" in found(0, {"count": "cap.md", "pattern": r"(x|xx)+\d"}).evidence


@pytest.mark.parametrize(
    ("claimed", "measure", "keys", "verdict"),
    [
        ("25.600", SIZE, {}, "held"),
        ("25,600 B", SIZE, {}, "held"),
        ("25 601", SIZE, {}, "broke"),
        ("25.6 kB", SIZE, {}, "held"),
        ("25 KiB", SIZE, {}, "held"),
        ("25 kB", SIZE, {}, "broke"),
        ("25,000", SIZE, {"tolerance": 600}, "held"),
        ("25,000", SIZE, {"tolerance": "2%"}, "broke"),
        ("25,000", SIZE, {"tolerance": "±3%"}, "held"),
        ("25 kB", SIZE, {"tolerance": "599 B"}, "broke"),
        ("25 kB", SIZE, {"tolerance": "0.6"}, "held"),
        ("124,14%", RATIO, {}, "held"),
        ("124%", RATIO, {}, "held"),
        ("124.0%", RATIO, {}, "broke"),
        ("123%", RATIO, {"tolerance": "1%"}, "broke"),
        ("123%", RATIO, {"tolerance": 1.2}, "held"),
        ("92%", {"json": "v.json", "at": "pct"}, {}, "unmeasured"),
        ("85%", {"json": "v.json", "at": "pct"}, {}, "unmeasured"),
        ("92%", {"json": "v.json", "at": "pct", "percent": True}, {}, "held"),
        ("92%", {"json": "v.json", "at": "pct", "percent": False}, {}, "broke"),
        ("5%", {"json": "v.json", "at": "runs.0.f1"}, {}, "broke"),
        ("about 25,000", SIZE, {}, "held"),
        ("~25 kB", SIZE, {}, "held"),
        ("Roughly 24,000", SIZE, {}, "broke"),
        ("about 25,000", SIZE, {"tolerance": 10}, "broke"),
        ("25,600+", SIZE, {}, "held"),
        ("100+ B", SIZE, {}, "held"),
        ("25,601+", SIZE, {}, "broke"),
        ("25,601+", SIZE, {"tolerance": 1}, "held"),
        ("over 25,600", SIZE, {}, "broke"),
        ("under 26 kB", SIZE, {}, "held"),
        ("at most 25,599", SIZE, {}, "broke"),
        ("90%+", tally("rate"), {}, "held"),
        ("95%+", {"json": "v.json", "at": "pct"}, {}, "unmeasured"),
        ("95%+", {"json": "v.json", "at": "pct", "percent": True}, {}, "broke"),
        ("12/13", tally("passed"), {}, "held"),
        ("13/13 tests", tally("passed"), {}, "broke"),
        ("12 of 13", [tally("passed"), tally("all")], {}, "held"),
        ("12/12", [tally("passed"), tally("all")], {}, "broke"),
        ("12/13", tally("said"), {}, "held"),
        ("12/14", tally("said"), {}, "broke"),
        ("92%", tally("said"), {}, "held"),
        ("12/13", tally("rate"), {}, "held"),
        ("10/11", tally("rate"), {}, "broke"),
        ("13/13", tally("full"), {}, "held"),
        ("24/25", tally("full"), {}, "broke"),
        ("13/13", tally("one"), {}, "unmeasured"),
        ("13/13", tally("one", percent=False), {}, "held"),
        ("12/13", {"json": "v.json", "at": "pct"}, {}, "unmeasured"),
        ("12/13", {"expression": "a / b", "of": {"a": tally("passed"), "b": tally("all")}}, {}, "held"),
        ("1", SIZE, {"clock": True}, "clock"),
        ("25600", SIZE, {"clock": True}, "held"),
    ],
)
def test_spelling_precision_and_tolerance(claimed, measure, keys, verdict):
    assert found(claimed, measure, **keys).verdict == verdict


def test_an_unquoted_number_keeps_its_zeros():
    write_files(".", FILES | {"c.yaml": "- {ID: a, Claimed: 25.600, source: t.csv, measure: {Size: cap.md}}"})
    assert pb.claim_audit("c.yaml").claims["verdict"].tolist() == ["held"]


def test_an_ambiguous_number_is_refused_until_the_file_sets_decimal():
    with pytest.raises(InputError, match=r"claims.yaml: claim 'c0': '1,241' could hold .* set decimal"):
        found("1,241", RATIO)
    assert [found("1,241", RATIO, top={"decimal": mark}).verdict for mark in ",."] == ["held", "broke"]


@given(st.integers(1, 999), st.integers(1000, 2000), st.integers(0, 2))
def test_a_rounded_rate_holds_and_one_two_digits_away_breaks(hits, n, places):
    step = Decimal(1).scaleb(-places)
    rounded = (Decimal(100 * hits) / n).quantize(step, ROUND_HALF_EVEN)
    measure = {"expression": f"a / {n}", "of": {"a": {"json": "v.json", "at": "hits"}}, "percent": False}
    entries = [{"claimed": f"{each}%", "measure": measure} for each in (rounded, rounded + 2 * step)]
    audit = audited(*entries, files={"v.json": json.dumps({"hits": hits})})
    assert audit.claims["verdict"].tolist() == ["held", "broke"]


@pytest.mark.parametrize(
    ("source", "measure", "verdict"),
    [
        ("v.json", RATIO, "circular"),
        ("./logs/../v.json#ratio", RATIO, "circular"),
        ("v.json, line 1", RATIO, "circular"),
        ("run", {"run": "run", "metric": "top_1"}, "circular"),
        ("report.md", {"expression": "31781 - 23102"}, "circular"),
        ("v.json", {"expression": "a", "of": {"a": RATIO, "idle": SIZE}}, "circular"),
        ("v.json", {"expression": "a + b", "of": {"a": RATIO, "b": SIZE}}, "broke"),
        ("v", RATIO, "broke"),
    ],
)
def test_a_measure_that_reads_only_the_source_is_circular(source, measure, verdict):
    assert found("7", measure, source=source).verdict == verdict


@pytest.mark.parametrize(
    ("source", "verdict"),
    [
        ("report.md#totals", "held"),
        ("logs", "held"),
        ("logs/*.log", "held"),
        ("claims.yaml", "held"),
        ("git log -1", "held"),
        ("https://example.invalid/report", "held"),
        ("cap.mb", "unmeasured"),
        ("weekly report.md", "unmeasured"),
        ("git log notes.md", "held"),
        ("git report.txt", "unmeasured"),
        ("file:///gone.md", "unmeasured"),
        ("logs/*.txt", "unmeasured"),
        (["report.md", "gone.md:3"], "unmeasured"),
    ],
)
def test_a_source_that_does_not_exist_never_holds(source, verdict):
    finding = found("25600", SIZE, source=source)
    assert (finding.verdict, "does not exist" in finding.evidence) == (verdict, verdict != "held")


@pytest.mark.parametrize("source", ["a.log", "logs/*.log"], ids=["beside the claims", "a glob"])
def test_a_circle_is_seen_however_the_source_is_named(source):
    claim = {"id": "a", "claimed": 2, "source": source, "measure": {"lines": "logs/a.log"}}
    write_files(".", FILES | {"logs/claims.yaml": json.dumps([claim])})
    assert pb.claim_audit("logs/claims.yaml", root=".").claims["verdict"].tolist() == ["circular"]


@pytest.mark.parametrize(
    ("claimed", "verdict"),
    [("12 or more tests", "held"), ("13 or more", "broke"), ("13 or fewer", "held"), ("11 or less", "broke")],
)
def test_a_bound_may_follow_its_number(claimed, verdict):
    assert found(claimed, tally("passed")).verdict == verdict


@pytest.mark.parametrize(
    ("values", "tolerance", "trend"),
    [
        ([85, 92, 92], None, "rising"),
        ([92, 92], None, "flat"),
        ([3, 2, 1], None, "falling"),
        ([1, 9, 2], None, "mixed"),
        ([100, 101, 99], "2%", "flat"),
    ],
)
def test_trend(values, tolerance, trend):
    steps = [{"json": "s.json", "at": f"/{at}"} for at in range(len(values))]
    finding = found("Rising", steps, files={"s.json": json.dumps(values)}, tolerance=tolerance)
    assert (finding.measured, finding.verdict) == (trend, "held" if trend == "rising" else "broke")


@pytest.mark.parametrize(
    ("claimed", "decision", "source", "status"),
    [
        ("25,601", "> 25.600", "report.md", "fail"),
        ("25,601", "≥ 25600", "report.md", "pass"),
        ("26 kB", "> 25 KiB", "report.md", "fail"),
        ("25,600", "> 1", "cap.md", "open"),
        ("25,601/26,000", "> 98.4630%", "report.md", "fail"),
    ],
)
def test_decision(claimed, decision, source, status):
    given = written({"claimed": claimed, "measure": SIZE, "decision": decision, "source": source})
    assert analysed("claim-audit", **given).statuses["decisions"] == status


@pytest.mark.parametrize(
    ("suffix", "first", "second", "tolerance", "cells"),
    [
        ("json", '{"a": [1, 2.0], "b": "x"}', '{"b": "x", "a": [1.0, 2]}', None, []),
        ("json", '{"a": [1, 2], "b": true}', '{"a": [1, 3, 4], "b": 1}', None, ["a.1", "b", "a.2"]),
        ("json", '{"a": 100, "b": 1}', '{"a": 101, "b": 1.1}', "1%", ["b"]),
        ("csv", "id,v\n007,0.50\n", "ID;V\r\n7;0,5\r\n", None, ["row 1, id"]),
        ("csv", "id,v\na,1\n", "id,v\na,1\nb,2\n", None, ["row 2, id", "row 2, v"]),
    ],
)
def test_rerun(suffix, first, second, tolerance, cells):
    files = {f"a.{suffix}": first, f"b.{suffix}": second}
    audit = audited({"kind": "rerun", "files": list(files), "tolerance": tolerance}, files=files)
    assert audit.rerun_differences["cell"].tolist() == cells
    assert audit.claims["verdict"].tolist() == ["broke" if cells else "held"]


def test_a_rerun_of_nothing_or_of_one_file_does_not_hold():
    pairs = [["a.json", "./a.json"], ["b.json", "c.json"]]
    files = {"a.json": "[1]", "b.json": "{}", "c.json": "{}"}
    audit = audited(*({"kind": "rerun", "files": pair} for pair in pairs), files=files)
    assert audit.claims["verdict"].tolist() == ["circular", "unmeasured"]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"id": "c0"}, "the id c0 is given twice"),
        ({"mesure": SIZE}, "entry 2: unknown key 'mesure'; did you mean 'measure'"),
        ({"claimed": "12 to 13"}, "claimed is not one number"),
        ({"claimed": "rising"}, "two or more measures"),
        ({"source": None}, "source is missing"),
        ({"decision": "over 5"}, "should be a comparison"),
        ({"measure": SIZE | RATIO}, "exactly one of"),
        ({"measure": {"count": "cap.md"}}, "count needs pattern"),
        ({"measure": {"command": "wc -l cap.md"}}, "command: should be a valid list"),
    ],
)
def test_a_malformed_entry_is_named(entry, cause):
    good = {"claimed": "1", "measure": SIZE}
    with pytest.raises(InputError, match=f"claims.yaml: .*{cause}"):
        audited(good, good | entry)


def test_too_many_claims_are_refused():
    with pytest.raises(InputError, match="limit of 20,000 entries"):
        audited(*[{}] * 20_001)


def test_one_broken_claim_among_many_is_drawn_and_fails_the_check():
    study = analysed(
        "claim-audit", **written(*[{"claimed": 25_600 + (at == 99), "measure": SIZE} for at in range(100)])
    )
    axes = study.figures["verdicts"][0].axes[0]
    assert axes.get_yticklabels()[-1].get_text() == "c99"
    assert study.checks["claims"].detail == "Broke: c99."


@pytest.mark.parametrize(
    "path", ["../private.json", "link.json", "out/private.json", "out/*.json", "ABSOLUTE"]
)
def test_nothing_outside_root_is_read(path, tmp_path, monkeypatch):
    stamped = []
    monkeypatch.setattr(uses, "files", lambda role, root, names: stamped.extend(names))
    write_files(".", {"private.json": '{"n": 7}', "root/own.json": '{"n": 7}'})
    Path("root/link.json").symlink_to("../private.json")
    Path("root/out").symlink_to("..")
    path = path.replace("ABSOLUTE", str(tmp_path / "private.json"))
    kinds = [{"size": path}, {"files": path}, {"count": path, "pattern": "7"}, {"json": path, "at": "n"}]
    entries = [{"claimed": 7, "measure": each} for each in kinds] + [
        {"kind": "rerun", "files": ["own.json", path]}
    ]
    audit = audited(*entries, files={})
    assert set(audit.claims["evidence"]) == {"the path is absolute or leads outside root, so it was not read"}
    assert set(stamped) <= {"own.json"}


def test_a_command_runs_only_when_allowed(run, tmp_path):
    command = ["python", "-c", "open('ran', 'w'); print('took 12 s')"]
    claim = {"id": "=a", "text": "<b>$x$", "claimed": "12 s", "source": "report.md"}
    claim["measure"] = {"command": command, "pattern": r"\d+"}
    write_files(".", {"c.yaml": json.dumps([claim]), "report.md": "It took 12 s."})
    assert analysed("claim-audit", claims="c.yaml").tables["claims"]["verdict"].tolist() == ["unmeasured"]
    assert not Path("ran").exists()
    done = run("claim-audit", claims="c.yaml", allow_commands=True)
    assert (done.verdict, Path("ran").exists()) == ("pass", True)
    assert not any(str(tmp_path) in text for text in saved_text(done.folder).values())


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["python", "-c", "print(1); exit(4)"], "exited 4"),
        (["python", "-c", "import time; print(1, flush=True); time.sleep(60)"], "did not end within 2 s"),
        (["python", "-c", "print('1' + ' ' * 2_000_000)"], "printed more than the limit"),
        (["echo 1"], "could not start"),
    ],
)
def test_a_command_that_fails_measures_nothing(command, cause):
    entry = {"claimed": 1, "measure": {"command": command}}
    finding = audited(entry, allow_commands=True, timeout_seconds=2).entries.iloc[0]
    assert finding.verdict == "unmeasured"
    assert cause in finding.evidence


def test_braces_cannot_lead_outside_root():
    assert "outside root" in found(1, {"files": "{logs,..}/*.yaml"}).evidence


def test_the_stamp_holds_the_day_and_sees_a_file_that_a_glob_would_match(run):
    entries = [{"files": "logs/*.log"}, {"days_since": {"json": "v.json", "at": "day"}}]
    given = written(*({"claimed": 1, "measure": each} for each in entries)) | {"today": None}
    done = run("claim-audit", **given)
    day = done.results["scope"]["today"]
    assert abs(date.fromisoformat(day) - date.today()).days <= 1
    assert f"-p today {day}" in done.stamp.command.replace("'", "")
    assert verify_run(done.folder)[0] == 0
    write_files("root", {"logs/new.log": ""})
    assert verify_run(done.folder)[0] == 3
