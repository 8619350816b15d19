"""The ledger of a sealed cohort: one JSON object a line, each holding the digest of the one before."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from proofbook.base.digests import digest_value
from proofbook.base.files import read_bytes
from proofbook.base.formats import check_format, timestamp
from proofbook.base.observing import unobserved
from proofbook.base.terminal import tell

FORMAT = 2


@dataclass(frozen=True)
class Ledger:
    """Entry 0 is the sealing. Each later one has one of these keys:

    - `evaluation`: a look that gave a result, with the digest of its scores as `scores_sha256`;
    - `attempt`: a look that gave none;
    - `amendment`: the repaired scorer that takes the sealed one's place;
    - `repeat_of`: the scores of an evaluation of format 1, which kept none, from its first repeat.

    `fault` says why the rest cannot be trusted.
    """

    path: Path
    entries: list[dict[str, Any]]
    ends: list[int]  # the size of the file up to each entry
    fault: str | None = None

    def of_kind(self, key: str) -> list[dict[str, Any]]:
        return [entry for entry in self.entries if key in entry]

    @property
    def evaluations(self) -> list[dict[str, Any]]:
        return self.of_kind("evaluation")

    def scores_of(self, evaluation: dict[str, Any]) -> str | None:
        repeats = [each for each in self.of_kind("repeat_of") if each["repeat_of"] == evaluation["number"]]
        return (repeats or [evaluation])[0].get("scores_sha256")

    @unobserved()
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
            file.write((b"\n" if unended else b"") + json.dumps(entry).encode())
            end = file.tell()
            file.write(b"\n")
            file.flush()
            os.fsync(file.fileno())
        return Ledger(self.path, [*self.entries, entry], [*self.ends, end])

    @contextmanager
    def attempting(self, facts: dict[str, Any]) -> Iterator[None]:
        """Writes an attempt that stays unless the block finishes, so that even a killed run leaves one.

        The caller holds `lock` throughout, and appends the evaluation in its place.
        """
        size = self.path.stat().st_size
        self.appended({"attempt": facts})
        yield
        os.truncate(self.path, size)


@contextmanager
def lock(path: Path) -> Iterator[None]:
    """Beside the ledger, so that it holds between users and machines that share the folder."""
    from filelock import FileLock, Timeout

    held = FileLock(path.with_name(f".{path.name}.lock"))
    with unobserved():
        try:
            held.acquire(timeout=3)
        except Timeout:
            tell(f"Waiting for another evaluation to finish with {path.name}")
            held.acquire()
    try:
        yield
    finally:
        with unobserved():
            held.release()


@unobserved()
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
