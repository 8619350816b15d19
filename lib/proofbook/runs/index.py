"""`index.html` and `summary.csv`: a row for each run that any batch has made in a folder."""

import csv
import io
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from proofbook.base.digests import digest_bytes, digest_file
from proofbook.base.errors import InputError
from proofbook.base.files import read_json
from proofbook.runs import pages
from proofbook.runs.executors import Outcome
from proofbook.study.cells import csv_text
from proofbook.study.folder import locked, write_text
from proofbook.study.stamp import STAMP

FORMAT = 1
_STATE = ".proofbook-index.json"
_PAGES = ("index.html", "summary.csv")


def _state(outputs: Path) -> dict[str, Any]:
    return dict(read_json(outputs / _STATE)) if (outputs / _STATE).exists() else {"rows": {}, "written": []}


def check_replaceable(outputs: Path) -> None:
    """A page that no batch wrote, or that someone has edited since, is theirs."""
    with locked(outputs / _STATE):
        written = _state(outputs)["written"]
        for page in (outputs / name for name in _PAGES):
            if page.exists() and digest_file(page) not in written:
                raise InputError(f"{page} is not as a batch wrote it; move it away, or choose another --out")


def update(outputs: Path, batch: str, outcomes: Sequence[Outcome]) -> Path:
    """Other batches' rows stay. This batch's earlier failures go, since it has now tried again."""
    ours = {outcome.job.key: _row(outcome, outputs, batch) for outcome in outcomes}
    with locked(outputs / _STATE):
        state = _state(outputs)
        folders = {row["folder"] for row in ours.values()}
        rows = ours | {
            key: row
            for key, row in state["rows"].items()
            if key not in ours
            and (
                (outputs / row["folder"] / STAMP).is_file() and row["folder"] not in folders
                if row["folder"]
                else row["batch"] != batch
            )
        }
        verdicts = Counter(row["verdict"] for row in rows.values())
        texts = [
            pages.page("index.html", rows=list(rows.values()), verdicts=verdicts),
            _summary(list(rows.values())),
        ]
        # The state goes first and knows the old pages too, so that a stop in between leaves them ours.
        written = [
            *state["written"][-len(_PAGES) * 2 :],
            *(digest_bytes(text.encode(errors="backslashreplace")) for text in texts),
        ]
        for name, text in zip(
            (_STATE, *_PAGES),
            (json.dumps({"format": FORMAT, "rows": rows, "written": written}), *texts),
            strict=True,
        ):
            write_text(aside := outputs / ".proofbook-new", text)
            aside.replace(outputs / name)
    return outputs / _PAGES[0]


def _row(outcome: Outcome, outputs: Path, batch: str) -> dict[str, Any]:
    job, run = outcome.job, outcome.run
    row = {
        "batch": batch,
        "study": job.notebook.name,
        "question": job.notebook.opening[1],
        "parameters": job.changed,
    }
    if not run:
        return row | {
            "id": "",
            "verdict": "failed",
            "headline": outcome.error,
            "folder": "",
            "figure": None,
            "metrics": {},
        }
    return row | {
        "study": run.stamp.study,
        "parameters": {name: run.stamp.parameters[name] for name in run.stamp.changed},
        "id": run.stamp.id,
        "verdict": run.verdict,
        "headline": run.headline,
        "folder": run.folder.relative_to(outputs).as_posix(),
        "figure": run.results["figure"],
        "metrics": {name: each["value"] for name, each in run.results["metrics"].items()},
        "all_parameters": run.stamp.parameters,
    }


def _summary(rows: list[dict[str, Any]]) -> str:
    """A column for each parameter that any run changed, and for each metric."""
    varied = dict.fromkeys(name for row in rows for name in row["parameters"])
    records = [
        {name: row[name] for name in ("study", "id")}
        | {
            "status": "finished" if row["folder"] else "failed",
            "verdict": row["verdict"] if row["folder"] else "",
        }
        | {"headline": row["headline"], "report": row["folder"] and f"{row['folder']}/report.html"}
        | {f"param.{name}": row.get("all_parameters", row["parameters"]).get(name) for name in varied}
        | {f"metric.{name}": value for name, value in row["metrics"].items()}
        for row in rows
    ]
    text = io.StringIO()
    writer = csv.DictWriter(
        text, list(dict.fromkeys(name for each in records for name in each)), lineterminator="\n"
    )
    writer.writeheader()
    writer.writerows({name: _cell(value) for name, value in each.items()} for each in records)
    return text.getvalue()


def _cell(value: Any) -> Any:
    return (
        csv_text(value)
        if isinstance(value, str)
        else json.dumps(value)
        if isinstance(value, list | dict)
        else value
    )
