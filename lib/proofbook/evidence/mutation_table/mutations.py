"""Named mutations: read from a file, and applied to the bytes of a source file."""

import warnings
from collections.abc import Container
from pathlib import Path

from pydantic import Field

from proofbook.base.errors import InputError
from proofbook.base.files import read_bytes, read_yaml
from proofbook.base.phrases import listed
from proofbook.base.schemas import Entry, validated
from proofbook.evidence.entries import Many, check_ids, inside

MAX_MUTATIONS = 1_000


class Mutation(Entry):
    id: str = Field(min_length=1)
    file: str
    find: str = Field(min_length=1)
    replace: str
    why: str | None = None
    expect: Many[str] = ()
    tests: Many[str] = ()  # added to the command, to run only part of a slow suite

    def applied_to(self, source: bytes) -> bytes:
        """YAML ends every line with LF, so lines are matched with the endings that the source has."""
        find, replace = self.find.encode(), self.replace.encode()
        if b"\r\n" in source and b"\r" not in find and (b"\n" not in find or find not in source):
            find, replace = (text.replace(b"\n", b"\r\n") for text in (find, replace))
        if find not in source:
            raise ValueError(f"find is not in {self.file}; copy it from the file as it is now")
        if source.find(find) != source.rfind(find):
            raise ValueError(f"find matches more than once in {self.file}; add the text around it")
        if find == replace:
            raise ValueError("replace is the same as find; change it")
        return source.replace(find, replace)


def read_mutations(path: Path, repo: Path, files: Container[str]) -> list[Mutation]:
    """Every mutation is tried on its file here, so a stale one is refused before any test has run."""
    entries = read_yaml(path)
    if isinstance(entries, dict) and [str(key).casefold() for key in entries] == ["mutations"]:
        (entries,) = entries.values()
    if not isinstance(entries, list) or not entries:
        raise InputError(f"{path}: expected a list of mutations, each with id, file, find and replace")
    if len(entries) > MAX_MUTATIONS:
        raise InputError(f"{path}: over the limit of {MAX_MUTATIONS:,} mutations; split the file")
    mutations = validated(list[Mutation], entries, path)
    check_ids((mutation.id for mutation in mutations), path)
    checked, faults = [], []
    for mutation in mutations:
        try:
            name = _target(mutation.file, repo, files)
            mutation.applied_to(read_bytes(repo / name))
            checked.append(mutation.model_copy(update={"file": name}))
        except ValueError as error:
            faults.append(f"mutation {mutation.id!r}: {error}")
    if faults:
        raise InputError(f"{path}: {listed(faults, 3)}")
    return checked


def _target(file: str, repo: Path, files: Container[str]) -> str:
    found = inside(repo, file)
    if found is None:
        raise ValueError(f"{file} is outside the project; give its path from repo")
    name = found.relative_to(repo.resolve()).as_posix()
    if name not in files:
        raise ValueError(f"{file} is not in the project, or git ignores it; give its path from repo")
    return name


def syntax_error(name: str, source: bytes) -> str | None:
    """Asked up front, because a module that is imported inside a test would turn that test red."""
    if name.endswith(".py"):
        try:
            with warnings.catch_warnings(action="ignore"):
                compile(source, name, "exec", dont_inherit=True)
        except (SyntaxError, ValueError) as error:
            return str(error)
    return None
