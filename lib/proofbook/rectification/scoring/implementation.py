"""The implementation hash: which bytes a scorer is, and which installed packages it brings."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from proofbook.base.digests import digest_bytes

BUILT_IN_ROOT = Path(__file__).resolve().parent


def line_ending_forms(data: bytes) -> dict[str, bytes]:
    """By digest: the bytes with LF, with CRLF and as they are, since a git checkout may give any of them."""
    unix = data.replace(b"\r\n", b"\n")
    return {digest_bytes(form): form for form in (unix, unix.replace(b"\n", b"\r\n"), data)}


@dataclass(frozen=True)
class Implementation:
    root: Path
    files: dict[str, str | None]  # each file's own digest, so that a change can be named
    digest: str
    packages: dict[str, str | None] = field(default_factory=dict)  # the release of each

    @classmethod
    def of(
        cls, root: Path, names: Iterable[str], sealed: Mapping[str, str] | None = None
    ) -> "Implementation":
        """SHA-256 over the files in sorted order, each as its POSIX path from the root, NUL, its bytes, NUL.

        A file that differs from its digest in `sealed` only in line endings counts as the sealed one.
        """
        files: dict[str, str | None] = dict.fromkeys(sorted(names))
        whole = hashlib.sha256()
        for name in files:
            if (root / name).is_file():
                data = (root / name).read_bytes()
                if sealed and name in sealed and digest_bytes(data) != sealed[name]:
                    data = line_ending_forms(data).get(sealed[name], data)
                files[name] = digest_bytes(data)
                whole.update(name.encode() + b"\0" + data + b"\0")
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
