"""The installed packages that a scorer brings, and which release of each is here."""

import re
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata

from proofbook.base.digests import digest_value
from proofbook.base.packages import versions_of

# Every request is made of these, so they are proofbook's and not the scorer's.
_GIVEN = {"numpy", "proofbook"}


def brought_by(modules: Iterable[str]) -> set[str]:
    """The packages that give these top-level modules, and all that those require in turn."""
    waiting = list(versions_of(set(modules) - _GIVEN))
    found: set[str] = set()
    while waiting:
        name = re.sub(r"[-_.]+", "-", waiting.pop()).lower()
        if name not in found | _GIVEN:
            with suppress(metadata.PackageNotFoundError):
                # One with a marker is for an extra or for some platforms, and a seal travels between them.
                required = [each for each in metadata.requires(name) or [] if ";" not in each]
                waiting += [re.split(r"[^\w.-]", each)[0] for each in required]
                found.add(name)
    return found


def releases(names: Iterable[str]) -> dict[str, str | None]:
    """By name, with `None` for a package that is not installed."""
    return {name: _release(name) for name in sorted(names)}


def _release(name: str) -> str | None:
    """The version. Installs from git often keep one, so a pure Python package adds a digest of its files."""
    try:
        package = metadata.distribution(name)
    except metadata.PackageNotFoundError:
        return None
    if "root-is-purelib: true" not in (package.read_text("WHEEL") or "").lower():
        return package.version
    # Scripts, bytecode and metadata depend on the installer, and compiled code on the platform.
    record = (package.read_text("RECORD") or "").splitlines()
    files = sorted(
        line
        for line in record
        if not re.search(r"^(\.\.|bin/|__editable__)|\.dist-info/|\.pyc,|\.pth,", line)
    )
    return f"{package.version}+{digest_value(files)[:8]}"
