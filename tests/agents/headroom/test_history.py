"""The one-pass series, against git's own answer at each commit."""

from pathlib import Path
from random import Random

import pytest

from proofbook import InputError
from proofbook.agents.headroom import history
from proofbook.agents.loading import loaders, rules, trees
from proofbook.base import git as base_git
from support import commit, git, snapshot, write_files

REPO = Path("repo")
STORE = ".claude/agent-memory"


def read(files=None, loader="claude-code", repo=REPO, **options):
    return history.read_history(repo, base_git.resolve_commit(repo), rules.loader(loader), files, **options)


def sizes(*arguments, **options):
    return read(*arguments, **options).points["bytes"].tolist()


@pytest.mark.parametrize("files", [None, [".claude/rules/*.md"]])
def test_renames_deletions_and_merges(files):
    a, b, c = (f".claude/rules/{name}.md" for name in "abc")
    commit(REPO, {a: "x" * 10})
    commit(REPO, {"code.py": "not hot"})
    git(REPO, "switch", "-c", "side")
    commit(REPO, {c: "x" * 999})
    commit(REPO, {c: "x" * 5})
    git(REPO, "switch", "main")
    commit(REPO, {a: None, b: "x" * 10})
    git(REPO, "merge", "side", "-m", "merge")
    commit(REPO, {b: None, "cold.md": "x" * 10})
    assert sizes(files) == [10, 10, 15, 5]


def test_an_import_is_hot_only_while_it_is_imported():
    commit(REPO, {"CLAUDE.md": "1234", "a.md": "x" * 100})
    commit(REPO, {"CLAUDE.md": "@a.md"})
    commit(REPO, {"a.md": "x" * 200})
    commit(REPO, {"CLAUDE.md": "`@a.md`"})
    commit(REPO, {"a.md": "x" * 300})
    assert sizes() == [4, 105, 205, 7]


def test_one_agents_memory_counts_and_only_as_far_as_it_loads():
    commit(REPO, {f"{STORE}/a/MEMORY.md": "x\n" * 300, f"{STORE}/b/MEMORY.md": "x" * 50})
    commit(REPO, {f"{STORE}/a/MEMORY.md": "xx\n" * 300})
    assert (sizes(), sizes(agent="b"), sizes(loader="bytes")) == ([400, 600], [50], [600, 900])
    with pytest.raises(InputError, match="unknown agent 'c'"):
        read(agent="c")


@pytest.mark.parametrize("files", [None, ["CLAUDE.md"], ["*.md"]])
def test_a_symlink_follows_its_targets_size_and_counts_once(files):
    write_files(REPO, {"AGENTS.md": "x" * 100})
    (REPO / "CLAUDE.md").symlink_to("AGENTS.md")
    commit(REPO, {})
    commit(REPO, {"AGENTS.md": "x" * 200})
    assert sizes(files) == [100, 200]


def test_codex_counts_the_chain_to_its_folder_up_to_the_budget():
    commit(REPO, {"AGENTS.md": "x" * 32_000, "web/AGENTS.md": "x" * 20})
    commit(REPO, {"web/AGENTS.md": "x" * 2_000})
    assert (sizes(loader="codex"), sizes(loader="codex", folder="web")) == ([32_000], [32_020, 32_768])


@pytest.mark.parametrize("seed", range(3))
def test_a_random_history_agrees_with_reading_each_commit_afresh(seed):
    chance, loader = Random(seed), rules.loader("claude-code")
    names = ["CLAUDE.md", "a.md", "b.md", ".claude/rules/r.md", "shared/s.md", f"{STORE}/a/MEMORY.md"]
    texts = ["@a.md ", "@b.md ", "@../../b.md ", "---\npaths: x\n---\n", ""]
    links = {"CLAUDE.md": "a.md", "a.md": "b.md", ".claude/rules/shared": "../../shared"}
    expected = {}
    for _ in range(30):
        path = REPO / (name := chance.choice([*names, *links]))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        if name in links and chance.random() < 0.4:
            path.symlink_to(links[name])
        elif chance.random() < 0.85:
            write_files(REPO, {name: chance.choice(texts) + "x" * chance.randrange(999)})
        tree = trees.at_commit(REPO, head := commit(REPO, {}))
        expected[head[:10]] = sum(len(tree.read(each.real)) for each in loaders.at_start(tree, loader))
    found, total = dict(read().points[["label", "bytes"]].to_numpy()), 0
    assert {label: (total := found.get(label, total)) for label in expected} == expected


def test_git_is_called_no_more_often_for_a_longer_history(monkeypatch):
    calls, real = [], base_git.git
    monkeypatch.setattr(
        base_git, "git", lambda *arguments, **options: calls.append(1) or real(*arguments, **options)
    )
    counts = []
    for length in (2, 12):
        for n in range(length):
            commit(REPO, {"CLAUDE.md": f"@a.md {n}", "a.md": "x" * n, f".claude/rules/{n}.md": "x"})
        calls.clear()
        read()
        counts.append(len(calls))
    assert counts[0] == counts[1]


def test_a_count_of_tokens_replaces_the_ratio():
    commit(REPO, {"CLAUDE.md": "one two three"})
    for files in (None, ["*.md"]):
        assert read(files, count_tokens=lambda data: len(data.split())).points["tokens"].tolist() == [3]


def test_the_runway_is_in_days_and_the_repository_is_untouched(run):
    commit(REPO, {"CLAUDE.md": b"\xff" * 300}, date="2026-01-01T12:00:00Z")
    commit(REPO, {"CLAUDE.md": b"\xff" * 600}, date="2026-01-11T12:00:00Z")
    write_files(
        REPO, {"CLAUDE.md": b"\xff" * 600}
    )  # A newer time makes a careless git call rewrite the index.
    before = snapshot(REPO)
    done = run("headroom", repo="repo", window_tokens=1_000)
    assert snapshot(REPO) == before
    assert done.table("series")[["date", "headroom"]].to_numpy().tolist() == [
        ["2026-01-01", 900],
        ["2026-01-11", 800],
    ]
    assert done.results["metrics"]["runway"] == {"value": 80, "unit": "days"}


def test_a_shallow_clone_says_that_its_history_is_cut(run):
    commit(REPO, {"CLAUDE.md": "x"})
    commit(REPO, {"CLAUDE.md": "xxxx"})
    git(".", "clone", "--bare", "--depth=1", REPO.resolve().as_uri(), "shallow")
    done = run("headroom", repo="shallow")
    assert (done.verdict, done.table("series")["bytes"].tolist()) == ("open", [4])
    assert "shallow clone" in done.headline


def test_what_has_no_series_names_the_cause(cli):
    write_files(REPO, {"code.py": ""})
    done = cli("run", "headroom", "-p", "repo", "repo")
    assert (done.returncode, "not a git repository" in done.stderr, "Traceback" in done.stderr) == (
        1,
        True,
        False,
    )
    git(REPO, "init")
    with pytest.raises(InputError, match="the history is empty"):
        read()
    commit(REPO, {})
    with pytest.raises(InputError, match="no committed file is read by claude-code"):
        read()


def test_a_history_over_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(history, "MAX_COMMITS", 1)
    commit(REPO, {"CLAUDE.md": "x"})
    commit(REPO, {"CLAUDE.md": "y"})
    with pytest.raises(InputError, match="over the limit of 1 commits"):
        read()
