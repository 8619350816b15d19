"""Git's remedies reach the user, and the user's settings do not reach git's answers."""

from pathlib import Path

import pytest

import proofbook as pb
from proofbook.base import git as own_git
from support import commit, git, write_files

SETTINGS = """
[i18n]
logOutputEncoding = UTF-16
[log]
showRoot = false
follow = true
decorate = full
showSignature = true
[color]
ui = always
diff = always
[core]
abbrev = 4
quotePath = true
excludesFile = {folder}/ignored
[diff]
orderFile = {folder}/order
renames = copies
[format]
pretty = fuller
"""


def test_no_setting_of_the_users_changes_a_result(monkeypatch):
    commit("repo", {"CLAUDE.md": "@é.md", "é.md": "one"})
    commit("repo", {"CLAUDE.md": "@é.md too", "é.md": "one two"}, date="2026-01-02T00:00:00Z")
    write_files("repo", {"new.txt": ""})

    def results():
        return [
            pb.headroom(repo="repo").series.to_csv(),
            pb.headroom(repo="repo", files=["*.md"]).series.to_csv(),
            pb.memory_audit("repo", revision="HEAD").files.to_csv(),
            own_git.git("repo", "log", "--raw", "--no-abbrev", "--format=%H %s"),
            own_git.git_paths("repo", "ls-files", "-z", "--others", "--exclude-standard"),
        ]

    plain = results()
    write_files(
        ".", {"config": SETTINGS.format(folder=Path.cwd().as_posix()), "ignored": "*.txt", "order": "é*"}
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(Path("config").resolve()))
    monkeypatch.setenv("GIT_LITERAL_PATHSPECS", "1")
    assert results() == plain


def test_a_repository_of_another_owner_is_refused_with_gits_remedy(monkeypatch):
    commit("repo", {"CLAUDE.md": "x"})
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    for study in (pb.memory_audit, pb.headroom):
        with pytest.raises(pb.InputError, match=r"git config --global --add safe\.directory"):
            study(repo="repo")


@pytest.mark.parametrize("omitted", ["blob:none", "tree:0"])
def test_a_partial_clone_is_audited_as_it_stands_and_its_history_names_the_remedy(omitted):
    commit("full", {"AGENTS.md": "x"})
    commit("full", {"AGENTS.md": "x" * 40_000})
    git("full", "config", "uploadpack.allowFilter", "true")
    git(".", "clone", f"--filter={omitted}", Path("full").resolve().as_uri(), "partial")
    audit = pb.memory_audit("partial")
    assert (audit.agents["lost_bytes"].tolist(), audit.previous) == ([7_232], None)
    with pytest.raises(pb.InputError, match="git fetch --refetch --no-filter"):
        pb.headroom(repo="partial")
    git("partial", "fetch", "--refetch", "--no-filter")
    assert len(pb.headroom(repo="partial").series) == 2


def test_a_commit_that_a_shallow_clone_lacks_names_the_remedy():
    commit("full", {"a": "1"})
    commit("full", {"a": "2"})
    git(".", "clone", "--depth=1", Path("full").resolve().as_uri(), "shallow")
    with pytest.raises(pb.InputError, match="shallow, so fetch"):
        own_git.resolve_commit("shallow", "HEAD^")
