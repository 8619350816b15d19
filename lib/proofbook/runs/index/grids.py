"""The index's runs, gathered into the grids in which they were tried."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from proofbook.runs import history
from proofbook.runs.index import tries
from proofbook.runs.index.labels import Settings
from proofbook.runs.index.state import Row, State
from proofbook.runs.verify import moved_on
from proofbook.study.folder import Run

if TYPE_CHECKING:
    from proofbook.runs.index.contests import Contest


@dataclass(eq=False)
class Entry:
    """A job, with its latest run if it could run."""

    row: Row
    run: Run | None
    moved_on: list[str]
    labels: Settings = field(default_factory=dict)
    may_be_luck: bool = False  # in any grid that it belongs to

    @property
    def verdict(self) -> str:
        return tries.verdict(self.run, self.may_be_luck) if self.run else ""

    @property
    def status(self) -> str:
        return "could not run" if not self.run else "stale" if self.moved_on else self.verdict

    @property
    def headline(self) -> str:
        return self.run.headline if self.run else self.row.error

    @property
    def changed(self) -> dict[str, Any]:
        return history.changed(self.run) if self.run else self.row.changed

    @property
    def metrics(self) -> dict[str, dict[str, Any]]:
        return dict(self.run.results["metrics"]) if self.run else {}


@dataclass(frozen=True)
class Grid:
    """The runs that one batch made of one notebook, each with its values of the parameters that vary."""

    settings: dict[Entry, Settings]

    @cached_property
    def runs(self) -> dict[Entry, Run]:
        return {entry: entry.run for entry in self.settings if entry.run}

    @property
    def row(self) -> Row:
        return next(iter(self.runs or self.settings)).row

    @cached_property
    def varied(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.settings.values() for name in each))

    @cached_property
    def metrics(self) -> dict[str, dict[str, Any]]:
        """Each metric as its runs describe it: measures first, then others with a direction."""
        found: dict[str, dict[str, Any]] = {}
        for entry in self.runs:
            for name, each in entry.metrics.items():
                found.setdefault(name, {}).update(each)
        measures = {contest.measure for contest in self.contests}
        return dict(
            sorted(found.items(), key=lambda each: (each[0] not in measures, "better" not in each[1]))
        )

    @cached_property
    def passes(self) -> list[tuple[Entry, tries.Try]]:
        entries = list(self.runs)
        return [(entries[each.run], each) for each in tries.passes(list(self.runs.values()))]

    @cached_property
    def contests(self) -> list["Contest"]:
        if sum("cases" in run.results for run in self.runs.values()) < 2:
            return []
        from proofbook.runs.index.contests import contests

        return contests(self.runs)

    def rank(self, entry: Entry, name: str) -> float:
        """Lowest for the run that is best by this metric."""
        if (value := number(entry.metrics, name)) is None:
            return math.inf
        return -value if self.metrics[name]["better"] == "higher" else value

    def label(self, entry: Entry) -> str:
        return history.settings_text(self.settings[entry])


def number(metrics: Mapping[str, Any], name: str) -> float | None:
    value = metrics.get(name, {}).get("value")
    return value if isinstance(value, int | float) else None


def assemble(
    state: State, kept: Mapping[str, Run], current: Collection[str]
) -> tuple[list[Entry], list[Grid]]:
    """`kept` has the runs by folder. The `current` jobs have just been made or reused, so are not stale."""
    entries = {}
    for key, row in state.rows.items():
        run = kept[row.folder] if row.folder else None
        entries[key] = Entry(row, run, moved_on(run) if run and key not in current else [])
    grids = [Grid({entries[key]: settings for key, settings in grid.items()}) for grid in state.grids]
    for grid in reversed(grids):
        for entry, settings in grid.settings.items():
            entry.labels |= settings
        for entry, each in grid.passes:
            entry.may_be_luck |= not each.holds
    return list(entries.values()), grids
