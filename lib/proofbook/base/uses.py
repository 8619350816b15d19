"""How a study says what it uses, and in which role.

A `Study` listens, and stamps what it hears. Without one, as when someone explores, these calls only
check and resolve their paths.
"""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, Protocol

from proofbook.base import git
from proofbook.base.errors import InputError
from proofbook.base.places import EXAMPLES, absolute
from proofbook.base.tables import NamedFrame, TableLike

Kind = Literal["file", "folder", "files", "listing", "names", "commit", "prefix", "notebook"]


class Listener(Protocol):
    example: bool
    never_reused: str | None
    verifying: bool
    pinned: dict[str, Any]

    def add(self, role: str, path: Path, kind: Kind, **details: Any) -> None: ...

    def public(self, text: str) -> str: ...


listener: Listener | None = None


def example(name: str) -> Path:
    """The path of a bundled example input. The report then says that it is the example."""
    if listener:
        listener.example = True
    return EXAMPLES / name


def path(
    role: str,
    given: str | os.PathLike[str] | None,
    *,
    or_example: str | None = None,
    patterns: Sequence[str] = (),
    required: bool = True,
) -> Path:
    """Records a file, or a folder with its files, and returns the path to read.

    `patterns` are git globs that narrow a folder. With nothing `given`, it is the example named `or_example`.
    """
    if not given and not or_example:
        raise InputError(f"{role} is missing; name a file or folder")
    found = absolute(given or example(or_example or ""), Path.cwd())
    if required and not found.exists():
        raise InputError(f"{role}: no such file or folder: {given}; check the path")
    _record(role, found, "folder" if found.is_dir() else "file", patterns=list(patterns))
    return found


def table(role: str, given: TableLike | None, *, or_example: str | None = None) -> Path | NamedFrame:
    """As `path`, for an input that may also be a DataFrame. `read_table` takes either."""
    if given is None or isinstance(given, str | os.PathLike):
        return path(role, given, or_example=or_example)
    if not isinstance(given, NamedFrame) and not hasattr(given, "to_csv"):
        raise InputError(f"{role}: give a path or a pandas DataFrame, not a {type(given).__name__}")
    return given if isinstance(given, NamedFrame) else NamedFrame(role, given)


def files(role: str, root: str | Path, names: Iterable[str]) -> None:
    """Records just these files under `root`, and which of them are missing."""
    _record(role, root, "files", members=dict.fromkeys(names))


def listing(role: str, root: str | Path, patterns: Sequence[str]) -> None:
    """Records which files under `root` match these git globs, so that a new one makes the run stale."""
    _record(role, root, "listing", patterns=list(patterns))


def repository(role: str, folder: str | Path, revision: str | None = None) -> str:
    """Records a git repository by the commit that `revision` names, and returns that commit."""
    commit = git.resolve_commit(Path(folder).expanduser(), revision)
    _record(role, folder, "commit", digest=commit, revision=revision)
    return commit


def log(role: str, file: str | Path, size: int) -> None:
    """Records the first `size` bytes of a file that only grows, so later entries leave the run intact."""
    _record(role, file, "prefix", size=size)


def settled(name: str, value: Any) -> None:
    """Pins a parameter that was left to the moment, such as today's date, so that a repeat uses the same."""
    if listener:
        listener.pinned[name] = value


def never_reuse(reason: str) -> None:
    """For a run that depends on more than it can record, such as the date or a command."""
    if listener:
        listener.never_reused = reason


def public(text: str) -> str:
    """Without this machine's paths or the run's secrets."""
    return listener.public(text) if listener else text


def is_verifying() -> bool:
    """Whether this is `verify --rerun`, which must use no cache and leave no trace outside its own folder."""
    return bool(listener and listener.verifying)


def _record(role: str, given: str | Path, kind: Kind, **details: Any) -> None:
    if listener:
        listener.add(role, absolute(given, Path.cwd()), kind, **details)
