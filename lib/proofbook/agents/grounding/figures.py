"""The figures of `grounding`."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FixedLocator, MaxNLocator, NullLocator

from proofbook.base.phrases import counted, shown
from proofbook.base.rows import ends, remarks, row_canvas
from proofbook.base.theme import (
    BLUE,
    GREY,
    ORANGE,
    PALE,
    PURPLE,
    RED,
    canvas,
    grouped_digits,
    legend_below,
)

MAX_ROWS = 16

_VERDICT_COLOURS = {"absent": RED, "inert": ORANGE, "too_short": PURPLE, "grounded": BLUE}


def _rows(title: str, names: list[str], total: int, noun: str, inches: float) -> tuple[Figure, Any]:
    height = 1.9 + inches * max(len(names), 2)
    return row_canvas(title, [ends(name, 26) for name in names], height, **{noun: (len(names), total)})


def _log_scale(axes: Any, most: float) -> None:
    """A logarithmic scale for counts, with room for 0."""
    axes.set_xscale("symlog", linthresh=1, linscale=0.3)
    steps = (1, 3) if most <= 3000 else (1,)
    axes.xaxis.set_major_locator(
        FixedLocator([0, *(step * 10**power for power in range(10) for step in steps)])
    )
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(grouped_digits())
    axes.set_xlim(-0.25, most * 1.3)


def codes(verdicts: pd.DataFrame, threshold: int, total: int, title: str) -> Figure:
    """Each code by the documents that hold it. Of a long list, the first few of every verdict."""
    turn = verdicts.groupby("verdict").cumcount()
    drawn = verdicts[verdicts.index.isin(turn.sort_values(kind="stable").index[:MAX_ROWS])]
    figure, axes = _rows(title, list(drawn["code"]), len(verdicts), "code", 0.22)
    rows, colours = np.arange(len(drawn)), list(drawn["verdict"].map(_VERDICT_COLOURS))
    axes.hlines(rows, 0, drawn["documents"], color=colours)
    axes.scatter(drawn["documents"], rows, color=colours, zorder=3)
    texts = [f"{row.verdict.replace('_', ' ')}: {row.documents:,}" for row in drawn.itertuples()]
    remarks(axes, texts)
    _log_scale(axes, max(total, threshold))
    axes.set_xlabel(f"Documents that hold the code, of {total:,} (log scale)")
    axes.axvline(threshold, color=GREY, ls="--", lw=1.2, label=f"Inert from {counted(threshold, 'document')}")
    legend_below(figure)
    return figure


def thresholds(verdicts: pd.DataFrame, sweep: pd.DataFrame, total: int, title: str) -> Figure:
    """The distribution of document frequency above, and the verdicts at each threshold below."""
    threshold = int(sweep.loc[sweep["in_force"], "threshold"].iloc[0])
    figure, (top, bottom) = canvas(title, height=4.8, rows=2, sharex=True)
    # The bins end at the threshold, so that no bar holds codes from both sides of it.
    steps = np.unique([0, *sweep["threshold"], total + 1]) - 0.5
    edges = np.maximum(steps, -0.25)
    heights = np.histogram(verdicts.loc[verdicts["verdict"] != "too_short", "documents"], steps)[0]
    colours = [RED if start < 0 else BLUE if start < threshold - 1 else ORANGE for start in steps[:-1]]
    bars = top.bar(edges[:-1], heights, np.diff(edges), align="edge", color=colours, edgecolor="white")
    # Beside thousands of absent codes, the bar of a few inert ones has no height to see.
    top.bar_label(bars, [shown(int(height)) if height else "" for height in heights], size=9)
    top.margins(y=0.15)
    top.set_ylabel("Codes in that\nmany documents")
    keys: list[Any] = [Patch(color=RED, label="absent")]
    for name, style in (("grounded", "o-"), ("inert", "s:")):
        keys += bottom.plot(
            sweep["threshold"], sweep[name], style, ms=4, color=_VERDICT_COLOURS[name], label=name
        )
    bottom.set_ylabel("Codes, were the\nthreshold there")
    bottom.set_xlabel(f"Documents, of {total:,} (log scale)")
    for axes in (top, bottom):
        line = axes.axvline(threshold, color=GREY, ls="--", lw=1.2, label="threshold")
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
        axes.yaxis.set_major_formatter(grouped_digits())
    _log_scale(bottom, max(total, threshold) + 1)
    legend_below(figure, [*keys, line])
    return figure


def listings(costs: pd.DataFrame, budget: int, title: str) -> Figure:
    """The largest directories, listed whole and through the default window."""
    drawn = costs.head(MAX_ROWS // 2)
    names = ["(top)" if name == "." else name for name in drawn["directory"]]
    figure, axes = _rows(title, names, len(costs), "folder", 0.36)
    rows = np.arange(len(drawn))
    whole = axes.barh(rows - 0.19, drawn["whole"], 0.36, color=PALE, edgecolor=GREY, lw=0.5, label="whole")
    windowed = axes.barh(rows + 0.19, drawn["windowed"], 0.36, color=BLUE, label="largest default page")
    remarks(axes, [counted(count, "entry", "entries") for count in drawn["entries"]])
    axes.xaxis.set_major_locator(MaxNLocator(5))
    axes.xaxis.set_major_formatter(grouped_digits())
    axes.set_xlabel("Characters of JSON in one listing")
    line = axes.axvline(budget, color=RED, ls="--", lw=1.2, label=f"budget of {budget:,}")
    legend_below(figure, [whole, windowed, line])
    return figure
