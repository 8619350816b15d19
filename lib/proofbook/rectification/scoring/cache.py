"""A user's scores, kept between runs: one SQLite file for each version of a scorer and its options."""

import hashlib
import json
import random
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from proofbook.base.digests import digest_value
from proofbook.base.observing import unobserved
from proofbook.base.places import cache_file, cache_folder
from proofbook.base.terminal import tell
from proofbook.rectification.scoring.answers import Answer, Request
from proofbook.rectification.scoring.usage import Usage

MAX_BYTES = 1_000_000_000
RECHECK_EVERY = 50

_PAGE_BYTES = 4096
_SCHEMA = f"""
PRAGMA page_size = {_PAGE_BYTES};
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS dependencies (digest TEXT PRIMARY KEY, json TEXT);
CREATE TABLE IF NOT EXISTS answers (request BLOB, dependencies TEXT, answer BLOB, UNIQUE (request, dependencies));
"""


class StaleScoresError(Exception):
    """The scorer no longer gives an answer that was kept."""


@dataclass
class ScoreCache:
    """Each answer is kept with all that the scorer had been seen to use, and serves only while that holds."""

    name: str  # a digest of the scorer and its options
    usage: Usage
    files_are_listed: bool
    is_read: bool = True
    until_recheck: int = 0
    _holds: dict[str, bool] = field(default_factory=dict)
    _described: tuple[tuple[int, ...], str, str] = ((), "", "")

    def for_worker(self, usage: Usage) -> "ScoreCache":
        return ScoreCache(self.name, usage, self.files_are_listed, self.is_read, RECHECK_EVERY // 2)

    def answers(
        self, requests: Sequence[Request], ask: Callable[[list[int], list[Answer]], None]
    ) -> list[Answer]:
        """`ask(numbers, into)` puts those requests to the scorer, and appends each answer as it comes."""
        keys = list(map(_key, requests))
        kept = self._kept(keys) if self.is_read else {}
        asked = [number for number in range(len(keys)) if number not in kept or self._is_due()]
        fresh: list[Answer] = []
        try:
            ask(asked, fresh)
        finally:  # So that a run which is stopped, or a scorer that fails, carries on from here.
            self._keep({keys[n]: each for n, each in zip(asked, fresh, strict=False) if n not in kept})
        for number, answer in zip(asked, fresh, strict=True):
            if _packed(kept.setdefault(number, answer)) != _packed(answer):
                raise StaleScoresError
        return [kept[number] for number in range(len(keys))]

    def drop(self) -> None:
        with self._transaction() as database:
            database.execute("DELETE FROM answers")

    def close(self) -> None:
        if "_database" in vars(self):
            vars(self).pop("_database").close()
        if self._is_unseen:
            tell(
                f"No scores were kept for the next run: the scorer uses {min(self.usage.seen.unseen)}, "
                "inside which nothing can be seen. List its files in scorer_files to have them kept."
            )
        _trim(keep=self._path)

    @property
    def _path(self) -> Path:
        return cache_folder() / "scores" / f"{self.name}.sqlite"

    @property
    def _is_unseen(self) -> bool:
        return bool(self.usage.seen.unseen) and not self.files_are_listed

    @cached_property
    def _database(self) -> sqlite3.Connection:
        with suppress(OSError):  # The connection then fails, and the run goes on without it.
            cache_file("scores", self._path.name).touch(0o600)  # Its time orders the files for `_trim`.
        database = sqlite3.connect(self._path, timeout=30)
        try:
            database.executescript(f"{_SCHEMA} PRAGMA max_page_count = {MAX_BYTES // _PAGE_BYTES};")
        except sqlite3.Error:
            database.close()
            raise
        return database

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """A cache that is full, locked or read-only is passed over, and a damaged one is removed."""
        with unobserved():
            try:
                database = self._database
            except sqlite3.Error as error:
                self._remove_if_damaged(error)
                database = sqlite3.connect(":memory:")
            try:
                with database:
                    yield database
            except sqlite3.Error as error:
                self._remove_if_damaged(error)

    def _remove_if_damaged(self, error: sqlite3.Error) -> None:
        if not isinstance(error, sqlite3.OperationalError):
            with suppress(OSError):
                self._path.unlink()

    def _kept(self, keys: list[bytes]) -> dict[int, Answer]:
        kept = {}
        with self._transaction() as database:
            for number, key in enumerate(keys):
                query = "SELECT dependencies, answer FROM answers WHERE request = ?"
                for digest, data in database.execute(query, [key[:16]]).fetchall():
                    if digest not in self._holds:
                        query = "SELECT json FROM dependencies WHERE digest = ?"
                        (text,) = database.execute(query, [digest]).fetchone()
                        self._holds[digest] = self.usage.adopt(json.loads(text))
                    if self._holds[digest]:
                        kept[number] = _unpacked(_masked(data, key))
        return kept

    def _keep(self, answers: dict[bytes, Answer]) -> None:
        if not answers or self._is_unseen:
            return
        with self._transaction() as database:
            if self._described[0] != self.usage.extent:
                used = self.usage.dependencies()
                self._described = self.usage.extent, digest_value(used)[:32], json.dumps(used)
            _, digest, text = self._described
            database.execute("INSERT OR IGNORE INTO dependencies VALUES (?, ?)", [digest, text])
            rows = [(key[:16], digest, _masked(_packed(each), key)) for key, each in answers.items()]
            database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", rows)

    def _is_due(self) -> bool:
        """The gaps vary, so that each run checks other answers."""
        self.until_recheck -= 1
        if self.until_recheck >= 0:
            return False
        self.until_recheck = RECHECK_EVERY + _CHANCE.randint(-RECHECK_EVERY // 4, RECHECK_EVERY // 4)
        return True


_CHANCE = random.SystemRandom()  # A scorer may seed, or draw from, the shared generator.


def _key(request: Request) -> bytes:
    """Its first half finds an answer. The whole, which is stored nowhere, unmasks it."""
    facts = (request.latitude, request.longitude, request.utc_offset_hours, request.events)
    return hashlib.sha256(request.candidates.tobytes() + repr(facts).encode()).digest()


def _masked(data: bytes, key: bytes) -> bytes:
    """Its own inverse. Scores can spell out a birth, as when they are the candidates' times."""
    pad = hashlib.shake_256(key).digest(len(data))
    return bytes(np.frombuffer(data, np.uint8) ^ np.frombuffer(pad, np.uint8))


def _packed(answer: Answer) -> bytes:
    return np.concatenate([answer[0], answer[1:]]).tobytes()


def _unpacked(data: bytes) -> Answer:
    values = np.frombuffer(data)
    return values[:-3], int(values[-3]), int(values[-2]), int(values[-1])


def _trim(keep: Path) -> None:
    """Removes the files that were used longest ago, until the rest are within the limit."""
    with suppress(OSError):
        files = {path: path.stat() for path in keep.parent.glob("*.sqlite")}
        total = sum(status.st_size for status in files.values())
        for path in sorted(files.keys() - {keep}, key=lambda each: files[each].st_mtime_ns):
            if total > MAX_BYTES:
                path.unlink()
                total -= files[path].st_size
