"""Rules for the entries of someone else's file, be they rows, claims or mutations."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator

from proofbook.base.errors import InputError
from proofbook.base.phrases import listed

T = TypeVar("T")


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [] if value is None else [value]


Many = Annotated[tuple[T, ...], BeforeValidator(_as_list)]  # A list, or one value that stands for a list.


def repeated(ids: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(ids).items() if count > 1]


def check_ids(ids: Iterable[str], source: Path) -> None:
    if twice := repeated(ids):
        raise InputError(f"{source}: the id {listed(twice)} is given twice; give each entry its own")


def inside(root: Path, name: str) -> Path | None:
    """Where `name` leads from `root` once links are followed, or `None` when that is outside `root`."""
    if PureWindowsPath(name).anchor:
        return None
    top = os.path.realpath(root)
    try:
        found = Path(os.path.realpath(Path(top, name.replace("\\", "/"))))
    except ValueError:  # No file can have this name.
        return None
    return found if found.is_relative_to(top) else None
