"""`summary.csv` and `choice.csv`."""

import csv
import io
import json
import math
from collections.abc import Iterable, Sequence
from typing import Any

from proofbook.runs.index.grids import Entry, Grid
from proofbook.study.cells import csv_text

_CHOICE_COLUMNS = (
    *("study", "measure", "tries", "best_run", "best", "cross_validated", "low", "high"),
    *("cases", "best_settings", "rivals", "stale"),
)


def summary(entries: Sequence[Entry]) -> str:
    """A column for each parameter that any run changed, and for each metric."""
    varied = dict.fromkeys(name for entry in entries for name in entry.changed)
    records = []
    for entry in entries:
        row, run = entry.row, entry.run
        # A mapping's label has only the keys that vary.
        labels = {name: each for name, each in entry.labels.items() if not isinstance(each, dict)}
        parameters = (run.stamp.parameters if run else entry.changed) | labels
        records.append(
            {
                "study": row.study,
                "id": run and run.stamp.id,
                "status": "finished" if run else "failed",
                "verdict": entry.verdict,
                "headline": entry.headline,
                "report": row.folder and f"{row.folder}/report.html",
                "verdict_alone": run and run.verdict,
                "moved_on": "; ".join(entry.moved_on),
                **{f"param.{name}": parameters.get(name) for name in varied},
                **{f"metric.{name}": each["value"] for name, each in entry.metrics.items()},
            }
        )
    return _csv(dict.fromkeys(name for record in records for name in record), records)


def choices(grids: Sequence[Grid]) -> str:
    records = [
        {
            "study": grid.row.study,
            "measure": contest.measure,
            "tries": len(contest.entries),
            "best_run": grid.runs[contest.winner].stamp.id,
            **{name: getattr(contest.choice, name) for name in ("best", "cross_validated", "low", "high")},
            "cases": contest.cases,
            "best_settings": grid.label(contest.winner),
            "rivals": len(contest.rivals),
            "stale": any(entry.moved_on for entry in contest.entries),
        }
        for grid in grids
        for contest in grid.contests
    ]
    return _csv(_CHOICE_COLUMNS, records)


def _csv(columns: Iterable[str], records: list[dict[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(columns), lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: _cell(value) for name, value in record.items()} for record in records)
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, float):
        return None if math.isnan(value) else float(f"{value:.12g}")
    return csv_text(value) if isinstance(value, str) else value
