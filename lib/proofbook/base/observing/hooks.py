"""Installs the audit hook, and the watch on `os.environ`, which raises no audit event."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from types import FrameType
from typing import Any

from proofbook.base import sources
from proofbook.base.observing.code import note_unseen, on_executed, on_imported, on_started
from proofbook.base.observing.files import (
    NoBytecodeError,
    on_connected_to_sqlite,
    on_listed,
    on_made_folder,
    on_opened,
    on_removed,
    on_renamed,
)
from proofbook.base.observing.seen import Seen
from proofbook.base.observing.state import (
    active,
    as_absolute,
    leave_out,
    own_callers,
    this_thread,
    unobserved,
)
from proofbook.base.places import cache_folder

_LOOK_UPS = ("get", "getenv", "__contains__", "setdefault", "pop", "expandvars")

on_variable_set: list[Callable[[str, str], None]] = []


def start(seen: Seen) -> Seen:
    """Observes until `seen` is taken out of `active`."""
    _install()
    with unobserved():
        sources.is_installed("")  # Its first call looks through folders.
    leave_out(str(cache_folder()))
    active.append(seen)
    return seen


@contextmanager
def observing(seen: Seen | None = None) -> Iterator[Seen]:
    """Adds to `seen`, if one is given."""
    seen = start(seen or Seen())
    try:
        yield seen
    finally:
        active[:] = [each for each in active if each is not seen]


@cache
def _install() -> None:
    """A hook cannot be removed, so there is one, idle when nobody observes."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _HANDLERS and active and not this_thread.is_paused:
            this_thread.is_paused = True
            try:
                _HANDLERS[event](sys._getframe().f_back, *arguments)
            except NoBytecodeError:
                raise
            except (OSError, ValueError):
                pass  # A bad path or a deleted working directory is for the call itself to report.
            finally:
                this_thread.is_paused = False

    class Environment(type(os.environ)):  # type: ignore[misc]
        def __getitem__(self, name: str) -> Any:
            try:
                value = None
                return (value := super().__getitem__(name))
            finally:
                if active and not this_thread.is_paused and _is_asked_by_user(sys._getframe().f_back):
                    for seen in active:
                        seen.environment.setdefault(name, value)
                        for file in own_callers(sys._getframe()):
                            seen.by_module.setdefault(file, Seen()).environment.setdefault(name, value)

        def __setitem__(self, name: str, value: str) -> None:
            super().__setitem__(name, value)
            for listener in on_variable_set:
                listener(name, value)
            for seen in active:
                if name not in seen.environment:
                    seen.environment_set.add(name)

    sys.addaudithook(hook)
    os.environ.__class__ = Environment
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=active.clear)


def _is_asked_by_user(frame: FrameType | None) -> bool:
    while frame and frame.f_code.co_name in _LOOK_UPS and sources.is_standard(frame.f_code.co_filename):
        frame = frame.f_back
    return bool(frame and sources.is_own_code(frame.f_code.co_filename))


_HANDLERS: dict[str, Callable[..., None]] = {
    "open": on_opened,
    "os.rename": on_renamed,
    "os.remove": on_removed,
    "os.mkdir": on_made_folder,
    "sqlite3.connect": on_connected_to_sqlite,
    "os.listdir": on_listed,
    "os.scandir": on_listed,
    "tempfile.mkdtemp": lambda _, path: leave_out(as_absolute(path) or os.devnull),
    "import": on_imported,
    "exec": on_executed,
    "subprocess.Popen": on_started,
    "os.posix_spawn": on_started,
    "os.exec": on_started,
    "os.system": lambda frame, _: note_unseen(frame, "a shell command"),
    "os.forkpty": lambda frame: note_unseen(frame, "a shell command"),
    "os.spawn": lambda frame, *_: note_unseen(frame, "another program"),
    "os.fork": lambda frame: note_unseen(frame, "worker processes"),
    "socket.connect": lambda frame, *_: note_unseen(frame, "a network connection"),
}
