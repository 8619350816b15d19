"""What a stamp leaves out, since it is about this machine. It is kept in the user's cache, never in a run."""

import hmac
import json
import os
import re
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from proofbook.base.digests import digest_value
from proofbook.base.places import cache_file
from proofbook.study.given import unpacked
from proofbook.study.stamp import Stamp


@dataclass(frozen=True)
class InputLocations:
    cwd: str  # where the command was typed
    parameters: dict[str, Any]  # with their paths, but without secrets
    paths: list[str]  # one for each of the stamp's inputs
    public: dict[str, Any] = field(default_factory=dict)  # the parameters as the repeat command gives them
    environment: dict[str, str | None] = field(default_factory=dict)  # the `private_digest` of each value
    secret_variables: list[str] = field(default_factory=list)
    folder: str = ""  # of the run, when a notebook wrote it itself
    notebook_cwd: str = ""
    secrets: dict[str, int] = field(default_factory=dict)  # the length of each, by its `private_digest`

    def remember(self, stamp: Stamp) -> None:
        for key in (stamp.invocation, stamp.id):
            _file(key).write_text(json.dumps(asdict(self)), encoding="utf-8")

    @classmethod
    def recall(cls, key: str) -> "InputLocations | None":
        """By a run's invocation or, for the latest run that had it, by its id."""
        try:
            return cls(**json.loads(_file(key).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def restored(self, given: dict[str, Any]) -> dict[str, Any]:
        """With this machine's paths back in the values that are as the repeat command gives them."""
        real, public = unpacked(self.parameters), unpacked(self.public)
        return {
            name: real[name] if name in public and public[name] == value else value
            for name, value in given.items()
        }

    def secrets_in(self, text: str) -> set[str]:
        """The run's secrets, known again among the words of a text."""
        words = {
            part
            for word in set(re.findall(r"[^\s\"'<>\\]+", text))
            for part in (word, *re.split(r"[=:,;&@()]", word))
        }
        lengths = set(self.secrets.values())
        return {word for word in words if len(word) in lengths and private_digest(word) in self.secrets}

    def changed_variables(self) -> list[str]:
        return [
            name for name, then in self.environment.items() if private_digest(os.environ.get(name)) != then
        ]


def private_digest(value: Any) -> str | None:
    """Under a key that stays in the cache, so that a short secret cannot be found by trying."""
    if value is None:
        return None
    file = cache_file("keys", "digests")
    if not file.exists():
        aside = file.with_suffix(f".{os.urandom(8).hex()}")
        aside.touch(0o600)
        aside.write_bytes(os.urandom(32))
        with suppress(FileExistsError):  # Of several runs that start together, the first key stands.
            (os.rename if os.name == "nt" else os.link)(aside, file)
        aside.unlink(missing_ok=True)
    return hmac.new(file.read_bytes(), digest_value(value).encode(), "sha256").hexdigest()


def _file(key: str) -> Path:
    return cache_file("whereabouts", digest_value(key))
