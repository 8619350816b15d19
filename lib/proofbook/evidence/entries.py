"""Rules for the entries of someone else's file, be they rows, claims or mutations."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Annotated, TypeVar

from pydantic import BeforeValidator

from proofbook.base.errors import InputError
from proofbook.base.phrases import listed
from proofbook.base.schemas import as_list

if TYPE_CHECKING:
    import pandas as pd

MAX_DRAWN = 30

T = TypeVar("T")
Many = Annotated[tuple[T, ...], BeforeValidator(as_list)]


def repeated(ids: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(ids).items() if count > 1]


def check_ids(ids: Iterable[str], source: Path) -> None:
    if twice := repeated(ids):
        raise InputError(f"{source}: the id {listed(twice)} is given twice; give each entry its own")


def rows_to_draw(frame: "pd.DataFrame", rank: "pd.Series") -> "pd.DataFrame":
    """The `MAX_DRAWN` rows of lowest rank, in their own order."""
    return frame.loc[rank.sort_values(kind="stable").index[:MAX_DRAWN]].sort_index().reset_index(drop=True)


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
