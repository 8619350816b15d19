"""`index.html`: each grid with its best run, a card for each run on its own, and what came before."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from proofbook.base.phrases import listed, setting_text
from proofbook.runs import history
from proofbook.runs.index import answers
from proofbook.runs.index.grids import Entry, Grid, number
from proofbook.runs.verify import moved_on
from proofbook.study import pages
from proofbook.study.folder import Run
from proofbook.study.summary import worded

MOST_METRICS = 12  # in a table, and as charts; `summary.csv` has them all
MOST_EARLIER_RUNS = 30

_ROWS_IN_FILE_ORDER = 20


def render(entries: Sequence[Entry], grids: Sequence[Grid], kept: Mapping[str, Run]) -> str:
    compared = [grid for grid in grids if len(grid.settings) > 1]
    return pages.page(
        Path(__file__).parents[1] / "templates" / "index.html",
        total=len(entries),
        statuses=Counter(entry.status for entry in entries),
        grids=list(map(_grid, compared)),
        cards=[entry for grid in grids if len(grid.settings) == 1 for entry in grid.settings],
        histories=_histories(entries, grids, kept),
        settings_text=history.settings_text,
        setting_text=setting_text,
        listed=listed,
        worded=worded,
    )


def _grid(grid: Grid) -> dict[str, Any]:
    entries = list(grid.settings)
    differing = _differing([entry.metrics for entry in grid.runs], grid.metrics)
    metrics = {name: grid.metrics[name] for name in (differing or list(grid.metrics))[:MOST_METRICS]}
    leading = next((name for name in differing if "better" in grid.metrics[name]), None)
    if by_rank := leading and len(entries) > _ROWS_IN_FILE_ORDER:
        entries.sort(key=lambda entry: grid.rank(entry, leading or ""))
    charts = []
    if differing:
        from proofbook.runs.index import figures

        charts = [figures.grid_chart(grid, name) for name in differing[:MOST_METRICS]]
    bests = answers.bests(grid, differing[:MOST_METRICS])
    return {
        "grid": grid,
        "entries": entries,
        "notes": not metrics or any(entry.moved_on or not entry.run for entry in entries),
        "sorted_by": by_rank and leading,
        "metrics": metrics,
        "left_out": [name for name in grid.metrics if name not in metrics],
        "luck": answers.luck(grid),
        "bests": bests,
        "marks": {(rival, best.metric): "rival" for best in bests for rival in best.rivals}
        | {(best.entry, best.metric): "best" for best in bests},
        "charts": charts,
    }


def _histories(
    entries: Sequence[Entry], grids: Sequence[Grid], kept: Mapping[str, Run]
) -> list[dict[str, Any]]:
    """For each study that has more runs than one batch made of it."""
    studies: dict[str, dict[str, Run]] = {}
    for folder, run in kept.items():
        studies.setdefault(run.stamp.study, {})[folder] = run
    indexed = {entry.row.folder: entry for entry in entries}
    found = []
    for study, runs in studies.items():
        if len(runs) <= max((len(grid.runs) for grid in grids if grid.row.study == study), default=0):
            continue
        latest = []
        for folder, run in reversed(list(runs.items())[-MOST_EARLIER_RUNS:]):
            entry = indexed.get(folder)
            changes = entry.moved_on if entry else moved_on(run)
            latest.append(
                history.record(run, changes)
                | {"time": history.short_time(run), "commit": history.short_commit(run), "folder": folder}
                | {"verdict": entry.verdict if entry else run.verdict, "report": run.report.name}
            )
        metrics = [run.results["metrics"] for run in runs.values()]
        names = dict.fromkeys(name for each in reversed(metrics) for name in each)
        charts = []
        if differing := _differing(metrics, names):
            from proofbook.runs.index import figures

            charts = [figures.history_chart(list(runs.values()), name) for name in differing[:MOST_METRICS]]
        level = [name for name in names if name not in differing] if len(runs) > 1 else []
        found.append({"study": study, "total": len(runs), "latest": latest, "charts": charts, "level": level})
    return found


def _differing(runs: Sequence[Mapping[str, Any]], names: Mapping[str, Any]) -> list[str]:
    """The metrics that are not the same number in every run that has them."""
    return [name for name in names if len({number(each, name) for each in runs} - {None}) > 1]
