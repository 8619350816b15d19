"""What a run read, recorded so that it can be measured again later."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from proofbook.base import git, globs
from proofbook.base.digests import digest_bytes, digest_file, digest_files, digest_value, files_under
from proofbook.base.errors import InputError
from proofbook.base.uses import Kind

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
    patterns: list[str] = field(default_factory=list)  # of a folder; all its files when empty
    revision: str | None = None  # of a repository
    size: int = 0  # of the prefix of a file that only grows

    def measured(self, path: Path) -> "Input":
        """This input as it is now at `path`."""
        if self.kind == "listing" and path.is_dir():
            return replace(self, digest=digest_value(self._listing(path)))
        if self.kind in ("folder", "files") and path.is_dir():
            members = digest_files(path, self.members if self.kind == "files" else self._listing(path))
            named = self.kind == "files" or len(members) <= MAX_NAMED_MEMBERS
            return replace(self, digest=digest_value(members), members=members if named else {})
        return replace(self, digest=self._digest(path))

    def changed_since(self, earlier: "Input") -> list[str]:
        """The names of what differs, as exactly as the record allows."""
        if self.digest == earlier.digest:
            return []
        names = (
            sorted(self.members.keys() | earlier.members.keys()) if self.members and earlier.members else []
        )
        changed = [name for name in names if self.members.get(name) != earlier.members.get(name)]
        return [f"{self.name}/{name}".removeprefix("./") for name in changed] or [self.name]

    def _listing(self, folder: Path) -> list[str]:
        return globs.matching(folder, self.patterns) if self.patterns else files_under(folder)

    def _digest(self, path: Path) -> str | None:
        if self.kind == "commit":
            try:
                return git.resolve_commit(path, self.revision)
            except InputError:
                return None
        if not path.is_file():
            return None
        if self.kind == "notebook":
            from proofbook.study.notebook import read_notebook

            return read_notebook(path).digest
        return digest_bytes(path.read_bytes()[: self.size]) if self.kind == "prefix" else digest_file(path)
