"""The implementation hash: which bytes a scorer is."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from proofbook.base.digests import digest_files

BUILT_IN_ROOT = Path(__file__).resolve().parent
BUILT_IN_FILES = {
    "dasha": ("dasha.py", "events.py", "sky.py", "vedic.py", "windows.py"),
    **dict.fromkeys(("centre", "round", "random"), ("controls.py", "windows.py")),
}


@dataclass(frozen=True)
class Implementation:
    root: Path
    files: dict[str, str | None]  # each file's own digest, so that a change can be named
    digest: str

    @classmethod
    def of(cls, root: Path, names: Iterable[str]) -> "Implementation":
        """SHA-256 over the files in sorted order, each as its POSIX path from the root, NUL, its bytes, NUL."""
        files = digest_files(root, set(names))
        whole = hashlib.sha256()
        for name in filter(files.get, files):
            whole.update(name.encode() + b"\0" + (root / name).read_bytes() + b"\0")
        return cls(root, files, whole.hexdigest())
