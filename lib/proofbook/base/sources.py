"""Tells a user's own files from installed ones."""

import os
import sysconfig
from pathlib import Path

_INSTALLED = tuple(
    os.path.join(folder, "")  # noqa: PTH118 (Path would drop the closing separator)
    for folder in (Path(__file__).parents[1], sysconfig.get_path("stdlib"), sysconfig.get_path("scripts"))
)


def is_own_file(path: str) -> bool:
    """Whether `path` is a file outside Python's library, installed packages and proofbook."""
    if path.startswith(_INSTALLED) or "site-packages" in path or "dist-packages" in path:
        return False
    return Path(path).is_absolute() and Path(path).is_file()
