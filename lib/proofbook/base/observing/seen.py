"""The record of one observation."""

import os
import stat
import time
from contextlib import suppress
from dataclasses import dataclass, field

from proofbook.base.digests import Signature, digest_file, digest_value, is_settled, signature

# A larger file is hashed only when its digest is asked for, so that exploring never waits for it.
_HASHED_AT_ONCE_BYTES = 1_000_000
# Files that a library reads and writes in one go, where no hook sees either.
DATABASES = (".duckdb", ".ddb", ".db", ".h5", ".hdf5")


@dataclass
class Reading:
    """A file as it was when it was opened."""

    path: str
    signature: Signature | None  # None when it was not there
    _digest: str | None = None
    _is_settled: bool = False

    @classmethod
    def of(cls, path: str, hash_now: bool = True) -> "Reading | None":
        """`None` for what is no regular file."""
        try:
            status = os.stat(path)
            if not stat.S_ISREG(status.st_mode):
                return None
            digest = digest_file(path) if hash_now and status.st_size <= _HASHED_AT_ONCE_BYTES else None
        except (OSError, ValueError):
            return cls(path, None)
        return cls(path, signature(status), digest, is_settled(status))

    @property
    def digest(self) -> str | None:
        self.hash_now()
        return self._digest

    def hash_now(self) -> None:
        """A large file that has changed already gets a digest that no file matches."""
        if self.signature and not self._digest:
            with suppress(OSError):
                self._digest = digest_file(self.path) if self.is_untouched else None
            self._digest = self._digest or digest_value(self.signature)

    @property
    def is_untouched(self) -> bool:
        try:
            return signature(os.stat(self.path)) == self.signature
        except (OSError, ValueError):
            return self.signature is None

    @property
    def has_changed(self) -> bool:
        """Whether the file now holds other bytes."""
        if self.is_untouched and (self._is_settled or not self._digest):
            return False
        now = Reading.of(self.path)
        return now is None or now.digest != self.digest


@dataclass
class Seen:
    """Paths are absolute. It can be pickled, so that a worker process can hand it back."""

    read: dict[str, Reading] = field(default_factory=dict)  # but not what it had first made itself
    written: set[str] = field(default_factory=set)  # or removed
    made: set[str] = field(default_factory=set)  # written from nothing
    named: dict[str, Reading] = field(default_factory=dict)  # by a string in the user's code
    named_folders: list[str] = field(default_factory=list)
    databases: set[str] = field(default_factory=set)  # read by SQLite, which may have written them too
    listed: dict[str, list[str]] = field(default_factory=dict)  # folders, with the names in them
    modules: dict[str, Reading] = field(default_factory=dict)  # the user's own, as last loaded
    reloaded: set[str] = field(default_factory=set)  # modules, by `importlib.reload`
    by_module: dict[str, "Seen"] = field(default_factory=dict)  # the files and variables that each has read
    imports: dict[str, set[str]] = field(
        default_factory=dict
    )  # top-level names, by the file that imports them
    environment: dict[str, str | None] = field(default_factory=dict)  # values that the user's code read
    environment_set: set[str] = field(default_factory=set)
    unseen: set[str] = field(default_factory=set)  # what it could not see inside, such as "the program git"
    started_ns: int = field(default_factory=time.time_ns)

    @property
    def imported(self) -> set[str]:
        """The top-level names that were imported, whether or not they were loaded already."""
        return set().union(*self.imports.values())

    @property
    def files(self) -> dict[str, Reading]:
        """What was read, and what was named and left as it was: SQLite or Arrow may have read that unseen."""
        named = {
            path: each
            for path, each in self.named.items()
            if path not in self.written and each.is_untouched and each.signature
        }
        return named | self.read

    def update(self, later: "Seen") -> None:
        self.read = {path: each for path, each in later.read.items() if path not in self.made} | self.read
        self.named = later.named | self.named
        self.listed = later.listed | self.listed
        self.environment = later.environment | self.environment
        self.modules |= later.modules
        for file, names in later.imports.items():
            self.imports.setdefault(file, set()).update(names)
        self.written |= later.written
        self.databases |= later.databases
        self.made |= later.made
        self.environment_set |= later.environment_set
        self.unseen |= later.unseen
        self.started_ns = min(self.started_ns, later.started_ns)
