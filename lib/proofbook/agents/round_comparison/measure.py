"""The call `round_comparison`, and its result."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd
from matplotlib.figure import Figure

from proofbook.agents.round_comparison import (
    comparison,
    falsification,
    figures,
    kinds,
    pairing,
    tables,
    wording,
)
from proofbook.agents.round_comparison.comparison import BETTER, MANY_SETS, WORSE
from proofbook.agents.round_comparison.kinds import Measure, Tolerance
from proofbook.agents.round_comparison.run_table import scores_in
from proofbook.agents.round_comparison.sources import TABLE, Runs, read_runs
from proofbook.base.errors import InputError, unknown
from proofbook.base.phrases import listed, shortened
from proofbook.base.results import Result

_HEADLINE_CHANGES = 2


@dataclass(frozen=True, repr=False, eq=False)
class RoundComparison(Result):
    """What `round_comparison` found. `TABLES` says what a row of each table is.

    Attributes
    ----------
    measures
        Each measure by name, with its `kind` and which way is `better`.
    notes
        Sentences on what was given but not used.

    Examples
    --------
    >>> pb.round_comparison().falsification.set_index("set").loc["tunnel", "observed"]
    'worse'
    """

    TABLES: ClassVar[dict[str, str]] = {
        "overall": "each measure, paired by task",
        "flipped": "each task whose outcome changed",
        "means": "each measure's plain mean in each round",
        "unpaired": "each task that is left out, and why",
        "changes": "each set and measure, with regressions on top",
        "intervals": "each test, adjusted for all the others",
        "failures": "each way in which runs failed",
        "falsification": "each set's planted row",
        "rounds": "each of the two rounds",
        "pairs": "each set in both rounds",
        "tasks": "each task's means in each round",
        "tidy": "each run, with all that is known of it",
        "runs": "how each run ended, and what it spent",
        "judged": "what each run scored, found and made up",
    }

    overall: pd.DataFrame
    flipped: pd.DataFrame
    means: pd.DataFrame
    unpaired: pd.DataFrame
    changes: pd.DataFrame
    intervals: pd.DataFrame
    failures: pd.DataFrame
    falsification: pd.DataFrame
    rounds: pd.DataFrame
    pairs: pd.DataFrame
    tasks: pd.DataFrame
    tidy: pd.DataFrame
    runs: pd.DataFrame
    judged: pd.DataFrame
    measures: dict[str, Measure]
    judged_by: str
    notes: list[str]

    @property
    def scope(self) -> dict[str, Any]:
        before, after = (
            name if len(name) <= 30 else f"{name[:19]}…{name[-10:]}" for name in self.rounds["round"]
        )
        return {"before": before, "after": after, "runs": len(self.tidy), "judged_by": self.judged_by}

    @property
    def has_outcomes(self) -> bool:
        return any(measure.is_outcome for measure in self.measures.values())

    @property
    def noun(self) -> str:
        """A benchmark's sets are called tasks."""
        return "task" if self.has_outcomes else "set"

    @property
    def has_few_sets(self) -> bool:
        """Whether the answer lies in each set's repeats, rather than in the tasks taken together."""
        return self.overall.empty or (not self.has_outcomes and self.pairs["comparable"].sum() < MANY_SETS)

    @cached_property
    def largest(self) -> pd.DataFrame:
        """The measures' tests: those beyond noise on top, regressions first, and then by size."""
        return wording.largest_first(self.intervals, self.measures)

    @property
    def lead(self) -> Measure | None:
        """The measure that the finding starts with."""
        return next((self.measures[name] for name in [*self.largest["measure"], *self.measures]), None)

    def summary(self, measure: str | None = None) -> str:
        """The largest change, of one measure or of any. It is also the title of that measure's figure."""
        rows = self.largest if measure is None else self.largest[self.largest["measure"] == measure]
        for row in rows.itertuples():
            return wording.change(row, self.measures[row.measure], self.noun)
        if self.pairs["comparable"].any():
            return f"No {shortened(measure or 'measure', 40)} is known in both rounds of any {self.noun}"
        return (
            f"No {self.noun} ran in both rounds with the same parameters and content, so none is comparable"
        )

    @property
    def finding(self) -> str:
        """The runs that died, then the largest changes, and the outcome whether it changed or not."""
        rows = self.largest.drop_duplicates("measure")
        outcomes = [name for name in rows["measure"] if self.measures[name].is_outcome]
        shown = rows.loc[rows["change"].isin([BETTER, WORSE]), "measure"].head(_HEADLINE_CHANGES)
        told = rows[rows["measure"].isin([*rows["measure"].head(1), *shown, *outcomes[:1]])]
        changes = [
            wording.change(row, self.measures[row.measure], self.noun) + wording.evidence(row, self.noun)
            for row in told.itertuples()
        ]
        sentences = [wording.deaths(self.tidy, self.failures), *(changes or [self.summary()])]
        return " ".join(f"{each}." for each in sentences if each)

    @property
    def compact(self) -> pd.DataFrame:
        """A short table for a task's comment: the runs that failed, and then the largest changes."""
        failed = self.intervals[self.intervals["level"].eq("runs") & self.intervals["p_adjusted"].notna()]
        rows = pd.concat(
            [failed.assign(measure="share of runs " + failed["measure"].astype(str)), self.largest]
        )
        if not self.has_few_sets:
            rows = rows[rows["level"].ne("set") | rows["change"].isin([BETTER, WORSE])]
        return rows[["set", "measure", "before", "after", "p_adjusted", "change"]].reset_index(drop=True)

    def plot(self, measure: str | None = None) -> Figure:
        """Each measure's change with its interval or, with few sets, every run of the measure that moved most.

        Given a `measure`, it draws that one's runs or, with many tasks, how its change is spread over them.
        """
        if measure is not None and measure not in self.measures:
            raise InputError(unknown("measure", measure, self.measures))
        drawn, title = self.measures[measure] if measure else self.lead, self.summary(measure)
        if drawn is None or self.has_few_sets:
            return figures.runs_by_set(self.tidy, self.changes, drawn, title)
        if measure:
            return figures.task_changes(self.changes, drawn, self.noun, title)
        return figures.overall(self.largest[self.largest["level"] == "overall"], self.measures, title)


def round_comparison(
    runs: Runs | None = None,
    answer_key: str | Path | None = None,
    corpus: str | Path | None = None,
    before: str | int | None = None,
    after: str | int | None = None,
    measures: Mapping[str, str] | None = None,
    tolerance: Tolerance | None = None,
) -> RoundComparison:
    """Pairs two rounds of runs by task, and tests each change against noise.

    Parameters
    ----------
    runs
        A CSV or DataFrame with a row for each run, a folder of recorded runs, or evaluation logs. In a list,
        each log, folder of logs or table is a round. By default, the bundled example.
    answer_key, corpus
        For recorded runs: what each set should open, name and reject, and the documents that the agent read.
    before, after
        The two rounds, by name. Not needed for two that are listed in order, or whose names give one.
    measures
        Further columns to compare, each with "higher" or "lower" for the way that is good.
    tolerance
        By measure, the loss that would not matter: in its own units, or a share such as "20%". By default
        5 points for a rate, and 10% otherwise.

    Examples
    --------
    >>> old = pd.DataFrame({"task": range(20), "resolved": [1] * 8 + [0] * 12})
    >>> new = pd.DataFrame({"task": range(20), "resolved": [0] + [1] * 17 + [0] * 2})
    >>> pb.round_comparison([old, new]).overall[["difference", "gained", "lost", "change"]]
       difference  gained  lost  change
    0        0.45      10     1  better
    """
    named = kinds.directions(measures)
    source = read_runs(runs, answer_key, corpus, named)
    names = pairing.choose_rounds(source.runs, before, after, source.in_order)
    tidy, pairs = pairing.pair_up(source.runs, *names)
    notes = list(source.notes)
    if left_out := len(source.runs) - len(tidy):
        notes.append(f"Runs of other rounds, which are left out: {left_out:,}.")
    if source.judged_by == TABLE and (columns := pairing.differing_parameters(tidy)):
        notes.append(
            f"Taken as parameters, which keep runs apart where they differ: {listed(columns)}. "
            "Name a result in `measures`, and leave out a column that you changed on purpose."
        )

    found, failure_rate = kinds.measures_in(tidy, scores_in(tidy), named, tolerance)
    tests = comparison.tests(tidy, found.values(), failure_rate)
    changes = tables.changes(tidy, pairs, found.values(), tests)
    tasks = tables.by_task(tidy, list(found))
    rounds = tidy.groupby("side").agg(
        round=("round", "first"), sets=("label", "nunique"), runs=("run", "size")
    )
    rounds = rounds.loc[pairing.SIDES].reset_index()
    return RoundComparison(
        overall=tables.overall(tests),
        flipped=tables.flipped(changes, found.values()),
        means=tables.means(tasks, list(found)),
        unpaired=pairing.unpaired(tidy, pairs, [name for name, each in found.items() if each.is_outcome]),
        changes=changes,
        intervals=tests,
        failures=tables.failures(tests),
        falsification=falsification.by_set(tidy),
        rounds=rounds.join(pd.DataFrame([source.settings.get(name, {}) for name in names])),
        pairs=pairs,
        tasks=tasks,
        tidy=tidy,
        runs=tables.spending(tidy),
        judged=tables.judged(tidy),
        measures=found,
        judged_by=source.judged_by,
        notes=notes,
    )
