"""SHA-256 of raw bytes, and the listings that folders are hashed with."""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path

from proofbook.base.errors import InputError

MAX_FOLDER_FILES = 200_000

# What tools leave beside the files that a person put there.
_LITTER = {".git", "__pycache__", ".ipynb_checkpoints", ".pytest_cache", ".DS_Store"}


def digest_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest_value(value: object) -> str:
    """Of anything that JSON can hold, whatever the order of its keys."""
    return digest_bytes(json.dumps(value, sort_keys=True).encode())


def digest_files(root: Path, names: Iterable[str]) -> dict[str, str | None]:
    """By name in sorted order, with `None` for a file that is not there."""
    return {name: digest_file(root / name) if (root / name).is_file() else None for name in sorted(names)}


def files_under(folder: Path, depth: int | None = None) -> list[str]:
    """Sorted POSIX paths from `folder`, at most `depth` folders down. Links to folders are not followed."""
    names: list[str] = []
    for parent, folders, files in os.walk(folder):
        here = Path(parent).relative_to(folder)
        folders[:] = [name for name in folders if name not in _LITTER and len(here.parts) != depth]
        prefix = here.as_posix() + "/"
        names += [(prefix + name).removeprefix("./") for name in files if name not in _LITTER]
        if len(names) > MAX_FOLDER_FILES:
            raise InputError(f"{folder}: over the limit of {MAX_FOLDER_FILES:,} files; name a smaller folder")
    return sorted(names)
