"""How each metric changed: paired by case where it can be, else by its intervals, else exactly."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from proofbook.base import globs
from proofbook.base.errors import InputError, unknown
from proofbook.base.paired import ALPHA, holm, paired_test
from proofbook.base.stats import p_above, unpaired_difference

BETTER, WORSE, WITHIN_NOISE, SAME = "better", "worse", "within noise", "same"
CHANGED, ADDED, REMOVED = "changed", "added", "removed"

COLUMNS = [
    *("metric", "before", "after", "difference", "low", "high", "p", "p_adjusted", "change"),
    *("n", "gained", "lost", "test", "better", "tolerance", "regression", "unit", "label"),
]

Metrics = Mapping[str, Mapping[str, Any]]


def changes(
    base: Metrics,
    new: Metrics,
    pairs: Mapping[str, pd.DataFrame],
    yes_or_no: set[str],
    tolerance: Mapping[str, float | str],
) -> pd.DataFrame:
    """A row for each metric of either run. `pairs` has each measure's `before` and `after`, by case."""
    about = {name: {**base.get(name, {}), **new.get(name, {})} for name in {**base, **new}}
    allowed = _tolerances(tolerance, about)
    rows = []
    for name, facts in about.items():
        old, now = base.get(name, {}), new.get(name, {})
        row = {"metric": name, "before": old.get("value"), "after": now.get("value")}
        row |= {"tolerance": allowed.get(name)} | {key: facts.get(key) for key in ("better", "unit", "label")}
        if name in pairs and len(pairs[name]):
            row |= _paired(pairs[name], row, name in yes_or_no)
        elif all(isinstance(row[side], int | float) for side in ("before", "after")):
            row |= _unpaired(old, now, row)
        rows.append(row)
    return _judged(rows)


def _tolerances(given: Mapping[str, float | str], metrics: Metrics) -> dict[str, float]:
    """For each metric with a direction. Its own name wins over a glob, and a later glob over an earlier."""
    allowed = {name: 0.0 for name, each in metrics.items() if "better" in each}
    for pattern in sorted(given, key=metrics.__contains__):
        size = float(pd.to_numeric(given[pattern], errors="coerce"))
        if not size >= 0:
            raise InputError(f"tolerance for {pattern}: give a number of 0 or more, not {given[pattern]!r}")
        names = [pattern] if pattern in metrics else list(filter(globs.matcher([pattern]), metrics))
        if not names:
            raise InputError(f"tolerance: {unknown('metric', pattern, metrics)}")
        if not allowed.keys() & names:
            raise InputError(f"tolerance: {pattern} has no direction; record it with better= to gate on it")
        allowed |= dict.fromkeys(allowed.keys() & names, size)
    return allowed


def _paired(pairs: pd.DataFrame, row: Mapping[str, Any], yes_or_no: bool) -> dict[str, Any]:
    found = paired_test(pairs["before"], pairs["after"], row["better"], yes_or_no=yes_or_no)
    names = ("before", "after", "low", "high", "p", "n", "gained", "lost")
    return {name: getattr(found, name) for name in names} | {
        "difference": found.difference if found.gained or found.lost else 0.0,
        "test": "McNemar" if yes_or_no else "permutation",
        "p_worse": found.p_worse(row["tolerance"]) if math.isfinite(row["tolerance"]) else 1.0,
    }


def _unpaired(old: Mapping[str, Any], new: Mapping[str, Any], row: Mapping[str, Any]) -> dict[str, Any]:
    found = unpaired_difference(old, new)
    if found.low == found.high:
        return {"difference": found.value, "test": "exact"}
    worse = found if row["better"] == "lower" else unpaired_difference(new, old)
    return {
        "difference": found.value,
        "low": found.low,
        "high": found.high,
        "p": min(1.0, 2 * p_above(found), 2 * p_above(unpaired_difference(new, old))),
        "test": "unpaired",
        "p_worse": p_above(worse, row["tolerance"] or 0),
    }


def _judged(rows: list[dict[str, Any]]) -> pd.DataFrame:
    """Holm's adjustment runs over the tested metrics that have a direction, since only those are judged."""
    p, p_worse = (
        np.array([row.get(name, np.nan) if row["better"] else np.nan for row in rows])
        for name in ("p", "p_worse")
    )
    losses = np.array([_loss(row) for row in rows])
    # A gain keeps its own p in the family, so that with no tolerance the gate fails just on "worse".
    beyond_tolerance = holm(np.where(losses > 0, np.minimum(1, 2 * p_worse), p)) < ALPHA
    for row, adjusted, loss, shown in zip(rows, holm(p), losses, beyond_tolerance, strict=True):
        if row.get("test") == "exact" and loss > 0:
            shown = loss > row["tolerance"] and not math.isclose(loss, row["tolerance"])
        row |= {"p_adjusted": adjusted, "change": _change(row, adjusted, loss)}
        row["regression"] = bool(shown and loss > 0)
    counts = dict.fromkeys(("n", "gained", "lost"), "Int64")
    sizes = dict.fromkeys(("difference", "low", "high", "p", "p_adjusted", "tolerance"), float)
    return pd.DataFrame(rows, columns=COLUMNS).astype(counts | sizes | {"regression": bool})


def _loss(row: Mapping[str, Any]) -> float:
    return float({"higher": -1, "lower": 1, None: 0}[row["better"]] * row.get("difference", 0))


def _change(row: Mapping[str, Any], adjusted: float, loss: float) -> str:
    if "difference" not in row:
        if row["before"] == row["after"]:
            return SAME
        return ADDED if row["before"] is None else REMOVED if row["after"] is None else CHANGED
    if not (row["difference"] or row.get("gained")):
        return SAME
    if row["test"] != "exact" and not (adjusted if row["better"] else row["p"]) < ALPHA:
        return WITHIN_NOISE
    return WORSE if loss > 0 else BETTER if loss < 0 else CHANGED
