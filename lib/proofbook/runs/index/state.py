"""What the index remembers between batches: which runs it lists, and which of them were tried together."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from proofbook.base.digests import digest_bytes, digest_file
from proofbook.base.errors import InputError
from proofbook.base.files import read_json
from proofbook.base.formats import check_format
from proofbook.runs.executors import Outcome
from proofbook.runs.index.labels import Settings, varied_settings
from proofbook.runs.index.tries import by_notebook
from proofbook.study.folder import write_text

FORMAT = 2
FILE = ".proofbook-index.json"
PAGES = ("index.html", "summary.csv", "choice.csv")


class Row(NamedTuple):
    batch: str
    study: str
    question: str
    changed: dict[str, Any]
    folder: str  # empty when it could not run
    error: str


@dataclass(frozen=True)
class State:
    rows: dict[str, Row]  # by the key of their job
    grids: list[dict[str, Settings]]  # newest first, by the same keys; a run on its own is a grid of one
    pages: list[str]  # the digests of the pages as they stand

    def with_batch(
        self, outputs: Path, batch: str, outcomes: Sequence[Outcome], kept: Collection[str]
    ) -> "State":
        """Other batches' rows stay. This batch's earlier failures go, since it has now tried again."""
        rows = {outcome.job.key: _row(outcome, outputs, batch) for outcome in outcomes}
        rows |= {
            key: row
            for key, row in self.rows.items()
            if key not in rows and (row.folder or row.batch != batch)
        }
        rows = {key: row for key, row in rows.items() if not row.folder or row.folder in kept}
        # A job's key holds the working folder, so a project that has moved makes its old runs under new keys.
        first = {row.folder: key for key, row in reversed(rows.items())}
        renamed = {key: first[row.folder] if row.folder else key for key, row in rows.items()}

        grids: list[dict[str, Settings]] = []
        for grid in [*map(_grid, by_notebook(outcomes)), *self.grids]:
            members = {renamed[key]: settings for key, settings in grid.items() if key in rows}
            # A grid outlives a smaller one: cutting it down to its winner does not undo the other tries.
            if members and not any(members.keys() <= newer.keys() for newer in grids):
                grids.append(members)
        return State({key: rows[key] for key in renamed.values()}, grids, self.pages)


def read(outputs: Path) -> State:
    file = outputs / FILE
    saved: Any = (
        read_json(file) if file.exists() else {"format": FORMAT, "rows": {}, "grids": [], "written": []}
    )
    check_format(saved["format"], FORMAT, file)
    present = {page: digest_file(page) for name in PAGES if (page := outputs / name).exists()}
    for page, digest in present.items():
        if digest not in saved["written"]:
            raise InputError(f"{page} is not as a batch wrote it; move it away, or choose another --out")
    if saved["format"] == 1:
        return _from_format_1(saved["rows"], list(present.values()))
    return State(
        {key: Row(**row) for key, row in saved["rows"].items()}, saved["grids"], list(present.values())
    )


def write(outputs: Path, state: State, texts: Sequence[str]) -> None:
    """The state goes first and knows the old pages too, so that a stop in between leaves them ours."""
    saved = {
        "format": FORMAT,
        "rows": {key: row._asdict() for key, row in state.rows.items()},
        "grids": state.grids,
        "written": state.pages + [digest_bytes(text.encode(errors="backslashreplace")) for text in texts],
    }
    for name, text in zip((FILE, *PAGES), (json.dumps(saved), *texts), strict=True):
        write_text(aside := outputs / ".proofbook-new", text)
        aside.replace(outputs / name)


def _row(outcome: Outcome, outputs: Path, batch: str) -> Row:
    job, run = outcome.job, outcome.run
    question = job.notebook.opening[1]
    if not run:
        return Row(batch, job.notebook.name, question, job.changed, "", outcome.error)
    return Row(batch, run.stamp.study, question, {}, run.folder.relative_to(outputs).as_posix(), "")


def _grid(outcomes: Sequence[Outcome]) -> dict[str, Settings]:
    public = [
        each.run.stamp.parameters if each.run else each.job.redactor()(each.job.parameters)
        for each in outcomes
    ]
    given = [values | each.job.parameters for each, values in zip(outcomes, public, strict=True)]
    return dict(zip((each.job.key for each in outcomes), varied_settings(given, public), strict=True))


def _from_format_1(saved: dict[str, Any], pages: list[str]) -> State:
    """It kept no grids, but each row has its batch, study and parameters."""
    rows = {}
    together: dict[tuple[str, str], dict[str, Any]] = {}
    for key, row in saved.items():
        error = "" if row["folder"] else row["headline"]
        rows[key] = Row(row["batch"], row["study"], row["question"], row["changed"], row["folder"], error)
        together.setdefault((row["batch"], row["study"]), {})[key] = row["parameters"]
    grids = [
        dict(zip(runs, varied_settings([*runs.values()], [*runs.values()]), strict=True))
        for runs in together.values()
    ]
    return State(rows, grids, pages)
