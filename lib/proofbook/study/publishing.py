"""Puts a finished run in place. Only what a stamp there lists is ever replaced."""

import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from proofbook.base.digests import LITTER, digest_value
from proofbook.base.errors import InputError
from proofbook.base.formats import RUN_SUBFOLDERS
from proofbook.base.phrases import listed
from proofbook.base.places import cache_file, cache_folder
from proofbook.study.folder import altered_outputs
from proofbook.study.inputs import STAMP
from proofbook.study.stamp import read_stamp

if TYPE_CHECKING:
    from filelock import BaseFileLock

MIN_FREE_BYTES = 20_000_000

_IN_EVERY_RUN = (
    STAMP,
    "results.json",
    "manifest.json",
    "report.md",
    "report.html",
    "notebook.ipynb",
    ".gitattributes",
)


def check_room(outputs: Path) -> None:
    """Before the work, not after it: a run needs its own folder, the temporary one and the cache."""
    places = {
        outputs: "choose another --out",
        Path(tempfile.gettempdir()): "set TMPDIR to another folder",
        cache_folder(): "set PROOFBOOK_CACHE to another folder",
    }
    for place, advice in places.items():
        nearest = next(each for each in (place, *place.parents) if os.path.lexists(each))
        try:
            tempfile.TemporaryFile(dir=nearest).close()
            free = shutil.disk_usage(nearest).free
        except OSError as error:
            raise InputError(f"cannot write in {place} ({error.strerror}); {advice}") from None
        if free < MIN_FREE_BYTES:
            raise InputError(
                f"the disk that holds {place} is full; free {MIN_FREE_BYTES // 10**6} MB, or {advice}"
            )


def locked(path: Path) -> "BaseFileLock":
    """Keeps this user's other processes away from `path`, without leaving a lock file beside it."""
    from filelock import FileLock

    return FileLock(cache_file("locks", digest_value(str(path.resolve()))[:2]))


def check_replaceable(
    folder: Path, force: bool, names: Iterable[str] = _IN_EVERY_RUN, was_clear: bool = False
) -> tuple[list[str], list[str]]:
    """What an earlier run left there, and what else is there. `names` are the new run's files."""
    if not os.path.lexists(folder):
        return [], []
    if not folder.is_dir():
        raise InputError(f"{folder}: a file is in the way of the run folder; choose another --out")
    try:
        stamp = read_stamp(folder)
        stamped, edited = {STAMP, *stamp.outputs}, altered_outputs(stamp, folder)
    except InputError:
        stamped, edited = set(), []
    own, foreign = _sorted_out(folder, "", stamped)
    # JupyterLab and Finder leave their files in any run folder that is opened. They stay where they are.
    in_doubt = [name for name in foreign if not (stamped and Path(name).name in LITTER - {".git"})]
    in_doubt = [] if was_clear else in_doubt
    in_doubt += [name for name in edited if name in own]
    needed = {part.as_posix().casefold() for name in names for part in (Path(name), *Path(name).parents)}
    if in_the_way := [name for name in foreign if name.casefold() in needed]:
        raise InputError(
            f"{folder} holds {listed(in_the_way, 3)}, which no stamp there lists; "
            "move that away or choose another --out, since even --force replaces only what a run wrote"
        )
    if in_doubt and not force:
        raise InputError(
            f"{folder} holds {listed(in_doubt, 3)}, which no run wrote as it stands; "
            "move that away, choose another --out, or pass --force"
        )
    return own, foreign


def _sorted_out(folder: Path, prefix: str, stamped: set[str]) -> tuple[list[str], list[str]]:
    """Only a folder that the stamp reaches into is entered, so a project beside the run is never walked."""
    own: list[str] = []
    foreign: list[str] = []
    for path in sorted(folder.iterdir()):
        name = prefix + path.name
        if path.is_symlink() or not path.is_dir():
            (own if name in stamped and not path.is_symlink() else foreign).append(name)
        elif name in RUN_SUBFOLDERS or any(each.startswith(f"{name}/") for each in stamped):
            inner = _sorted_out(path, f"{name}/", stamped)
            own, foreign = own + inner[0], foreign + inner[1]
        else:
            foreign.append(name)
    return own, foreign


def publish(built: Path, folder: Path, force: bool = False, was_clear: bool = False) -> None:
    """With `force`, edited outputs are replaced, and a person's own files stay beside the run.

    If the folder `was_clear` before the run, whatever has come since is the notebook's work, and stays too.
    """
    folder = folder.resolve()
    names = sorted([STAMP, *read_stamp(built).outputs], key=lambda name: name == STAMP)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        own, foreign = check_replaceable(folder, force, names, was_clear)
        is_kept = bool(foreign) or folder == Path.cwd() or os.path.ismount(folder)
        with tempfile.TemporaryDirectory(
            prefix=".proofbook-", dir=folder if is_kept else folder.parent
        ) as aside:
            new = shutil.move(built, Path(aside, "new"))
            if not is_kept:
                if folder.exists():
                    folder.rename(Path(aside, "old"))
                Path(new).rename(folder)
                return
            for name in names:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                Path(new, name).replace(folder / name)
            for name in set(own) - set(names):
                (folder / name).unlink()
