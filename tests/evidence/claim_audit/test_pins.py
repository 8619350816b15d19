"""`pin` and `frozen`, on real git repositories."""

import json
import os
from pathlib import Path

import pytest

import proofbook as pb
from support import commit, git, snapshot, write_files

ORDERED = {"files": ["plan.md", "report.md"], "ordered": True}
DATA = {"data/a.csv": "1", "data/b.csv": "2", "note.md": "n", ".gitignore": "ignored.csv"}


def audited(pin, *measures, root="repo"):
    claims = [
        {"id": at, "claimed": 1, "source": "report.md", "measure": measure}
        for at, measure in enumerate(measures or [{"files": "data/*.csv"}, {"size": "note.md"}])
    ]
    write_files(".", {"claims.yaml": json.dumps({"pin": pin, "claims": claims})})
    return pb.claim_audit("claims.yaml", root=root, allow_commands=True)


@pytest.mark.parametrize(
    ("pin", "status"),
    [
        (None, "n/a"),
        ({"folder": "week", "files": "full.md"}, "pass"),
        ({"folder": "month"}, "fail"),
        ({"folder": ".."}, "fail"),
        ({"folder": "week", "files": ["full.md", "empty.md"]}, "fail"),
        ({"folder": "week", "files": ["gone.md"]}, "fail"),
    ],
)
def test_pinned_folder_and_files(pin, status):
    write_files("repo", {"week/full.md": "x", "week/empty.md": ""})
    assert audited(pin).pin.status == status


@pytest.mark.parametrize(
    ("commits", "status"),
    [
        ([["plan.md"], ["report.md"]], "pass"),
        ([["report.md"], ["plan.md"]], "fail"),
        ([["plan.md", "report.md"]], "open"),
    ],
)
def test_committed_files_are_ordered_by_commit_not_by_time(commits, status):
    for names in commits:
        commit("repo", dict.fromkeys(names, "x"))
    os.utime(Path("repo", commits[-1][0]), (1, 1))
    assert audited(ORDERED).pin.status == status


@pytest.mark.parametrize(("seconds", "status"), [(1, "pass"), (4e9, "fail")])
def test_files_outside_git_are_ordered_by_time(seconds, status):
    write_files("repo", {"plan.md": "x", "report.md": "x"})
    os.utime("repo/plan.md", (seconds, seconds))
    assert audited(ORDERED).pin.status == status


@pytest.mark.parametrize("folder", [".", "week [1]"])
@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"unmeasured.md": "x", "note.md": "n"}, "pass"),
        ({"note.md": "m"}, "fail"),
        ({"note.md": None}, "fail"),
        ({"data/b.csv": None}, "fail"),
        ({"data/new.csv": "3"}, "fail"),
        ({"data/ignored.csv": "3"}, "fail"),
    ],
)
def test_frozen_sees_what_differs_from_the_pinned_commit(change, status, folder):
    pinned = commit("repo", {f"{folder}/{name}": text for name, text in DATA.items()})
    write_files(f"repo/{folder}", change)
    before = snapshot("repo")
    assert audited({"commit": pinned}, root=f"repo/{folder}").frozen.status == status
    assert snapshot("repo") == before


@pytest.mark.parametrize("measured", [".", "*/*.csv", "week [1]", "**/*.{csv,tsv}"])
def test_frozen_sees_a_deletion_that_was_committed_since(measured):
    pinned = commit("repo", {"week [1]/a.csv": "1", "week [1]/b.csv": "2"})
    commit("repo", {"week [1]/b.csv": None})
    assert "week [1]/b.csv" in audited({"commit": pinned}, {"files": measured}).frozen.detail


def test_frozen_does_not_trust_the_index():
    pinned = commit("repo", DATA)
    git("repo", "update-index", "--assume-unchanged", "note.md")
    write_files("repo", {"note.md": "m"})
    assert audited({"commit": pinned}).frozen.status == "fail"


def test_frozen_sees_a_link_that_now_leads_elsewhere():
    write_files("repo", DATA)
    link = Path("repo/latest.csv")
    link.symlink_to("data/a.csv")
    pin = {"commit": commit("repo", {})}
    assert audited(pin, {"size": "latest.csv"}).frozen.status == "pass"
    link.unlink()
    link.symlink_to("data/b.csv")
    assert audited(pin, {"size": "latest.csv"}).frozen.status == "fail"


def test_frozen_is_asked_again_after_the_audit():
    pinned = commit("repo", DATA)
    editing = {"command": ["python", "-c", "open('note.md', 'a').write('!'); print(1)"]}
    frozen = audited({"commit": pinned}, {"size": "note.md"}, editing).frozen
    assert (frozen.status, frozen.detail) == ("fail", "Changed while the audit ran: note.md.")
