"""Which installed package gives which module, and at what version."""

import json
import os
import platform
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from proofbook.base.digests import digest_value
from proofbook.base.places import cache_file


def versions_of(modules: Iterable[str]) -> dict[str, str]:
    """By package, for top-level module names. Python's own modules and the user's are in no package."""
    table = _table(_state())
    packages = {package for name in modules for package in table["modules"].get(name, [])}
    return {package: table["versions"][package] for package in sorted(packages)}


def version_of(package: str) -> str | None:
    if package == "python":
        return platform.python_version()
    version: str | None = _table(_state())["versions"].get(_normalized(package))
    return version


def _normalized(package: str) -> str:
    return package.lower().replace("_", "-").replace(".", "-")


def _state() -> tuple[tuple[str, int], ...]:
    """Installing or removing a package changes the time of the folder that holds it."""
    state = []
    for folder in sys.path:
        with suppress(OSError):
            state.append((folder, os.stat(folder).st_mtime_ns))  # noqa: PTH116
    return tuple(state)


@lru_cache(maxsize=1)
def _table(state: tuple[tuple[str, int], ...]) -> Any:
    """Reading every package's metadata takes most of a second, so each folder's is kept in the cache."""
    table: Any = {"modules": {}, "versions": {}}
    for folder, time in reversed(state):
        for part, entries in _folder_table(folder, time).items():
            table[part] |= entries
    return table


@lru_cache(maxsize=64)
def _folder_table(folder: str, time: int) -> Any:
    try:
        if not any(name.endswith((".dist-info", ".egg-info")) for name in os.listdir(folder)):  # noqa: PTH208
            return {}
        note = cache_file("packages", digest_value(folder))
        kept_time, table = json.loads(note.read_bytes())
        if kept_time == time:
            return table
    except (OSError, ValueError):
        pass
    table = _read_metadata(folder)
    with suppress(OSError):
        cache_file("packages", digest_value(folder)).write_text(json.dumps([time, table]), encoding="utf-8")
    return table


def _read_metadata(folder: str) -> Any:
    from importlib import metadata

    table: Any = {"modules": {}, "versions": {}}
    for distribution in metadata.distributions(path=[folder]):
        about = distribution.metadata
        if "Name" in about:
            package = _normalized(about["Name"])
            table["versions"][package] = about["Version"]
            listing = (
                f"{distribution.read_text('top_level.txt') or ''}\n{distribution.read_text('RECORD') or ''}"
            )
            for name in {line.partition("/")[0].partition(".")[0] for line in listing.split("\n")}:
                if name.isidentifier() and name != "__pycache__":
                    table["modules"].setdefault(name, []).append(package)
    return table
