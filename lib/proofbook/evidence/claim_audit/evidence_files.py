"""The files under an audit's root. Each is read and parsed once, and nothing outside is ever opened."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import wraps
from pathlib import Path, PurePosixPath
from typing import Any, Concatenate, ParamSpec, TypeVar

from proofbook.base import files, globs, markdown, uses
from proofbook.base.errors import InputError
from proofbook.base.tables import read_table
from proofbook.evidence.entries import inside

P = ParamSpec("P")
T = TypeVar("T")

FILE_SUFFIX = re.compile(
    r"\w\.(py|ipynb|[cm]?[jt]sx?|go|rs|java|rb|sh|c|h|cpp|cs|css|html|sql|md|txt|log|csv|tsv|jsonl?|ya?ml|toml)$"
)

_NOT_INSTALLED = ("!**/node_modules/**", "!**/site-packages/**")
_WILDCARD = re.compile(r"[*?\[{]")


class Unmeasured(Exception):
    """The evidence is not there, or may not be read. The message says which."""


def _once(
    method: Callable[Concatenate["EvidenceFiles", P], T],
) -> Callable[Concatenate["EvidenceFiles", P], T]:
    """Remembers a failure too: a broken file that a thousand claims name is still parsed once."""

    @wraps(method)
    def remembered(self: "EvidenceFiles", /, *args: P.args, **kwargs: P.kwargs) -> T:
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


class EvidenceFiles:
    """A *name* is a POSIX path from the root with links resolved, so one file has one name.

    `beside` are the claims file and the report, next to which a claim's source may also lie.
    """

    def __init__(self, root: Path, beside: Sequence[Path] = ()) -> None:
        if not root.is_dir():
            raise InputError(f"{root}: no such folder; give the folder that the claims are about as root")
        self.root, self._given_root = root.resolve(), root
        self._source_folders = {path.parent.resolve() for path in beside} - {self.root}
        self.memory: dict[Any, Any] = {}
        self._used: set[str] = set()
        self._listed: set[str] = set()
        self._looked_up: set[str] = set()

    def record_use(self) -> None:
        """Tells the stamp of each file and each listing that was asked for, even where none was there."""
        uses.files("evidence", self._given_root, sorted(self._used))
        if self._listed:
            uses.listing("evidence", self._given_root, sorted(self._listed))
        if self._looked_up:
            uses.listing("named files", self._given_root, [*sorted(self._looked_up), *_NOT_INSTALLED])

    @_once
    def name(self, typed: str) -> str:
        path = inside(self.root, typed)
        if path is None:
            raise Unmeasured("the path is absolute or leads outside root, so it was not read")
        path.exists()  # Raises here, once, for a name that is too long or may not be looked up.
        name = path.relative_to(self.root).as_posix()
        if (spelt := Path(os.path.normpath(typed)).as_posix()) != name and not spelt.startswith(".."):
            self._used.add(spelt)  # A link, which may be pointed elsewhere later.
        return name

    @_once
    def exists(self, name: str) -> bool:
        if not (self.root / name).is_dir():
            self._used.add(name)
        return (self.root / name).exists()

    @_once
    def source_names(self, typed: str) -> list[str]:
        """The file, folder or glob's files that a source means. One outside the root is named by its full path."""
        with suppress(Unmeasured):
            if names := [name] if self.exists(name := self.name(typed)) else self.matching(typed):
                return names
        beside = filter(None, (inside(folder, typed) for folder in self._source_folders))
        return [
            (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()
            for path in beside
            if path.exists()
        ]

    @_once
    def globs_of(self, typed: str) -> list[tuple[str, str]]:
        """Each as a folder and a pattern within it. A folder is all that is under it, and one file has none."""
        name = self.name(typed)
        if (self.root / name).exists() or not _WILDCARD.search(typed):
            return [(name, "**")] if (self.root / name).is_dir() else []
        found = []
        for pattern in globs.expanded([typed.replace("\\", "/")]):
            folder = _WILDCARD.split(pattern)[0].rpartition("/")[0]
            rest = pattern[len(folder) :].lstrip("/")
            if ".." in rest.split("/"):
                raise Unmeasured(f"{typed}: in a glob, .. cannot follow a wildcard")
            found.append((self.name(folder), rest))
        return found

    def patterns(self, typed: str) -> list[str]:
        """As git globs from the root."""
        return [f"{globs.escaped(folder)}/{rest}".removeprefix("./") for folder, rest in self.globs_of(typed)]

    @_once
    def matching(self, typed: str) -> list[str]:
        """A missing folder is missing evidence, which an empty one is not."""
        if not self.globs_of(typed):
            if not self.exists(name := self.name(typed)):
                self._listed.add(globs.escaped(name))  # It may yet come as a folder.
            self.size(name)
            return [name]
        found = [
            f"{folder}/{name}"
            for folder, rest in self.globs_of(typed)
            for name in globs.matching(self.root / folder, [rest])
        ]
        self._listed.update(self.patterns(typed))
        for folder, _ in self.globs_of(typed):
            if not (self.root / folder).is_dir():
                raise Unmeasured(f"{folder}: no such folder")
        return sorted(name for name in set(map(self.name, found)) if (self.root / name).is_file())

    def named(self, typed: str) -> list[str]:
        """The files that a glob matches now, or the one file that is named, even if it is missing."""
        with suppress(Unmeasured):
            return self.matching(typed) if self.globs_of(typed) else [self.name(typed)]
        return []

    @_once
    def use(self, typed: str) -> None:
        """For files that a command reads, where Python cannot see it."""
        self._used.update(self.named(typed))

    @_once
    def ending_in(self, typed: str) -> list[str]:
        """The files and folders whose last parts are `typed`, since reports often give no more of a path."""
        tail = PurePosixPath(typed)
        known = self._by_last_part()
        self._looked_up.add(f"**/{globs.escaped(str(tail))}{'/**' if typed.endswith('/') else ''}")
        return sorted(name for name in known.get(tail.name, ()) if name.endswith(f"/{tail}"))

    @_once
    def _by_last_part(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for name in globs.matching(self.root, ["**", *_NOT_INSTALLED]):
            while name and name not in found.get(last := name.rpartition("/")[2], ()):
                found.setdefault(last, set()).add(name)
                name = name.rpartition("/")[0]
        return found

    @_once
    def size(self, name: str) -> int:
        self._used.add(name)
        if not (self.root / name).is_file():
            raise Unmeasured(f"{name}: no such file")
        return (self.root / name).stat().st_size

    @_once
    def data(self, name: str) -> bytes:
        self._used.add(name)
        return files.read_bytes(self.root / name)

    @_once
    def text(self, name: str) -> str:
        """With LF alone, so that `$` in a pattern means the same in a file saved on Windows."""
        self._used.add(name)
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
        self._used.add(name)
        frame = read_table(self.root / name)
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
