import re
from pathlib import Path

import pytest

from proofbook import InputError
from proofbook.agents.loading import projects, rules, trees
from proofbook.agents.memory_audit import archive, figures, pointers, upkeep
from proofbook.agents.memory_audit import loaded as audit
from support import commit, git, saved_text, snapshot, write_files

STORE = ".claude/agent-memory/a"
MEMORY = f"{STORE}/MEMORY.md"
SIZES = [1_446, 7_192, 147, 533, 372, 1_224, 4_859]


def memory(preamble, sizes, ending="\n", notes=None):
    """A file whose preamble and spans have exactly these sizes."""

    def padded(first_line, size):
        return (first_line + ending).ljust(size - len(ending), "x") + ending

    spans = (padded(f"## entry {n} {(notes or {}).get(n, '')}", size) for n, size in enumerate(sizes))
    return padded("# Memory", preamble) + "".join(spans)


def measured(files, loader="bytes"):
    tree = trees.DiskTree(write_files("repo", files))
    return tree, audit.measure(tree, rules.loader(loader))


def planned(text, over_before=(), protect=(), loader="bytes", **options):
    plan = archive.plan(measured({MEMORY: text}, loader)[1], over_before, protect, **options)
    return plan.files[["status", "bytes_freed", "bytes_after"]].to_numpy().tolist()


def followed(files):
    table = pointers.follow(*measured(files, "claude-code"))
    return table[["line", "target", "status"]].to_numpy().tolist(), pointers.all_resolve(table)


def test_the_example_shows_each_finding_and_its_headline_names_them(run):
    done = run("memory-audit")
    assert done.verdict == "fail"
    for cause in ("cuts 2 of 5", "2 of 6 pointers are broken", "1 required phrase", "1 duty is overdue"):
        assert cause in done.headline
    assert done.table("plan")["status"].tolist() == ["watch", "value-floor"]
    assert done.table("lost_headings")["heading"].iloc[0] == "S185 Refunds"
    assert done.table("spans").groupby("path")["bytes"].sum().to_dict() == dict(
        done.table("files")[["path", "bytes"]].to_numpy()
    )


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_worked_file_adds_up_and_frees_8638_bytes(ending):
    text = memory(16_008, SIZES, ending)
    assert audit.spans_table(measured({MEMORY: text})[1])["bytes"].tolist() == [16_008, *SIZES]
    assert len(text) == 31_781
    assert planned(text) == [["watch", 8_638, 23_143]]
    assert planned(text, over_before={MEMORY}) == [["propose", 8_638, 23_143]]


def test_the_newest_five_are_a_floor():
    assert planned(memory(218, [634] + [6_000] * 5), {MEMORY}) == [["keep-floor", 634, 30_218]]


def test_a_protected_span_in_the_way_is_a_value_floor():
    text = memory(16_008, SIZES, notes={1: "GOTCHA #4"})
    assert planned(text, {MEMORY}, ["gotcha #"]) == [["value-floor", 1_446, 30_335]]


def test_the_plan_stops_once_under_85_percent_and_starts_from_the_old_end():
    text = memory(100, [5_000] + [1_000] * 22)
    assert planned(text) == [["watch", 6_000, 21_100]]
    assert planned(memory(100, [1_000] * 22 + [5_500]), newest="top") == [["watch", 6_500, 21_100]]


def test_the_plan_counts_lines_where_the_loader_does():
    assert planned("- entry\n" * 250, loader="claude-code") == [["watch", 81 * 8, 169 * 8]]


def test_a_span_that_names_a_later_checkpoint_is_flagged():
    _, files = measured({MEMORY: "## S10\nfixed in S12\n## S13\nas in S10\n## Storage\nS3\n"})
    assert audit.spans_table(files)["later_checkpoint"].fillna("").tolist() == ["S12", "", ""]


def test_the_second_strike_comes_from_the_commit_before_or_a_run(run):
    big = memory(16_008, SIZES)
    commit("repo", {MEMORY: "small"})
    commit("repo", {MEMORY: big})
    first = run("memory-audit", repo="repo", loader="bytes")
    second = run("memory-audit", repo="repo", loader="bytes", previous=str(first.folder))
    commit("repo", {MEMORY: big + "more\n"})
    third = run("memory-audit", repo="repo", loader="bytes")
    assert [each.table("plan")["status"][0] for each in (first, second, third)] == [
        "watch",
        "propose",
        "propose",
    ]


def test_an_edited_work_tree_is_compared_with_head():
    parent, head = commit("repo", {MEMORY: "one"}), commit("repo", {MEMORY: "two"})
    assert projects.open_project("repo").commit_before([MEMORY]) == parent
    write_files("repo", {MEMORY: "three"})
    assert projects.open_project("repo").commit_before([MEMORY]) == head


def test_a_work_tree_is_read_from_disk_and_a_bare_repository_at_head():
    first = commit("repo", {".gitignore": "CLAUDE.local.md", "CLAUDE.local.md": "x", MEMORY: "1"})
    commit("repo", {MEMORY: "22"})
    git(".", "clone", "--bare", "repo", "bare")
    write_files("repo", {MEMORY: "333"})

    def sizes(*where):
        return [
            len(file.data)
            for file in audit.measure(projects.open_project(*where).tree, rules.loader("bytes"))
        ]

    assert (sizes("repo"), sizes("bare"), sizes("repo", first)) == ([3, 1], [2], [1])


def test_gits_size_is_shown_where_line_endings_differ():
    commit("repo", {".gitattributes": "* text=auto", MEMORY: "a\r\nb\r\n"})
    project = projects.open_project("repo")
    table = audit.files_table(audit.measure(project.tree, rules.loader("bytes")), project.committed([MEMORY]))
    assert table[["bytes", "git_bytes"]].to_numpy().tolist() == [[6, 4]]


def test_a_plain_folder_an_empty_history_and_a_shallow_clone_have_no_earlier_audit():
    write_files("plain", {MEMORY: "x"})
    git(write_files("empty", {MEMORY: "x"}), "init")
    commit("full", {MEMORY: "y"})
    commit("full", {MEMORY: "x"})
    git(".", "clone", "--depth=1", Path("full").resolve().as_uri(), "shallow")
    for name in ("plain", "empty", "shallow"):
        project = projects.open_project(name)
        assert (project.tree.read(MEMORY), project.commit_before([MEMORY])) == (b"x", None)
    for name, cause in (
        ("plain", "not a git repository"),
        ("empty", "history is empty"),
        ("no", "no such folder"),
    ):
        with pytest.raises(InputError, match=cause):
            projects.open_project(name, "HEAD")


def test_a_file_that_is_not_utf8_is_measured_and_named():
    _, files = measured({MEMORY: b"# Notes\n## caf\xe9\n"}, "claude-code")
    assert audit.spans_table(files)["bytes"].tolist() == [8, 8]
    check = audit.in_utf8(files)
    assert (check.status, "MEMORY.md (line 2)" in check.detail) == ("open", True)


def test_links_resolve_from_their_own_file():
    text = "[a](my%20notes.md#top) [web](https://example.org) [here](#x)\n`[code](no.md)`\n[b](gone.md)\n"
    rows, check = followed(
        {MEMORY: text + "[c](/docs/a.md) [d](/docs/b.md)", f"{STORE}/my notes.md": "", "docs/a.md": ""}
    )
    assert rows == [
        [1, "my notes.md", "resolved"],
        [3, "gone.md", "unresolved"],
        [4, "/docs/a.md", "resolved"],
        [4, "/docs/b.md", "unresolved"],
    ]
    assert (check.status, f"{MEMORY}:3 (gone.md)" in check.detail) == ("fail", True)


def test_an_import_runs_to_whitespace():
    rows, check = followed({"CLAUDE.md": "See @a.md: more, and ask @alex", "a.md": ""})
    assert (rows, check.status) == ([[1, "a.md:", "unresolved"], [1, "alex", "mention"]], "fail")


def test_an_import_cycle_loads_each_file_once_and_is_named():
    rows, check = followed({"CLAUDE.md": "@a.md", "a.md": "@CLAUDE.md"})
    assert rows == [[1, "a.md", "resolved"], [1, "CLAUDE.md", "cycle"]]
    assert (check.status, "import cycle" in check.detail) == ("pass", True)


def test_a_fifth_hop_never_loads():
    rows, check = followed({"CLAUDE.md": "@1.md"} | {f"{n}.md": f"@{n + 1}.md" for n in range(1, 6)})
    assert (check.status, [1, "5.md", "too deep"] in rows) == ("fail", True)


def test_a_path_on_someones_machine_is_not_repeated():
    rows, check = followed({"CLAUDE.md": "@/home/alex/rules.md"})
    assert (rows, check.status) == ([[1, "…/rules.md", "outside"]], "n/a")


def test_a_quotation_must_be_in_another_file_of_the_same_archive():
    rows, _ = followed(
        {
            f"{STORE}/archive/_INDEX.md": 'substring:"say \\"no\\""\nsubstring:"only here"\nsubstring:"theirs"',
            f"{STORE}/archive/2025.md": 'always say "no"',
            ".claude/agent-memory/b/archive/2025.md": "theirs",
            ".claude/agent-memory/b/archive/_INDEX.md": "no quotations",
        }
    )
    assert [(line, status) for line, _, status in rows] == [
        (1, "resolved"),
        (2, "unresolved"),
        (3, "unresolved"),
    ]


def test_a_required_phrase_past_the_cut_is_in_the_file_but_does_not_load():
    _, files = measured({MEMORY: "Test\nFIRST\n" + "x\n" * 200 + "use cents"}, "claude-code")
    table = upkeep.coverage(files, {"A": ["test first", "use cents", "be kind"], "b": ["x"]})
    assert table["status"].tolist() == ["loads", "never loads", "missing", "no memory file"]
    check = upkeep.all_covered(table)
    assert check.status == "fail"
    assert re.search("2 in the file and 1 in the part that loads.*'use cents'.*Padding", check.detail)


def test_drift_counts_placeholders_and_missing_agents_apart():
    _, files = measured({f".claude/agent-memory/{agent}/MEMORY.md": "x" * 100 for agent in "abc"})
    sentence = upkeep.drift_sentence(upkeep.drift(files, {"a": 60, "b": 0, "gone": 500}))
    assert re.search(
        r"\+40 bytes over 1 agent.* 1 placeholder of zero, 1 with no memory file and 1 with", sentence
    )


@pytest.mark.parametrize(
    ("period", "last", "elapsed", "status"),
    [
        ("15 checkpoints", "S166", 19, "fail"),
        (19, "s166", 19, "pass"),
        ("30 days", "2020-02-01", 37, "fail"),
        ("37 Days", "1 Feb 2020", 37, "pass"),
    ],
)
def test_a_duty_is_overdue_after_its_period(period, last, elapsed, status):
    table = upkeep.duties([{"duty": "prune", "period": period, "last": last}], ["S185", "2020-03-09"])
    assert (table["elapsed"][0], upkeep.none_overdue(table).status) == (elapsed, status)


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
    with pytest.raises(InputError, match=cause):
        upkeep.duties([{"duty": "prune", "period": period, "last": last}], as_of)


def test_the_figure_draws_the_share_past_the_cap():
    _, files = measured({MEMORY: "x\n" * 300}, "claude-code")
    [axes] = figures.against_cap(audit.files_table(files)).axes
    assert [(bar.get_x(), bar.get_width()) for bar in axes.patches] == [(0, 100), (100, 50)]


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


def test_a_folder_with_no_memory_is_not_a_pass(run):
    done = run("memory-audit", repo=str(write_files("repo", {"a.txt": ""})))
    assert (done.verdict, done.headline) == (
        "n/a",
        "There is no file here that the claude-code loader reads.",
    )
