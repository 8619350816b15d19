"""The ledger of a sealed cohort: one JSON object a line, each holding the digest of the one before."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from proofbook.base.digests import digest_value
from proofbook.base.files import read_bytes
from proofbook.base.formats import check_format, timestamp

if TYPE_CHECKING:
    from filelock import BaseFileLock

FORMAT = 1


@dataclass(frozen=True)
class Ledger:
    """Entry 0 is the sealing, and each later one an evaluation. `fault` says why the rest cannot be trusted."""

    path: Path
    entries: list[dict[str, Any]]
    ends: list[int]  # the size of the file up to each entry
    fault: str | None = None

    def appended(self, facts: dict[str, Any]) -> "Ledger":
        """Writes an entry through to the disk. The caller holds `lock`."""
        entry = {
            "format": FORMAT,
            "number": len(self.entries),
            "at": timestamp(),
            "previous": self.entries[-1]["sha256"] if self.entries else None,
            **facts,
        }
        entry["sha256"] = digest_value(entry)
        with self.path.open("ab") as file:
            # An editor may have taken the last line ending away.
            unended = file.tell() > 0 and not self.path.read_bytes().endswith(b"\n")
            file.write(b"\n" * unended + json.dumps(entry).encode())
            end = file.tell()
            file.write(b"\n")
            file.flush()
            os.fsync(file.fileno())
        return Ledger(self.path, [*self.entries, entry], [*self.ends, end])


def lock(path: Path) -> "BaseFileLock":
    """Beside the ledger, so that it holds between users and machines that share the folder."""
    from filelock import FileLock

    return FileLock(path.with_name(f".{path.name}.lock"))


def read_ledger(path: Path, seal_digest: str) -> Ledger:
    if not path.is_file():
        return Ledger(path, [], [], "the ledger is missing")
    entries: list[dict[str, Any]] = []
    ends: list[int] = []
    start = 0
    for number, line in enumerate(read_bytes(path).split(b"\n"), 1):
        if line.strip():
            entry = _chained(line, entries[-1]["sha256"] if entries else None)
            if entry is None:
                return Ledger(path, entries, ends, f"the ledger is broken at line {number}")
            check_format(entry["format"], FORMAT, path)
            entries.append(entry)
            ends.append(start + len(line.rstrip()))
        start += len(line) + 1
    if not entries or entries[0].get("seal") != seal_digest:
        return Ledger(
            path,
            entries,
            ends,
            "the seal is not the one that started the ledger" if entries else "the ledger is empty",
        )
    return Ledger(path, entries, ends)


def _chained(line: bytes, previous: str | None) -> dict[str, Any] | None:
    try:
        entry: dict[str, Any] = json.loads(line)
        body = {key: value for key, value in entry.items() if key != "sha256"}
        return entry if entry["sha256"] == digest_value(body) and entry["previous"] == previous else None
    except (ValueError, KeyError, AttributeError, RecursionError):
        return None
