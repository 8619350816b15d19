"""The implementation hash: which bytes a scorer is."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from proofbook.base.digests import digest_files

BUILT_IN_ROOT = Path(__file__).resolve().parent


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


# A built-in is known by what it scores, so its digests are fixed, whatever its source files become.
_DASHA = Implementation(
    BUILT_IN_ROOT,
    {
        "dasha.py": "3318ed0ed0ebc671d8a217e3ac5592112ff0b93299818c5c12363d8e9db9d5c3",
        "events.py": "67acb43ecb296cd47e89fd22c984d9f6043550c1f21cce7394b3907af20a9ccf",
        "sky.py": "5808136ab7daffd813e4bb2f93aca17841d870c0068fa1fcd01646a2315f9fc1",
        "vedic.py": "089a6d5f6aada1f43c1e778d2688ab30d41ce8eab1b955490c9970f230b39431",
        "windows.py": "0e5dafcdd33615e269e5ac1667c38763a53403a311e34119bea0a5cc53cabb75",
    },
    "e44990b99ac7eea8c1b14644981c048feb31366b7adaff5f3f48a48a7e73e0ae",
)
_CONTROL = Implementation(
    BUILT_IN_ROOT,
    {
        "controls.py": "79e33fe136968d5aa6ab5e76cb5cf76972e8a2d4c752fc460bd3fda1bc49fa09",
        "windows.py": "0e5dafcdd33615e269e5ac1667c38763a53403a311e34119bea0a5cc53cabb75",
    },
    "63f3bedae9d163324c865e875fa4363b0a625b10b3c415e7ad89bad48c35044c",
)
BUILT_IN = {"dasha": _DASHA, **dict.fromkeys(("centre", "round", "random"), _CONTROL)}
