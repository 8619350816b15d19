"""The audit hook, and the watch on `os.environ`, which raises no audit event."""

import os
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from types import CodeType, FrameType
from typing import Any

from proofbook.base import sources
from proofbook.base.observing import naming
from proofbook.base.observing.seen import DATABASES, Reading, Seen
from proofbook.base.places import cache_folder

active: list[Seen] = []
on_variable_set: list[Callable[[str, str], None]] = []

_IMPORTER = "<frozen importlib._bootstrap"
# These start workers by a call that raises no audit event, and are imported only to do so.
_WORKER_STARTERS = ("multiprocessing.popen_", "joblib.externals.loky.backend.popen_")
_ASK_THE_SYSTEM = ("platform", "uuid", "ctypes.util")
_DECLARED_ELSEWHERE = ("proofbook.base.git", "matplotlib.font_manager")


class _NoBytecodeError(FileNotFoundError):
    pass


class _Thread(threading.local):
    is_paused = False


_thread = _Thread()
_scratch: set[str] = set()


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


@contextmanager
def unobserved() -> Iterator[None]:
    """For proofbook's own bookkeeping, in this thread."""
    before, _thread.is_paused = _thread.is_paused, True
    try:
        yield
    finally:
        _thread.is_paused = before


def leave_out(folder: str) -> None:
    """Nothing under a scratch folder is recorded."""
    _scratch.add(folder)


def named_files(texts: Iterable[str], folders: list[str], is_command: bool = False) -> dict[str, Reading]:
    """The files that these strings name, as they are now. `folders` gains those that they name."""
    with unobserved():
        paths = [
            path
            for path in naming.paths_named(texts, folders, is_command)
            if os.path.isfile(path) and _counts(path)
        ]
        found = {path: reading for path in paths if (reading := Reading.of(path, hash_now=False))}
        _ = [each.digest for path, each in found.items() if path.endswith(DATABASES)]  # Before it can change.
        return found


def _note_names(texts: Iterable[str], is_command: bool) -> None:
    found = named_files(texts, active[0].named_folders, is_command)
    for seen in active:
        seen.named |= {path: each for path, each in found.items() if path not in seen.named}


@cache
def _install() -> None:
    """A hook cannot be removed, so there is one, idle when nobody observes."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _HANDLERS and active and not _thread.is_paused:
            _thread.is_paused = True
            try:
                _HANDLERS[event](sys._getframe().f_back, *arguments)
            except _NoBytecodeError:
                raise
            except (OSError, ValueError):
                pass  # A bad path or a deleted working directory is for the call itself to report.
            finally:
                _thread.is_paused = False

    class Environment(type(os.environ)):  # type: ignore[misc]
        def __getitem__(self, name: str) -> Any:
            try:
                value = None
                return (value := super().__getitem__(name))
            finally:
                if active and not _thread.is_paused and _is_asked_by_user(sys._getframe().f_back):
                    for seen in active:
                        seen.environment.setdefault(name, value)
                        for file in _own_callers(sys._getframe()):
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
    while frame and frame.f_code.co_name in (
        "get",
        "getenv",
        "__contains__",
        "setdefault",
        "pop",
        "expandvars",
    ):
        if not sources.is_standard(frame.f_code.co_filename):
            break
        frame = frame.f_back
    return bool(frame and sources.is_own_code(frame.f_code.co_filename))


def _absolute(path: Any) -> str | None:
    """`None` for a file descriptor, or where the working directory has gone."""
    with suppress(TypeError, OSError):
        return os.path.abspath(os.fsdecode(path))
    return None


def _counts(path: str) -> bool:
    if sources.is_installed(path) or sources.is_setting(path, sources.as_prefix(os.getcwd())):
        return False
    while path not in _scratch and (parent := path.rpartition(os.sep)[0]):
        path = parent
    return path not in _scratch


def _opened(frame: FrameType | None, given: Any, mode: str | None, flags: int) -> None:
    path = _absolute(given)
    if not path or not frame or sources.is_installed(path):
        return
    is_import = frame.f_code.co_filename.startswith(_IMPORTER)
    if is_import and f"{os.sep}__pycache__{os.sep}" in path:
        # Python then compiles the source. Bytecode can outlive a quick edit, and is litter in a project.
        raise _NoBytecodeError(path)
    if not (is_import or _counts(path)):
        return
    is_fresh = flags & (os.O_TRUNC | os.O_EXCL) or (flags & os.O_CREAT and not os.path.exists(path))
    # `os.open` gives no mode, and its path may start from a folder that the event does not name.
    if not is_fresh and not flags & os.O_WRONLY and (mode or os.path.isfile(path)):
        _read(frame, path, is_import)
    if is_fresh or flags & (os.O_WRONLY | os.O_RDWR):
        _written(path, bool(is_fresh))


def _read(frame: FrameType | None, path: str, is_import: bool = False) -> None:
    if not is_import and all(path in seen.read or path in seen.made for seen in active):
        return
    reading = Reading.of(path)
    # Libraries try many files that are not there. One that the user's code tries could change its result.
    if not reading or not (reading.signature or sources.is_own_code(sources.first_outside_python(frame))):
        return
    callers = _own_callers(frame)
    for seen in active:
        if is_import:
            seen.modules[path] = reading
            if frame and any(each.f_code.co_name == "reload" for each, _ in traceback.walk_stack(frame)):
                seen.reloaded.add(path)
        if path not in seen.made:
            seen.read.setdefault(path, reading)
            for file in callers:
                seen.by_module.setdefault(file, Seen()).read.setdefault(path, reading)


def _own_callers(frame: FrameType | None) -> set[str]:
    files = set()
    while frame:
        files.add(frame.f_code.co_filename)
        frame = frame.f_back
    return set(filter(sources.is_own_code, files))


def _written(path: str, is_fresh: bool) -> None:
    for seen in active:
        if earlier := seen.read.get(path):
            _ = earlier.digest  # Hashed now, before the bytes that were read are gone.
        seen.written.add(path)
        if is_fresh:
            seen.made.add(path)


def _renamed(frame: FrameType | None, source: Any, target: Any, *_: Any) -> None:
    before, after = _absolute(source), _absolute(target)
    if before and after and _counts(after):
        _written(after, all(before in seen.made for seen in active) or not _counts(before))
    _removed(frame, source)


def _removed(frame: FrameType | None, given: Any, inside: int | None = None) -> None:
    if inside in (None, -1) and (path := _absolute(given)) and _counts(path):
        _written(path, False)


def _made_folder(frame: FrameType | None, given: Any, *_: Any) -> None:
    if (path := _absolute(given)) and _counts(path) and not os.path.exists(path):
        _written(path, True)


def _connected_to_sqlite(frame: FrameType | None, database: Any) -> None:
    with suppress(TypeError):
        path = _absolute(os.fsdecode(database).removeprefix("file:").partition("?")[0])
        if path and not path.endswith(":memory:") and _counts(path):
            if os.path.exists(path):
                _read_database(frame, path)
            else:
                _written(path, True)


def _read_database(frame: FrameType | None, path: str) -> None:
    _read(frame, path)
    with open(path, "rb") as file:
        has_log = file.read(19)[18:] == b"\x02"  # Then its latest rows are in a write-ahead log beside it.
    log = f"{path}-wal"
    for seen in active:
        if reading := seen.read.get(path):
            _ = reading.digest  # Hashed now, since SQLite may go on to write it.
            seen.databases |= {path, log}
            if has_log:
                written = Reading.of(log) if os.path.isfile(log) and os.path.getsize(log) else None
                _ = seen.read.setdefault(log, written or Reading(log, None)).digest


def _listed(frame: FrameType | None, given: Any) -> None:
    """The import system's listings are no input, and proofbook's studies declare their own."""
    path = _absolute("." if given is None else given)
    if not path or not frame or not _counts(path):
        return
    is_import = "importlib" in frame.f_code.co_filename or frame.f_code.co_filename.endswith("pkgutil.py")
    if is_import or sources.first_outside_python(frame).startswith(sources.PROOFBOOK):
        return
    with suppress(OSError):
        names = os.listdir(path)
        for seen in active:
            if path not in seen.made:
                seen.listed.setdefault(path, names)


def _imported(frame: FrameType | None, name: str, file: str | None, *_: Any) -> None:
    if file and not sources.is_installed(file):  # Only a compiled module's event names its file.
        _read(frame, file, is_import=True)
    if name.startswith(_WORKER_STARTERS):
        _note_unseen(frame, "worker processes")
    for seen in active:
        seen.imports.setdefault("", set()).add(name.partition(".")[0])


def _executed(frame: FrameType | None, code: Any) -> None:
    if isinstance(code, CodeType) and sources.is_own_code(code.co_filename):
        note_code(code)


def note_code(code: CodeType) -> None:
    """Records what a user's code imports and names."""
    strings = naming.strings_in(code)
    # A module of the user's that a string names may be imported by it, and if it is loaded no event says so.
    loaded = {
        name: getattr(sys.modules.get(name), "__file__", None)
        for name in (each.partition(".")[0].partition(":")[0] for each in strings)
    }
    imports = naming.imports_in(code) | {
        name for name, file in loaded.items() if file and not sources.is_installed(file)
    }
    for seen in active:
        seen.imports.setdefault(code.co_filename, set()).update(imports)
    _note_names(strings, is_command=bool({"system", "getoutput"} & set(code.co_names)))
    if "environ" in code.co_names or "env" in strings:
        _note_variables(strings)
    if naming.asks_what_exists(code):
        _note_absent(strings)


def _note_variables(names: set[str]) -> None:
    """A copy of the environment, or a search through it, does not say which variables matter. Strings do."""
    prefixes = tuple(name for name in names if len(name) > 2 and name.isupper() and name.endswith("_"))
    for name, value in list(os.environ.items()):
        if name in names or name.startswith(prefixes):
            for seen in active:
                seen.environment.setdefault(name, value)


def _note_absent(names: Iterable[str]) -> None:
    """Asking whether a file exists raises no event, and the answer may decide the result."""
    for name in filter(naming.is_file_name, names):
        path = os.path.abspath(name)
        if not os.path.lexists(path) and os.path.isdir(os.path.dirname(path)) and _counts(path):
            for seen in active:
                seen.named.setdefault(path, Reading(path, None))


def _started(frame: FrameType | None, program: Any, arguments: Any = None, *_: Any) -> None:
    """By name alone, since arguments may hold a secret."""
    words = [os.fsdecode(each) for each in arguments] if isinstance(arguments, list | tuple) else []
    name = os.path.basename(os.fsdecode(program or "")) if words or not arguments else ""
    _note_unseen(frame, f"the program {name}" if name.replace(".", "").isalnum() else "another program")
    if not sources.first_outside_python(frame).startswith(sources.PROOFBOOK):
        _note_names(words, is_command=True)


def _note_unseen(frame: FrameType | None, what: str) -> None:
    """Not where Python asks the system about itself, nor for git, whose commit or files a study declares."""
    while frame and sources.is_standard(frame.f_code.co_filename):
        if frame.f_code.co_name.endswith("socketpair") or frame.f_globals.get("__name__") in _ASK_THE_SYSTEM:
            return
        frame = frame.f_back
    if not frame or frame.f_globals.get("__name__") not in _DECLARED_ELSEWHERE:
        for seen in active:
            seen.unseen.add(what)


_HANDLERS: dict[str, Callable[..., None]] = {
    "open": _opened,
    "os.rename": _renamed,
    "os.remove": _removed,
    "os.mkdir": _made_folder,
    "sqlite3.connect": _connected_to_sqlite,
    "os.listdir": _listed,
    "os.scandir": _listed,
    "tempfile.mkdtemp": lambda _, path: leave_out(_absolute(path) or os.devnull),
    "import": _imported,
    "exec": _executed,
    "subprocess.Popen": _started,
    "os.posix_spawn": _started,
    "os.exec": _started,
    "os.system": lambda frame, _: _note_unseen(frame, "a shell command"),
    "os.forkpty": lambda frame: _note_unseen(frame, "a shell command"),
    "os.spawn": lambda frame, *_: _note_unseen(frame, "another program"),
    "os.fork": lambda frame: _note_unseen(frame, "worker processes"),
    "socket.connect": lambda frame, *_: _note_unseen(frame, "a network connection"),
}
