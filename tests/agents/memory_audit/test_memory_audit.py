"""The study as a whole: its example, its inputs, a team's own rules, and a pull request's budget."""

import re
from datetime import date
from pathlib import Path

import pandas as pd
import pytest

import proofbook as pb
from proofbook.agents.memory_audit import drift_sentence, figures
from proofbook.runs.verify import verify_run
from support import commit, git, saved_text, snapshot, write_files

MEMORY = ".claude/agent-memory/a/MEMORY.md"


@pytest.fixture
def audit(analyse):
    def call(files, **parameters):
        Path("repo").mkdir(exist_ok=True)
        return analyse("memory-audit", repo=str(write_files("repo", files)), **parameters)

    return call


def test_the_example_shows_each_finding_and_its_headline_names_them(analyse):
    study = analyse("memory-audit")
    assert study.verdict == "fail"
    for cause in (
        "drops 4,088 bytes",
        "2 of 6 pointers are broken",
        "1 required phrase",
        "1 duty is overdue",
    ):
        assert cause in study.headline
    tables = study.tables
    assert tables["plan"]["status"].tolist() == ["watch", "value-floor"]
    assert tables["lost_headings"]["heading"].iloc[0] == "S185 Refunds"
    assert tables["spans"].groupby("path")["bytes"].sum().to_dict() == dict(
        tables["files"][["path", "bytes"]].to_numpy()
    )


def test_a_work_tree_is_read_from_disk_and_a_bare_repository_at_head():
    first = commit("repo", {".gitignore": "CLAUDE.local.md", "CLAUDE.local.md": "x", MEMORY: "1"})
    commit("repo", {MEMORY: "22"})
    git(".", "clone", "--bare", "repo", "bare")
    write_files("repo", {MEMORY: "333"})

    def sizes(repo, revision=None):
        return pb.memory_audit(repo, revision=revision).files["bytes"].tolist()

    assert (sizes("repo"), sizes("bare"), sizes("repo", first)) == ([3, 1], [2], [1])


def test_gits_size_is_shown_where_line_endings_differ():
    commit("repo", {".gitattributes": "* text=auto", MEMORY: "a\r\nb\r\n"})
    assert pb.memory_audit("repo").files[["bytes", "git_bytes"]].to_numpy().tolist() == [[6, 4]]


def test_a_file_that_is_not_utf8_is_measured_and_named(audit):
    study = audit({MEMORY: b"# Notes\n## caf\xe9\n"})
    assert study.tables["spans"]["bytes"].tolist() == [8, 8]
    assert (study.verdict, "MEMORY.md (line 2)" in study.checks["encoding"].detail) == ("open", True)


def test_two_stores_for_one_agent_are_named(audit):
    check = audit({MEMORY: "x", f"web/{MEMORY}": "y"}).checks["stores"]
    assert check.status == "open"
    assert "a has two stores (.claude/agent-memory/a/ and web/.claude/agent-memory/a/)" in check.detail


def test_a_file_that_would_now_load_makes_a_run_stale_and_any_other_does_not(run):
    odd = {
        "CLAUDE.md": f"@later.md [a](%00.md) [b]({'x' * 300}.md)",
        "opencode.json": '{"instructions": "../*"}',
    }
    commit("repo", odd)
    folder = run("memory-audit", repo="repo").folder
    harmless = ("src/a.py", "node_modules/a/CLAUDE.md")
    for path in (MEMORY, "web/GEMINI.md", "later.md", ".codex/notes.txt", *harmless):
        write_files("repo", {path: "x"})
        assert (verify_run(folder)[0] == 0) == (path in harmless), path
        write_files("repo", {path: None})


def test_a_pull_request_is_held_to_its_own_change_in_a_shallow_clone(run):
    old = {"CLAUDE.md": "Be brief.\n", MEMORY: "x\n" * 300}
    commit("full", {"a.txt": ""})
    for change in (old, {"CLAUDE.md": "Be brief.\n" * 31}, {MEMORY: "x\n" * 301}):
        commit("full", change)
    git(".", "clone", "--depth=3", Path("full").resolve().as_uri(), "shallow")
    base, longer, lossier = (run("memory-audit", repo="shallow", revision=f"HEAD~{n}") for n in (2, 1, 0))

    def passes(before, after, tokens):
        return pb.compare(before.folder, after.folder, tolerance={"startup_tokens*": tokens}).exit_code == 0

    assert base.verdict == "fail"
    assert base.results["metrics"]["lost_bytes.claude-code.a"]["value"] == 200
    assert [passes(base, longer, 100), passes(base, longer, 99), passes(longer, lossier, 100)] == [
        True,
        False,
        False,
    ]


def test_a_required_phrase_past_the_cut_is_in_the_file_but_does_not_load(audit):
    required = {"A": ["test first", "use cents", "be kind"], "b": ["x"]}
    study = audit({MEMORY: "Test\nFIRST\n" + "x\n" * 200 + "use cents"}, required=required)
    assert study.tables["required"]["status"].tolist() == [
        "loads",
        "never loads",
        "missing",
        "no memory file",
    ]
    check = study.checks["required"]
    assert check.status == "fail"
    assert re.search("2 in the file and 1 in the part that loads.*'use cents'.*Padding", check.detail)


def test_a_required_phrase_is_judged_for_each_agent_that_reads_its_file():
    files = {"CLAUDE.md": "@AGENTS.md", "AGENTS.md": "x" * 40_000 + " use cents"}
    table = pb.memory_audit(write_files("repo", files), required={"AGENTS.md": "use cents"}).required
    assert dict(table[["loader", "loads"]].to_numpy()) == {"claude-code": True, "codex": False}


def test_drift_counts_placeholders_and_missing_agents_apart():
    root = write_files("repo", {f".claude/agent-memory/{agent}/MEMORY.md": "x" * 100 for agent in "abc"})
    sentence = drift_sentence(pb.memory_audit(root, baseline={"a": 60, "b": 0, "gone": 500}).drift)
    assert re.search(
        r"\+40 bytes over 1 agent.* 1 placeholder of zero, 1 with no memory file and 1 with", sentence
    )


def test_duties_may_be_a_frame():
    duties = pd.DataFrame({"duty": ["prune"], "period": [15], "last": ["S166"]})
    assert pb.memory_audit(".", cadence=duties, as_of="S185").cadence["overdue"].tolist() == [True]


@pytest.mark.parametrize(
    ("period", "last", "elapsed", "status"),
    [
        ("15 checkpoints", "S166", 19, "fail"),
        (19, "s166", 19, "pass"),
        ("30 days", "2020-02-01", 37, "fail"),
        ("37 Days", "1 Feb 2020", 37, "pass"),
    ],
)
def test_a_duty_is_overdue_after_its_period(period, last, elapsed, status, audit):
    study = audit(
        {}, cadence=[{"duty": "prune", "period": period, "last": last}], as_of=["S185", "2020-03-09"]
    )
    assert (study.tables["cadence"]["elapsed"][0], study.statuses["cadence"]) == (elapsed, status)


@pytest.mark.parametrize(
    ("period", "last", "as_of", "cause"),
    [
        ("30 days", "2020-02-01", None, "give a date in `as_of`"),
        ("30 days", "S166", ["S185"], "needs a date"),
        ("monthly", "S166", ["S185"], "write the period like"),
        (15, "S190", ["S185"], "after `as_of`"),
        (15, "S166", ["S185", "S186"], "one of each"),
        (30, "01/02/2020", ["2020-03-09"], "day-first or month-first"),
    ],
)
def test_a_duty_that_cannot_be_judged_is_refused(period, last, as_of, cause):
    with pytest.raises(pb.InputError, match=cause):
        pb.memory_audit(".", cadence=[{"duty": "prune", "period": period, "last": last}], as_of=as_of)


def test_text_stays_text_and_the_repository_is_untouched(run, tmp_path):
    path = ".claude/agent-memory/$x$/MEMORY.md"
    commit("repo", {path: "- x\n" * 200 + "## <script>alert(1)</script>\n## $x$\n## =1+1\n", "a.txt": "a"})
    write_files("repo", {"a.txt": "a"})  # A newer time makes a careless git call rewrite the index.
    before = snapshot("repo")
    done = run("memory-audit", repo=str(tmp_path / "repo"))
    assert snapshot("repo") == before
    saved = saved_text(done.folder)
    assert done.table("lost_headings")["heading"].tolist() == ["<script>alert(1)</script>", "$x$", "=1+1"]
    assert ",=1+1" not in saved["tables/spans.csv"]
    assert "<script>alert" not in saved["report.html"]
    assert "&lt;script&gt;alert" in saved["report.html"]
    assert not [name for name, text in saved.items() if str(tmp_path) in text]
    [axes] = figures.against_cap(done.table("files")).axes
    assert axes.get_yticklabels()[0].get_text() == r"\$x\$/MEMORY.md"


@pytest.mark.parametrize("given", [{"required": ["a"]}, {"cadence": {"a": "30 days"}}, {"protect": [1]}])
def test_a_rule_of_the_wrong_shape_is_refused_by_name(given):
    with pytest.raises(pb.InputError, match=f"^{next(iter(given))}: "):
        pb.memory_audit(write_files("repo", {"CLAUDE.md": "x"}), **given)


def test_dates_and_paths_may_be_objects():
    audit = pb.memory_audit(
        write_files("repo", {"web/CLAUDE.md": "x"}),
        folder=Path("web"),
        cadence=[{"duty": "prune", "period": "30 days", "last": date(2026, 1, 1)}],
        as_of=date(2026, 2, 1),
    )
    assert (audit.agents["startup_bytes"].tolist(), audit.cadence["elapsed"].tolist()) == ([1], [31])
