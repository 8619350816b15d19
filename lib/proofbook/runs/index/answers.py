"""What a grid shows, in words: which run did best, and whether that is more than luck."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from proofbook.base.phrases import counted, listed, shown
from proofbook.runs.index.grids import Entry, Grid

if TYPE_CHECKING:
    from proofbook.runs.index.contests import Contest


class Best(NamedTuple):
    metric: str
    entry: Entry
    value: float
    clear: bool
    lead: str
    worth: str = ""


def number(metrics: Mapping[str, Any], name: str) -> float | None:
    value = metrics.get(name, {}).get("value")
    return value if isinstance(value, int | float) else None


def rank(entry: Entry, name: str) -> float:
    """Lowest for the best run."""
    if (value := number(entry.metrics, name)) is None:
        return math.inf
    return -value if entry.metrics[name].get("better") == "higher" else value


def luck(grid: Grid) -> list[str]:
    """A sentence or two for each check that passed on a small p in some of the tries."""
    sentences = []
    for check in dict.fromkeys(each.check for _, each in grid.passes):
        passes = sorted(
            ((entry, each) for entry, each in grid.passes if each.check == check), key=lambda each: each[1].p
        )
        (entry, least), holding = passes[0], sum(each.holds for _, each in passes)
        outcome = (
            "so it holds"
            if holding == len(passes) == 1
            else f"and {holding:,} of the passes {'holds' if holding == 1 else 'hold'}"
            if holding
            else "so that may be luck, and it is open"
        )
        sentences.append(
            f"The check {check} passed in {len(passes):,} of {least.tries:,} tries, "
            f"{'at best ' if len(passes) > 1 else ''}with {grid.label(entry)} (p = {least.p:.2g}). "
            f"Allowing for {least.tries:,} tries, p is {least.adjusted:.2g}, {outcome}."
        )
    return sentences


def bests(grid: Grid, metrics: Sequence[str]) -> list[Best]:
    """Of each measure; or, for a grid that kept no cases, of each metric with a direction."""
    if grid.contests:
        return [_best(grid, contest) for contest in grid.contests if contest.measure in metrics]
    found = []
    for name in (name for name in metrics if "better" in grid.metrics[name]):
        entry = min(grid.runs, key=lambda entry: rank(entry, name))
        lead = "Not tested, since these runs have no cases in common."
        found.append(Best(name, entry, entry.metrics[name]["value"], False, lead))
    return found


def _best(grid: Grid, contest: "Contest") -> Best:
    choice, rivals, others = contest.choice, contest.rivals, len(contest.entries) - 1
    if not rivals:
        lead = [f"More than luck: it beats {'the other run' if others == 1 else f'all {others:,} others'}."]
    elif len(rivals) == others:
        rest = "the other run" if others == 1 else f"any of the {others:,} others"
        lead = [f"May be luck: it cannot be told from {rest}."]
    else:
        nearest = sorted(rivals, key=lambda entry: rank(entry, contest.measure))
        names = listed(
            (f"({grid.label(each)})" if len(grid.varied) > 1 else grid.label(each) for each in nearest), 3
        )
        lead = [
            f"It beats {others - len(rivals):,} of the {others:,} others, but cannot be told from {names}."
        ]
    if contest.incomplete:
        lead.append(f"That leaves out {counted(contest.incomplete, 'case')} that some run did not measure.")
    if len({each.metrics[contest.measure].get("chance") for each in contest.entries}) > 1:
        lead.append("Chance differs between the runs, so the best may only have the easiest task.")
    lead += _outsiders(grid, contest)
    worth = f"{shown(choice.cross_validated)} ({shown(choice.low)} to {shown(choice.high)})"
    worth = "Too few cases to say" if math.isnan(choice.cross_validated) else worth
    return Best(contest.measure, contest.winner, choice.best, not rivals, " ".join(lead), worth)


def _outsiders(grid: Grid, contest: "Contest") -> list[str]:
    inside, name = set(contest.entries), contest.measure
    if not (outside := [entry for entry in grid.runs if entry not in inside]):
        return []
    sentence = f"Left out: {counted(len(outside), 'run')} without these cases"
    top = min(outside, key=lambda entry: rank(entry, name))
    if rank(top, name) < rank(contest.winner, name):
        sentence += f", where {grid.label(top)} does better, with {shown(top.metrics[name]['value'])}"
    return [f"{sentence}."]
