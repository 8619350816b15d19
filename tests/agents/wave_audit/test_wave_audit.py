"""Each fault is put into a real repository whose wave passes, and must turn one check red and no other."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from proofbook import InputError, wave_audit
from proofbook.agents.wave_audit import COUNTS_AS
from proofbook.runs.verify import verify_run
from support import commit, git, saved_text, snapshot, write_files

REPO = Path("repo")
WAVE = ".claude/workflows/wave-7"
MEMORY = ".claude/agent-memory/tester/MEMORY.md"
RULES = ".claude/workflows/wave-*/\n.claude/agent-teams/\n"
OLD = "# Tester\n\n## wave-6\n\n- An old finding (sub-tester-1.md)\n"
HARVESTED = OLD + "\n## wave-7\n\n- A new finding (sub-tester-1.md)\n"
PARAMETERS = {"wave": "wave-7", "base": "base", "roles": {"tester": "read-only"}, "allowed": ["src/**"]}


def set_up(rules=RULES):
    write_files(REPO, {MEMORY: OLD, ".claude/agents/tester.md": "x", "src/a.py": "", "README.md": "x"})
    commit(REPO, {})
    commit(REPO, {".gitignore": rules})
    git(REPO, "tag", "base")


def run_wave(rules=RULES):
    set_up(rules)
    write_files(
        REPO,
        {
            ".claude/workflows/wave-6/sub-tester-1.md": "never harvested",
            f"{WAVE}/sub-tester-1.md": "A new finding",
            f"{WAVE}/_harvest.md": "From sub-tester-1.md.",
            f"{WAVE}/wave.md": "The plan",
            MEMORY: HARVESTED,
            "src/a.py": "changed",
        },
    )
    os.utime(REPO / ".claude/workflows/wave-6/sub-tester-1.md", (0, 0))


def checks(mode="ignored", **changes):
    return wave_audit(REPO, **PARAMETERS | {"mode": mode, "counters": {"index": (3, 3)}} | changes).checks


def assert_only(name, words, status="fail", **options):
    found = checks(**options)
    assert {key: check.status for key, check in found.items() if check.status != "pass"} == {name: status}
    assert words in found[name].detail


def test_every_file_of_a_run_folder_is_a_report_and_nothing_beside_them_is():
    run_wave()
    own = ["provenance.json", "results.json", "report.md", "figures/narrow/a.png", "files/models/m.txt"]
    write_files(REPO / "outputs/run", dict.fromkeys(own, ""))
    assert checks()["contained"].status == "pass"
    write_files(REPO, {"outputs/run/src/b.py": ""})
    assert_only("contained", "outputs/run/src/b.py")


def test_a_sound_wave_is_verified_twice_over_from_inside_the_repository(run, monkeypatch):
    run_wave()
    monkeypatch.chdir(REPO)
    for done in (run("wave-audit", repo=".", **PARAMETERS), run("wave-audit", repo=".", **PARAMETERS)):
        assert (done.verdict, done.results["scope"]["level"]) == ("pass", "verified")
    report = dict(done.table("report").to_numpy())
    assert list(report) == ["id", "level", "evidence", "tailored or skipped", "caveats"]
    assert ".gitignore:1: .claude/workflows/wave-*/" in report["evidence"]
    assert "invisible to git" in report["caveats"]
    assert done.table("unharvested")["wave"].tolist() == [".claude/workflows/wave-6"]
    assert "enforced" not in "".join(saved_text(done.folder).values()).lower()


def test_the_example_names_its_two_faults(analyse):
    study = analyse("wave-audit")
    assert study.headline == (
        "wave-7 fails 2 checks. notes-on-refunds.md changed outside the wave and "
        "1 of 4 sub files is not harvested."
    )
    assert study.scopes["level"] == "written"


def test_sound_rules_without_a_wave_are_pending(analyse):
    set_up()
    assert analyse("wave-audit", repo="repo").scopes["level"] == "pending"


def test_a_changed_rule_reaches_the_checks_and_the_report():
    run_wave()
    write_files(REPO, {"README.md": "edited"})
    audit = wave_audit(REPO, **PARAMETERS | {"allowed": "src/**"})
    lenient = audit.with_rule(COUNTS_AS | {"not allowed": "pass"})
    assert (audit.level, lenient.level) == ("written", "verified")
    assert "contained (pass)" in lenient.report["statement"][2]


@pytest.mark.parametrize("given", [{"mode": "ignore"}, {"roles": {"tester": "admin"}}])
def test_a_bad_argument_is_named(given):
    with pytest.raises(InputError, match=next(iter(given))):
        wave_audit(**given)


def test_the_figure_marks_each_check_and_step():
    audit = wave_audit()
    statuses, steps, changed = audit.plot().axes

    def failed(axes):
        (marks,) = (line for line in axes.lines if line.get_label() == "fail")
        columns, rows = axes.get_xticklabels(), axes.get_yticklabels()
        return {(rows[int(y)].get_text(), columns[int(x)].get_text()) for x, y in marks.get_xydata()}

    assert failed(statuses) == {("Checks", "contained"), ("Checks", "harvested")}
    missed = audit.sub_files.loc[~audit.sub_files["in_memory"], "file"].item()
    assert (missed, "in memory") in failed(steps)
    assert {row for row, _ in failed(steps)} == {missed}
    assert sum(bar.get_width() for bar in changed.patches) == len(audit.changes)


@pytest.mark.parametrize(
    ("files", "name", "words"),
    [
        ({f"{WAVE}/wave.md": None}, "scaffold", "wave.md is missing"),
        ({f"{WAVE}/sub-tester-1.md": " \n"}, "scaffold", "sub-tester-1.md is empty"),
        (
            {f"{WAVE}/sub-poet-1.md": "x", f"{WAVE}/_harvest.md": "sub-tester-1.md, sub-poet-1.md"},
            "scaffold",
            "sub-poet-1.md names no known role",
        ),
        ({"README.md": "edited"}, "contained", "README.md (unstaged)"),
        ({"README.md": None}, "contained", "README.md (unstaged)"),
        ({MEMORY: HARVESTED.replace("old", "odd")}, "contained", "Memory rewritten"),
        ({".claude/agent-memory/other/MEMORY.md": "mine"}, "contained", "not by the harvest"),
        ({f"{WAVE}/_harvest.md": "sub-tester-10.md"}, "harvested", "not cited in _harvest.md"),
        ({f"{WAVE}/_harvest.md": "wave-6/sub-tester-1.md"}, "harvested", "not cited in _harvest.md"),
        ({MEMORY: OLD}, "harvested", "not cited in the memory of tester"),
    ],
)
def test_a_fault_in_the_files_turns_one_check_red(files, name, words):
    run_wave()
    write_files(REPO, files)
    assert_only(name, words)


def test_a_changed_count_turns_only_counters_red():
    run_wave()
    assert_only("counters", "index from 3 to 4", counters={"index": {"before": 3, "after": 4}})


def test_a_negated_match_is_not_ignored_though_check_ignore_exits_0():
    run_wave(RULES + "!.claude/workflows/**\n")
    os.utime(REPO / WAVE / "wave.md")
    write_files(REPO, {".claude/workflows/wave-6/sub-tester-1.md": None})
    assert git(REPO, "check-ignore", "-v", f"{WAVE}/wave.md")
    assert_only("ignored", "not ignored (.gitignore:3: !.claude/workflows/**)")


def test_a_new_file_is_seen_though_git_diff_misses_it():
    run_wave()
    write_files(REPO, {"notes/stray.md": "x"})
    assert "stray" not in git(REPO, "diff", "--name-only", "base")
    assert_only("contained", "notes/stray.md (untracked)")


def test_a_folder_cannot_be_let_back_in_under_an_ignored_one():
    run_wave(".claude/\n!.claude/agent-memory/\n")
    assert_only("ignored", f"{MEMORY} and .claude/agents/tester.md are ignored (.gitignore:1: .claude/)")


def test_agent_teams_must_be_ignored_before_it_exists():
    run_wave(".claude/workflows/wave-*/\n")
    assert_only("ignored", "agent-teams/team/config.json is not ignored (no rule matches)")


def test_a_force_added_file_turns_only_ignored_red():
    run_wave()
    git(REPO, "add", "--force", f"{WAVE}/wave.md")
    assert_only("ignored", "wave.md is force-added")


def test_tracked_mode_wants_the_wave_in_git():
    run_wave(".claude/workflows/wave-6/\n.claude/agent-teams/\n")
    assert_only("ignored", "not tracked", mode="tracked")
    commit(REPO, {})
    assert {check.status for check in checks("tracked").values()} == {"pass"}


def test_staged_and_committed_changes_count_though_the_work_tree_hides_them():
    run_wave()
    git(write_files(REPO, {"README.md": "edited"}), "add", "README.md")
    write_files(REPO, {"README.md": "x"})
    assert_only("contained", "README.md (staged and unstaged)")
    git(REPO, "commit", "-m", "stray")
    assert_only("contained", "README.md (committed and unstaged)")


def test_moving_a_file_into_an_allowed_folder_is_a_change_outside_it():
    run_wave()
    git(REPO, "mv", "README.md", "src/README.md")
    assert_only("contained", "README.md (staged)")


def test_a_newer_ignored_file_under_claude_leaves_it_open():
    run_wave()
    write_files(REPO, {".claude/agent-teams/t/inbox.json": "{}"})
    os.utime(REPO / ".claude/agent-teams/t/inbox.json", (time.time() + 60,) * 2)
    assert_only("contained", "inbox.json (ignored)", "open")


def test_without_a_base_containment_is_open():
    run_wave()
    assert_only("contained", "No `base`", "open", base=None)


@pytest.mark.parametrize(
    ("appended", "status"),
    [
        ("- No heading of its own (sub-tester-1.md)\n", "pass"),
        ("## wave-7\n### Detail\n- Unlike wave-6, new (sub-tester-1.md)\n", "pass"),
        ("## wave-6\n### Detail\n- Harvested late (sub-tester-1.md)\n", "fail"),
        ("## Findings\n- wave-7 was quiet\n- wave-6: sub-tester-1.md\n", "fail"),
    ],
)
def test_another_waves_file_of_the_same_name_is_not_this_ones(appended, status):
    run_wave()
    write_files(REPO, {MEMORY: OLD + appended})
    assert checks()["harvested"].status == status


@pytest.mark.parametrize(
    ("repo", "wave", "cause"),
    [
        ("repo", None, "name the one to audit"),
        ("repo", "latest", "name the one to audit"),
        ("repo", "../elsewhere", "not a folder inside the repository"),
        ("repo", f"{WAVE}/wave.md", "is a file"),
        ("repo/src", "wave-7", "name the top of its work tree"),
        ("repo/.git", "wave-7", "bare repository"),
        (".", "wave-7", "not a git repository"),
    ],
)
def test_what_cannot_be_audited_names_the_cause(repo, wave, cause):
    run_wave()
    with pytest.raises(InputError, match=cause):
        wave_audit(repo, wave)


def test_the_tree_and_git_state_are_as_they_were():
    run_wave()
    os.utime(REPO / "README.md", (1, 1))  # Another time makes a careless git call rewrite the index.
    before = snapshot(REPO)
    assert wave_audit(REPO, **PARAMETERS).level == "verified"
    assert snapshot(REPO) == before


@pytest.mark.skipif(os.name != "posix", reason="needs a shell and signals")
def test_they_are_also_when_the_audit_is_stopped_inside_git_status(tmp_path):
    run_wave()
    # Git runs this filter while it compares a touched file, which holds the audit at that point.
    reached, release = tmp_path / "reached", tmp_path / "release"
    wait = f"touch '{reached}'; while [ ! -e '{release}' ]; do sleep 0.05; done; cat"
    git(REPO, "config", "filter.wait.clean", wait)
    write_files(REPO, {".git/info/attributes": "README.md filter=wait"})
    os.utime(REPO / "README.md", (1, 1))
    before = snapshot(REPO)
    options = ["-p", "repo", "repo", "-p", "wave", "wave-7", "-p", "base", "base"]
    with subprocess.Popen([sys.executable, "-m", "proofbook", "run", "wave-audit", *options]) as audit:
        try:
            while not reached.exists() and audit.poll() is None:
                time.sleep(0.05)
            audit.send_signal(signal.SIGTERM)
            assert (audit.wait(60) != 0, reached.exists()) == (True, True)
            assert snapshot(REPO) == before
        finally:
            release.touch()


def test_braces_in_a_glob_stand_for_one_pattern_each():
    run_wave()
    audit = wave_audit(REPO, **PARAMETERS | {"allowed": "src/*.{md,py}", "workflow": ".claude/{agents,x}/*"})
    assert (audit.level, audit.workflow_files) == ("verified", [".claude/agents/tester.md"])


@pytest.mark.parametrize("glob", ["", "!src/a.py", "/src/**"])
def test_a_glob_that_git_would_misread_is_refused(glob):
    run_wave()
    with pytest.raises(InputError, match=r"^allowed: "):
        checks(allowed=["src/**", glob])


def test_a_mistyped_rule_is_refused():
    run_wave()
    audit = wave_audit(REPO, **PARAMETERS)
    with pytest.raises(InputError, match="did you mean 'not allowed'"):
        audit.with_rule({"not alowed": "pass"})
    with pytest.raises(InputError, match="not allowed: should be 'pass'"):
        audit.with_rule({"not allowed": "ok"})


def test_a_late_sub_file_makes_a_run_stale(run):
    run_wave()
    folder = run("wave-audit", repo="repo", **PARAMETERS).folder
    assert verify_run(folder)[0] == 0
    write_files(REPO, {f"{WAVE}/sub-tester-2.md": "late"})
    assert verify_run(folder)[0] != 0
