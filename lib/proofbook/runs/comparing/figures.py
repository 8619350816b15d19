"""The figure of a comparison."""

import math

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from proofbook.base import theme
from proofbook.base.paired import ALPHA
from proofbook.base.phrases import shown
from proofbook.runs.comparing.metrics import BETTER, SAME, WITHIN_NOISE, WORSE

MOST_METRICS = 10

_MARKS = {BETTER: (theme.GREEN, "o"), WORSE: (theme.RED, "X")}


def differences_figure(metrics: pd.DataFrame, title: str) -> Figure:
    """Each metric's difference and interval on a scale of its own, with every zero on one line."""
    measured = metrics.dropna(subset="difference")
    first = measured.assign(same=measured["change"].eq(SAME), judged=measured["change"].isin(_MARKS))
    rows = first.sort_values(["regression", "judged", "same"], ascending=[False, False, True], kind="stable")
    flat = rows["same"] & rows["low"].isna()  # There is nothing to draw for these.
    rows = (rows if flat.all() else rows[~flat]).head(MOST_METRICS)
    figure, grid = theme.canvas(title, 1.1 + 0.72 * len(rows), max(1, len(rows)), squeeze=False)
    if rows.empty:
        grid[0, 0].set_axis_off()
        grid[0, 0].text(0, 0.5, "No metric has a number in both runs.")
        return figure
    for axes, row in zip(grid[:, 0], rows.itertuples(), strict=True):
        colour, marker = _MARKS.get(row.change, (theme.GREY, "s"))
        axes.plot([row.low, row.high], [0, 0], color=colour, gid="interval")
        axes.plot([row.difference], [0], marker, color=colour, markersize=8, gid="difference")
        axes.axvline(0, color=theme.INK, linewidth=0.8)
        sizes = [row.difference, row.low, row.high]
        if 0 < row.tolerance < math.inf:
            sizes.append(-row.tolerance if row.better == "higher" else row.tolerance)
            axes.axvline(sizes[-1], color=theme.RED, linewidth=1.2, linestyle="--", gid="tolerance")
        reach = 1.15 * pd.Series(sizes).abs().max() or 1
        axes.set(xlim=(-reach, reach), yticks=[])
        axes.spines["left"].set_visible(False)
        axes.xaxis.set(major_locator=MaxNLocator(6, symmetric=True), major_formatter=theme.grouped_digits())
        direction = f" ({row.better} is better)" if isinstance(row.better, str) else ""
        values = f"{shown(row.before)} → {shown(row.after)}"
        # Its interval leaves out 0, so the reader needs to see what the adjustment did.
        adjusted = row.change == WITHIN_NOISE and row.p < ALPHA
        change = f"noise once adjusted (p = {row.p_adjusted:.2g})" if adjusted else row.change
        axes.set_title(f"{theme.label(row.metric, 28)}{direction}: {values}, {change}", size=10)
    notes = ["New less base", "with its 95% interval" if rows["low"].notna().any() else ""]
    notes.append(
        "and the tolerance dashed" if rows["tolerance"].between(0, math.inf, "neither").any() else ""
    )
    more = f". Shown: {len(rows)} of {len(measured):,} metrics" if len(measured) > len(rows) else ""
    grid[-1, 0].set_xlabel(", ".join(filter(None, notes)) + more)
    return figure
