"""What a grid shows, in words: which run did best, and whether that is more than luck."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from proofbook.base.phrases import counted, listed
from proofbook.runs.index.grids import Entry, Grid, number
from proofbook.study.summary import worded

if TYPE_CHECKING:
    from proofbook.runs.index.contests import Contest


class Best(NamedTuple):
    metric: str
    entry: Entry
    value: str
    rivals: list[Entry]  # which cannot be told from it
    lead: str
    worth: str = ""
    tested: bool = True


def luck(grid: Grid) -> list[str]:
    """A sentence or two for each check that passed on a small p in some of the tries."""
    sentences = []
    for check in dict.fromkeys(each.check for _, each in grid.passes):
        passes = sorted(
            ((entry, each) for entry, each in grid.passes if each.check == check), key=lambda each: each[1].p
        )
        entry, least = passes[0]
        if not (holding := sum(each.holds for _, each in passes)):
            outcome = "so that may be luck, and it is open"
        elif len(passes) == 1:
            outcome = "so it holds"
        else:
            outcome = f"and {holding:,} of the passes {'holds' if holding == 1 else 'hold'}"
        sentences.append(
            f"The check {check} passed in {len(passes):,} of {least.tries:,} tries, "
            f"{'at best ' if len(passes) > 1 else ''}with {grid.label(entry)} (p = {least.p:.2g}). "
            f"Allowing for {least.tries:,} tries, p is {least.adjusted:.2g}, {outcome}."
        )
    return sentences


def bests(grid: Grid, metrics: Sequence[str]) -> list[Best]:
    """Of each of these metrics that has a direction."""
    found = []
    for name in (name for name in metrics if "better" in grid.metrics[name]):
        contests = [contest for contest in grid.contests if contest.measure == name]
        found += [_by_case(grid, contest) for contest in contests] or [_by_interval(grid, name)]
    return found


def _by_case(grid: Grid, contest: "Contest") -> Best:
    choice, name = contest.choice, contest.measure
    lead = _lead(grid, name, contest.winner, contest.rivals, contest.entries)
    if contest.incomplete:
        lead.append(f"That leaves out {counted(contest.incomplete, 'case')} that some run did not measure.")
    lead += _outsiders(grid, contest)
    # The worth stands in the place of chance, to get the digits and the percent sign of the run's own value.
    about = contest.winner.metrics[name] | {"value": choice.best, "n": contest.cases}
    worth = "Too few cases to say"
    if not math.isnan(choice.cross_validated):
        _, interval, mean = worded(
            about | {"low": choice.low, "high": choice.high, "chance": choice.cross_validated}
        )
        worth = f"{mean} ({interval})"
    return Best(name, contest.winner, worded(about)[0], contest.rivals, " ".join(lead), worth)


def _by_interval(grid: Grid, name: str) -> Best:
    """With no cases to pair, the runs are taken as independent samples."""
    from proofbook.base.paired import ALPHA, holm
    from proofbook.base.stats import p_above, unpaired_difference

    entries = [entry for entry in grid.runs if number(entry.metrics, name) is not None]
    winner, *others = sorted(entries, key=lambda entry: grid.rank(entry, name))
    best = winner.metrics[name]
    value = worded(best)[0]
    if not any("low" in entry.metrics[name] for entry in entries):
        return Best(name, winner, value, [], "Not tested: it has no cases and no interval.", tested=False)
    if grid.metrics[name]["better"] == "higher":
        leads = [unpaired_difference(each.metrics[name], best) for each in others]
    else:
        leads = [unpaired_difference(best, each.metrics[name]) for each in others]
    adjusted = holm([2 * p_above(each) for each in leads], math.comb(len(entries), 2))
    rivals = [each for each, p in zip(others, adjusted, strict=True) if p >= ALPHA]
    lead = [*_lead(grid, name, winner, rivals, entries), "Judged by the intervals, with no cases to pair."]
    return Best(name, winner, value, rivals, " ".join(lead))


def _lead(grid: Grid, name: str, winner: Entry, rivals: list[Entry], entries: list[Entry]) -> list[str]:
    others = len(entries) - 1
    if not rivals:
        lead = f"More than luck: it beats {'the other run' if others == 1 else f'all {others:,} others'}."
    elif len(rivals) == others:
        lead = f"May be luck: it cannot be told from {'the other run' if others == 1 else f'the {others:,} others'}."
    else:
        nearest = map(grid.label, sorted(rivals, key=lambda entry: grid.rank(entry, name)))
        names = listed((f"({each})" if len(grid.varied) > 1 else each for each in nearest), 3)
        lead = f"It beats {others - len(rivals):,} of the {others:,} others, but cannot be told from {names}."
    sentences = [lead]
    if level := sum(grid.rank(each, name) == grid.rank(winner, name) for each in rivals):
        sentences.append(f"It is level with {counted(level, 'run')}.")
    if len({each.metrics[name].get("chance") for each in entries} - {None}) > 1:
        sentences.append("Chance differs between the runs, so the best may only have the easiest task.")
    return sentences


def _outsiders(grid: Grid, contest: "Contest") -> list[str]:
    inside, name = set(contest.entries), contest.measure
    if not (outside := [entry for entry in grid.runs if entry not in inside]):
        return []
    sentence = f"Left out: {counted(len(outside), 'run')} without these cases"
    top = min(outside, key=lambda entry: grid.rank(entry, name))
    if grid.rank(top, name) < grid.rank(contest.winner, name):
        sentence += f", where {grid.label(top)} does better, with {worded(top.metrics[name])[0]}"
    return [f"{sentence}."]
