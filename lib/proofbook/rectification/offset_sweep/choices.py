"""Where in its window a scorer's first choice falls.

Each of a window's m candidates stands for 1/m of it, so guessing fills every part of any window evenly.
"""

import numpy as np
import pandas as pd

from proofbook.base.stats import t_interval
from proofbook.rectification.cohort.windows import Floats, Whole
from proofbook.rectification.offset_sweep.plan import Plan
from proofbook.rectification.scoring.trials import truth_index

BINS = 20
# The outer tenth and the middle tenth of a window, as bins.
ZONES = {"edges": [0, BINS - 1], "middle": [BINS // 2 - 1, BINS // 2]}


def by_position(plan: Plan, choice: Whole) -> pd.DataFrame:
    """The share of choices in each twentieth of the window, by radius. `choice` is by cell and case."""
    shares = [
        np.bincount(chosen, minlength=len(minutes)) @ _overlaps(len(minutes)) / len(chosen)
        for minutes, chosen in zip(plan.windows.values(), choice, strict=True)
    ]
    edges = np.linspace(-1, 1, BINS + 1).round(9)
    return pd.DataFrame(
        {
            "radius_minutes": np.repeat(plan.radii, BINS),
            "position_from": np.tile(edges[:-1], len(plan.radii)),
            "position_to": np.tile(edges[1:], len(plan.radii)),
            "share": np.reshape(shares, (len(plan.radii), -1, BINS)).mean(axis=1).ravel(),
            "chance": 1 / BINS,
        }
    )


def by_zone(plan: Plan, choice: Whole) -> pd.DataFrame:
    """The share of choices in each zone, with its interval over cases, and how often the truth lay there."""
    rows = []
    for zone, bins in ZONES.items():
        chosen, truth = np.zeros(choice.shape[1]), 0.0
        for minutes, first in zip(plan.windows.values(), choice, strict=True):
            inside = _overlaps(len(minutes))[:, bins].sum(axis=1)
            chosen += inside[first]
            truth += inside[truth_index(minutes)]
        share = np.clip(t_interval(chosen / len(choice)), 0, 1)
        rows.append((zone, *share, len(bins) / BINS, truth / len(choice)))
    return pd.DataFrame(rows, columns=["zone", "share", "low", "high", "chance", "truth_share"])


def _overlaps(size: int) -> Floats:
    """How much of each candidate lies in each bin."""
    before_edge = np.clip(np.linspace(0, size, BINS + 1) - np.arange(size)[:, None], 0, 1)
    return np.diff(before_edge, axis=1)
