"""Lends a JavaScript project's installed packages to each copy of it, since they are too many to copy."""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

NODE_MODULES = "node_modules"


def package_links(repo: Path, files: Sequence[str]) -> dict[str, str]:
    """For each link that a copy needs, by its path from the copy: an absolute target, or one within the copy.

    Each package gets a link of its own. A tool's cache then lands in the copy, and a package of the project's
    own workspace leads to the mutated source.
    """
    folders = {
        str(each)
        for parent in {PurePosixPath(name).parent for name in files}
        for each in (parent, *parent.parents)
    }
    installed = {f"{each}/{NODE_MODULES}": repo / each / NODE_MODULES for each in sorted(folders)}
    if above := next((each / NODE_MODULES for each in repo.parents if (each / NODE_MODULES).is_dir()), None):
        installed[f"../{NODE_MODULES}"] = above  # Node looks upwards, and a workspace installs at its top.
    links = {}
    for place, folder in installed.items():
        if place.removeprefix("./") not in folders and folder.is_dir():
            for package in _packages(folder):
                end = Path(os.path.realpath(package))
                within = end.relative_to(repo).as_posix() if end.is_relative_to(repo) else None
                links[f"{place}/{package.relative_to(folder).as_posix()}"] = (
                    within if within and within in folders else str(end)
                )
    return links


def _packages(folder: Path) -> Iterator[Path]:
    for entry in folder.iterdir():
        if entry.name.startswith("@") and entry.is_dir():
            yield from filter(Path.is_dir, entry.iterdir())
        elif entry.is_dir() and (entry.name == ".bin" or not entry.name.startswith(".")):
            yield entry


def link_packages(links: dict[str, str], copy: Path) -> None:
    for name, target in links.items():
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        if sys.platform == "win32":
            import _winapi

            try:  # Unlike a symbolic link, a junction needs no privilege.
                _winapi.CreateJunction(str(copy / target), os.path.normpath(copy / name))
            except OSError:  # Not every file system has them.
                skipped = shutil.ignore_patterns(NODE_MODULES) if target == "." else None
                shutil.copytree(copy / target, copy / name, ignore=skipped, dirs_exist_ok=True)
        else:
            (copy / name).symlink_to(copy / target)
