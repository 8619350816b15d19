"""What is asked before measuring: is this the folder that was meant, and is it as it was committed?"""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from proofbook.base import globs
from proofbook.base.findings import Check, Status
from proofbook.base.git import git, git_paths, git_text, resolve_commit, work_tree
from proofbook.base.phrases import counted, listed
from proofbook.evidence.claim_audit.claims import Pin
from proofbook.evidence.claim_audit.evidence_files import EvidenceFiles, Unmeasured

_NOT_AS_PINNED = "the evidence is not as it was pinned"
_NO_ORDER = "the order of the pinned files cannot be shown"


@dataclass(frozen=True)
class _Written:
    name: str
    commit: str | None  # None when the file as it stands is not committed
    seconds: float


def check_pin(files: EvidenceFiles, pin: Pin | None) -> Check:
    if pin is None or (pin.folder == "." and not pin.files):
        return Check("n/a", "The claims file pins no folder.")
    try:
        if not (files.root / files.name(pin.folder)).is_dir():
            return Check("fail", f"The pinned folder {pin.folder} does not exist.", _NOT_AS_PINNED)
        names = [files.name(f"{pin.folder}/{file}") for file in pin.files]
        empty = [name for name in names if not files.size(name)]
    except Unmeasured as error:
        return Check("fail", f"The pin does not hold: {error}.", _NOT_AS_PINNED)
    if empty:
        return Check("fail", f"Required, but empty: {listed(empty)}.", _NOT_AS_PINNED)
    place = "The root" if pin.folder == "." else f"The folder {pin.folder}"
    found = f"{place} holds {listed(pin.files)}" if names else f"{place} exists"
    if not pin.ordered or len(names) < 2:
        return Check("pass", f"{found}.")
    orders = [(_order(files.root, *pair), *pair) for pair in pairwise(_written(files.root, names))]
    wording: dict[Status, str] = {
        "fail": "{} was last written after {}.",
        "open": "Neither commits nor times show whether {} was written before {}.",
    }
    for status, sentence in wording.items():
        for order, earlier, later in orders:
            if order == status:
                return Check(
                    status,
                    sentence.format(earlier.name, later.name),
                    _NOT_AS_PINNED if status == "fail" else _NO_ORDER,
                )
    return Check("pass", f"{found}, written in that order.")


def _written(root: Path, names: list[str]) -> list[_Written]:
    """By commit where committed, since a checkout gives every file the time of the checkout."""
    has_history = work_tree(root) and git_text(root, "rev-parse", "-q", "--verify", "HEAD", ok=(0, 1))
    changed = _changed(root, "HEAD", names) if has_history else names
    written = []
    for name in names:
        if name in changed:
            written.append(_Written(name, None, (root / name).stat().st_mtime))
        else:
            commit, seconds = git_text(
                root, "log", "-1", "--format=%H %ct", "--", f":(literal){name}"
            ).split()
            written.append(_Written(name, commit, int(seconds)))
    return written


def _order(root: Path, earlier: _Written, later: _Written) -> Status:
    if earlier.commit and later.commit:
        base = git_text(root, "merge-base", earlier.commit, later.commit, ok=(0, 1))
        in_order, reversed_ = base == earlier.commit, base == later.commit
    else:
        in_order, reversed_ = earlier.seconds <= later.seconds, earlier.seconds >= later.seconds
    return "open" if in_order == reversed_ else "pass" if in_order else "fail"


def pinned_commit(root: Path, pin: Pin | None) -> str | None:
    return resolve_commit(root, pin.commit) if pin and pin.commit else None


def drift(root: Path, commit: str, paths: Iterable[str]) -> list[str]:
    """The files that `paths` name, now or at `commit`, which are edited, deleted or untracked since."""
    files = EvidenceFiles(root)  # Its own, so that the folders are listed again.
    names: set[str] = set()
    patterns = []
    for typed in paths:
        with suppress(Unmeasured):
            names.update(files.named(typed))
            patterns += files.patterns(typed)
            # A link that now leads elsewhere changes what is measured, though neither file has changed.
            as_typed = Path(typed)
            steps = [Path(files.name(str(each.parent)), each.name) for each in [as_typed, *as_typed.parents]]
            names.update(step.as_posix() for step in steps if (root / step).is_symlink())
    if patterns:
        names.update(
            git_paths(root, "ls-files", "-z", f"--with-tree={commit}", "--", *globs.pathspecs(patterns))
        )
    return _changed(root, commit, sorted(names))


def _changed(root: Path, commit: str, names: list[str]) -> list[str]:
    """By content: `git status` trusts the index, and `git diff` would rewrite it."""
    entries = (entry.partition("\t") for entry in git_paths(root, "ls-tree", "-r", "-z", commit))
    committed = {name: about.split()[2] for about, _, name in entries if about.split()[1] == "blob"}
    links = {name for name in names if (root / name).is_symlink()}
    plain = [name for name in names if (root / name).is_file() and name not in links]
    quoted = "".join(_c_quoted((root.resolve() / name).as_posix()) for name in plain)
    hashes = git(root, "hash-object", "--stdin-paths", stdin=os.fsencode(quoted)).decode().split()
    now = dict(zip(plain, hashes, strict=True))
    for name in links:
        target = os.fsencode((root / name).readlink())
        now[name] = git(root, "hash-object", "--stdin", stdin=target).decode().strip()
    return [name for name in names if now.get(name) != committed.get(name)]


def _c_quoted(path: str) -> str:
    return '"' + path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"\n'


def check_frozen(commit: str | None, paths: int, before: list[str], after: list[str]) -> Check:
    if commit is None or not paths:
        return Check("n/a", "No path is measured." if commit else "The claims file pins no commit.")
    if before:
        return Check(
            "fail", f"Edited, deleted or untracked since {commit[:12]}: {listed(before)}.", _NOT_AS_PINNED
        )
    if after:
        return Check("fail", f"Changed while the audit ran: {listed(after)}.", _NOT_AS_PINNED)
    return Check("pass", f"{counted(paths, 'measured path')} stood as at {commit[:12]}, before and after.")
