"""Chooses two rounds, and pairs their runs by set and parameters."""

import re
from collections import defaultdict
from pathlib import PurePath

import pandas as pd

from proofbook.agents.round_comparison.run_table import Parameters, name_of
from proofbook.base.errors import InputError, unknown
from proofbook.base.phrases import counted, listed

SIDES = ["before", "after"]
CONTENT_CHANGED = "its content changed"

_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dt\d\d")


def choose_rounds(
    runs: pd.DataFrame, before: object = None, after: object = None, in_order: bool = False
) -> tuple[str, str]:
    """The two rounds by name. Just two need no naming if they were given `in_order`, or their names prove one."""
    rounds = list(runs["round"].unique())
    chosen = [_round_named(side, each, rounds) for side, each in zip(SIDES, (before, after), strict=True)]
    if len(rounds) == 2 and chosen == [None, None]:
        if in_order:
            chosen[0] = rounds[0]
        elif set(rounds) == set(SIDES):
            chosen[0] = "before"
        elif all(map(_TIMESTAMP.match, rounds)):
            chosen[0] = min(rounds)
        elif re.sub(r"\d+", "0", rounds[0]) == re.sub(r"\d+", "0", rounds[1]) and _counts_up(rounds):
            chosen[0] = min(rounds, key=lambda name: [int(part) for part in re.findall(r"\d+", name)])
    if len(rounds) == 2 and chosen.count(None) == 1:
        chosen[chosen.index(None)] = next(name for name in rounds if name not in chosen)
    first, second = chosen
    if first is None or second is None or first == second:
        fix = "name two of them as before and after" if len(rounds) > 1 else "add the runs of another"
        raise InputError(f"the runs hold {counted(len(rounds), 'round')} ({listed(rounds, 10)}); {fix}")
    return first, second


def _round_named(parameter: str, given: object, rounds: list[str]) -> str | None:
    """A log's round may also be named by its file."""
    if given is None:
        return None
    for name in map(name_of, (given, PurePath(str(given)).name, PurePath(str(given)).stem)):
        if name in rounds:
            return name
    raise InputError(f"{parameter}: {unknown('round', name_of(given), rounds)}")


def _counts_up(names: list[str]) -> bool:
    """One number, or a date that starts with its year. 03/04/2026 could be read two ways."""
    numbers = re.findall(r"\d+", names[0])
    return len(numbers) == 1 or len(numbers[0]) == 4


def pair_up(runs: pd.DataFrame, before: str, after: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The two rounds' runs with their `side`, their pair's `label` and whether it is `comparable`; and the pairs.

    There is a pair for each set and parameters that both rounds ran, and one for what is left of each set.
    Its label is the set, with a number if the set has several pairs.
    """
    runs = runs[runs["round"].isin([before, after])].reset_index(drop=True)
    is_later = runs["round"] == after
    sets: dict[str, dict[Parameters, list[int]]] = defaultdict(lambda: defaultdict(lambda: [0, 0]))
    keys = list(zip(runs["set"].tolist(), runs["parameters"].tolist(), strict=True))
    for (name, parameters), side in zip(keys, is_later.tolist(), strict=True):
        if isinstance(name, str):
            sets[name][parameters][side] += 1
    rows, labels = [], {}
    for name, variants in sets.items():
        groups = [[parameters] for parameters, counts in variants.items() if all(counts)]
        left = [parameters for parameters, counts in variants.items() if not all(counts)]
        groups += [left] if left else []
        for number, group in enumerate(groups, 1):
            label = f"{name} #{number}" if len(groups) > 1 else name
            labels.update({(name, parameters): label for parameters in group})
            counts = [sum(variants[parameters][side] for parameters in group) for side in (0, 1)]
            if group is left:
                rows.append((label, *counts, False, _obstacle(variants, left, before, after), ""))
            else:
                rows.append((label, *counts, True, "", "; ".join(map(": ".join, group[0]))))
    columns = ["set", "runs_before", "runs_after", "comparable", "difference", "shared_parameters"]
    pairs = pd.DataFrame(rows, columns=columns).astype({"comparable": bool})
    runs["side"] = is_later.map(dict(zip((False, True), SIDES, strict=True)))
    runs["label"] = pd.Series([labels.get(key) for key in keys], dtype=object)
    runs["comparable"] = runs["label"].isin(pairs.loc[pairs["comparable"], "set"].astype(object))
    return runs, pairs


def _obstacle(variants: dict[Parameters, list[int]], left: list[Parameters], before: str, after: str) -> str:
    """Why the runs that are `left` of a set have no partner."""
    sides = [
        [dict(each) for each in left if variants[each][side]]
        or [dict(each) for each in variants if variants[each][side]]
        for side in (0, 1)
    ]
    if not all(sides):
        return f"no run in round {after if sides[0] else before}"
    named = []
    for name in sorted({name for side in sides for each in side for name in each}):
        old, new = (sorted({each.get(name, "not set") for each in side}) for side in sides)
        if old != new:
            named.append(
                CONTENT_CHANGED if name == "content" else f"{name}: {listed(old, 3)} → {listed(new, 3)}"
            )
    return "; ".join(named) or "the same values of parameters, in other combinations"


def differing_parameters(runs: pd.DataFrame) -> list[str]:
    """The names of those that keep the two rounds of some set apart."""
    left = runs[~runs["comparable"]]
    before, after = (left[left["side"] == side] for side in SIDES)
    both = set(before["set"].dropna()) & set(after["set"].dropna())
    old, new = (
        {(name, *each) for name, given in zip(side["set"], side["parameters"], strict=True) for each in given}
        for side in (before, after)
    )
    return sorted({parameter for name, parameter, _ in old ^ new if name in both})


def unpaired(runs: pd.DataFrame, pairs: pd.DataFrame, outcomes: list[str]) -> pd.DataFrame:
    """Each set that is left out of a comparison, and why. A task on which a run died may have no score."""
    rows = pairs.loc[~pairs["comparable"], ["set", "difference"]].to_numpy().tolist()
    if outcomes:
        counts = runs[runs["comparable"]].groupby(["label", "round"], sort=False)[outcomes].count()
        # A measure that a task has in neither round belongs to another benchmark, unless the task has none.
        expected = counts.groupby("label", sort=False).transform("sum") > 0
        missing = counts.eq(0) & expected
        for label, which in counts.index[counts.sum(axis=1) == 0]:
            rows.append([label, f"no score in round {which}"])
        for name in outcomes:
            gaps = counts.index[missing[name] & counts.any(axis=1)]
            rows += [[label, f"no {name} in round {which}"] for label, which in gaps]
    return pd.DataFrame(rows, columns=["set", "reason"])
