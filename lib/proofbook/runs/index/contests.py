"""For each measure of a grid, the runs that have the same cases, and the choice among them."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from proofbook.base.digests import digest_file
from proofbook.base.findings import Direction
from proofbook.runs.comparing.by_case import Measure, measures
from proofbook.runs.index.choice import Choice, choose
from proofbook.study.folder import Run

if TYPE_CHECKING:
    from proofbook.runs.index.grids import Entry


class Contest(NamedTuple):
    measure: str
    better: Direction
    entries: list["Entry"]
    cases: int  # those that every one of the runs measured
    incomplete: int  # the rest
    choice: Choice

    @property
    def winner(self) -> "Entry":
        return self.entries[self.choice.best_run]

    @property
    def rivals(self) -> list["Entry"]:
        return [self.entries[at] for at in self.choice.rivals]


def contests(runs: Mapping["Entry", Run]) -> list[Contest]:
    fields: dict[tuple[str, Direction, tuple[str, ...]], dict[Entry, Measure]] = {}
    shared: dict[tuple[str, ...], tuple[str, ...]] = {}  # One copy of the keys serves every run.
    for entry, run in runs.items():
        for name, measure in (measures(run) if _has_its_cases(run) else {}).items():
            if not np.isnan(measure.values).all():
                keys = shared.setdefault(measure.keys, measure.keys)
                fields.setdefault((name, measure.better, keys), {})[entry] = measure._replace(keys=keys)
    found = []
    for (name, better, keys), field in fields.items():
        values = np.array([measure.values for measure in field.values()])
        values = values[:, ~np.isnan(values).any(axis=0)]
        if len(field) > 1 and (cases := values.shape[1]):
            choice = choose(values, better, all(measure.yes_or_no for measure in field.values()))
            found.append(Contest(name, better, list(field), cases, len(keys) - cases, choice))
    return found


def _has_its_cases(run: Run) -> bool:
    """A run whose cases have been edited or removed takes no part."""
    files = {name: run.folder / name for name in map("tables/{}.csv".format, run.results.get("cases", {}))}
    return all(
        file.is_file() and digest_file(file) == run.stamp.outputs[name] for name, file in files.items()
    )
