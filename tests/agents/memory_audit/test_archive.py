"""The archive plan, and the audit that it looks back to."""

from pathlib import Path

import pytest

import proofbook as pb
from support import commit, git, write_files

MEMORY = ".claude/agent-memory/a/MEMORY.md"
SIZES = [1_446, 7_192, 147, 533, 372, 1_224, 4_859]


def memory(preamble, sizes, ending="\n", notes=None):
    """A file whose preamble and spans have exactly these sizes."""

    def padded(first_line, size):
        return (first_line + ending).ljust(size - len(ending), "x") + ending

    spans = (padded(f"## entry {n} {(notes or {}).get(n, '')}", size) for n, size in enumerate(sizes))
    return padded("# Memory", preamble) + "".join(spans)


def audit(text, path=MEMORY, loader="bytes", **options):
    return pb.memory_audit(write_files("repo", {path: text}), loader=loader, **options)


def planned(text, **options):
    return audit(text, **options).plan[["status", "bytes_freed", "bytes_after"]].to_numpy().tolist()


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_worked_file_adds_up_and_frees_8638_bytes(ending):
    text = memory(16_008, SIZES, ending)
    assert audit(text).spans["bytes"].tolist() == [16_008, *SIZES]
    assert planned(text) == [["watch", 8_638, 23_143]]


def test_the_newest_five_are_a_floor():
    assert planned(memory(218, [634] + [6_000] * 5)) == [["keep-floor", 634, 30_218]]


def test_a_protected_entry_in_the_way_is_a_value_floor():
    text = memory(16_008, SIZES, notes={1: "GOTCHA #4"})
    assert planned(text, protect="gotcha #") == [["value-floor", 1_446, 30_335]]


def test_the_plan_stops_once_under_85_percent_and_starts_from_the_old_end():
    assert planned(memory(100, [5_000] + [1_000] * 22)) == [["watch", 6_000, 21_100]]
    assert planned(memory(100, [1_000] * 22 + [5_500]), newest="top") == [["watch", 6_500, 21_100]]


def test_the_plan_counts_lines_where_the_loader_does():
    assert planned("- entry\n" * 250, loader="claude-code") == [["watch", 81 * 8, 169 * 8]]


@pytest.mark.parametrize("stamp", ["2026-03-{:02}", "March {}, 2026", "{} Mar 2026", "Session {}"])
def test_a_log_among_rules_gives_up_its_oldest_entries_whichever_end_they_are_at(stamp):
    headings = [
        "Build",
        *(f"{stamp.format(day)} notes" for day in range(9, 0, -1)),
        "Deploy (since 2025-01-01)",
    ]
    headings.insert(-1, f"{stamp.format(1)} new rules")
    text = "".join(f"## {heading}\n{'x' * 2_800}\n" for heading in headings)
    moved = audit(text, "AGENTS.md", "codex").moves["heading"]
    assert moved.tolist() == [f"{stamp.format(day)} notes" for day in (3, 2, 1)]


def test_a_memory_that_is_arranged_by_topic_is_no_log():
    text = "".join(f"## Topic {n}\n{'x' * 3_000}\n" for n in range(10))
    assert planned(text) == [["not a log", 0, len(text)]]


def test_a_span_that_names_a_later_checkpoint_is_flagged():
    spans = audit("## S10\nfixed in S12\n## S13\nas in S10\n## Storage\nS3\n").spans
    assert spans["later_checkpoint"].fillna("").tolist() == ["S12", "", ""]


def test_the_second_strike_comes_from_the_commit_before_or_a_run(run):
    big = memory(16_008, SIZES)
    commit("repo", {MEMORY: "small"})
    commit("repo", {MEMORY: big})
    first = run("memory-audit", repo="repo")
    second = pb.memory_audit("repo", previous=first.folder)
    commit("repo", {MEMORY: big + "more\n"})
    plans = [first.table("plan"), second.plan, pb.memory_audit("repo").plan]
    assert [plan["status"][0] for plan in plans] == ["watch", "propose", "propose"]


def test_a_run_of_format_1_serves_as_the_previous_audit():
    old = {
        "results.json": '{"format": 1, "study": "memory-audit", "scope": {"loader": "bytes"}}',
        "tables/files.csv": f"path,bytes,status\n{MEMORY},31781,over the soft cap\n",
    }
    assert planned(memory(16_008, SIZES), previous=write_files("old", old))[0][0] == "propose"
    with pytest.raises(pb.InputError, match="audited the loader bytes"):
        audit("x", loader="auto", previous="old")


def test_an_edited_work_tree_is_compared_with_head():
    parent, head = commit("repo", {MEMORY: "one"}), commit("repo", {MEMORY: "two"})
    assert pb.memory_audit("repo").previous == f"commit {parent:.10}"
    assert audit("three").previous == f"commit {head:.10}"


def test_a_plain_folder_an_empty_history_and_a_shallow_clone_have_no_earlier_audit():
    write_files("plain", {MEMORY: "x"})
    git(write_files("empty", {MEMORY: "x"}), "init")
    commit("full", {MEMORY: "y"})
    commit("full", {MEMORY: "x"})
    git(".", "clone", "--depth=1", Path("full").resolve().as_uri(), "shallow")
    assert [pb.memory_audit(name).previous for name in ("plain", "empty", "shallow")] == [None] * 3
    for name, cause in (
        ("plain", "not a git repository"),
        ("empty", "history is empty"),
        ("no", "no such folder"),
    ):
        with pytest.raises(pb.InputError, match=cause):
            pb.memory_audit(name, revision="HEAD")
