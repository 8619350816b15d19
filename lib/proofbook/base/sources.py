"""Tells a user's own files and code from those of Python, the system and proofbook."""

import os
import sys
import sysconfig
from functools import cache
from pathlib import Path
from types import FrameType

from proofbook.base.places import LIBRARY


def as_prefix(folder: str | Path) -> str:
    """With a closing separator, so that `str.startswith` finds what is under it."""
    return str(folder).rstrip(os.sep) + os.sep


PROOFBOOK = as_prefix(LIBRARY)
_STANDARD = as_prefix(sysconfig.get_path("stdlib"))
_INSTALLED_PARTS = ("site-packages", "dist-packages", ".dist-info", ".egg-info")
_SYSTEM = (
    *("/proc/", "/sys/", "/dev/", "/etc/", "/usr/share/", "/usr/lib/", "/usr/local/share/", "/usr/bin/"),
    *("/System/", "/Library/", as_prefix(os.environ.get("SYSTEMROOT", "/Windows"))),
    *(
        as_prefix(Path(prefix, part))
        for prefix in (sys.prefix, sys.base_prefix)
        for part in ("share", "etc", "lib", "Library", "DLLs", "ssl")
    ),
)
_TOOLS = tuple(f"{os.sep}{name}{os.sep}" for name in (".git", "__pycache__", ".ipynb_checkpoints"))


def is_installed(path: str) -> bool:
    """Whether `path` belongs to Python's library, an installed package or proofbook."""
    return path.startswith(_installed()) or any(each in path for each in _INSTALLED_PARTS)


@cache
def _installed() -> tuple[str, ...]:
    """With the folders that `pip install --target` has filled."""
    folders = [Path(each) for each in os.environ.get("PYTHONPATH", "").split(os.pathsep) if each]
    targets = [
        each.absolute() for each in folders if each.absolute() != Path.cwd() and any(each.glob("*.dist-info"))
    ]
    targets += [Path(sysconfig.get_path("scripts")), Path(sys.base_prefix, "DLLs")]
    return (PROOFBOOK, _STANDARD, *map(as_prefix, targets))


def is_own_file(path: str) -> bool:
    return not is_installed(path) and Path(path).is_absolute() and Path(path).is_file()


def is_setting(path: str, project: str) -> bool:
    """Whether an absolute path holds the settings, fonts or caches of the system, a tool or the user."""
    if any(each in path + os.sep for each in _TOOLS):
        return True
    return path.startswith(_settings(project)) or (
        (path + os.sep).startswith(_SYSTEM) and not _is_under(path, project)
    )


@cache
def _settings(project: str) -> tuple[str, ...]:
    home = as_prefix(Path.home())
    places = (home + ".", home + as_prefix("AppData"), home + as_prefix("Library"))
    return tuple(each for each in places if not project.startswith(each))


def _is_under(path: str, project: str) -> bool:
    return project != os.sep and path.startswith(project) and not path.startswith(as_prefix(sys.prefix))


@cache
def is_standard(filename: str) -> bool:
    return filename.startswith("<frozen") or (filename.startswith(_STANDARD) and "-packages" not in filename)


@cache
def is_own_code(filename: str) -> bool:
    """Of a code object's file name: a cell, or a user's module. Code that a library generates is neither."""
    if filename.startswith("<"):
        return filename.startswith(("<ipython-input", "<timed", "<magic"))
    return not is_installed(filename)


def first_outside_python(frame: FrameType | None) -> str:
    """The file of the nearest frame that is not in Python's own library."""
    while frame and is_standard(frame.f_code.co_filename):
        frame = frame.f_back
    return frame.f_code.co_filename if frame else "<frozen>"
