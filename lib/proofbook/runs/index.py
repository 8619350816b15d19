"""`index.html` and `summary.csv`: a row for each run that any batch has made in a folder."""

import csv
import io
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from proofbook.base.digests import digest_bytes, digest_file
from proofbook.base.errors import InputError
from proofbook.base.files import read_json
from proofbook.base.formats import check_format
from proofbook.runs import pages
from proofbook.runs.executors import Outcome
from proofbook.study.cells import csv_text
from proofbook.study.folder import locked, write_text
from proofbook.study.stamp import STAMP

FORMAT = 1
_STATE = ".proofbook-index.json"
_PAGES = ("index.html", "summary.csv")


@dataclass(frozen=True)
class _Row:
    batch: str
    study: str
    question: str
    changed: dict[str, Any]
    headline: str  # or why it could not run
    folder: str = ""  # empty when it could not run
    id: str = ""
    verdict: str = ""
    example: bool = False
    figure: dict[str, str] | None = None
    parameters: dict[str, Any] = field(default_factory=dict)
    metrics: dict[str, Any] = field(default_factory=dict)


def check_replaceable(outputs: Path) -> None:
    """A page that no batch wrote, or that someone has edited since, is theirs."""
    with locked(outputs / _STATE):
        _read_state(outputs)


def update(outputs: Path, batch: str, outcomes: Sequence[Outcome]) -> Path:
    """Other batches' rows stay. This batch's earlier failures go, since it has now tried again."""
    rows = {outcome.job.key: _row(outcome, outputs, batch) for outcome in outcomes}
    folders = {row.folder for row in rows.values()}

    def stays(row: _Row) -> bool:
        if not row.folder:
            return row.batch != batch
        return row.folder not in folders and (outputs / row.folder / STAMP).is_file()

    with locked(outputs / _STATE):
        earlier, present = _read_state(outputs)
        rows |= {key: row for key, row in earlier.items() if key not in rows and stays(row)}
        verdicts = Counter(row.verdict or "failed" for row in rows.values())
        texts = [pages.page("index.html", rows=rows.values(), verdicts=verdicts), _summary([*rows.values()])]
        # The state goes first and knows the old pages too, so that a stop in between leaves them ours.
        written = present + [digest_bytes(text.encode(errors="backslashreplace")) for text in texts]
        state = {
            "format": FORMAT,
            "rows": {key: asdict(row) for key, row in rows.items()},
            "written": written,
        }
        for name, text in zip((_STATE, *_PAGES), (json.dumps(state), *texts), strict=True):
            write_text(aside := outputs / ".proofbook-new", text)
            aside.replace(outputs / name)
    return outputs / _PAGES[0]


def _read_state(outputs: Path) -> tuple[dict[str, _Row], list[str]]:
    """The rows so far, and the digests of the pages that show them."""
    file = outputs / _STATE
    state: Any = read_json(file) if file.exists() else {"format": FORMAT, "rows": {}, "written": []}
    check_format(state["format"], FORMAT, file)
    present = {page: digest_file(page) for name in _PAGES if (page := outputs / name).exists()}
    for page, digest in present.items():
        if digest not in state["written"]:
            raise InputError(f"{page} is not as a batch wrote it; move it away, or choose another --out")
    return {key: _Row(**row) for key, row in state["rows"].items()}, list(present.values())


def _row(outcome: Outcome, outputs: Path, batch: str) -> _Row:
    job, run = outcome.job, outcome.run
    row = _Row(batch, job.notebook.name, job.notebook.opening[1], job.changed, outcome.error)
    if not run:
        return replace(row, parameters=row.changed)
    return replace(
        row,
        study=run.stamp.study,
        changed={name: run.stamp.parameters[name] for name in run.stamp.changed},
        headline=run.headline,
        folder=run.folder.relative_to(outputs).as_posix(),
        id=run.stamp.id,
        verdict=run.verdict,
        example=run.stamp.example,
        figure=run.results["figure"],
        parameters=run.stamp.parameters,
        metrics={name: each["value"] for name, each in run.results["metrics"].items()},
    )


def _summary(rows: list[_Row]) -> str:
    """A column for each parameter that any run changed, and for each metric."""
    varied = dict.fromkeys(name for row in rows for name in row.changed)
    records = [
        {
            "study": row.study,
            "id": row.id,
            "status": "finished" if row.folder else "failed",
            "verdict": row.verdict,
            "headline": row.headline,
            "report": row.folder and f"{row.folder}/report.html",
            **{f"param.{name}": row.parameters.get(name) for name in varied},
            **{f"metric.{name}": value for name, value in row.metrics.items()},
        }
        for row in rows
    ]
    text = io.StringIO()
    columns = dict.fromkeys(name for record in records for name in record)
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: _cell(value) for name, value in record.items()} for record in records)
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return csv_text(value) if isinstance(value, str) else value
