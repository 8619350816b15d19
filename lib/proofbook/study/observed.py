"""Turns what a run was seen to read and list into inputs of its stamp."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from proofbook.base import globs
from proofbook.base.digests import digest_value
from proofbook.base.observing import Reading, Seen
from proofbook.base.sources import as_prefix
from proofbook.base.uses import Kind
from proofbook.study.inputs import Input, holds_runs

# Past this many, files are recorded together by folder.
MOST_SINGLE_FILES = 50


class Observed(NamedTuple):
    role: str
    path: Path
    kind: Kind
    details: dict[str, Any]


def files_read(seen: Seen, files: Mapping[str, Reading], root: Path) -> Iterator[Observed]:
    code = {path for path in files if path in seen.modules or path.endswith((".py", ".ipy", ".ipynb"))}
    rewritten = (seen.written | seen.databases) - code
    for role, paths in (("code", code), ("read", files.keys() - code)):
        for group in _grouped(sorted(paths), root):
            if len(group) > 1:
                folder = os.path.commonpath([group[0], group[-1]])
                start = len(as_prefix(folder))
                members = {path[start:].replace(os.sep, "/"): files[path].digest for path in group}
                yield Observed(
                    role, Path(folder), "files", {"members": members, "digest": digest_value(members)}
                )
            else:
                read = files[group[0]]
                now = Reading.of(read.path) if read.path in rewritten and read.has_changed else None
                yield Observed(
                    role, Path(read.path), "file", {"digest": read.digest, "left_as": now and now.digest}
                )


def folders_listed(seen: Seen, covered: Iterable[Path], root: Path) -> Iterator[Observed]:
    """But not those under a `covered` folder, which is stamped whole, nor those that hold runs."""
    skipped = tuple(map(as_prefix, [*covered, root / "outputs"]))
    written: dict[str, list[str]] = {}
    for folder, name in map(os.path.split, seen.written - seen.read.keys()):
        written.setdefault(folder, []).append(name)
    for folder, names in sorted(seen.listed.items()):
        if folder != str(root) and holds_runs(folder):
            skipped += (as_prefix(folder),)
        if folder not in seen.made and not as_prefix(folder).startswith(skipped):
            left_out = sorted(written.get(folder, []))
            listed = Input("", "", "outside", "names", left_out=left_out).with_names(Path(folder), names)
            details = {"digest": listed.digest, "members": listed.members, "left_out": left_out}
            yield Observed("listed", Path(folder), "names", details)


def _grouped(paths: list[str], root: Path) -> Iterable[list[str]]:
    """Each file alone or, where there are many, those of one tree together."""
    if len(paths) <= MOST_SINGLE_FILES:
        return [[path] for path in paths]
    groups: dict[str, list[str]] = {}
    inside, home = as_prefix(root), as_prefix(Path.home())
    for path in paths:
        # Never from above the home folder, or a member's name would hold the user's.
        depth = home.count(os.sep) + 1 if path.startswith(home) else 3
        is_inside = path.startswith(inside) and inside != os.sep
        groups.setdefault(inside if is_inside else str(Path(*Path(path).parts[:depth])), []).append(path)
    return groups.values()


def as_read(record: Input, path: Path, files: Mapping[str, Reading], left: dict[str, Reading]) -> Input:
    """Takes what `record` covers out of `left`."""
    if record.kind in ("file", "prefix", "notebook"):
        left.pop(str(path), None)
        return (
            replace(record, digest=files[str(path)].digest)
            if record.kind == "file" and str(path) in files
            else record
        )
    if record.kind not in ("files", "folder"):
        return record
    start = as_prefix(path)
    under = {each[len(start) :].replace(os.sep, "/"): each for each in files if each.startswith(start)}
    covered: Iterable[str] = under.keys() & record.members.keys()
    if record.kind == "folder" and not record.members and record.digest != digest_value({}):
        covered = filter(globs.matcher(record.patterns), under) if record.patterns else under
    digests = {}
    for name in covered:
        left.pop(under[name], None)
        digests[name] = files[under[name]].digest
    return record.with_members(record.members | digests) if record.members else record
