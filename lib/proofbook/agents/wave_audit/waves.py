"""A wave's folder: what its sub-agents wrote there, and whether that reached each role's memory."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from proofbook.agents.loading import loaders, trees
from proofbook.agents.loading.projects import with_lf
from proofbook.agents.loading.trees import DiskTree, GitTree
from proofbook.base import git, markdown
from proofbook.base.errors import InputError
from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed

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
        return _subs(self.waves.get(self.folder, []))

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
    if len(_subs(waves.get(folder, []))) > MAX_SUB_FILES:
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


def _subs(names: list[str]) -> list[str]:
    return [name for name in names if name.startswith("sub-") and name.endswith(".md")]


def role_of(sub: str) -> str | None:
    match = _SUB.fullmatch(sub)
    return match[1] if match else None


def sub_files(wave: Wave, roles: Mapping[str, str]) -> pd.DataFrame:
    """A row for each sub file, with how far it got."""
    in_harvest = wave.cited(wave.on_disk(f"{wave.folder}/{HARVEST}"))
    elsewhere = {name for folder, names in wave.waves.items() if folder != wave.folder for name in names}
    in_memory = {
        role: {name for path in wave.memories.get(role, []) for name in _remembered(wave, path, elsewhere)}
        for role in set(map(role_of, wave.subs))
        if role
    }
    rows = []
    for name in wave.subs:
        role, written = role_of(name) or "", bool(wave.on_disk(f"{wave.folder}/{name}").strip())
        rows.append(
            (
                name,
                role,
                roles.get(role),
                written,
                role in roles,
                name in in_harvest,
                name in in_memory.get(role, ()),
            )
        )
    columns = ["file", "role", "access", "written", "known_role", "in_harvest", "in_memory"]
    return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(columns[3:], bool))


def _remembered(wave: Wave, path: str, elsewhere: set[str]) -> set[str]:
    """The sub files of this wave that a memory file cites. `elsewhere` are the files of other waves.

    Every wave has a `sub-reviewer-1.md`. So a citation counts when its line or heading names this wave or,
    where neither names any, when it is new since the base or can mean no other wave's file.
    """
    data = wave.on_disk(path)
    old = Counter(wave.at_base(path).split(b"\n"))
    headings = {heading.line: heading for heading in markdown.parse(data).headings}
    found: set[str] = set()
    section: set[str] = set()
    depth, section_is_new = 0, False
    for number, line in enumerate(data.split(b"\n"), 1):
        is_new = old[line] < 1
        old[line] -= 1
        if (heading := headings.get(number)) and ((named := wave.named_in(line)) or heading.level <= depth):
            section, depth, section_is_new = named, heading.level, is_new
        if b"sub-" not in line:
            continue
        # A line that was appended with no heading of its own is not about the wave of the last old heading.
        about = wave.named_in(line) | (section if section_is_new or not is_new else section & {wave.name})
        if wave.name in about:
            found |= wave.cited(line)
        elif is_new and not about:
            found |= wave.cited(line) if wave.base else wave.cited(line) - elsewhere
    return found


def unharvested(wave: Wave) -> pd.DataFrame:
    """Every wave with a sub file that its `_harvest.md` does not cite."""
    rows = []
    for folder, names in sorted(wave.waves.items()):
        left = set(_subs(names)) - wave.cited(wave.on_disk(f"{folder}/{HARVEST}"), folder)
        if left:
            rows.append((folder, len(_subs(names)), len(left), HARVEST in names))
    return pd.DataFrame(rows, columns=["wave", "sub_files", "not_cited", "has_harvest"])


def scaffold(wave: Wave, subs: pd.DataFrame, roles: Mapping[str, str]) -> Check:
    if not wave.is_named:
        return Check("n/a", "No wave has run.")
    if not wave.tree.is_folder(wave.folder):
        others = f" (there is {listed(sorted(wave.waves), 3)})" * bool(wave.waves)
        return Check(
            "open", f"There is no folder {wave.folder}, so the wave has not run or its name is wrong{others}."
        )
    faults = [] if wave.has(PLAN) else [f"{PLAN} is missing"]
    faults += [f"{name} is empty" for name in subs["file"][~subs["written"]]]
    if roles:
        faults += [f"{name} names no known role" for name in subs["file"][~subs["known_role"]]]
    if faults:
        return Check("fail", f"In {wave.folder}, {listed(faults)}.")
    if subs.empty:
        return Check("pass", f"{PLAN} is there, and no sub-agent has written yet.")
    if not roles:
        return Check("open", "No `roles` were given, so the sub files cannot be matched to them.")
    return Check(
        "pass", f"{PLAN} is there, with {counted(len(subs), 'sub file')}, each with text and a known role."
    )


def harvested(wave: Wave, subs: pd.DataFrame, left: pd.DataFrame) -> Check:
    others = listed(left["wave"][left["wave"] != wave.folder])
    also = f" Other waves that are not harvested: {others}." * bool(others)
    if subs.empty:
        return Check("n/a", f"There is no sub file to harvest.{also}")
    faults = [f"{name} is not cited in {HARVEST}" for name in subs["file"][~subs["in_harvest"]]]
    faults = faults if wave.has(HARVEST) else [f"{HARVEST} is missing"]
    # A file of no known role has no memory to be in, which is the scaffold's fault.
    owned = subs[subs["known_role"]] if subs["known_role"].any() else subs
    faults += [
        f"{row.file} is not cited in the memory of {row.role}"
        for row in owned.itertuples()
        if not row.in_memory
    ]
    if faults:
        return Check("fail", f"{listed(faults)}.{also}")
    return Check("pass", f"Each sub file is cited in {HARVEST} and in its role's memory.{also}")
