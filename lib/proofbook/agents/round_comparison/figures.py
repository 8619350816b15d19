"""The figures of `round-comparison`."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from proofbook.agents.round_comparison.comparison import BETTER, NOT_COMPARABLE, WITHIN_NOISE, WORSE
from proofbook.base.phrases import shown
from proofbook.base.rows import ends, remarks, row_canvas
from proofbook.base.theme import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PALE,
    RED,
    grouped_digits,
    legend_below,
)

MAX_ROWS = 16
_CHANGE_COLOURS = {WORSE: RED, BETTER: GREEN, WITHIN_NOISE: INK, NOT_COMPARABLE: GREY}


def _rows(title: str, names: list[str], total: int, noun: str, inches: float) -> tuple[Figure, Any]:
    height = 1.9 + inches * max(len(names), 2)
    return row_canvas(title, [ends(name, 26) for name in names], height, **{noun: (len(names), total)})


def rounds(points: pd.DataFrame, changes: pd.DataFrame, measure: str, title: str) -> Figure:
    """Every run's value of one measure, a row for each set, with the verdict beside it."""
    judged = changes[changes["measure"] == measure]
    drawn = judged.head(MAX_ROWS // 2)
    figure, axes = _rows(title, list(drawn["set"]), len(judged), "set", 0.5)
    points = points.assign(row=points["label"].map({name: row for row, name in enumerate(drawn["set"])}))
    points = points.dropna(subset=["row", measure]).drop_duplicates(["row", "side", "unfinished", measure])
    handles = []
    for side, colour, shift, marker in (("before", ORANGE, -0.15, "o"), ("after", BLUE, 0.15, "D")):
        runs = points[points["side"] == side]
        faces = ["white" if unfinished else colour for unfinished in runs["unfinished"]]
        axes.scatter(
            runs[measure],
            runs["row"] + shift,
            42,
            marker=marker,
            facecolors=faces,
            edgecolors=colour,
            lw=1.4,
            clip_on=False,
        )
        handles.append(Line2D([], [], ls="", marker=marker, color=colour, label=f"a run {side}"))
    if (points.groupby(["row", "side"]).size() > 1).any():
        # Equal counts cover each other, so the points alone do not show where most runs lie.
        rows = np.arange(len(drawn))
        means = pd.concat([drawn["before"], drawn["after"]])
        handles += axes.plot(
            means, [*rows - 0.15, *rows + 0.15], "|", color=INK, ms=11, mew=1.4, label="mean"
        )
    if points["unfinished"].any():
        handles.append(
            Line2D([], [], ls="", marker="o", color=GREY, mfc="white", label="left rows unevaluated")
        )
    axes.hlines(
        np.arange(len(drawn) - 1) + 0.5, 0, 1, transform=axes.get_yaxis_transform(), color=PALE, lw=0.8
    )
    texts = [
        row.change
        + ("" if pd.isna(row.repeats_needed) else f"\nneeds {shown(int(row.repeats_needed))} runs a side")
        for row in drawn.itertuples()
    ]
    remarks(axes, texts, drawn["change"].map(_CHANGE_COLOURS))
    axes.set_xlim(left=-0.03 * axes.get_xlim()[1])
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=measure != "wall_seconds"))
    axes.xaxis.set_major_formatter(grouped_digits())
    axes.set_xlabel(
        "Wall time (seconds)"
        if measure == "wall_seconds"
        else f"{measure.replace('_', ' ').capitalize()} in a run"
    )
    legend_below(figure, handles)
    return figure
