"""Builds an example's git repository from its description, the same to the commit id every time.

A real one could not be shipped inside another repository, and a real agent would load its instruction files.
"""

import atexit
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from proofbook.base import git
from proofbook.base.files import read_yaml
from proofbook.base.schemas import Entry, validated

_FIRST_DAY = 1_767_225_600  # 2026-01-01


class Repeated(Entry):
    """`text` once for each number from `first` to `last`, which stands where it has `{n}`."""

    text: str
    first: int
    last: int


class Step(Entry):
    """Text to append to files, a day after the step before; `commit` is the tag to commit it under."""

    append: dict[str, str | list[str | Repeated]]
    commit: str | None = None


class Description(Entry):
    settings: dict[str, Any]
    steps: list[Step]


def built(path: Path) -> tuple[Path, dict[str, Any]]:
    """The repository, in a folder that lasts as long as this process, and the parameters that belong to it."""
    description = validated(Description, read_yaml(path), path)
    root = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, root, ignore_errors=True)
    _git(root, _FIRST_DAY, "init", "--template=", "--object-format=sha1", "--initial-branch=main")
    for day, step in enumerate(description.steps):
        time = _FIRST_DAY + 86_400 * day
        for name, parts in step.append.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            with (root / name).open("ab") as file:
                file.write("".join(map(_text, [parts] if isinstance(parts, str) else parts)).encode())
            os.utime(root / name, (time, time))
        if step.commit:
            for command in (["add", "--all"], ["commit", "-m", step.commit], ["tag", step.commit]):
                _git(root, time, *command)
    return root, description.settings


def _text(part: str | Repeated) -> str:
    if isinstance(part, str):
        return part
    return "".join(part.text.replace("{n}", str(n)) for n in range(part.first, part.last + 1))


def _git(root: Path, time: int, *arguments: str) -> None:
    person = {"NAME": "example", "EMAIL": "example@example.invalid", "DATE": f"{time} +0000"}
    env = {f"GIT_{who}_{what}": value for who in ("AUTHOR", "COMMITTER") for what, value in person.items()}
    git.git(root, *arguments, env=env | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"})
