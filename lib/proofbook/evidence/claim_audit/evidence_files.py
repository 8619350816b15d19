"""The files under an audit's root. Each is read and parsed once, and nothing outside is ever opened."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from itertools import islice
from pathlib import Path
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from proofbook.base import files, markdown
from proofbook.base.digests import MAX_FOLDER_FILES
from proofbook.base.errors import InputError
from proofbook.evidence.entries import inside

P = ParamSpec("P")
T = TypeVar("T")


class Unmeasured(Exception):
    """The evidence is not there, or may not be read. The message says which."""


class Glob(NamedTuple):
    folder: str
    pattern: str


def _once(method: Callable[Concatenate["Holdings", P], T]) -> Callable[Concatenate["Holdings", P], T]:
    """Remembers a failure too: a broken file that a thousand claims name is still parsed once."""

    @wraps(method)
    def remembered(self: "Holdings", /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = (method, *args)
        if key not in self.memory:
            try:
                self.memory[key] = method(self, *args, **kwargs)
            except (InputError, Unmeasured) as error:
                self.memory[key] = Unmeasured(str(error).replace(f"{self.root}{os.sep}", ""))
            except OSError as error:
                self.memory[key] = Unmeasured(f"{args[0]}: {error.strerror}")
        found: T = self.memory[key]
        if isinstance(found, Unmeasured):
            raise found.with_traceback(None)
        return found

    return remembered


class Holdings:
    """A *name* is a POSIX path from the root with links resolved, so one file has one name."""

    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            raise InputError(f"{root}: no such folder; give the folder that the claims are about as root")
        self.root = root.resolve()
        self.memory: dict[Any, Any] = {}

    @_once
    def name(self, typed: str) -> str:
        path = inside(self.root, typed)
        if path is None:
            raise Unmeasured("the path is absolute or leads outside root, so it was not read")
        path.exists()  # Raises here, once, for a name that is too long or may not be looked up.
        return path.relative_to(self.root).as_posix()

    @_once
    def glob_of(self, typed: str) -> Glob | None:
        """A folder is all that is under it, and one file is `None`."""
        parts = typed.replace("\\", "/").split("/")
        wild = next((at for at, part in enumerate(parts) if set(part) & set("*?[")), None)
        path = self.root / self.name(typed)
        if wild is None or path.exists():
            return Glob(self.name(typed), "**/*") if path.is_dir() else None
        rest = parts[wild:] + ["*"] * (parts[-1] == "**")
        if ".." in rest or any("**" in part and part != "**" for part in rest):
            raise Unmeasured(f"{typed}: in a glob, ** must stand alone and .. cannot follow a wildcard")
        return Glob(self.name("/".join(parts[:wild])), "/".join(rest))

    @_once
    def matching(self, typed: str) -> list[str]:
        """A missing folder is missing evidence, which an empty one is not."""
        glob = self.glob_of(typed)
        if glob is None:
            self.size(self.name(typed))
            return [self.name(typed)]
        if not (self.root / glob.folder).is_dir():
            raise Unmeasured(f"{glob.folder}: no such folder")
        found = list(islice((self.root / glob.folder).glob(glob.pattern), MAX_FOLDER_FILES + 1))
        if len(found) > MAX_FOLDER_FILES:
            raise Unmeasured(f"{typed}: over the limit of {MAX_FOLDER_FILES:,} files")
        inner = [path.relative_to(self.root) for path in found]
        names = {self.name(path.as_posix()) for path in inner if ".git" not in path.parts}
        return sorted(name for name in names if (self.root / name).is_file())

    def named(self, typed: str) -> list[str]:
        """The files that a glob matches now, or the one file that is named, even if it is missing."""
        with suppress(Unmeasured):
            return self.matching(typed) if self.glob_of(typed) else [self.name(typed)]
        return []

    @_once
    def size(self, name: str) -> int:
        if not (self.root / name).is_file():
            raise Unmeasured(f"{name}: no such file")
        return (self.root / name).stat().st_size

    @_once
    def data(self, name: str) -> bytes:
        return files.read_bytes(self.root / name)

    @_once
    def text(self, name: str) -> str:
        """With LF alone, so that `$` in a pattern means the same in a file saved on Windows."""
        return files.read_text(self.root / name).replace("\r\n", "\n").replace("\r", "\n")

    @_once
    def line_count(self, name: str) -> int:
        text = self.text(name)
        return text.count("\n") + (text[-1:] not in ("", "\n"))

    @_once
    def line_sizes(self, name: str) -> list[int]:
        return list(map(len, self._narrow(name).splitlines()))

    @_once
    def section_sizes(self, name: str) -> dict[str, list[int]]:
        sizes: dict[str, list[int]] = {}
        for span in markdown.spans(self._narrow(name)):
            sizes.setdefault(span.heading, []).append(span.size)
        return sizes

    @_once
    def json(self, name: str) -> Any:
        return files.parse_json(self.text(name), name, allow_nan=True)

    @_once
    def table(self, name: str) -> dict[str, list[str]]:
        frame = files.read_table(self.root / name)
        return {str(column): cells.tolist() for column, cells in frame.items()}

    @_once
    def rows_by(self, name: str, column: str) -> dict[str, set[int]]:
        rows: dict[str, set[int]] = {}
        for row, cell in enumerate(self.table(name)[column]):
            rows.setdefault(cell, set()).add(row)
        return rows

    def _narrow(self, name: str) -> bytes:
        if b"\0" in self.data(name):
            raise Unmeasured(f"{name}: lines cannot be measured in UTF-16 or binary; save it as UTF-8")
        return self.data(name)
