"""The run folder: written aside, stamped last, put in place by a rename, and loaded again."""

import json
import os
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from proofbook.base.digests import digest_files, digest_value, files_under
from proofbook.base.errors import InputError, unknown
from proofbook.base.files import read_json
from proofbook.base.findings import Status
from proofbook.base.phrases import listed
from proofbook.base.places import cache_file
from proofbook.study.cells import from_csv_text
from proofbook.study.stamp import STAMP, Stamp, read_stamp

if TYPE_CHECKING:
    import pandas as pd
    from filelock import BaseFileLock


@dataclass(frozen=True, repr=False)
class Run:
    """A finished run, as it is on disk."""

    folder: Path
    stamp: Stamp
    results: dict[str, Any]

    @property
    def headline(self) -> str:
        return str(self.results["headline"])

    @property
    def verdict(self) -> Status:
        verdict: Status = self.results["verdict"]
        return verdict

    @property
    def report(self) -> Path:
        return self.folder / ("report.html" if "report.html" in self.stamp.outputs else "report.md")

    @property
    def tables(self) -> list[str]:
        return [Path(name).stem for name in self.stamp.outputs if name.startswith("tables/")]

    def table(self, name: str, **read_csv: Any) -> "pd.DataFrame":
        """A table as the study recorded it. Only empty cells are missing. Keywords go to `read_csv`."""
        import pandas as pd

        if name not in self.tables:
            raise InputError(f"{self.folder}: {unknown('table', name, self.tables)}")
        frame = pd.read_csv(
            self.folder / "tables" / f"{name}.csv", keep_default_na=False, na_values=[""], **read_csv
        )
        for column in frame.select_dtypes(exclude=["number", "bool"]):
            frame[column] = frame[column].map(
                lambda cell: from_csv_text(cell) if isinstance(cell, str) else cell
            )
        return frame.rename(columns=from_csv_text)

    def __repr__(self) -> str:
        return f"<Run {self.stamp.study} {self.stamp.id}: {self.verdict}>"


def load_run(path: str | Path) -> Run:
    """The run in a folder, or the one that a `report.html` or `results.json` belongs to."""
    folder = Path(path).parent if Path(path).is_file() else Path(path)
    return Run(folder, read_stamp(folder), read_json(folder / "results.json"))


def write_text(path: Path, text: str) -> None:
    """UTF-8 with LF on every platform, so that the same run has the same digests."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def with_outputs(stamp: Stamp, folder: Path) -> Stamp:
    """`stamp`, with the files in `folder` that it does not list yet."""
    new = digest_files(folder, set(files_under(folder)) - {STAMP, *stamp.outputs})
    return replace(stamp, outputs=dict(sorted((stamp.outputs | new).items())))


def write_stamp(stamp: Stamp, folder: Path) -> Stamp:
    stamp = with_outputs(stamp, folder)
    write_json(folder / STAMP, stamp.statement())
    return stamp


def altered_outputs(stamp: Stamp, folder: Path) -> list[str]:
    now = digest_files(folder, stamp.outputs)
    return [name for name, digest in stamp.outputs.items() if now[name] != digest]


def locked(path: Path) -> "BaseFileLock":
    """Keeps this user's other processes away from `path`, without leaving a lock file beside it."""
    from filelock import FileLock

    return FileLock(cache_file("locks", digest_value(str(path.resolve()))[:2]))


def _own_and_foreign(folder: Path) -> tuple[list[str], list[str]]:
    """The files that are as a run wrote them, and those that a person has added or edited."""
    try:
        stamp = read_stamp(folder)
        own = {STAMP, *stamp.outputs} - set(altered_outputs(stamp, folder))
    except InputError:
        own = set()
    present = files_under(folder)
    links = [
        each.name for each in folder.glob("*") if each.is_dir() and (each.is_symlink() or each.name == ".git")
    ]
    return [name for name in present if name in own], [name for name in present if name not in own] + links


def check_replaceable(folder: Path, force: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: a file is in the way of the run folder; choose another --out")
    if not force and (foreign := _own_and_foreign(folder)[1]):
        raise InputError(
            f"{folder} holds {listed(foreign, 3)}, which no run wrote as it stands; "
            "move that away, choose another --out, or pass --force"
        )


def publish(built: Path, folder: Path, force: bool = False) -> None:
    """Puts a finished run in place. With `force`, a person's own files stay beside it."""
    folder = folder.resolve()
    new, old = (folder.with_name(f".{folder.name}.proofbook-{age}") for age in ("new", "old"))
    folder.parent.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        check_replaceable(folder, force)
        for leftover in (new, old):
            shutil.rmtree(leftover, ignore_errors=True)
        shutil.move(built, new)
        own, foreign = _own_and_foreign(folder)
        if foreign or folder == Path.cwd() or os.path.ismount(folder):
            for name in own:
                (folder / name).unlink()
            for name in sorted(files_under(new), key=lambda name: name == STAMP):
                (folder / name).parent.mkdir(exist_ok=True)
                shutil.move(new / name, folder / name)
        else:
            if folder.exists():
                folder.rename(old)
            new.rename(folder)
        for leftover in (new, old):
            shutil.rmtree(leftover, ignore_errors=True)
