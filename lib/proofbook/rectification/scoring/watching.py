"""Sees which of the user's files a scorer imports or reads, through an audit hook."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from proofbook.base.sources import is_own_file

_SYSTEM = (
    "/proc/",
    "/sys/",
    "/dev/",
    "/etc/",
    "/usr/share/",
    "/usr/lib/",
    sys.prefix + os.sep,
    sys.base_prefix + os.sep,
)


@dataclass
class Opened:
    read: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)

    def update(self, other: "Opened") -> None:
        self.read |= other.read
        self.written |= other.written

    def used(self, root: Path, package: Path | None) -> set[Path]:
        """What was read and is the user's. A file that the scorer wrote is its log or cache, not its source.

        `package` is the scorer's own, which counts even where it is installed.
        """
        paths = {Path(_source(name)) for name in self.read - self.written}
        own = {path for path in paths if is_own_file(str(path)) and ".git" not in path.parts}
        ours = {path for path in paths if package and path.is_relative_to(package) and path.is_file()}
        return ours | {path for path in own if path.is_relative_to(root) or not _is_system(path)}


_watchers: list[Opened] = []


@contextmanager
def watching(opened: Opened) -> Iterator[None]:
    _install()
    _watchers.append(opened)
    # Bytecode would be litter in the user's repository, and can outlive a quick edit of the same length.
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = before
        _watchers.pop()


@cache
def _install() -> None:
    sys.addaudithook(_note)  # A hook cannot be removed, so there is one, idle when nobody watches.


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    if not _watchers or event not in ("open", "import", "sqlite3.connect"):
        return
    path = (
        arguments[1] if event == "import" else arguments[0]
    )  # An import names its file for compiled modules.
    if isinstance(path, str | bytes | os.PathLike):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_CREAT)
        (_watchers[-1].written if writes else _watchers[-1].read).add(os.path.abspath(os.fsdecode(path)))  # noqa: PTH100


def _source(name: str) -> str:
    return (
        source_from_cache(name) if Path(name).parent.name == "__pycache__" and name.endswith(".pyc") else name
    )


def _is_system(path: Path) -> bool:
    home = Path.home()
    return str(path).startswith(_SYSTEM) or any(
        path.is_relative_to(home / each) for each in (".cache", ".config")
    )
