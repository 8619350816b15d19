"""The values that a run kept for each case."""

import pandas as pd

from proofbook.study.cells import csv_text
from proofbook.study.folder import Run


def case_tables(run: Run) -> dict[str, pd.DataFrame]:
    """Each table of `study.cases`: its measures as numbers, by each case's key as text."""
    found = {}
    for name, about in run.results.get("cases", {}).items():
        key, measures = about["key"], list(about["measures"])
        columns = [csv_text(column) for column in (key, *measures)]
        frame = run.table(name, usecols=columns, dtype={columns[0]: str})
        found[name] = frame.set_index(key)[measures].astype(float)
    return found


def yes_or_no_measures(run: Run) -> set[str]:
    return {name for about in run.results.get("cases", {}).values() for name in about["yes_or_no"]}
