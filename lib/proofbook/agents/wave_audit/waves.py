"""A wave's folder in a work tree, and the other waves beside it."""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from proofbook.agents.loading import loaders, trees
from proofbook.agents.loading.projects import with_lf
from proofbook.agents.loading.trees import DiskTree, GitTree
from proofbook.base import git
from proofbook.base.errors import InputError
from proofbook.base.phrases import listed

PLAN, HARVEST = "wave.md", "_harvest.md"
# With no wave to name yet, the ignore rules are tried on this one.
FIRST_WAVE = ".claude/workflows/wave-1"
MAX_SUB_FILES = 10_000

_SUB = re.compile(r"sub-(.+)-\d+\.md")
_WORD = re.compile(r"[\w-]+(?:\.[\w-]+)*")
_CITATION = re.compile(r"(?<![\w.-])(?:([\w.-]+)/)?(sub-[\w.-]{1,200}?-\d+)(?![\w-])")


@dataclass(frozen=True)
class Wave:
    """`folder` is a path from the top of the work tree, and `waves` holds the files of every wave there."""

    root: Path
    tree: DiskTree
    folder: str
    waves: dict[str, list[str]]
    base: str | None
    is_named: bool

    @property
    def name(self) -> str:
        return posixpath.basename(self.folder)

    @cached_property
    def subs(self) -> list[str]:
        return subs_among(self.waves.get(self.folder, []))

    def has(self, name: str) -> bool:
        return name in self.waves.get(self.folder, [])

    def holds(self, path: str) -> bool:
        return path.startswith(self.folder + "/")

    def on_disk(self, path: str) -> bytes:
        real = self.tree.file(path)
        return with_lf(self.tree.read(real)) if real else b""

    @cached_property
    def before(self) -> GitTree | None:
        return trees.at_commit(self.root, self.base) if self.base else None

    def at_base(self, path: str) -> bytes:
        real = self.before.file(path) if self.before else None
        return with_lf(self.before.read(real)) if self.before and real else b""

    @cached_property
    def memories(self) -> dict[str, list[str]]:
        """The Markdown files in each role's memory folder."""
        found = defaultdict(list)
        for path in self.tree.walk(loaders.STORE):
            if path.endswith(".md") and (store := loaders.store_of(path)):
                found[store[0]].append(path)
        if self.before:
            self.before.prefetch(path for paths in found.values() for path in paths)
        return dict(found)

    def cited(self, text: bytes, folder: str | None = None) -> set[str]:
        """The sub files that `text` names, less those that it places in another wave."""
        own = posixpath.basename(folder or self.folder)
        found = _CITATION.findall(text.decode("utf-8", "replace"))
        return {f"{stem}.md" for parent, stem in found if parent == own or parent not in self._wave_names}

    def named_in(self, text: bytes) -> set[str]:
        """The waves that `text` names."""
        words = text.decode("utf-8", "replace")
        is_named = re.search(rf"(?<![\w-]){re.escape(self.name)}(?![\w-])", words)
        return {*self._wave_names.intersection(_WORD.findall(words)), *([self.name] if is_named else [])}

    @cached_property
    def _wave_names(self) -> set[str]:
        return set(map(posixpath.basename, self.waves))


def open_wave(repo: str | Path, wave: str | None, base: str | None = None) -> Wave:
    """`wave` is a folder's path from the top of the repository, or its name if only one has it."""
    root = trees.folder(repo).resolve()
    if git.git_text(root, "rev-parse", "--is-inside-work-tree") != "true":
        raise InputError(f"{repo}: a bare repository has no ignored or untracked files; name the work tree")
    if git.git_text(root, "rev-parse", "--show-prefix"):
        raise InputError(f"{repo}: this is a folder inside a repository; name the top of its work tree")
    tree = DiskTree(root)
    listing = defaultdict(list)
    for path in tree.under(""):
        listing[posixpath.dirname(path)].append(posixpath.basename(path))
    waves = {
        folder: names
        for folder, names in listing.items()
        if folder and (HARVEST in names or any(map(_SUB.fullmatch, names)) or _is_scaffold(folder, names))
    }
    folder = _chosen(root, tree, wave, sorted(waves))
    if folder in listing:
        waves[folder] = listing[folder]
    if len(subs_among(waves.get(folder, []))) > MAX_SUB_FILES:
        raise InputError(f"{folder}: over the limit of {MAX_SUB_FILES:,} sub files")
    return Wave(root, tree, folder, waves, git.resolve_commit(root, base) if base else None, wave is not None)


def _is_scaffold(folder: str, names: list[str]) -> bool:
    """A command or an agent that is called wave is part of the workflow, not a wave."""
    return PLAN in names and posixpath.basename(folder) not in ("commands", "agents", "workflows", "docs")


def _chosen(root: Path, tree: DiskTree, wave: str | None, known: list[str]) -> str:
    if wave is None and not known:
        return FIRST_WAVE
    if wave is None or wave.casefold() in ("latest", "the latest"):
        raise InputError(
            f"wave: name the one to audit, so that the report says which; there is {listed(known) or 'none'}"
        )
    given = Path(wave).resolve() if Path(wave).is_absolute() else Path(wave)
    folder = tree.resolve((given.relative_to(root) if given.is_relative_to(root) else given).as_posix())
    if not folder or (given.is_absolute() and not given.is_relative_to(root)):
        raise InputError(f"wave: {wave} is not a folder inside the repository; give its path from the top")
    if tree.is_file(folder):
        raise InputError(f"wave: {wave} is a file; name its folder")
    if "/" in folder or tree.is_folder(folder):
        return folder
    named = [each for each in known if posixpath.basename(each) == folder]
    if len(named) > 1:
        raise InputError(f"wave: {listed(named)} all have that name; give the path of one")
    return (
        named[0] if named else posixpath.join(posixpath.dirname(known[-1] if known else FIRST_WAVE), folder)
    )


def subs_among(names: list[str]) -> list[str]:
    return [name for name in names if name.startswith("sub-") and name.endswith(".md")]


def role_of(sub: str) -> str | None:
    match = _SUB.fullmatch(sub)
    return match[1] if match else None
