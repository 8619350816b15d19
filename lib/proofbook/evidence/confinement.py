"""Keeps the paths in someone else's file inside the folder that they are about."""

import os
from pathlib import Path, PureWindowsPath


def inside(root: Path, name: str) -> Path | None:
    """Where `name` leads from `root` once links are followed, or `None` when that is outside `root`."""
    if "\0" in name or PureWindowsPath(name).anchor:
        return None
    top = os.path.realpath(root)
    found = Path(os.path.realpath(Path(top, name.replace("\\", "/"))))
    return found if found.is_relative_to(top) else None
