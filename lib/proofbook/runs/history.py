"""Every run that is kept in a folder, oldest first."""

import os
import warnings
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from proofbook.base.errors import InputError, unknown
from proofbook.base.phrases import setting_text, shortened
from proofbook.runs.verify import moved_on
from proofbook.study.folder import Run, load_run
from proofbook.study.inputs import STAMP
from proofbook.study.notebook import study_name

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = ["study", "id", "time", "commit", "dirty", "verdict", "changed", "moved_on", "headline", "folder"]


def load_runs(folder: str | Path = "outputs", study: str | None = None) -> "pd.DataFrame":
    """Every run kept under a folder, oldest first, as `proofbook history` lists them.

    Parameters
    ----------
    folder
        Where to look, at any depth.
    study
        Only this study's runs.

    Returns
    -------
    DataFrame
        `study`, `id`, `time`, `commit`, `dirty`, `verdict`, the parameters `changed` from their defaults,
        `moved_on` (how its inputs or code have changed since, if they have), `headline` and `folder`; then
        `param.NAME` for each parameter and `metric.NAME` for each metric.

    Examples
    --------
    >>> study = pb.Study("bundle", {})
    >>> study.metric("size", 412)
    >>> run = study.finish("It takes 412 kB.")  # doctest: +ELLIPSIS
    {...}
    >>> pb.load_runs("outputs")[["study", "verdict", "metric.size"]]
        study verdict  metric.size
    0  bundle     n/a          412
    """
    import pandas as pd

    rows = [
        record(run, moved_on(run))
        | {f"param.{name}": value for name, value in run.stamp.parameters.items()}
        | {f"metric.{name}": each["value"] for name, each in run.results["metrics"].items()}
        for run in _chosen(Path(folder), study)
    ]
    frame = pd.DataFrame(rows, columns=None if rows else _COLUMNS)
    return frame.assign(time=pd.to_datetime(frame["time"], utc=True))


def listing(folder: Path, study: str | None) -> list[str]:
    """The lines of `proofbook history`."""
    if not (runs := _chosen(folder, study)):
        return [f"No runs are kept in {folder}."]
    rows = [["time (UTC)", "run", "commit", "verdict", "changed"]]
    for run in runs:
        each = record(run, moved_on(run))
        verdict = f"stale, was {run.verdict}" if each["moved_on"] else run.verdict
        place = run.folder.relative_to(folder).as_posix()
        rows.append([short_time(run), place, short_commit(run), verdict, settings_text(each["changed"])])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def record(run: Run, changes: list[str]) -> dict[str, Any]:
    stamp, git = run.stamp, run.stamp.git or {}
    facts = stamp.study, stamp.id, stamp.finished, git.get("commit"), git.get("dirty"), run.verdict
    rest = changed(run), "; ".join(changes), run.headline, run.folder
    return dict(zip(_COLUMNS, facts + rest, strict=True))


def changed(run: Run) -> dict[str, Any]:
    return {name: run.stamp.parameters[name] for name in run.stamp.changed}


def short_time(run: Run) -> str:
    return run.stamp.finished.replace("T", " ").removesuffix("Z")


def short_commit(run: Run) -> str:
    git = run.stamp.git
    return f"{str(git['commit'])[:8]}{'-dirty' if git['dirty'] else ''}" if git else "none"


def settings_text(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={shortened(setting_text(value), 80)}" for name, value in settings.items())


def kept_runs(folder: Path) -> list[Run]:
    found = []
    for each in _run_folders(folder):
        try:
            saved = (each / STAMP).stat()
            found.append((_loaded(each, each.absolute(), saved.st_ino, saved.st_mtime_ns), saved.st_mtime_ns))
        except (InputError, OSError) as error:
            warnings.warn(f"left out: {error}", stacklevel=1)
    # A stamp's time is in whole seconds.
    return [run for run, _ in sorted(found, key=lambda each: (each[0].stamp.finished, each[1]))]


def _chosen(folder: Path, study: str | None) -> list[Run]:
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder; name the one that holds the runs")
    runs = kept_runs(folder)
    wanted = study and study_name(Path(study).stem)
    if wanted and wanted not in (studies := {run.stamp.study for run in runs}):
        raise InputError(f"{folder}: {unknown('study', wanted, studies)}")
    return [run for run in runs if not wanted or run.stamp.study == wanted]


def _run_folders(root: Path) -> Iterator[Path]:
    """A study's folder may be a link to another disk. Deeper links are not followed, since they may loop."""
    if (root / STAMP).is_file():
        yield root
    # A run is built in a hidden folder beside its place.
    for top in (each for each in root.iterdir() if not each.name.startswith(".")):
        for folder, inner, files in os.walk(top):
            inner[:] = [] if STAMP in files else [name for name in inner if not name.startswith(".")]
            if STAMP in files:
                yield Path(folder)


@lru_cache(maxsize=20_000)
def _loaded(folder: Path, *identity: object) -> Run:
    """A batch looks through its folder again as each run finishes."""
    return load_run(folder)
