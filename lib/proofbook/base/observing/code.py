"""The audit events that run code: what it imports and names, and what it starts that cannot be seen."""

import os
import sys
from collections.abc import Iterable
from types import CodeType, FrameType
from typing import Any

from proofbook.base import sources
from proofbook.base.observing import naming
from proofbook.base.observing.files import note_read
from proofbook.base.observing.seen import DATABASES, Reading
from proofbook.base.observing.state import active, counts, unobserved

# These start workers by a call that raises no audit event, and are imported only to do so.
_WORKER_STARTERS = ("multiprocessing.popen_", "joblib.externals.loky.backend.popen_")
_ASK_THE_SYSTEM = ("platform", "uuid", "ctypes.util")
_DECLARED_ELSEWHERE = ("proofbook.base.git", "matplotlib.font_manager")


def named_files(texts: Iterable[str], folders: list[str], is_command: bool = False) -> dict[str, Reading]:
    """The files that these strings name, as they are now. `folders` gains those that they name."""
    with unobserved():
        paths = [
            path
            for path in naming.paths_named(texts, folders, is_command)
            if os.path.isfile(path) and counts(path)
        ]
        found = {path: reading for path in paths if (reading := Reading.of(path, hash_now=False))}
        for path in filter(lambda each: each.endswith(DATABASES), found):
            found[path].hash_now()
        return found


def _note_names(texts: Iterable[str], is_command: bool) -> None:
    found = named_files(texts, active[0].named_folders, is_command)
    for seen in active:
        seen.named |= {path: each for path, each in found.items() if path not in seen.named}


def on_imported(frame: FrameType | None, name: str, file: str | None, *_: Any) -> None:
    if file and not sources.is_installed(file):  # Only a compiled module's event names its file.
        note_read(frame, file, is_import=True)
    if name.startswith(_WORKER_STARTERS):
        note_unseen(frame, "worker processes")
    for seen in active:
        seen.imports.setdefault("", set()).add(name.partition(".")[0])


def on_executed(frame: FrameType | None, code: Any) -> None:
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
        if not os.path.lexists(path) and os.path.isdir(os.path.dirname(path)) and counts(path):
            for seen in active:
                seen.named.setdefault(path, Reading(path, None))


def on_started(frame: FrameType | None, program: Any, arguments: Any = None, *_: Any) -> None:
    """By name alone, since arguments may hold a secret."""
    words = [os.fsdecode(each) for each in arguments] if isinstance(arguments, list | tuple) else []
    name = os.path.basename(os.fsdecode(program or "")) if words or not arguments else ""
    note_unseen(frame, f"the program {name}" if name.replace(".", "").isalnum() else "another program")
    if not sources.first_outside_python(frame).startswith(sources.PROOFBOOK):
        _note_names(words, is_command=True)


def note_unseen(frame: FrameType | None, what: str) -> None:
    """Not where Python asks the system about itself, nor for git, whose commit or files a study declares."""
    while frame and sources.is_standard(frame.f_code.co_filename):
        if frame.f_code.co_name.endswith("socketpair") or frame.f_globals.get("__name__") in _ASK_THE_SYSTEM:
            return
        frame = frame.f_back
    if not frame or frame.f_globals.get("__name__") not in _DECLARED_ELSEWHERE:
        for seen in active:
            seen.unseen.add(what)
