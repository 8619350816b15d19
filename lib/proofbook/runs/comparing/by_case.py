"""The values that a run kept for each case."""

from typing import NamedTuple

import numpy as np

from proofbook.base.findings import Direction
from proofbook.study.cells import csv_text
from proofbook.study.folder import Run


class Measure(NamedTuple):
    """In the order of the keys, so that two runs with the same keys are already paired."""

    keys: tuple[str, ...]
    values: np.ndarray  # NaN where there is none
    better: Direction
    yes_or_no: bool


def measures(run: Run) -> dict[str, Measure]:
    found = {}
    for name, about in run.results.get("cases", {}).items():
        key = about["key"]
        frame = run.table(name, dtype={csv_text(key): object}, low_memory=False)
        written = frame[key].tolist()
        order = sorted(range(len(written)), key=written.__getitem__)
        keys = tuple(map(written.__getitem__, order))
        for measure, better in about["measures"].items():
            values = frame[measure].to_numpy(float)[order]
            found[measure] = Measure(keys, values, better, measure in about["yes_or_no"])
    return found
