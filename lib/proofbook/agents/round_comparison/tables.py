"""The readers' tables of a comparison, from the paired runs and their tests."""

from collections.abc import Iterable

import pandas as pd

from proofbook.agents.round_comparison import falsification
from proofbook.agents.round_comparison.comparison import (
    NOT_ALONE,
    NOT_COMPARABLE,
    NOT_MEASURED,
    WITHIN_NOISE,
    WORST_FIRST,
    gains_of,
    set_means,
)
from proofbook.agents.round_comparison.kinds import Measure
from proofbook.agents.round_comparison.pairing import SIDES
from proofbook.agents.round_comparison.run_table import COUNTS, scores_in
from proofbook.agents.traces import with_unknowns


def spending(runs: pd.DataFrame) -> pd.DataFrame:
    """How each run ended and what it spent. An unfinished run is marked beside its time."""
    table = runs.assign(
        mark=("rows unevaluated (" + runs["cause"] + ")").where(runs["unfinished"], ""),
        cost=runs["tokens"].notna().map({True: "verified", False: "unverified"}),
    )
    columns = ["run", "round", "set", "end_state", "wall_seconds", "mark", "tokens", "rounds_spent", "cost"]
    return with_unknowns(table[columns])


def judged(runs: pd.DataFrame) -> pd.DataFrame:
    """What each run scored, found and made up, without the measures that no run has."""
    scores = scores_in(runs)
    always = [] if scores else ["invented_codes", "guessed_paths", "falsification"]
    columns = [
        name
        for name in [*scores, *COUNTS, "falsification"]
        if name in always or (name not in ("tokens", "rounds_spent") and runs[name].notna().any())
    ]
    note = ["note"] if runs["note"].any() else []
    table = runs.assign(falsification=falsification.verdicts(runs))
    return with_unknowns(table[["run", "round", "set", *columns, *note]])


def overall(tests: pd.DataFrame) -> pd.DataFrame:
    rows = tests[tests["level"] == "overall"].rename(columns={"n_after": "tasks", "needed": "tasks_needed"})
    lead = ["measure", "difference", "low", "high", "p", "gained", "lost", "change", "tasks_needed"]
    return rows[[*lead, *SIDES, "tasks", "p_adjusted", "tolerance", "note"]].reset_index(drop=True)


def failures(tests: pd.DataFrame) -> pd.DataFrame:
    rows = tests[tests["level"] == "runs"].reset_index(drop=True)
    table = pd.DataFrame({"outcome": rows["measure"]})
    for side in SIDES:
        table[side] = (rows[side] * rows[f"n_{side}"]).round().astype(int)
        table[f"runs_{side}"] = rows[f"n_{side}"].astype(int)
    return table.assign(
        p=rows["p"], change=rows["change"], repeats_needed=_still_needed(rows), note=rows["note"]
    )


def _still_needed(tests: pd.DataFrame) -> pd.Series:
    return tests["needed"].where(tests["change"] == WITHIN_NOISE)


def changes(
    runs: pd.DataFrame, pairs: pd.DataFrame, measures: Iterable[Measure], tests: pd.DataFrame
) -> pd.DataFrame:
    """A row for each set and measure, with the regressions on top."""
    sets = pairs.set_index("set")
    has_both = sets["runs_before"].gt(0) & sets["runs_after"].gt(0)
    obstacles = sets["difference"].mask(has_both & ~sets["comparable"], "other parameters")
    is_single = sets["runs_before"].eq(1) & sets["runs_after"].eq(1)
    evidence = ["difference", "low", "high", "p", "change", "repeats_needed", "note"]
    frames = []
    for measure in measures:
        frame = measure.unscaled(set_means(runs, measure)).reindex(sets.index)
        known = frame.notna().all(axis=1) & sets["comparable"]
        frame = frame.assign(
            measure=measure.name,
            difference=(frame["after"] - frame["before"]).where(known),
            change=is_single.map({True: NOT_MEASURED, False: NOT_ALONE}).where(known, NOT_COMPARABLE),
            note=obstacles.mask(sets["comparable"] & ~known, "unknown in every run of a round"),
        )
        tested = tests[tests["level"].eq("set") & tests["measure"].eq(measure.name)].set_index("set")
        tested = tested.assign(repeats_needed=_still_needed(tested))[evidence]
        frames.append(
            frame.drop(columns=evidence, errors="ignore").join(tested.combine_first(frame)[evidence])
        )
    columns = ["set", "measure", *SIDES, *evidence]
    table = pd.concat(frames).reset_index()[columns] if frames else pd.DataFrame(columns=columns)
    table = table.astype({"repeats_needed": "Int64"})
    return table.sort_values(
        "change", key=lambda column: column.map(WORST_FIRST.index), kind="stable", ignore_index=True
    )


def flipped(changes: pd.DataFrame, measures: Iterable[Measure]) -> pd.DataFrame:
    """The tasks whose outcome changed, with losses and then the largest changes on top."""
    frames = [changes.head(0).assign(gain=0.0)]
    for measure in measures:
        if measure.is_outcome:
            rows = changes[changes["measure"].eq(measure.name) & changes["difference"].notna()]
            frames.append(rows.assign(gain=gains_of(rows["before"], rows["after"], measure)))
    table = pd.concat(frames).query("gain != 0")
    table = table.assign(
        flip=table["gain"].gt(0).map({True: "gained", False: "lost"}), size=table["gain"].abs()
    )
    table = table.sort_values(["flip", "size"], ascending=False, kind="stable", ignore_index=True)
    return table[["set", "measure", *SIDES, "flip"]]


def by_task(runs: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The plain mean of each task's repeats, by side."""
    values = runs[names].astype(float)
    return values.groupby([runs["side"], runs["label"].rename("set")], sort=False).mean().reset_index()


def means(tasks: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Each round's plain mean over all its own tasks, paired or not, as the tool that ran it reports it."""
    sides = {side: tasks.loc[tasks["side"] == side, names] for side in SIDES}
    columns = {side: values.mean() for side, values in sides.items()}
    columns |= {f"tasks_{side}": values.count() for side, values in sides.items()}
    return pd.DataFrame(columns).rename_axis("measure").reset_index()
