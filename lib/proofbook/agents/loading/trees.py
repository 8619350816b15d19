"""A project's files as they are on disk or at a commit, behind one reading interface.

Paths are POSIX paths from the project's top. Nothing outside it is ever read, wherever a link points.
"""

import os
import re
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from proofbook.base import git, globs
from proofbook.base.errors import InputError
from proofbook.base.files import read_bytes
from proofbook.base.observing import unobserved

MAX_FILE_BYTES = 20_000_000
MAX_CONTENT_BYTES = 1_000_000_000
MAX_FILES = 1_000_000
MAX_LINKS_IN_A_PATH = 40

LINK, SUBMODULE, ABSENT = "120000", "160000", "000000"
# Other people's code, whose instruction files are not this project's.
PACKAGE_FOLDERS = ("node_modules", "site-packages")
_FOREIGN = {".git", *PACKAGE_FOLDERS}
_FIXED_START = re.compile(r"(?:\\.|[^*?[\\])*")
_T = TypeVar("_T")


class Tree(ABC):
    @abstractmethod
    def link(self, path: str) -> str | None:
        """Where `path` points, if it is a symbolic link."""

    @abstractmethod
    def is_file(self, real: str) -> bool: ...

    @abstractmethod
    def is_folder(self, real: str) -> bool: ...

    @abstractmethod
    def read(self, real: str) -> bytes: ...

    @abstractmethod
    def under(self, real: str) -> list[str]:
        """The files and links below a folder, sorted. The top is the empty path."""

    def prefetch(self, paths: Iterable[str]) -> None:  # noqa: B027 (only git gains by it)
        """Says that these files are about to be read."""

    def parsed(self, real: str, parse: Callable[[bytes], _T]) -> _T:
        """What `parse` makes of a file. A tree that moves can tell by this whether an edit matters."""
        return parse(self.read(real))

    def resolve(self, path: str) -> str | None:
        """`path` with links and `..` followed, whether or not it exists; `None` if it leaves or loops."""
        done: list[str] = []
        ahead, links = path.split("/")[::-1], 0
        while ahead:
            part = ahead.pop()
            if part == "..":
                if not done:
                    return None
                done.pop()
            elif part not in ("", "."):
                target = self.link("/".join([*done, part]))
                if target is None:
                    done.append(part)
                elif target.startswith("/") or (links := links + 1) > MAX_LINKS_IN_A_PATH:
                    return None
                else:
                    ahead += target.split("/")[::-1]
        return "/".join(done)

    def file(self, path: str) -> str | None:
        """The regular file that `path` leads to, if there is one."""
        real = self.resolve(path)
        return real if real and self.is_file(real) else None

    def existing(self, paths: Iterable[str]) -> list[tuple[str, str]]:
        """Each path that leads to a file, with that file, which is about to be read."""
        found = [(path, real) for path in paths if (real := self.file(path))]
        self.prefetch(real for _, real in found)
        return found

    def matching(self, patterns: Iterable[str]) -> list[str]:
        """The paths that these git globs name, glob by glob. One without a wildcard is not looked for."""
        found: list[str] = []
        for start, matches in (each for pattern in patterns for each in _searches(pattern)):
            found += filter(matches, self.walk(start) if start else self.under("")) if matches else [start]
        return list(dict.fromkeys(found))

    def exists(self, path: str) -> bool:
        real = self.resolve(path)
        return real is not None and (self.is_file(real) or self.is_folder(real))

    def walk(self, folder: str) -> list[str]:
        """As `under`, but through links to folders, each of which is entered once."""
        found: list[str] = []
        entered, ahead = set(), [folder]
        for shown in ahead:
            real = self.resolve(shown)
            if not real or real in entered:
                continue
            entered.add(real)
            for name in self.under(real):
                leads_on = self.link(name) is not None and self.is_folder(self.resolve(name) or name)
                (ahead if leads_on else found).append(shown + name[len(real) :])
        return sorted(found)


matcher = lru_cache(maxsize=256)(globs.matcher)


@lru_cache(maxsize=4096)
def _searches(pattern: str) -> list[tuple[str, Callable[[str], bool] | None]]:
    """For each glob that the braces stand for: the folder to look in and a test, or else the one path."""
    searches: list[tuple[str, Callable[[str], bool] | None]] = []
    for each in globs.expanded([pattern]):
        fixed = _FIXED_START.match(each)[0]  # type: ignore[index]
        path = re.sub(r"\\(.)", r"\1", fixed)
        searches.append((path, None) if fixed == each else (path.rpartition("/")[0], matcher((each,))))
    return searches


class DiskTree(Tree):
    """Ignored files are included. Installed packages and other checkouts inside the folder are not listed."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._links: dict[str, str | None] = {}
        self._contents: dict[str, bytes] = {}
        self.sought: set[str] = set()  # the files that were asked after, found or not
        with unobserved():  # A study says which names matter to it; a new file of any other does not.
            self._names = sorted(self._listing())

    def _listing(self) -> list[str]:
        names: list[str] = []
        ahead = [""]
        for prefix in ahead:
            try:
                entries = list(os.scandir(self.root / prefix))
            except OSError:
                continue  # What its user cannot open, their agent cannot load.
            if prefix and any(entry.name == ".git" for entry in entries):
                continue
            for entry in entries:
                if entry.name not in _FOREIGN:
                    is_folder = entry.is_dir(follow_symlinks=False)
                    (ahead if is_folder else names).append(prefix + entry.name + ("/" if is_folder else ""))
            if len(names) > MAX_FILES:
                raise InputError(f"{self.root}: over the limit of {MAX_FILES:,} files; give a `revision`")
        return names

    def link(self, path: str) -> str | None:
        if path not in self._links:
            is_link = not _leaves_on_windows(path) and os.path.islink(self.root / path)  # noqa: PTH114
            self._links[path] = self._target(self.root / path) if is_link else None
        return self._links[path]

    def _target(self, link: Path) -> str:
        target = link.readlink()
        return Path(os.path.relpath(target, link.parent) if target.is_absolute() else target).as_posix()

    # Unlike pathlib's, these two answer no to a name that is too long or holds a NUL, as a link's text may.
    def is_file(self, real: str) -> bool:
        self.sought.add(real)
        return not _leaves_on_windows(real) and os.path.isfile(self.root / real)  # noqa: PTH113

    def is_folder(self, real: str) -> bool:
        return not _leaves_on_windows(real) and os.path.isdir(self.root / real)  # noqa: PTH112

    def read(self, real: str) -> bytes:
        if real not in self._contents:
            self._contents[real] = read_bytes(self.root / real, MAX_FILE_BYTES)
        return self._contents[real]

    def under(self, real: str) -> list[str]:
        return _below(self._names, real)

    @property
    def files_read(self) -> list[str]:
        return sorted(self._contents)


def _leaves_on_windows(path: str) -> bool:
    """There a drive or a backslash in a link's text would lead out of the project, or to another machine."""
    return os.name == "nt" and (":" in path or "\\" in path)


class Blobs:
    """A repository's file contents by object id, asked for in batches."""

    def __init__(self, repo: Path) -> None:
        self.repo = repo
        self.sizes: dict[str, int] = {}
        self.contents: dict[str, bytes] = {}
        self._held = 0

    def measure(self, ids: Iterable[str]) -> None:
        if wanted := [each for each in dict.fromkeys(ids) if each not in self.sizes]:
            answer = self._ask("--batch-check=%(objectsize)", wanted)
            if b"missing" in answer:
                raise git.PartialCloneError(
                    f"{self.repo}: some file contents are not in this clone; use a full clone"
                )
            self.sizes.update(zip(wanted, map(int, answer.split()), strict=True))

    def fetch(self, paths: dict[str, str]) -> None:
        """Reads each object id in `paths`. Its path is for the message when it is too large."""
        if not (wanted := [each for each in paths if each not in self.contents]):
            return
        self.measure(wanted)
        if self.sizes[largest := max(wanted, key=self.sizes.__getitem__)] > MAX_FILE_BYTES:
            raise InputError(f"{paths[largest]}: over the limit of {MAX_FILE_BYTES:,} bytes; split the file")
        self._held += sum(map(self.sizes.__getitem__, wanted))
        if self._held > MAX_CONTENT_BYTES:
            raise InputError(
                f"{self.repo}: the text to read is over the limit of {MAX_CONTENT_BYTES:,} bytes; "
                "for a history, name `files`, which needs only their sizes"
            )
        answer, start = self._ask("--batch=", wanted), 1
        for each in wanted:
            self.contents[each] = answer[start : start + self.sizes[each]]
            start += self.sizes[each] + 2

    def _ask(self, how: str, ids: list[str]) -> bytes:
        return git.git(self.repo, "cat-file", "--buffer", how, stdin="\n".join([*ids, ""]).encode())


class GitTree(Tree):
    """`entries` maps a path to its mode and object id. `names` are the paths that folders list."""

    def __init__(self, blobs: Blobs, entries: dict[str, tuple[str, str]], names: Iterable[str]) -> None:
        self.blobs, self.entries = blobs, entries
        self._names = sorted(name for name in names if _FOREIGN.isdisjoint(name.split("/")))

    def link(self, path: str) -> str | None:
        entry = self.entries.get(path)
        return os.fsdecode(self.blobs.contents[entry[1]]) if entry and entry[0] == LINK else None

    def is_file(self, real: str) -> bool:
        return real in self.entries and self.entries[real][0] not in (LINK, SUBMODULE)

    def is_folder(self, real: str) -> bool:
        return self.entries[real][0] == SUBMODULE if real in self.entries else bool(self.under(real))

    def read(self, real: str) -> bytes:
        if self.entries[real][1] not in self.blobs.contents:
            self.prefetch([real])
        return self.blobs.contents[self.entries[real][1]]

    def under(self, real: str) -> list[str]:
        return _below(self._names, real)

    def prefetch(self, paths: Iterable[str]) -> None:
        self.blobs.fetch({self.entries[path][1]: path for path in paths if self.is_file(path)})


def _below(names: list[str], folder: str) -> list[str]:
    # "0" is the character after "/".
    return names[bisect_left(names, folder + "/") : bisect_left(names, folder + "0")] if folder else names


def at_commit(repo: Path, commit: str) -> GitTree:
    entries = {}
    for record in git.git_paths(repo, "ls-tree", "-r", "-z", commit):
        about, _, path = record.partition("\t")
        mode, _, object_id = about.split()
        entries[path] = mode, object_id
    blobs = Blobs(repo)
    blobs.fetch({object_id: path for path, (mode, object_id) in entries.items() if mode == LINK})
    return GitTree(blobs, entries, entries)


def folder(repo: str | Path) -> Path:
    path = Path(repo).expanduser()
    if not path.is_dir():
        raise InputError(f"repo: {'not a folder' if path.exists() else 'no such folder'}: {repo}")
    return path
