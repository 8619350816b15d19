"""A sweep's rates under a given distribution of reporting errors."""

from pathlib import Path

import numpy as np
import pandas as pd

from proofbook.base.errors import InputError
from proofbook.base.spellings import parse_number
from proofbook.base.stats import t_interval
from proofbook.base.tables import NamedFrame, read_table
from proofbook.rectification.offset_sweep.plan import Plan
from proofbook.rectification.scoring.trials import Trials

_ERROR_COLUMNS = dict.fromkeys(("error", "errors", "minutes", "offset", "offset_minutes"), "error_minutes")
_WEIGHT_COLUMNS = dict.fromkeys(("count", "n", "share", "probability", "frequency"), "weight")


def read_errors(path: Path | NamedFrame) -> pd.Series:
    """Weights that sum to 1, by reporting error in minutes (reported less recorded)."""
    table = read_table(path, ["error_minutes"], _ERROR_COLUMNS | _WEIGHT_COLUMNS)

    def number(line: int, column: str, text: str) -> float:
        try:
            # A share such as 0.125 is never read as thousands, but a count such as 1,250 may be either.
            return float(parse_number(text.removesuffix("%")))
        except ValueError as error:
            raise InputError(f"{path}, line {line}: {column} {error}") from None

    errors, weights = (
        [number(line, column, text) for line, text in table[column].items()]
        if column in table
        else [1.0] * len(table)
        for column in ("error_minutes", "weight")
    )
    if not weights or min(weights) < 0 or not sum(weights):
        raise InputError(
            f"{path}: needs at least one error, and weights of zero or more that are not all zero"
        )
    return pd.Series(weights, index=errors).groupby(level=0).sum() / sum(weights)


def check_offsets(plan: Plan, errors: pd.Series) -> None:
    for radius in plan.radii:
        if min(map(abs, errors.index)) <= radius < min(map(abs, plan.offsets)):
            raise InputError(
                f"error_distribution has errors within ±{radius}, but no offset does; add one to offsets"
            )


def weighted(plan: Plan, outcomes: Trials, errors: pd.Series) -> pd.DataFrame:
    """Each radius's rates under a distribution of reporting errors.

    An error beyond the radius is a miss. One within it counts as the nearest swept offset that is within it too.
    """
    cells, rows = np.array(list(plan.windows)), []
    for radius in plan.radii:
        inside = errors[np.abs(errors.index) <= radius]
        usable = np.flatnonzero((cells[:, 1] == radius) & (np.abs(cells[:, 0]) <= radius))
        distance = np.abs(inside.index.to_numpy()[:, None] - cells[usable, 0])
        nearest = distance == distance.min(axis=1, keepdims=True, initial=np.inf)
        weights = inside.to_numpy() @ (nearest / nearest.sum(axis=1, keepdims=True))
        row = {"radius_minutes": radius, "n": outcomes["rank"].shape[1], "in_window": inside.sum()}
        for name in ("top_1", "top_3", "coverage"):
            value, low, high = np.clip(t_interval(weights @ outcomes[name][usable]), 0, 1)
            chance = (weights @ outcomes[f"{name}_chance"][usable]).mean()
            row |= {name: value, f"{name}_low": low, f"{name}_high": high, f"{name}_chance": chance}
        rows.append(row)
    return pd.DataFrame(rows)
