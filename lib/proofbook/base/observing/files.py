"""The audit events that read, write and list files."""

import os
import traceback
from contextlib import suppress
from types import FrameType
from typing import Any

from proofbook.base import sources
from proofbook.base.digests import opened
from proofbook.base.observing.seen import Reading, Seen
from proofbook.base.observing.state import active, as_absolute, counts, own_callers

_IMPORTER = "<frozen importlib._bootstrap"


class NoBytecodeError(FileNotFoundError):
    pass


def on_opened(frame: FrameType | None, given: Any, mode: str | None, flags: int) -> None:
    path = as_absolute(given)
    if not path or not frame or sources.is_installed(path):
        return
    is_import = frame.f_code.co_filename.startswith(_IMPORTER)
    if is_import and f"{os.sep}__pycache__{os.sep}" in path:
        # Python then compiles the source. Bytecode can outlive a quick edit, and is litter in a project.
        raise NoBytecodeError(path)
    if not (is_import or counts(path)):
        return
    is_fresh = flags & (os.O_TRUNC | os.O_EXCL) or (flags & os.O_CREAT and not os.path.exists(path))
    # `os.open` gives no mode, and its path may start from a folder that the event does not name.
    if not is_fresh and not flags & os.O_WRONLY and (mode or os.path.isfile(path)):
        note_read(frame, path, is_import)
    if is_fresh or flags & (os.O_WRONLY | os.O_RDWR):
        _written(path, bool(is_fresh))


def note_read(frame: FrameType | None, path: str, is_import: bool = False) -> None:
    if not is_import and all(path in seen.read or path in seen.made for seen in active):
        return
    reading = Reading.of(path)
    # Libraries try many files that are not there. One that the user's code tries could change its result.
    if not reading or not (reading.signature or sources.is_own_code(sources.first_outside_python(frame))):
        return
    callers = own_callers(frame)
    for seen in active:
        if is_import:
            seen.modules[path] = reading
            if frame and any(each.f_code.co_name == "reload" for each, _ in traceback.walk_stack(frame)):
                seen.reloaded.add(path)
        if path not in seen.made:
            seen.read.setdefault(path, reading)
            for file in callers:
                seen.by_module.setdefault(file, Seen()).read.setdefault(path, reading)


def _written(path: str, is_fresh: bool) -> None:
    for seen in active:
        if earlier := seen.read.get(path):
            earlier.hash_now()  # Before the bytes that were read are gone.
        seen.written.add(path)
        if is_fresh:
            seen.made.add(path)


def on_renamed(frame: FrameType | None, source: Any, target: Any, *_: Any) -> None:
    before, after = as_absolute(source), as_absolute(target)
    if before and after and counts(after):
        _written(after, all(before in seen.made for seen in active) or not counts(before))
    on_removed(frame, source)


def on_removed(frame: FrameType | None, given: Any, inside: int | None = None) -> None:
    if inside in (None, -1) and (path := as_absolute(given)) and counts(path):
        _written(path, False)


def on_made_folder(frame: FrameType | None, given: Any, *_: Any) -> None:
    if (path := as_absolute(given)) and counts(path) and not os.path.exists(path):
        _written(path, True)


def on_connected_to_sqlite(frame: FrameType | None, database: Any) -> None:
    with suppress(TypeError):
        path = as_absolute(os.fsdecode(database).removeprefix("file:").partition("?")[0])
        if path and not path.endswith(":memory:") and counts(path):
            if os.path.exists(path):
                _read_database(frame, path)
            else:
                _written(path, True)


def _read_database(frame: FrameType | None, path: str) -> None:
    note_read(frame, path)
    with opened(path) as file:
        has_log = file.read(19)[18:] == b"\x02"  # Then its latest rows are in a write-ahead log beside it.
    log = f"{path}-wal"
    for seen in active:
        if reading := seen.read.get(path):
            reading.hash_now()  # SQLite may go on to write it.
            seen.databases |= {path, log}
            if has_log:
                written = Reading.of(log) if os.path.isfile(log) and os.path.getsize(log) else None
                seen.read.setdefault(log, written or Reading(log, None)).hash_now()


def on_listed(frame: FrameType | None, given: Any) -> None:
    """The import system's listings are no input, and proofbook's studies declare their own."""
    path = as_absolute("." if given is None else given)
    if not path or not frame or not counts(path):
        return
    is_import = "importlib" in frame.f_code.co_filename or frame.f_code.co_filename.endswith("pkgutil.py")
    if is_import or sources.first_outside_python(frame).startswith(sources.PROOFBOOK):
        return
    with suppress(OSError):
        names = os.listdir(path)
        for seen in active:
            if path not in seen.made:
                seen.listed.setdefault(path, names)
