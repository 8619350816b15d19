"""Who is observing, and what is left out."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any

from proofbook.base import sources
from proofbook.base.observing.seen import Seen

active: list[Seen] = []


class _Thread(threading.local):
    is_paused = False


this_thread = _Thread()
_scratch: set[str] = set()


@contextmanager
def unobserved() -> Iterator[None]:
    """For proofbook's own bookkeeping, in this thread."""
    before, this_thread.is_paused = this_thread.is_paused, True
    try:
        yield
    finally:
        this_thread.is_paused = before


def leave_out(folder: str) -> None:
    """Nothing under a scratch folder is recorded."""
    _scratch.add(folder)


def as_absolute(path: Any) -> str | None:
    """`None` for a file descriptor, or where the working directory has gone."""
    with suppress(TypeError, OSError):
        return os.path.abspath(os.fsdecode(path))
    return None


def counts(path: str) -> bool:
    if sources.is_installed(path) or sources.is_setting(path, sources.as_prefix(os.getcwd())):
        return False
    while path not in _scratch and (parent := path.rpartition(os.sep)[0]):
        path = parent
    return path not in _scratch


def own_callers(frame: FrameType | None) -> set[str]:
    files = set()
    while frame:
        files.add(frame.f_code.co_filename)
        frame = frame.f_back
    return set(filter(sources.is_own_code, files))
