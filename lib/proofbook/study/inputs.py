"""What a run read, recorded so that it can be measured again later."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from proofbook.base import git, globs
from proofbook.base.digests import LITTER, digest_bytes, digest_file, digest_files, digest_value, files_under
from proofbook.base.errors import InputError
from proofbook.base.uses import Kind

STAMP = "provenance.json"
INDEX_STATE = ".proofbook-index.json"

# A larger folder is still hashed whole, but its stamp cannot name the file that changed.
MAX_NAMED_MEMBERS = 2_000

Origin = Literal["relative", "outside", "shipped"]


@dataclass(frozen=True)
class Input:
    role: str
    name: str
    origin: Origin
    kind: Kind
    digest: str | None = None  # None when it was missing
    members: dict[str, str | None] = field(default_factory=dict)
    left_as: str | None = None  # the digest of a file that the run went on to change
    patterns: list[str] = field(default_factory=list)  # of a folder; all its files when empty
    links: bool = False  # whether links to folders are followed
    left_out: list[str] = field(default_factory=list)  # of a folder's names: those that the run wrote
    revision: str | None = None  # of a repository
    history: str | None = None  # of a repository: "whole", or a digest of where a shallow clone ends
    size: int = 0  # of the prefix of a file that only grows
    any_defaults: bool = False  # of a notebook whose digest leaves out its parameters' plain defaults

    def measured(self, path: Path) -> "Input":
        """This input as it is now at `path`."""
        if self.kind == "commit":
            return self._commit(path)
        if self.kind in ("file", "prefix", "notebook"):
            return replace(self, digest=self._file_digest(path) if path.is_file() else None)
        if not path.is_dir():
            return replace(self, digest=None)
        if self.kind == "names":
            return self.with_names(path, os.listdir(path))  # noqa: PTH208
        if self.kind == "listing":
            return self.with_members(dict.fromkeys(self._listing(path), ""))
        return self.with_members(
            digest_files(path, self.members if self.kind == "files" else self._listing(path))
        )

    def with_members(self, members: dict[str, str | None]) -> "Input":
        named = self.kind == "files" or len(members) <= MAX_NAMED_MEMBERS
        return replace(self, digest=digest_value(members), members=members if named else {})

    def with_names(self, folder: Path, names: Iterable[str]) -> "Input":
        """Runs and notebooks come and go beside the data, and are not what a listing was made for."""
        kept = [
            name
            for name in sorted(set(names) - LITTER - {"outputs", *self.left_out})
            if not name.endswith(".ipynb") and not holds_runs(os.path.join(folder, name))  # noqa: PTH118
        ]
        return self.with_members(dict.fromkeys(kept, ""))

    def changed_since(self, earlier: "Input") -> list[str]:
        """The names of what differs, as exactly as the record allows."""
        if (self.digest, self.history) == (earlier.digest, earlier.history):
            return []
        if self.digest == earlier.digest:
            return [f"the depth of {self.name}'s history"]
        is_named = all(each.members or each.digest == digest_value({}) for each in (self, earlier))
        names = sorted(self.members.keys() | earlier.members.keys()) if is_named else []
        changed = [name for name in names if self.members.get(name) != earlier.members.get(name)]
        return [f"{self.name}/{name}".removeprefix("./") for name in changed] or [self.name]

    def _listing(self, folder: Path) -> list[str]:
        if self.patterns:
            return globs.matching(folder, self.patterns, self.links)
        return files_under(folder, follow_links=self.links)

    def _commit(self, path: Path) -> "Input":
        try:
            commit = git.resolve_commit(path, self.revision)
        except InputError:
            return replace(self, digest=None)
        return replace(self, digest=commit, history=self.history and history_of(path))

    def _file_digest(self, path: Path) -> str | None:
        if (
            path.name.endswith("-wal") and not path.stat().st_size
        ):  # SQLite's log is empty or absent by turns.
            return None
        if self.kind == "notebook":
            from proofbook.study.notebook import read_notebook

            notebook = read_notebook(path)
            return notebook.digest_without_defaults if self.any_defaults else notebook.digest
        return digest_bytes(path.read_bytes()[: self.size]) if self.kind == "prefix" else digest_file(path)


def history_of(repository: Path) -> str:
    ends = repository / git.git_text(repository, "rev-parse", "--git-path", "shallow")
    return digest_file(ends) if ends.is_file() else "whole"


def holds_runs(path: str, depth: int = 3) -> bool:
    """Whether it is a run folder, a batch's folder, or a folder of nothing but those."""
    try:
        names = set(os.listdir(path)) - LITTER  # noqa: PTH208
    except OSError:
        return False
    if STAMP in names or INDEX_STATE in names:
        return True
    return bool(depth and names) and all(holds_runs(f"{path}{os.sep}{name}", depth - 1) for name in names)
