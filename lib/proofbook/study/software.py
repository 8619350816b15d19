"""The code behind a run: proofbook's source, and the versions of Python and its packages."""

import sys
from collections.abc import Mapping
from functools import cache
from importlib import import_module

from proofbook import __version__
from proofbook.base import packages
from proofbook.base.digests import digest_files, digest_value, files_under
from proofbook.base.places import LIBRARY

# The clocks before 1970 that proofbook carries as data, and the module that reads them.
_BACKZONE, _ZONES = "iana-backzone", "proofbook.rectification.cohort.zones"


@cache
def library_digest() -> str:
    """Taken once a process, so that it stays the digest of the code that was imported."""
    skipped = ("notebooks/", "params/")
    return digest_value(
        digest_files(LIBRARY, [name for name in files_under(LIBRARY) if not name.startswith(skipped)])
    )


def versions() -> dict[str, str | None]:
    """Of every package that this process has imported."""
    imported = {name.partition(".")[0] for name, module in list(sys.modules.items()) if module}
    others = ["proofbook", *([_BACKZONE] if _ZONES in sys.modules else [])]
    return {
        "python": version_of("python"),
        **packages.versions_of(imported),
        **{name: version_of(name) for name in others},
    }


def version_of(package: str) -> str | None:
    if package == _BACKZONE:
        return str(import_module(_ZONES).BACKZONE_VERSION)
    return __version__ if package == "proofbook" else packages.version_of(package)


def changes_since(library: str, recorded: Mapping[str, str | None]) -> list[str]:
    """How the software here differs from that of a stamp."""
    moved = [
        f"{name} {then} is now {version_of(name) or 'missing'}"
        for name, then in recorded.items()
        if version_of(name) != then
    ]
    return moved if library == library_digest() else ["proofbook's source has changed", *moved]
