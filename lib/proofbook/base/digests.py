"""SHA-256 of raw bytes, and the listings that folders are hashed with."""

import hashlib
import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path

from proofbook.base.errors import InputError
from proofbook.base.places import cache_file

MAX_FOLDER_FILES = 200_000

# What tools leave beside the files that a person put there.
LITTER = {".git", "__pycache__", ".ipynb_checkpoints", ".pytest_cache", ".DS_Store"}

# From this size on, a file's digest is kept in the cache for as long as the file is unchanged.
_KEPT_FROM_BYTES = 4_000_000
_CHUNK_BYTES = 1 << 18

_MOST_DATABASES = 64
_databases: dict[tuple[int, ...], FileIO] = {}  # by inode and device

Signature = tuple[int, ...]


def signature(status: os.stat_result) -> Signature:
    """Changes whenever the file does."""
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def is_settled(status: os.stat_result) -> bool:
    """Whether the file system's clock has moved on since the last write, so that another would show."""
    tick = 2_000_000_000 if status.st_mtime_ns % 1_000_000_000 == 0 else 20_000_000
    return time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns) > tick


def digest_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@contextmanager
def opened(path: str | Path) -> Iterator[FileIO]:
    """On POSIX, closing a file drops every lock that this process has on it. So SQLite's are kept open."""
    held = _databases.get(os.stat(path)[1:3]) if _databases else None  # noqa: PTH116
    file = held or FileIO(path)
    try:
        yield file
    finally:
        if (
            not held
            and os.name == "posix"
            and "sqlite3" in sys.modules
            and len(_databases) < _MOST_DATABASES
            and os.pread(file.fileno(), 15, 0) == b"SQLite format 3"
        ):
            held = _databases.setdefault(os.fstat(file.fileno())[1:3], file)
        if held:
            file.seek(0)
        else:
            file.close()


def digest_file(path: str | Path) -> str:
    """In constant memory."""
    with opened(path) as file:
        status = os.fstat(file.fileno())
        note = None
        if status.st_size >= _KEPT_FROM_BYTES and is_settled(status):
            with suppress(OSError):
                note = cache_file("digests", digest_value([status.st_dev, status.st_ino, str(path)]))
                kept, digest = note.read_text(encoding="ascii").split(":")
                if kept == str(signature(status)):
                    return digest
        whole = hashlib.sha256()
        while chunk := file.read(min(status.st_size + 1, _CHUNK_BYTES) if status.st_size else _CHUNK_BYTES):
            whole.update(chunk)
        if note and signature(os.fstat(file.fileno())) == signature(status):
            with suppress(OSError):
                aside = note.with_suffix(f".{os.getpid()}")
                aside.write_text(f"{signature(status)}:{whole.hexdigest()}", encoding="ascii")
                aside.replace(note)
    return whole.hexdigest()


def digest_value(value: object) -> str:
    """Of anything that JSON can hold, whatever the order of its keys."""
    return digest_bytes(json.dumps(value, sort_keys=True).encode())


def digest_files(root: Path, names: Iterable[str]) -> dict[str, str | None]:
    """By name in sorted order, with `None` for a file that is not there."""
    paths = {name: os.path.join(root, name) for name in sorted(names)}  # noqa: PTH118
    return {name: digest_file(path) if os.path.isfile(path) else None for name, path in paths.items()}  # noqa: PTH113


def files_under(
    folder: Path,
    depth: int | None = None,
    follow_links: bool = False,
    skips: Callable[[str], bool] | None = None,
) -> list[str]:
    """Sorted POSIX paths from `folder`, at most `depth` folders down, and in no folder that `skips` is true of.

    With `follow_links`, a link to a folder is entered unless it leads back to a folder above it.
    """
    names: list[str] = []
    for parent, folders, files in os.walk(folder, followlinks=follow_links):
        here = Path(parent).relative_to(folder)
        folders[:] = [name for name in folders if name not in LITTER and len(here.parts) != depth]
        if skips:
            folders[:] = [name for name in folders if not skips((here / name).as_posix())]
        if follow_links:
            folders[:] = [name for name in folders if not _leads_back(Path(parent, name))]
        prefix = here.as_posix() + "/"
        names += [(prefix + name).removeprefix("./") for name in files if name not in LITTER]
        if len(names) > MAX_FOLDER_FILES:
            raise InputError(f"{folder}: over the limit of {MAX_FOLDER_FILES:,} files; name a smaller folder")
    return sorted(names)


def _leads_back(folder: Path) -> bool:
    return folder.is_symlink() and any(
        above.resolve().is_relative_to(folder.resolve()) for above in folder.parents
    )
