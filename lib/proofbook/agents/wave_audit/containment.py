"""What changed outside a wave's folder since its base, and whether it was meant to."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Mapping, Sequence

import pandas as pd

from proofbook.agents.loading import loaders
from proofbook.agents.loading.projects import with_lf
from proofbook.agents.loading.trees import ABSENT, SUBMODULE, Blobs
from proofbook.agents.wave_audit import waves
from proofbook.agents.wave_audit.waves import HARVEST, PLAN, Wave
from proofbook.base import git, globs
from proofbook.base.findings import Status
from proofbook.base.formats import RUN_SUBFOLDERS
from proofbook.base.phrases import listed

# What each kind of change means for the check `contained`, worst first.
COUNTS_AS: dict[str, Status] = {
    "not allowed": "fail",
    "memory rewritten": "fail",
    "appended, not by the harvest": "fail",
    "appended, perhaps by the harvest": "open",
    "ignored, and newer than wave.md": "open",
    "hidden from git status": "open",
    "appended by the harvest": "pass",
    "allowed": "pass",
    "a report by proofbook": "pass",
}
_RUN_FILES = ("provenance.json", "results.json", "report.md")
_UNSEEN = {"ignored": "ignored, and newer than wave.md", "assumed unchanged": "hidden from git status"}


def changes(wave: Wave, allowed: Sequence[str]) -> pd.DataFrame:
    """A row for each path outside the wave: where git saw it change, and its `status`. Faults come first."""
    rows = []
    if wave.base:
        seen, versions = _seen(wave, [])
        # Git matches the globs itself, by being asked again about only those paths.
        permitted = _seen(wave, globs.pathspecs(allowed))[0] if allowed else {}
        memory = [path for path in seen if _is_memory(path) and seen[path][0] not in _UNSEEN]
        statuses = _memory_statuses(wave, memory, versions) | dict.fromkeys(
            _in_reports(seen), "a report by proofbook"
        )
        for path, states in seen.items():
            other = "allowed" if path in permitted else _UNSEEN.get(states[0], "not allowed")
            rows.append((path, listed(states), statuses.get(path, other)))
    rows.sort(key=lambda row: (list(COUNTS_AS).index(row[2]), row[0]))
    table = pd.DataFrame(rows, columns=["path", "seen", "status"])
    return table.assign(counts_as=table["status"].map(COUNTS_AS))


def _is_memory(path: str) -> bool:
    return f"/{loaders.STORE}/" in f"/{path}"


def _in_reports(seen: Mapping[str, list[str]]) -> list[str]:
    """The untracked files of run folders. Without this, one audit's report would fail the next audit."""
    new = {path for path, states in seen.items() if states == ["untracked"]}
    folders = {
        folder
        for folder in set(map(posixpath.dirname, new))
        if all(f"{folder}/{name}" in new for name in _RUN_FILES)
    }
    beneath = tuple(f"{folder}/{part}/" for folder in folders for part in RUN_SUBFOLDERS)
    return [path for path in new if posixpath.dirname(path) in folders or path.startswith(beneath)]


def _seen(wave: Wave, pathspecs: list[str]) -> tuple[dict[str, list[str]], dict[str, list[str | None]]]:
    """The ways in which each path differs, and its object ids in HEAD and the index where those are new.

    `git diff` would miss new files, and can rewrite the index.
    """
    seen: dict[str, list[str]] = defaultdict(list)
    versions: dict[str, list[str | None]] = defaultdict(list)

    def fields(*arguments: str) -> list[str]:
        return git.git_paths(wave.root, arguments[0], "-z", *arguments[1:], "--", *pathspecs)

    for state, command in (
        ("committed", ("diff-tree", "-r", wave.base or "HEAD", "HEAD")),
        ("staged", ("diff-index", "--cached", "HEAD")),
    ):
        raw = fields(*command)
        for about, path in zip(raw[::2], raw[1::2], strict=True):
            _, mode, _, object_id, _ = about.split()
            seen[path].append(state)
            versions[path].append(None if mode in (ABSENT, SUBMODULE) else object_id)
    for record in fields(
        "status", "--porcelain", "--no-renames", "--untracked-files=all", "--ignore-submodules=none"
    ):
        if record[1] != " ":
            seen[record[3:]].append("untracked" if record[1] == "?" else "unstaged")
    for record in fields("ls-files", "-v"):
        if (record[0].islower() or record[0] == "S") and wave.tree.is_file(record[2:]):
            seen[record[2:]].append("assumed unchanged")
    if wave.has(PLAN):
        started = os.lstat(wave.root / wave.folder / PLAN).st_mtime_ns
        options = ("-z", "--others", "--ignored", "--exclude-standard")
        for path in git.git_paths(wave.root, "ls-files", *options, "--", *(pathspecs or [".claude"])):
            if path.startswith(".claude/") and os.lstat(wave.root / path).st_mtime_ns > started:
                seen[path].append("ignored")
    return {path: states for path, states in seen.items() if not wave.holds(path)}, versions


def _memory_statuses(
    wave: Wave, paths: list[str], versions: Mapping[str, list[str | None]]
) -> dict[str, str]:
    """Git does not know who wrote a line. The harvest's lines are those that name this wave or its files."""
    blobs = Blobs(wave.root)
    blobs.fetch({object_id: path for path in paths for object_id in versions.get(path, []) if object_id})
    statuses = {}
    appended: dict[str, dict[str, bytes]] = defaultdict(dict)
    for path in paths:
        old = wave.at_base(path)
        since = [with_lf(blobs.contents[each]) if each else b"" for each in versions.get(path, [])]
        if all(version.startswith(old) for version in (*since, wave.on_disk(path))):
            role = (loaders.store_of(path) or ("", ""))[0]
            appended[role][path] = b"\n".join(each[len(old) :] for each in (*since, wave.on_disk(path)))
        else:
            statuses[path] = "memory rewritten"
    took_part = set(map(waves.role_of, wave.subs))
    for role, texts in appended.items():
        text = b"\n".join(texts.values())
        cites = wave.name in wave.named_in(text) or not wave.cited(text).isdisjoint(wave.subs)
        if cites and wave.has(HARVEST):
            status = "appended by the harvest"
        elif cites or (wave.has(HARVEST) and role in took_part):
            status = "appended, perhaps by the harvest"
        else:
            status = "appended, not by the harvest"
        statuses |= dict.fromkeys(texts, status)
    return statuses
