"""Chooses two rounds, and pairs their runs by set and parameters."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from proofbook.agents.round_comparison.run_table import Parameters, name_of
from proofbook.base.errors import InputError, unknown
from proofbook.base.phrases import counted, listed

Runs = list[dict[str, Any]]


@dataclass(frozen=True)
class Pair:
    """Runs of one set in both rounds. They are comparable when there is no `obstacle`."""

    set: str
    label: str  # the set, with a number when it was run under several parameters
    parameters: Parameters
    before: Runs
    after: Runs
    obstacle: str = ""

    @property
    def finished(self) -> "Pair":
        """Without the runs that left rows unevaluated."""
        before, after = ([run for run in side if not run["unfinished"]] for side in (self.before, self.after))
        return replace(self, before=before, after=after)

    def values(self, measure: str) -> list[np.ndarray]:
        """The known values before and after."""
        return [
            np.array([run[measure] for run in side if not pd.isna(run[measure])], dtype=float)
            for side in (self.before, self.after)
        ]


def choose_rounds(runs: pd.DataFrame, before: object = None, after: object = None) -> tuple[str, str]:
    """The two rounds by name. Of just two, the earlier is taken only where the names prove an order."""
    rounds = list(dict.fromkeys(runs["round"]))
    chosen = [None if each is None else name_of(each) for each in (before, after)]
    for parameter, name in zip(("before", "after"), chosen, strict=True):
        if name is not None and name not in rounds:
            raise InputError(f"{parameter}: {unknown('round', name, rounds)}")
    if len(rounds) == 2 and chosen == [None, None]:
        if set(rounds) == {"before", "after"}:
            return "before", "after"
        if re.sub(r"\d+", "0", rounds[0]) == re.sub(r"\d+", "0", rounds[1]) and _counts_up(rounds):
            chosen[0] = min(rounds, key=lambda name: [int(part) for part in re.findall(r"\d+", name)])
    if len(rounds) == 2 and chosen.count(None) == 1:
        chosen[chosen.index(None)] = next(name for name in rounds if name not in chosen)
    first, second = chosen
    if first is None or second is None or first == second:
        fix = "name two of them as before and after" if len(rounds) > 1 else "add the runs of another"
        raise InputError(f"the runs hold {counted(len(rounds), 'round')} ({listed(rounds, 10)}); {fix}")
    return first, second


def _counts_up(names: list[str]) -> bool:
    """One number, or a date that starts with its year. 03/04/2026 could be read two ways."""
    numbers = re.findall(r"\d+", names[0])
    return len(numbers) == 1 or len(numbers[0]) == 4


def pair_up(runs: pd.DataFrame, before: str, after: str) -> list[Pair]:
    """A pair for each set and parameters that both rounds ran, and one for what is left of each set."""
    groups: dict[str, dict[Parameters, tuple[Runs, Runs]]] = defaultdict(
        lambda: defaultdict(lambda: ([], []))
    )
    for run in runs[runs["round"].isin([before, after]) & runs["set"].notna()].to_dict("records"):
        groups[run["set"]][run["parameters"]][run["round"] == after].append(run)
    pairs = []
    for name, variants in groups.items():
        found = [(parameters, *sides, "") for parameters, sides in variants.items() if all(sides)]
        left = [[run for sides in variants.values() if not all(sides) for run in sides[at]] for at in (0, 1)]
        if any(left):
            compared = [
                left[at] or [run for sides in variants.values() for run in sides[at]] for at in (0, 1)
            ]
            absent = f"no run in round {after if compared[0] else before}"
            found.append(((), left[0], left[1], _differences(*compared) if all(compared) else absent))
        pairs += [
            Pair(name, f"{name} #{number}" if len(found) > 1 else name, *each)
            for number, each in enumerate(found, 1)
        ]
    return pairs


def _differences(before: Runs, after: Runs) -> str:
    sides = [[dict(each) for each in {run["parameters"] for run in side}] for side in (before, after)]
    named = []
    for name in sorted({name for side in sides for each in side for name in each}):
        old, new = (sorted({each.get(name, "not set") for each in side}) for side in sides)
        if old != new:
            named.append(f"{name}: {listed(old, 3)} → {listed(new, 3)}")
    return "; ".join(named) or "the same values of parameters, in other combinations"


def pair_table(pairs: list[Pair]) -> pd.DataFrame:
    rows = [
        (
            pair.label,
            len(pair.before),
            len(pair.after),
            not pair.obstacle,
            pair.obstacle,
            "; ".join(f"{name}: {value}" for name, value in pair.parameters),
        )
        for pair in pairs
    ]
    return pd.DataFrame(
        rows, columns=["set", "runs_before", "runs_after", "comparable", "difference", "shared_parameters"]
    )


def paired_runs(pairs: list[Pair]) -> pd.DataFrame:
    """Each run that has a set, with the `label` of its pair and its `side`."""
    return pd.DataFrame(
        run | {"label": pair.label, "side": side}
        for pair in pairs
        for side, runs in (("before", pair.before), ("after", pair.after))
        for run in runs
    )
