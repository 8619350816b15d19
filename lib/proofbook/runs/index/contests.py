"""For each measure of a grid, the runs that have the same cases, and the choice among them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from proofbook.base.digests import digest_file
from proofbook.base.errors import InputError
from proofbook.base.findings import Direction
from proofbook.runs.comparing.by_case import case_tables, yes_or_no_measures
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
    fields: dict[tuple[str, Direction, tuple[str, ...]], dict[Entry, np.ndarray]] = {}
    for entry, run in runs.items():
        with suppress(InputError, OSError):
            for measure, better, keys, values in _measures(run):
                fields.setdefault((measure, better, keys), {})[entry] = values
    found = []
    for (measure, better, keys), field in fields.items():
        values = np.array(list(field.values()))
        values = values[:, ~np.isnan(values).any(axis=0)]
        if len(field) > 1 and (cases := values.shape[1]):
            yes_or_no = all(measure in yes_or_no_measures(runs[entry]) for entry in field)
            choice = choose(values, better, yes_or_no)
            found.append(Contest(measure, better, list(field), cases, len(keys) - cases, choice))
    return found


def _measures(run: Run) -> Iterator[tuple[str, Direction, tuple[str, ...], np.ndarray]]:
    """A run whose cases have been edited or removed takes no part."""
    files = [f"tables/{name}.csv" for name in run.results.get("cases", {})]
    if any(digest_file(run.folder / file) != run.stamp.outputs[file] for file in files):
        return
    for name, table in case_tables(run).items():
        names = table.index.tolist()
        order = sorted(range(len(names)), key=names.__getitem__)
        keys = tuple(names[at] for at in order)
        directions = run.results["cases"][name]["measures"]
        for (measure, better), values in zip(directions.items(), table.to_numpy()[order].T, strict=True):
            if not np.isnan(values).all():
                yield measure, better, keys, values
