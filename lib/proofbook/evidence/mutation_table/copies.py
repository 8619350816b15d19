"""Isolated copies of a project as it is on disk, uncommitted changes included."""

import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from proofbook.base.errors import InputError
from proofbook.base.git import git_paths, work_tree
from proofbook.evidence.mutation_table.node_packages import NODE_MODULES

MAX_PROJECT_FILES = 100_000
MAX_PROJECT_BYTES = 2_000_000_000

_NEVER_COPIED = {".git", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".nox"}
# Builds put these beside the source (a version file, an extension), and the package cannot load without them.
_BUILT_MODULES = (".py", ".so", ".pyd")
_SOURCE_FOLDERS = ("src", "lib")


def project_files(repo: Path) -> list[str]:
    """What git tracks or would track, or all files where git knows none. No bytecode, no environment."""
    if not repo.is_dir():
        raise InputError(f"{repo}: no such folder; give the project's folder as repo")
    names: set[str] = set()
    size = 0
    for name in (each for entry in _known_to_git(repo) or ["."] for each in _files_at(repo, entry)):
        names.add(name)
        size += (repo / name).lstat().st_size
        if len(names) > MAX_PROJECT_FILES or size > MAX_PROJECT_BYTES:
            raise InputError(
                f"{repo}: over the limit of {MAX_PROJECT_FILES:,} files or {MAX_PROJECT_BYTES:,} bytes; "
                "have git ignore what the tests do not need"
            )
    # Earlier runs are no part of the project, and would give each new run other inputs.
    stamps = [name for name in names if name.startswith("outputs/") and name.endswith("/provenance.json")]
    runs = tuple(name.removesuffix("provenance.json") for name in stamps)
    return sorted(name for name in names if not name.startswith(runs))


def _known_to_git(repo: Path) -> list[str]:
    if work_tree(repo) is None:
        return []
    listing = ("ls-files", "-z", "--others", "--exclude-standard", f"--exclude={NODE_MODULES}")
    names = git_paths(repo, *listing, "--cached")
    if not names:
        return []
    names += [
        name for name in git_paths(repo, *listing, "-i", "--directory") if name.endswith(_BUILT_MODULES)
    ]
    environments = tuple(name.removesuffix("pyvenv.cfg") for name in names if name.endswith("/pyvenv.cfg"))
    return [
        name
        for name in names
        if not name.startswith(environments) and _NEVER_COPIED.isdisjoint(name.split("/"))
    ]


def _files_at(repo: Path, name: str) -> Iterator[str]:
    """Git names a submodule by its folder alone, and still names a file that was deleted."""
    path = repo / name
    if path.is_file() or (path.is_symlink() and name != "."):
        yield name
    elif path.is_dir() and (name == "." or not _is_environment(path)):
        for child in path.iterdir():
            if child.name not in _NEVER_COPIED and child.name != NODE_MODULES:
                yield from _files_at(repo, child.relative_to(repo).as_posix())


def _is_environment(folder: Path) -> bool:
    return (folder / "pyvenv.cfg").exists() or (folder / "conda-meta").is_dir()


def copy_project(repo: Path, names: Iterable[str], into: Path) -> None:
    """A link within the project is pointed at the copy, so that no write can follow it back."""
    repo = repo.resolve()
    folders: set[Path] = set()
    for name in names:
        source, target = repo / name, into / name
        if target.parent not in folders:
            target.parent.mkdir(parents=True, exist_ok=True)
            folders.add(target.parent)
        if source.is_symlink():
            end = Path(os.path.realpath(source))
            target.symlink_to(os.path.relpath(end, source.parent) if end.is_relative_to(repo) else end)
        else:
            shutil.copy(source, target)


def import_roots(repo: Path, targets: Iterable[str]) -> list[str]:
    """The folders of the project from which its modules are imported, those that hold `targets` first."""

    def is_package(folder: PurePosixPath) -> bool:
        return bool(folder.name) and (repo / folder / "__init__.py").exists()

    roots = []
    for target in (PurePosixPath(name) for name in targets if name.endswith(".py")):
        # Inside a package or src/, a folder with no __init__.py is a namespace, which must shadow nothing.
        packages = [folder for folder in target.parents if is_package(folder)]
        above = (packages[-1] if packages else target).parents
        roots.append(next((each for each in above if each.name in _SOURCE_FOLDERS), above[0]).as_posix())
    roots += [
        name for name in _SOURCE_FOLDERS if (repo / name).is_dir() and not is_package(PurePosixPath(name))
    ]
    return list(dict.fromkeys([*roots, "."]))
