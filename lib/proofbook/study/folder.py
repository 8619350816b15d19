"""The run folder: its files as they are written, stamped last, and loaded again."""

import gc
import io
import json
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from proofbook.base.digests import digest_files, files_under
from proofbook.base.errors import InputError, unknown
from proofbook.base.files import read_json
from proofbook.base.findings import Status
from proofbook.study import pages
from proofbook.study.cells import csv_text, from_csv_text
from proofbook.study.inputs import STAMP
from proofbook.study.stamp import Stamp, read_stamp

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Run:
    """A finished run, as it is on disk.

    Attributes
    ----------
    folder
        Where it is.
    stamp
        What made it: parameters, inputs and software.
    results
        `results.json`, with its `metrics` and `checks`.

    Examples
    --------
    >>> run = pb.run("repro-layers")
    >>> run.verdict, run.report.name
    ('open', 'report.html')
    """

    folder: Path
    stamp: Stamp
    results: dict[str, Any]
    lone_report: Path | None = None  # when that is all there is of it

    @property
    def headline(self) -> str:
        return str(self.results["headline"])

    @property
    def verdict(self) -> Status:
        verdict: Status = self.results["verdict"]
        return verdict

    @property
    def report(self) -> Path:
        name = "report.html" if "report.html" in self.stamp.outputs else "report.md"
        return self.lone_report or self.folder / name

    @property
    def tables(self) -> list[str]:
        return [Path(name).stem for name in self.stamp.outputs if name.startswith("tables/")]

    def table(self, name: str, **read_csv: Any) -> "pd.DataFrame":
        """A table as the study recorded it. Only empty cells are missing. Keywords go to `read_csv`."""
        import pandas as pd

        if name not in self.tables:
            raise InputError(f"{self.folder}: {unknown('table', name, self.tables)}")
        file = (
            io.BytesIO(pages.embedded_table(self.lone_report, name))
            if self.lone_report
            else self.folder / "tables" / f"{name}.csv"
        )
        key = self.results.get("cases", {}).get(name, {}).get("key")
        defaults = {
            "keep_default_na": False,
            "na_values": [""],
            "dtype": {csv_text(key): str} if key else None,
        }
        frame = pd.read_csv(file, **defaults | read_csv)
        for column, kind in frame.dtypes.items():
            if kind.kind == "O" and any(str(cell).startswith("'") for cell in frame[column].unique()):
                frame[column] = frame[column].map(
                    lambda cell: from_csv_text(cell) if isinstance(cell, str) else cell
                )
        frame.columns = [from_csv_text(column) for column in frame.columns]
        return frame

    def __repr__(self) -> str:
        return f"<Run {self.stamp.study} {self.stamp.id}: {self.verdict}>"


def load_run(path: str | Path) -> Run:
    """Opens a finished run.

    Parameters
    ----------
    path
        A run folder, a file in one, or a `report.html` that has travelled alone.

    Examples
    --------
    >>> pb.load_run(pb.run("repro-layers").report).verdict
    'open'
    """
    path = Path(path)
    if path.is_file() and path.suffix.lower() in (".html", ".htm"):
        stamp = pages.embedded_stamp(path)
        if not (path.with_name(STAMP).is_file() and read_stamp(path.parent).invocation == stamp.invocation):
            return Run(path.parent, stamp, pages.embedded(path, "results"), path)
    folder = path.parent if path.is_file() else path
    return Run(folder, read_stamp(folder), read_json(folder / "results.json"))


def write_text(path: Path, text: str) -> None:
    """UTF-8 with LF on every platform, so that the same run has the same digests."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def flush_open_files() -> None:
    for each in gc.get_objects():
        if type(each) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with suppress(OSError, ValueError):
                each.flush()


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
