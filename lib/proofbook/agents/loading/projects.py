"""Which state and which part of a project are audited, and which state came before."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from proofbook.agents.loading import trees
from proofbook.agents.loading.trees import DiskTree, GitTree, Tree
from proofbook.base import git
from proofbook.base.errors import InputError


@dataclass(frozen=True)
class Project:
    """`commit` is the one that `tree` shows or, for a tree on disk, HEAD if there is one."""

    root: Path
    tree: Tree
    commit: str | None

    @property
    def is_on_disk(self) -> bool:
        return isinstance(self.tree, DiskTree)

    @property
    def is_auto_memory(self) -> bool:
        """Whether this is the folder in which Claude Code keeps its own memory of some project."""
        return self.root.resolve().name == "memory" and self.tree.is_file("MEMORY.md")

    @property
    def state(self) -> str:
        return "the files on disk" if self.is_on_disk else f"commit {self.commit:.10}"

    def committed(self, reals: list[str]) -> dict[str, bytes]:
        """Git's copy of each of these files on disk that it tracks."""
        if self._head is None:
            return {}
        self._head.prefetch(reals)
        return {real: self._head.read(real) for real in reals if self._head.is_file(real)}

    @cached_property
    def _head(self) -> GitTree | None:
        return trees.at_commit(self.root, self.commit) if self.commit and self.is_on_disk else None

    def commit_before(self, reals: list[str]) -> str | None:
        """HEAD when one of these files has been edited since, and otherwise the parent, if the clone has it."""
        if any(not same_text(self.tree.read(real), data) for real, data in self.committed(reals).items()):
            return self.commit
        with suppress(InputError):
            return self.commit and git.resolve_commit(self.root, f"{self.commit}^")
        return None


def same_text(one: bytes, other: bytes) -> bool:
    return one == other or with_lf(one) == with_lf(other)


def with_lf(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n")


def open_project(repo: str | Path, revision: str | None = None) -> Project:
    """Without a revision: a bare repository at HEAD, and any other folder as it is on disk."""
    root = trees.folder(repo)
    is_bare, head = False, None
    with suppress(git.NoHistoryError):
        is_bare = git.git_text(root, "rev-parse", "--is-inside-git-dir") == "true"
        head = git.resolve_commit(root)
    if revision or is_bare:
        commit = git.resolve_commit(root, revision)
        return Project(root, trees.at_commit(root, commit), commit)
    return Project(root, DiskTree(root), head)


def start_folder(tree: Tree, folder: str | Path) -> str:
    """The real path of the folder in which the agents start."""
    real = tree.resolve(str(folder).replace("\\", "/"))
    if real is None or (real and not tree.is_folder(real)):
        raise InputError(f"folder: {folder} is no folder of the project; give its path from the top")
    return real


def checked_globs(parameter: str, given: str | Iterable[str] | None) -> list[str]:
    """One glob or several. Git would take an empty one for everything, and a `!` for part of a name."""
    patterns = [given] if isinstance(given, str) else list(given or ())
    for each in patterns:
        if each.startswith("!"):
            raise InputError(f"{parameter}: {each!r} cannot leave files out; name only those that belong")
        if not each or each.startswith(("/", "../")):
            raise InputError(
                f"{parameter}: {each!r} names nothing in the folder; write a glob such as src/**"
            )
    return patterns
